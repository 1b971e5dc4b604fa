package review

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

type files = provenancetest.Files

const settingsTemplate = `kind: ConfigMap
apiVersion: v1
metadata: {name: settings}
data:
  size: "{{ .Values.size }}"
  image: "{{ .Values.image.name }}:{{ .Values.image.tag }}"
  mode: "{{ if or .Values.debug .Values.verbose }}loud{{ else }}quiet{{ end }}"
  id: "{{ uuidv4 }}"
{{- if .Values.audit.enabled }}
---
kind: ConfigMap
apiVersion: v1
metadata: {name: audit}
data: {level: "{{ .Values.audit.level }}"}
{{- end }}
`

const secretTemplate = `kind: Secret
apiVersion: v1
metadata: {name: login}
data: {password: {{ .Values.password | default (randAlphaNum 16) | b64enc }}}
`

func shop() files {
	return files{
		"app/values.yaml": "size: 1\nimage:\n  name: web\n  tag: a\ndebug: false\nverbose: false\n" +
			"audit:\n  enabled: false\n  level: low\n",
		"app/templates/settings.yaml": settingsTemplate,
		"base.yaml":                   "",
		"prod.yaml":                   "",
	}
}

func tracedSide(t *testing.T, content files) Side {
	t.Helper()
	folder := provenancetest.New(t, 4, content)
	layers := []target.Layer{{Kind: diag.File, File: "base.yaml"}, {Kind: diag.File, File: "prod.yaml"}}
	for i := range layers {
		layers[i].Origin = diag.InFile("release.yaml")
	}
	user, err := folder.Reader(folder.Workspace.Files).Read(folder.Engine, layers)
	if err != nil {
		t.Fatal(err)
	}
	traced, err := provenance.Run(t.Context(), folder.Chart(), user)
	if err != nil {
		t.Fatal(err)
	}
	return Side{Trace: traced, Options: engine.RenderOptions{Name: "shop", Namespace: "default"}}
}

func compare(t *testing.T, from, to Side) report.App {
	t.Helper()
	secrets := &secret.Collector{}
	app, err := Compare(t.Context(), Input{From: from, To: to, Secrets: secrets, InBase: func(at diag.Origin) diag.Origin {
		at.Source = "main:" + at.Source
		return at
	}})
	if err != nil {
		t.Fatal(err)
	}
	return secret.Redact(secrets.Freeze(), app).Report()
}

// describe spells each change, each idle edit and each finding as one line.
func describe(app report.App) []string {
	var lines []string
	by := func(causes []manifest.Cause) string {
		var all []string
		for _, cause := range causes {
			all = append(all, strings.TrimSpace(cause.Key+" "+filepath.ToSlash(cause.Origin.String())))
		}
		return strings.Join(all, ", ")
	}
	for _, object := range app.Objects {
		if object.Change != values.Changed {
			lines = append(lines, fmt.Sprintf("%s %s by %s", object.Object, object.Change, by(object.Causes)))
			continue
		}
		for _, f := range object.Fields {
			lines = append(lines, fmt.Sprintf("%s %v → %v by %s", f.Field, f.From, f.To, by(f.Causes)))
		}
	}
	for _, edit := range app.Ineffective {
		lines = append(lines, fmt.Sprintf("%s %s %s", edit.Key, edit.Origin, edit.Reason))
	}
	for _, finding := range app.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", finding.Severity, finding.Rule, finding.Origin))
	}
	for _, key := range app.Renamed {
		lines = append(lines, key.From+" is now "+key.To)
	}
	return lines
}

func TestCompare(t *testing.T) {
	version2 := strings.Replace(provenancetest.ChartYAML("app"), "1.0.0", "2.0.0", 1)
	tests := []struct {
		name     string
		from, to files
		want     []string
	}{
		{name: "random output is no change", to: files{"base.yaml": "# a comment\n"}},
		{
			name: "each field has its own line",
			from: files{"base.yaml": "size: 2\n"}, to: files{"base.yaml": "size: 3\n", "prod.yaml": "image:\n  tag: b\n"},
			want: []string{"data.image web:a → web:b by image.tag prod.yaml:2", "data.size 2 → 3 by size base.yaml:1"},
		},
		{
			name: "two keys make one field",
			to:   files{"base.yaml": "image:\n  name: api\n  tag: b\n"},
			want: []string{"data.image web:a → api:b by image.name base.yaml:2, image.tag base.yaml:3"},
		},
		{
			name: "either of two keys would do",
			to:   files{"base.yaml": "debug: true\nverbose: true\n"},
			want: []string{"data.mode quiet → loud by debug base.yaml:1, verbose base.yaml:2"},
		},
		{
			name: "a deleted line is named in the base",
			from: files{"prod.yaml": "audit:\n  enabled: true\n"},
			want: []string{"ConfigMap/audit removed by audit.enabled main:prod.yaml:2"},
		},
		{
			name: "edits that change nothing",
			from: files{"prod.yaml": "size: 5\n"},
			to:   files{"base.yaml": "size: 3\naudit:\n  level: high\nsise: 4\ndebug: false\n", "prod.yaml": "size: 5\n"},
			want: []string{
				"audit.level base.yaml:3 changes no object with the other values as they are",
				"debug base.yaml:5 had the same value from main:app/values.yaml:5",
				"sise base.yaml:4 is read by no template",
				"size base.yaml:1 is overridden at prod.yaml:1",
			},
		},
		{name: "a line that moves to another file", from: files{"prod.yaml": "size: 5\n"}, to: files{"base.yaml": "size: 5\n"}},
		{
			name: "a template and a default",
			to: files{
				"app/templates/settings.yaml": strings.Replace(settingsTemplate, "quiet", "calm", 1),
				"app/values.yaml":             strings.Replace(shop()["app/values.yaml"], "size: 1", "size: 4", 1),
			},
			want: []string{"data.mode quiet → calm by app/templates/settings.yaml:7", "data.size 1 → 4 by size app/values.yaml:1"},
		},
		{
			name: "a line that is deleted from a template is named in the base",
			from: files{"app/templates/settings.yaml": strings.Replace(settingsTemplate, "  id:", "  # Old.\n  old: x\n  id:", 1)},
			want: []string{"data.old x → <nil> by main:app/templates/settings.yaml:9"},
		},
		{
			name: "each edit of one template has its own line",
			from: files{"app/templates/settings.yaml": strings.Replace(settingsTemplate, "  id:", "  old: x\n  id:", 1)},
			to: files{"app/templates/settings.yaml": "# New.\n" +
				strings.NewReplacer("quiet", "calm", "  size:", "  fresh: z\n  size:").Replace(settingsTemplate)},
			want: []string{
				"data.fresh <nil> → z by app/templates/settings.yaml:6",
				"data.mode quiet → calm by app/templates/settings.yaml:9",
				"data.old x → <nil> by main:app/templates/settings.yaml:8",
			},
		},
		{
			name: "a key that the new chart has renamed",
			from: files{"base.yaml": "size: 3\n"},
			to: files{
				"base.yaml": "size: 3\n", "app/Chart.yaml": version2,
				"app/templates/settings.yaml": strings.Replace(settingsTemplate, ".size", ".pool.workers", 1),
				"app/values.yaml":             strings.Replace(shop()["app/values.yaml"], "size: 1", "pool: {workers: 1}", 1),
			},
			want: []string{
				"data.size 3 → 1 by app/templates/settings.yaml:5", "warning dropped-key base.yaml:1", "size is now pool.workers",
			},
		},
		{
			name: "a render that fails",
			to:   files{"base.yaml": "image: null\n"},
			want: []string{"error render app/templates/settings.yaml:6"},
		},
		{
			name: "a change that mends the base",
			from: files{"base.yaml": "image: null\n"},
			want: []string{"info render main:app/templates/settings.yaml:6"},
		},
		{
			name: "a password that is made up at each upgrade",
			from: files{"app/templates/secret.yaml": secretTemplate},
			to:   files{"app/templates/secret.yaml": secretTemplate, "base.yaml": "size: 2\n"},
			want: []string{"data.size 1 → 2 by size base.yaml:1", "info secret-regenerated unknown"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			app := compare(t, tracedSide(t, shop().With(test.from)), tracedSide(t, shop().With(test.to)))
			provenancetest.Equal(t, "review", test.want, describe(app))
		})
	}
}

func TestCompareWithDeployedManifests(t *testing.T) {
	from := tracedSide(t, shop().With(files{"base.yaml": "size: 2\n"}))
	from.Deployed = true
	from.Manifests = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: settings}\n" +
		"data: {size: '2', image: 'web:a', mode: quiet, id: 0f8fad5b-d9cb-469f-a165-70867728950e}\n"
	app := compare(t, from, tracedSide(t, shop().With(files{"base.yaml": "size: 3\n"})))
	provenancetest.Equal(t, "review", []string{"data.size 2 → 3 by size base.yaml:1"}, describe(app))
}

func TestCompareAReleaseThatComesOrGoes(t *testing.T) {
	one := tracedSide(t, shop())
	one.Origin = diag.InFile("release.yaml").At(3, 0)
	provenancetest.Equal(t, "added", []string{"ConfigMap/settings added by release.yaml:3"}, describe(compare(t, Side{}, one)))
	provenancetest.Equal(t, "removed", []string{"ConfigMap/settings removed by main:release.yaml:3"}, describe(compare(t, one, Side{})))
}

func TestASecondObjectOfOneNameHasItsCause(t *testing.T) {
	with := func(count string) Side {
		content := shop()
		content["app/templates/twins.yaml"] = "{{ range until (int .Values.count) }}\n---\n" +
			"{kind: ConfigMap, apiVersion: v1, metadata: {name: twin}}\n{{ end }}"
		content["prod.yaml"] = "count: " + count + "\nunused: " + count
		return tracedSide(t, content)
	}
	const want = "ConfigMap/twin added by count prod.yaml:1"
	if got := describe(compare(t, with("1"), with("2"))); got[0] != want {
		t.Errorf("got %q, want %q first", got, want)
	}
}

func TestAnIdleEditIsListedOnceIfItsFileIsGivenTwice(t *testing.T) {
	with := func(size string) Side {
		content := shop()
		content["base.yaml"], content["prod.yaml"] = "size: "+size, "size: 9"
		s := tracedSide(t, content)
		s.Trace.User.Layers = append(s.Trace.User.Layers[:1:1], s.Trace.User.Layers...)
		return s
	}
	if got := describe(compare(t, with("2"), with("3"))); len(got) != 1 {
		t.Errorf("got %q, want one line", got)
	}
}
