package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
)

// Each secret is abc and then xyz, which is too short to be looked for: only its key can give it away.
func TestTheDiffOfAFileMasksByKey(t *testing.T) {
	const base = "configMapGenerator: [{name: c, files: [db.password]}]"
	for _, test := range []struct{ config, file, content, want string }{
		{"configmaps: {files: [{name: c, files: [db.password]}]}", "db.password", "%s\n", "+ <masked>"},
		{"configmaps: {files: [{name: c, files: [token=a.txt]}]}", "a.txt", "%s\n", "+ <masked>"},
		{"resources: [base]", "base/db.password", "%s\n", "+ <masked>"},
		{"configmaps: {envs: [{name: c, files: [a]}]}", "a", "db.pass=%s\n", "a masked value changed"},
		{"configmaps: {literals: [{name: c, files: [a]}]}", "a", "db.pass: %s\n", "a masked value changed"},
		{"configmaps: {literals: [{name: c, files: [a]}]}", "a", "token: |\n  one\n  %s\n", "a masked value changed"},
		{"sidecars: [{name: b, image: b, envs: {files: [a]}}]", "a", "DB_PASSWORD: %s\n", "a masked value changed"},
		{"configmaps: {files: [{name: c, files: [a]}]}", "a", "password: %s\n", "a masked value changed"},
		{"configmaps: {files: [{name: c, files: [a]}]}", "a", "level: %s\n", "+ level: xyz"},
	} {
		dir := t.TempDir()
		var text string
		for _, value := range []string{"abc", "xyz"} {
			files := apptest.Files{"kustz.yml": apptest.Smallest + test.config, "base/kustomization.yml": base}
			files[test.file] = fmt.Sprintf(test.content, value)
			p, secrets := apptest.Load(t, files)
			b, err := p.Bundle(dir)
			testenv.Check(t, err)
			plan, _, err := b.Render(t.Context(), bundle.Options{Check: value == "xyz"}, secrets.Files)
			testenv.Check(t, err)
			p.Inputs.LearnFiles(secrets)
			plan.LearnOldFiles(secrets)
			text = strings.ReplaceAll(apptest.Print(t, secrets, plan.Report(true)), dir, "")
		}
		leaks := strings.Contains(text, "abc") || strings.Contains(text, "xyz")
		if !strings.Contains(text, test.want) || leaks != strings.Contains(test.want, "xyz") {
			t.Errorf("%s with %q:\n%s", test.config, test.content, text)
		}
	}
}
