package lint

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// AppResult is what lint knows of one app of a repository.
type AppResult struct {
	ID       string
	Reads    target.Footprint
	Findings diag.List
	// Whole is false for an app that was not checked, or not in full. It may have a use for any key.
	Whole bool
}

// saysNeedless reports whether a rule says that a line does nothing.
// For a shared line, every reader must agree on that.
func saysNeedless(rule string) bool {
	switch rule {
	case "unknown-key", "misplaced-key", unusedRule, "no-effect", "redundant", "shadowed", "disabled-subchart":
		return true
	}
	return false
}

// Merge reports each line once, with the apps that it concerns.
func Merge(apps []AppResult) diag.List {
	type subject struct{ position, rule, key, message string }
	var merged diag.List
	bySubject := map[subject]*diag.Finding{}
	for _, app := range apps {
		for _, finding := range app.Findings {
			about := subject{position: finding.Origin.Position(), rule: finding.Rule, key: finding.Key}
			if finding.Key == "" || finding.Origin.Line == 0 {
				about.message = finding.Message
			}
			if finding.Rule == session.RuleNoChart { // one chart, however many lines name it
				about.position = ""
			}
			known := bySubject[about]
			if known == nil {
				known = new(*finding)
				known.Apps, bySubject[about] = nil, known
				merged = append(merged, known)
			}
			if finding.Severity != diag.Info && known.Severity == diag.Info {
				known.Severity = finding.Severity
			}
			known.Apps = lists.AppendNew(known.Apps, app.ID)
		}
	}
	return withAllReaders(merged, apps)
}

// withAllReaders drops a finding that a line does nothing if another app has a use for the line.
// If that cannot be told, or another app is not sure, the finding is only a note.
func withAllReaders(findings diag.List, apps []AppResult) diag.List {
	type fileKey struct{ file, key string }
	needless := make([]map[fileKey]diag.Severity, len(apps))
	removable := make([]map[fileKey]bool, len(apps))
	for i, app := range apps {
		needless[i], removable[i] = map[fileKey]diag.Severity{}, map[fileKey]bool{}
		for _, f := range app.Findings {
			at := fileKey{f.Origin.Source, f.Key}
			removable[i][at] = removable[i][at] || strings.Contains(f.Hint, orRemove)
			if saysNeedless(f.Rule) && needless[i][at] != diag.Warning {
				needless[i][at] = f.Severity
			}
		}
	}
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		if !saysNeedless(f.Rule) {
			return false
		}
		for i, app := range apps {
			if !app.Reads.Has(f.Origin) {
				continue
			}
			if !removable[i][fileKey{f.Origin.Source, f.Key}] {
				f.Hint = strings.Replace(f.Hint, orRemove, "", 1)
			}
			// An app reports only the topmost key that it does not know.
			var verdict diag.Severity
			for key := values.ParsePath(f.Key); verdict == "" && len(key) > 0; key = key[:len(key)-1] {
				verdict = needless[i][fileKey{f.Origin.Source, key.String()}]
			}
			if verdict == "" && app.Whole {
				return true
			}
			if verdict != diag.Warning {
				f.Severity = diag.Info
			}
		}
		return false
	})
}
