package lint

import (
	"path"
	"path/filepath"
	"strings"

	"kustz-valtrace/shared/diag"
)

// deniedSources applies denied-source. A glob is tried on a file's whole path, and on each end of it.
func (l *linter) deniedSources() {
	if len(l.DenySources) == 0 {
		return
	}
	for _, key := range append(l.Trace.Root.Keys(), l.Trace.Deleted()...) {
		for _, glob := range l.DenySources {
			if key.Origin.Line > 0 && key.Origin.Via != diag.ViaGlobal && matchesTail(glob, key.Origin.Source) {
				l.report(diag.Error, "denied-source", key.Path, key.Origin, "%s wins from a file that matches %s", key.Key, glob).
					Fix("set it in a later layer, or leave this file out")
				break
			}
		}
	}
}

func matchesTail(glob, name string) bool {
	// The name of a download may end in a branch or a number.
	if end := strings.IndexAny(name, "?#"); end >= 0 && strings.Contains(name, "://") && matchesTail(glob, name[:end]) {
		return true
	}
	glob = strings.TrimPrefix(path.Clean(glob), "**/")
	for name, more := path.Clean(filepath.ToSlash(name)), true; more; _, name, more = strings.Cut(name, "/") {
		if matched, _ := path.Match(glob, name); matched { // the flag has checked the glob
			return true
		}
	}
	return false
}
