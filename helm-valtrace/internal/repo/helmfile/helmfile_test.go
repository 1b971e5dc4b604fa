package helmfile

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/provider/providertest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// With no helmfile on the PATH, a try to run it shows as an error.
func TestOnlyANamedHelmfileRuns(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	providertest.Run(t, Provider())
}

func TestRenderedValuesKeepTheirLines(t *testing.T) {
	w := workspace.Current()
	w.Files.Add("v.gotmpl", []byte(`plain: 1
tag: v{{ .Values.tag | default "}}" }}
{{- if .Values.large }}
size: large
{{- else }}
size: small
{{- end }}
{{/* a comment
over two lines */}}
labels:
{{ toYaml .Values.labels | indent 2 }}
{{ .Values.name }}-key: 2
list:
{{- range .Values.hosts }}
  - host: {{ . }}
{{- end }}
  - host: last
on: yes
`))
	output, err := provider.ReadYAML(source.Span{Data: []byte(`{plain: 1, tag: v2, size: large, labels: {a: b},
shop-key: 2, list: [{host: a}, {host: b}, {host: last}], "on": "yes", added: 1}`)})
	if err != nil {
		t.Fatal(err)
	}
	written := readValuesTemplate(w, "v.gotmpl")
	placed := place(asHelmReads(output, written), written)
	hosts := placed.ItemsAt("list")
	for want, node := range map[string]*values.Node{
		"1 1":           placed.Find("plain"),
		"v2 2 template": placed.Find("tag"),
		"large 4":       placed.Find("size"),
		"b 10 template": placed.Find("labels", "a"),
		"2 12":          placed.Find("shop-key"),
		"b 15 template": hosts[1].Find("host"),
		"last 17":       hosts[2].Find("host"),
		"true 18":       placed.Find("true"),
		"1 3 template":  placed.Find("added"),
	} {
		if got := strings.TrimSpace(fmt.Sprintln(node.Value, node.Origin.Line, node.Origin.Via)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
