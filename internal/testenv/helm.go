package testenv

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// Helms names the tools that are releases of Helm: the two linked ones, and older ones whose rules differ.
var Helms = []string{"helm3.17", "helm3.19", "helm3", "helm4.0", "helm4.1", "helm4.2", "helm4"}

// Probe is a template that prints what Helm hands to templates. It is a valid ConfigMap, so it can be installed too.
const Probe = `apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}-probe"}
data:
  probed: "{{ toJson .Values | b64enc }}"
`

var probed = regexp.MustCompile(`probed: "(.*)"`)

// Probed reads the values out of manifests that include Probe.
func Probed(t testing.TB, manifests string) map[string]any {
	t.Helper()
	match := probed.FindStringSubmatch(manifests)
	if match == nil {
		t.Fatalf("no probe in:\n%s", manifests)
	}
	text, err := base64.StdEncoding.DecodeString(match[1])
	Check(t, err)
	return Decode[map[string]any](t, string(text))
}

// Decode reads JSON.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var decoded T
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return decoded
}

// CopyIn copies a folder to a path below the sandbox's Dir.
func (s *Sandbox) CopyIn(from, to string) {
	s.t.Helper()
	Check(s.t, os.CopyFS(filepath.Join(s.Dir, to), os.DirFS(from)))
}

// Write writes a file below the sandbox's Dir.
func (s *Sandbox) Write(name, content string) {
	s.t.Helper()
	WriteFile(s.t, filepath.Join(s.Dir, name), content)
}
