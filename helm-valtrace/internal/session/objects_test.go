package session_test

import (
	"context"
	"slices"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

func TestObjects(t *testing.T) {
	object := func(kind, name, more string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + more + "}\n"
	}
	r := newSession(t, map[string]string{
		"app/Chart.yaml": chartYAML("app", "1.0.0") +
			"dependencies: [{name: idle, version: 1.0.0, condition: idle.enabled}]\n",
		"app/values.yaml":             "idle: {enabled: false}\n",
		"app/crds/a.yaml":             object("CustomResourceDefinition", "crd", ""),
		"app/crds/README.md":          "not: YAML: at all",
		"app/templates/a.yaml":        object("ConfigMap", "plain", ""),
		"app/templates/test.yaml":     object("Pod", "test", ", annotations: {helm.sh/hook: test}"),
		"app/charts/idle/Chart.yaml":  chartYAML("idle", "1.0.0"),
		"app/charts/idle/crds/a.yaml": object("CustomResourceDefinition", "idle", ""),
	})
	at := diag.InFile("apps.yaml").At(3, 1)
	label := values.FromPlain(map[string]any{"pairs": map[string]any{"mark": "+"}}, at)
	steps := []target.Step{
		provider.NewStep(kustomize.New(r.Workspace), ".", at, map[string][]*values.Node{"labels": {label}}),
	}
	for name, test := range map[string]struct {
		after target.After
		want  []string
	}{
		"plain Helm":      {target.After{}, []string{"crd", "plain", "test"}},
		"skipped":         {target.After{SkipTests: true, CRDs: target.CRDs{SkipInstall: true}}, []string{"plain"}},
		"hooks patched":   {target.After{Steps: steps}, []string{"crd", "plain+", "test+"}},
		"hooks apart":     {target.After{Steps: steps, Hooks: target.HooksApart}, []string{"crd", "plain+", "test+"}},
		"hooks unpatched": {target.After{Steps: steps, Hooks: target.HooksUnpatched}, []string{"crd", "plain+", "test"}},
		"CRDs patched": {
			target.After{Steps: steps, Hooks: target.HooksSkipped, CRDs: target.CRDs{ArePatched: true}},
			[]string{"crd+", "plain+"},
		},
	} {
		release := app("app", local("app"))
		release.After = test.after
		answer := session.Ask(t.Context(), r, release, func(ctx context.Context, job *session.Job) ([]string, error) {
			objects, err := job.Objects(ctx)
			var names []string
			for _, one := range objects {
				names = append(names, one.ID().Name+one.Text("metadata", "labels", "mark"))
			}
			return names, err
		})
		if answer.Err != nil || !slices.Equal(answer.Report.Report(), test.want) {
			t.Errorf("%s: got %q and %v, want %q", name, answer.Report.Report(), answer.Err, test.want)
		}
	}
}
