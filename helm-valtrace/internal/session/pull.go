package session

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/followup"
)

// howToGet spells the command that puts a missing chart where it will be found. It names no folder outside the
// repository, because a report may be published.
func (f *chartFinder) howToGet(wanted target.Chart) string {
	if wanted.Unreachable != "" || strings.HasPrefix(wanted.Reference, "-") {
		const hint = "put %s-VERSION.tgz or the folder %[1]s into a folder, and name that with --charts"
		return fmt.Sprintf(hint, baseName(wanted.Reference))
	}
	dir, then := ".charts", "\nthen add --charts .charts"
	if i := slices.IndexFunc(f.ChartDirs, filepath.IsLocal); i >= 0 {
		dir, then = f.ChartDirs[i], ""
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	pull := "helm pull " + followup.Quote(layer.Redact(wanted.Reference))
	flags := [][2]string{{"--repo", layer.Redact(wanted.RepoURL)}, {"--version", wanted.Version}, {"-d", dir}}
	for _, flag := range flags {
		if flag[1] != "" {
			pull += " " + flag[0] + " " + followup.Quote(flag[1])
		}
	}
	return fmt.Sprintf("run: mkdir -p %s && %s%s", followup.Quote(dir), pull, then)
}
