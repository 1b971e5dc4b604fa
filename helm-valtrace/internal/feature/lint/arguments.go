package lint

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/kustomize"
)

// arguments applies quoted-argument to the quotes that the user has written. Those of a template are the chart's.
func (l *linter) arguments() {
	if l.rendered == nil {
		return
	}
	var quoted []*site
	(&site{node: l.User.Root}).walkAll(func(s *site) bool {
		if strings.HasSuffix(s.node.Text, `"`) || strings.HasSuffix(s.node.Text, "'") {
			quoted = append(quoted, s)
		}
		return true
	})
	for _, file := range slices.Sorted(maps.Keys(l.rendered.objects)) {
		for _, object := range l.rendered.objects[file] {
			if len(quoted) == 0 {
				return
			}
			for _, word := range kustomize.QuotedArguments(object) {
				if i := slices.IndexFunc(quoted, func(s *site) bool { return s.gives(word.Text) }); i >= 0 {
					at := quoted[i].node.Origin
					at.Via = ""
					l.findings.Add(kustomize.QuotedArgument(at, quoted[i].key().String(), kustomize.Object{Node: object}.ID()))
					quoted = slices.Delete(quoted, i, i+1)
				}
			}
		}
	}
}

// gives reports whether a site is an argument, the argument without its dashes, or the value of its flag.
func (s *site) gives(argument string) bool {
	before, isEnd := strings.CutSuffix(argument, s.node.Text)
	return isEnd && (strings.Trim(before, "-") == "" || strings.HasSuffix(before, "=") && !s.isItem())
}
