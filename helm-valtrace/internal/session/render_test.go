package session_test

import (
	"testing"
)

func TestARootChartGivesTheDocumentsThatHelmTakes(t *testing.T) {
	hook := func(event string) string { return "metadata: {annotations: {helm.sh/hook: " + event + "}}\n" }
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	const brokenSpec = "metadata: {name: a}\nspec: [\n"
	for _, test := range []struct {
		template, want string
		fails          bool
	}{
		{template: hook("crd-install") + "---\n" + hook("pre-install"), want: hook("pre-install")},
		{template: "kind: Other\n" + brokenSpec, fails: true},
		{template: application + "metadata: {annotations: [a]}\nspec: {}", fails: true},
		{template: application + brokenSpec, want: application + brokenSpec}, // its provider reports it, with a line
	} {
		s := newSession(t, map[string]string{
			"root/Chart.yaml":       "{apiVersion: v2, name: root, version: 1.0.0}",
			"root/templates/a.yaml": test.template, "root/templates/NOTES.txt": "text",
		})
		files, err := s.Render(t.Context(), app("root", local("root")))
		got := ""
		for _, file := range files {
			got += file.Text
		}
		if got != test.want || (err != nil) != test.fails {
			t.Errorf("%q gives %q, %v", test.template, got, err)
		}
	}
}
