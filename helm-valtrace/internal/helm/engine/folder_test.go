package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/workspace"
)

func TestAFolderIsReadAsHelmReadsIt(t *testing.T) {
	dir, files := t.TempDir(), fstest.MapFS{}
	for name, text := range map[string]string{
		"chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0", "chart/.helmignore": "*.bak\ndocs/\n/top",
		"chart/values.yaml": "\ufeffa: 1", "chart/values.bak": "", "chart/docs/a": "", "chart/top": "", "chart/b/top": "",
		"chart/templates/.swap": "", "chart/templates/a.yaml": "", "chart/b.txt": "", "common/c": "linked",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	files["chart/link"] = &fstest.MapFile{Data: []byte("../common"), Mode: os.ModeSymlink}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	theirs, err := loader.Load(filepath.Join(dir, "chart"))
	if err != nil {
		t.Fatal(err)
	}
	spell := func(files []*engine.File) (text string) {
		for _, file := range files {
			text += file.Name + "=" + string(file.Data) + "\n"
		}
		return text
	}
	w, _ := workspace.Rooted(dir)
	if ours, err := engine.ReadFolder(w, "chart"); err != nil || spell(ours) != spell(theirs.Raw) {
		t.Errorf("error %v, and the files\n%s\nwhere Helm has\n%s", err, spell(ours), spell(theirs.Raw))
	}

	for target, want := range map[string]string{".": "leads back", "/": "leads out", "../.git": "git's own"} {
		link := filepath.Join(dir, "common", "link")
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		w, _ := workspace.Rooted(dir)
		if _, err := engine.ReadFolder(w, "chart"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a link to %s: %v", target, err)
		}
		_ = os.Remove(link)
	}
}
