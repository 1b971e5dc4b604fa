package valtrace_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kustz-valtrace/internal/testenv"
)

const cleanFile = `# Größe für 東京
replicas: 1
base: &base
  town: Zürich
copy:
  <<: *base
image:
  repository: web
  tag: "prod"
motd: |
  one
  two
last: 1
`

func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"CRLF": crlf, "BOM": "\ufeff" + text, "BOM and CRLF": "\ufeff" + crlf, "UTF-16": utf16, "no final newline": strings.TrimSuffix(text, "\n")}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const name = "my values/prod é.yaml"
	eachHelm(t, func(t *testing.T, s *testenv.Sandbox, major int) {
		writeSmallChart(s)
		outputs := func() (all []string) {
			for _, command := range []string{"trace -o json", "lint --fail-on never --disable helm-major-differs", "tidy", "blame", "explain image"} {
				all = append(all, s.Run("helm", append(strings.Fields("valtrace "+command), "./app", "-f", name)...))
			}
			return all
		}
		s.Write(name, cleanFile)
		want := outputs()
		tidied := savedForms(t, strings.NewReplacer("replicas: 1\n", "", "  repository: web\n", "").Replace(cleanFile))
		for form, content := range savedForms(t, cleanFile) {
			s.Write(name, content)
			if helm := s.Try("helm", "template", "./app", "-f", name); helm.Code != 0 {
				ours := s.Try("helm", "valtrace", "trace", "./app", "-f", name)
				if form != "UTF-16" || major != 4 || ours.Code != 2 || !strings.Contains(ours.Stderr, "saved as UTF-16") {
					t.Errorf("%s: Helm says %s, and we say %+v", form, helm.Stderr, ours)
				}
				continue
			}
			equal(t, form, want, outputs())
			s.Run("helm", "valtrace", "tidy", "./app", "-f", name, "--write")
			equal(t, form+", tidied", tidied[form], testenv.ReadFile(t, s.Dir, name))
		}

		s.Write(name, "# nothing yet\n")
		equal(t, "comments only", s.Run("helm", "valtrace", "trace", "./app", "--all"), s.Run("helm", "valtrace", "trace", "./app", "--all", "-f", name))
		s.Write(name, "\ufeffa\r\nb")
		equal[any](t, "--set-file", "\ufeffa\r\nb", report[traceReport](t, s, "trace", "./app", "--set-file", "whole="+name).Values["whole"])
	})
}
