package leaks_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestAHashedSecretBesideAPlainOneIsMasked(t *testing.T) {
	const template = `apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  line: "{{ .Values.token }} {{ sha256sum .Values.password }} {{ .Values.mode }}"
`
	for edited, after := range map[string]string{
		"the hashed secret": "{token: heronlake, password: finchwood, mode: slow}",
		"a setting":         "{token: heronlake, password: larkfield, mode: fast}",
	} {
		s := testenv.NewHelmUser(t, 4)
		s.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
		s.Write("chart/templates/config.yaml", template)
		s.Write("values.yaml", "{token: heronlake, password: larkfield, mode: slow}\n")
		s.CommitAll()
		s.Write("values.yaml", after+"\n")
		report := mustReport(t, s, strings.Fields("helm-valtrace review"+release+" --base main -o json"))
		if !strings.Contains(report, "data.line") {
			t.Errorf("an edit of %s does not report the field:\n%s", edited, report)
		}
		for _, password := range []string{"larkfield", "finchwood"} {
			if strings.Contains(report, fmt.Sprintf("%x", sha256.Sum256([]byte(password)))) {
				t.Errorf("an edit of %s shows the hash of %s", edited, password)
			}
		}
	}
}
