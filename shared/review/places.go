package review

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// HasLinks reports whether a format needs Link.
func HasLinks(format string) bool { return format == "markdown" || format == "html" }

// Link finds the web pages of the files that the report names. ref is the base in git, or "".
func (r *Report) Link(ctx context.Context, today *workspace.Workspace, ref string) {
	r.Pages = today.Permalinks(ctx, ref, r.files())
}

func (r Report) files() []string {
	names := map[string]bool{}
	r.rewritten(func(at diag.Origin) diag.Origin { names[at.Source] = true; return at }, asIs)
	return lists.Keys(names)
}

// withoutLocalPaths names what lies outside the repository by the last part of its path, as in …/db/values.yaml.
// The rest means nothing to the reader of a published report.
func (r Report) withoutLocalPaths() Report {
	roots := lists.Unique(lists.Map(lists.Filter(r.files(), filepath.IsAbs), chartOrFile))
	if len(roots) == 0 {
		return r
	}
	var pairs []string
	for _, root := range slices.Backward(roots) { // a longer one before its own start
		pairs = append(pairs, root, "…"+distinctEnd(root, roots))
	}
	shorten := strings.NewReplacer(pairs...).Replace
	return r.rewritten(func(at diag.Origin) diag.Origin {
		if filepath.IsAbs(at.Source) {
			at.Source = shorten(at.Source)
		}
		return at
	}, shorten)
}

// inChart matches the part of a path that lies inside a chart.
var inChart = regexp.MustCompile(`!.*|/(?:templates|crds)/.*|/(?:values|Chart)\.[a-z.]+$`)

func chartOrFile(name string) string {
	if root := inChart.ReplaceAllString(name, ""); strings.Count(root, "/") > 1 {
		return root
	}
	return name
}

// distinctEnd returns as few of the last parts of a path as tell it from the others.
func distinctEnd(name string, all []string) string {
	end := ""
	for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
		end = "/" + path.Base(dir) + end
		if lists.Count(all, func(other string) bool { return strings.HasSuffix(other, end) }) == 1 {
			break
		}
	}
	return end
}

// rewritten returns a copy with each place passed through move, and each sentence through reword.
func (r Report) rewritten(move func(diag.Origin) diag.Origin, reword func(string) string) Report {
	finding := func(f *diag.Finding) {
		f.Origin, f.Message = move(f.Origin), reword(f.Message)
		f.Related = lists.Map(f.Related, func(related diag.Related) diag.Related {
			return diag.Related{Origin: move(related.Origin), Message: related.Message}
		})
	}
	cause := func(c manifest.Cause) manifest.Cause { c.Origin = move(c.Origin); return c }
	field := func(f objectdiff.Field) objectdiff.Field { f.Causes = lists.Map(f.Causes, cause); return f }
	r.Base, r.Notes = reword(r.Base), lists.Map(r.Notes, reword)
	r.Findings, r.Accepted = r.Findings.Edited(finding), r.Accepted.Edited(finding)
	r.Apps = lists.Map(r.Apps, func(a App) App {
		a.Findings, a.Notes = a.Findings.Edited(finding), lists.Map(a.Notes, reword)
		a.Objects = lists.Map(a.Objects, func(o objectdiff.Object) objectdiff.Object {
			o.Causes, o.Fields = lists.Map(o.Causes, cause), lists.Map(o.Fields, field)
			return o
		})
		a.Ineffective = lists.Map(a.Ineffective, func(e Ineffective) Ineffective {
			e.Origin, e.Reason = move(e.Origin), reword(e.Reason)
			return e
		})
		a.Sources = lists.Map(a.Sources, func(l SourceLine) SourceLine { l.Origin = move(l.Origin); return l })
		return a
	})
	return r
}

// address returns the web address of a place, or "".
func (r Report) address(at diag.Origin) string { return r.Pages[at.Source].At(at.Line) }

var longCommit = regexp.MustCompile(`^([0-9a-f]{12})[0-9a-f]{28,52}\b`)

// withShortCommit cuts the id of a commit with which a text starts.
func withShortCommit(text string) string { return longCommit.ReplaceAllString(text, "$1") }
