package view

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// Fix is one way to follow the hint of a finding.
type Fix struct {
	Title string
	Edits []buffer.Edit
}

var (
	// advice finds the keys that a hint names. The rules decide what is advised, and a fix only carries it out.
	advice = regexp.MustCompile(
		`^(did you mean|move it to|move it under|put them under) (\S+?(?: or \S+?)*)(?:[?,;] |\??$)`)
	index = regexp.MustCompile(`\[\d+\]`)
)

// isAboutKey tells the rules whose hints name keys from those whose hints name values.
func isAboutKey(rule string) bool {
	return slices.Contains([]string{"unknown-key", "misplaced-key", "unknown-field", "kubernetes-field", "schema"}, rule)
}

// Fixes returns the edits that rename, move or remove the key of one of a file's findings.
func (v *View) Fixes(name string, f *diag.Finding) []Fix {
	text := v.Open[name]
	if sops.IsEncryptedFile([]byte(text.Text)) {
		return nil // its checksum covers every line
	}
	at := buffer.PlaceOf(f.Origin)
	key := text.EntryAt(at)
	var fixes []Fix
	if match := advice.FindStringSubmatch(f.Hint); match != nil && isAboutKey(f.Rule) {
		for meant := range strings.SplitSeq(match[2], " or ") {
			fixes = append(fixes, v.follow(name, at, match[1], meant))
		}
	}
	if key != nil && strings.HasPrefix(f.Hint, "nest it: ") {
		fixes = append(fixes, Fix{"Nest the key", text.Move(key, key.Parent, strings.Split(key.Name, "."))})
	}
	isRefused := isAboutKey(f.Rule) && strings.HasPrefix(f.Hint, "remove it")
	if key != nil && (f.Rule == RuleUnused || isRefused || strings.Contains(f.Hint, "or remove the key")) {
		fixes = append(fixes, Fix{"Remove the key", text.Remove(key)})
	}
	return lists.Filter(fixes, func(fix Fix) bool { return len(fix.Edits) > 0 && !v.holdsSecret(name, fix) })
}

// follow carries out the advice for one key, which is spelled from the top of the values or is only a name.
func (v *View) follow(name string, at buffer.Place, verb, meant string) Fix {
	text := v.Open[name]
	key := text.EntryAt(at)
	path := values.ParsePath(index.ReplaceAllString(meant, "."+references.Item))
	last := path[len(path)-1]
	rename := Fix{"Rename the key to " + last, text.Rename(at, last)}
	isName := len(path) == 1 && verb == "did you mean"
	switch {
	case isName && (key == nil || key.Name != last):
		return rename
	case key == nil:
		if route := v.routeAt(name, at); route != nil && route[:len(route)-1].Equal(path[:len(path)-1]) {
			return rename
		}
		return Fix{}
	case verb == "move it under":
		return Fix{"Move the key under " + meant, text.Move(key, key.Parent, path.Child(key.Name))}
	}
	home, below := homeOf(key, v.routeAt(name, at), path)
	switch {
	case home == nil || slices.Contains(below, references.Item):
		return Fix{}
	case home == key.Parent && len(below) == 1:
		return rename
	}
	return Fix{"Move the key to " + meant, text.Move(key, home, below)}
}

// routeAt returns where a key lies in a release's values, or else in its document. It is nil if neither is known.
func (v *View) routeAt(name string, at buffer.Place) (route values.Path) {
	if uses := v.usesAt(name, at); len(uses) > 0 && uses[0].app.IsRelease() {
		return uses[0].route
	}
	for e := v.Open[name].EntryAt(at); e != nil && e.Parent != nil; e = e.Parent {
		route = slices.Insert(route, 0, stepOf(e))
	}
	return route
}

// homeOf finds the entry at which a path parts from a key's route, and the rest of the path.
// It is nil if the text does not spell the route that far, as in a patch that names its own place.
func homeOf(key *buffer.Entry, route, path values.Path) (*buffer.Entry, values.Path) {
	shared := 0
	for shared < min(len(route), len(path))-1 && route[shared] == path[shared] {
		shared++
	}
	for _, step := range slices.Backward(route[shared:]) {
		if key.Parent == nil || stepOf(key) != step {
			return nil, nil
		}
		key = key.Parent
	}
	return key, path[shared:]
}

// holdsSecret reports whether an app would mask a part of a fix. Masked, it would damage the file.
func (v *View) holdsSecret(name string, fix Fix) bool {
	type moved struct {
		Text string `secret:"data"`
	}
	for _, edit := range fix.Edits {
		if !strings.Contains(edit.Text, "\n") {
			continue // a name from a hint, which has been masked
		}
		for _, app := range v.readersOf(name) {
			if s := v.studyOf(app); s == nil || redact(s, moved{edit.Text}).Text != edit.Text {
				return true
			}
		}
	}
	return false
}
