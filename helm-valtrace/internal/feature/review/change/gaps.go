package change

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// twins are the gaps of one app and one reason, on both sides.
type twins struct{ before, after []target.Gap }

// weighGaps returns the changed files that reach a gap, and those that any of them reads.
// around are the changed files that reach the whole of which these gaps are the parts.
func (l *ledger) weighGaps(
	ctx context.Context, before, after []target.Gap, around []string,
) (unchecked []review.Unchecked, read []string) {
	nameOf := func(gap target.Gap) string { return gap.App + "\x00" + gap.Reason }
	old, now := lists.GroupBy(before, nameOf), lists.GroupBy(after, nameOf)
	names := lists.Keys(old, now)
	found, reads := make([][]review.Unchecked, len(names)), make([][]string, len(names))
	// Account reports a cancelled context.
	_ = workers.Each(ctx, names, func(i int, name string) {
		found[i], reads[i] = l.weighTwins(ctx, twins{old[name], now[name]}, around)
	})
	return slices.Concat(found...), slices.Concat(reads...)
}

func (l *ledger) weighTwins(ctx context.Context, t twins, around []string) ([]review.Unchecked, []string) {
	var unchecked []review.Unchecked
	var read []string
	all := slices.Concat(t.after, t.before)
	first := all[0]
	for _, gap := range all {
		read = append(read, lists.FlatMap(gap.Paths, l.changedIn)...)
	}
	isReviewed := func(name string) bool { return first.BesideReleases && l.byRelease[name] }
	files := slices.DeleteFunc(slices.Clone(read), isReviewed)
	isOneSided := len(t.before) == 0 || len(t.after) == 0
	if edited := editedSources(t); len(edited) > 0 && (!isOneSided || !first.OnlyEdits) {
		files = append(files, l.blame(edited, around)...)
	}
	if first.Parts != nil && len(files) > 0 {
		unchecked, more := l.weighGaps(ctx, partsOf(ctx, t.before), partsOf(ctx, t.after), files)
		return unchecked, append(read, more...)
	}
	if first.BesideTool != "" {
		files = slices.DeleteFunc(files, func(name string) bool { return l.isDeployedBeside(first.BesideTool, name) })
	}
	for _, name := range files {
		unchecked = append(unchecked, review.Unchecked{File: name, App: first.App, Reason: first.Reason})
	}
	return unchecked, read
}

func (c *Change) isDeployedBeside(tool, file string) bool {
	return slices.ContainsFunc(slices.Concat(c.Pairs, c.others), func(p Pair) bool {
		return p.Target().Tool != tool && !p.Target().IsRelease() && slices.Contains(p.Files, file)
	})
}

func partsOf(ctx context.Context, gaps []target.Gap) (parts []target.Gap) {
	for _, gap := range gaps {
		parts = append(parts, gap.Parts(ctx)...)
	}
	return parts
}

// blame picks the files that the change has edited. Where a step outside them has made the difference, it is
// laid to what else reaches the whole, or else to where the difference stands.
func (l *ledger) blame(sources, around []string) []string {
	switch edited := l.edited(sources); {
	case len(edited) > 0:
		return edited
	case len(around) > 0:
		return around
	}
	return sources[:1]
}

// edited keeps the files that the change has edited.
func (c *Change) edited(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(c.Files(), func(change workspace.Change) bool { return change.Name == name })
	})
}

// editedSources returns the files in which the declarations that only one side has differ from the other side's.
func editedSources(t twins) (sources []string) {
	for _, sides := range [][2][]target.Gap{{t.after, t.before}, {t.before, t.after}} {
		for _, gap := range sides[0] {
			isKept := func(other target.Gap) bool {
				return other.Declared != nil && values.Equal(other.Declared.Plain(), gap.Declared.Plain())
			}
			if gap.Declared == nil || slices.ContainsFunc(sides[1], isKept) {
				continue
			}
			var other *values.Node
			if len(sides[1]) > 0 {
				other = sides[1][0].Declared
			}
			sources = append(appendSources(sources, gap.Declared, other), gap.Declared.Origin.Source)
		}
	}
	return slices.DeleteFunc(sources, func(name string) bool { return name == "" })
}

func appendSources(sources []string, node, other *values.Node) []string {
	if other != nil && values.Equal(node.Plain(), other.Plain()) {
		return sources
	}
	for _, name := range node.Names() {
		sources = appendSources(sources, node.Fields[name], other.Find(name))
	}
	for i, item := range node.Items {
		var old *values.Node
		if len(other.ItemsAt()) == len(node.Items) {
			old = other.Items[i]
		}
		sources = appendSources(sources, item, old)
	}
	for _, use := range node.Uses {
		old := lists.Find(other.AllUses(), func(u values.Use) bool { return u.Name == use.Name })
		sources = appendSources(sources, use.Definition, old.Definition)
	}
	if node.IsLeaf() && !slices.Contains(sources, node.ValueAt.Source) {
		sources = append(sources, node.ValueAt.Source)
	}
	return sources
}

// changedIn returns the changed files that whatever a glob matches would read.
func (c *Change) changedIn(glob string) []string {
	return c.globs.Get(glob, func() []string { return c.findChangedIn(glob) })
}

func (c *Change) findChangedIn(glob string) (names []string) {
	if glob == "" || len(c.Files()) == 0 {
		return nil
	}
	if strings.Trim(glob, "*/") == "" {
		return c.changedConfiguration()
	}
	for _, w := range []*workspace.Workspace{c.Before.Workspace, c.After.Workspace} {
		matches, _ := doublestar.Glob(w.FS(), glob, doublestar.WithNoFollow()) // a bad glob matches nothing
		for _, match := range matches {
			names = append(names, c.changedBy(w, match)...)
		}
	}
	// What is not checked out is on neither side.
	for _, change := range c.Files() {
		if change.Unseen != "" && doublestar.MatchUnvalidated(path.Join(glob, "**"), change.Name) {
			names = append(names, change.Name)
		}
	}
	return names
}

func (c *Change) changedBy(w *workspace.Workspace, name string) []string {
	reads, hasJsonnet := &workspace.ReadSet{}, false
	switch w = w.Recording(reads); {
	case provider.KustomizationIn(w, name) != "":
		provider.KustomizeInputs(w, name)
		return c.changedAmong(reads)
	case w.IsFile(path.Join(name, "Chart.yaml")):
		chart := c.readChart(target.Chart{Reference: name, Local: true})
		return slices.DeleteFunc(slices.Clone(chart.changed), func(file string) bool {
			return isProse(file) && (isReadme(file) || slices.Contains(chart.aside, file))
		})
	case w.IsDir(name):
		hasJsonnet = listWithLinks(w, name)
	}
	changed := slices.DeleteFunc(c.changedAmong(reads), isProse)
	if hasJsonnet {
		isLibrary := func(file string) bool { return path.Ext(file) == ".libsonnet" }
		changed = append(lists.Filter(c.changedConfiguration(), isLibrary), changed...)
	}
	return changed
}

// listWithLinks looks at a folder and at where its links lead. Jsonnet in it may import a library from anywhere.
func listWithLinks(w *workspace.Workspace, dir string) (hasJsonnet bool) {
	entries, _ := w.ReadDir(dir) // a folder that cannot be read deploys nothing
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 && w.IsDir(name) {
			w.List(name)
		}
		hasJsonnet = hasJsonnet || path.Ext(name) == ".jsonnet"
	}
	return hasJsonnet
}

// changedConfiguration is for a gap that may read anything.
func (c *Change) changedConfiguration() (names []string) {
	for _, change := range c.Files() {
		if c.mayFeedAnything(change.Name) {
			names = append(names, change.Name)
		}
	}
	return names
}

// mayFeedAnything leaves out hidden files, which hold the settings of other tools.
func (c *Change) mayFeedAnything(name string) bool {
	isExcluded := c.repository != nil && c.repository.Config.Exclude.Covers(name)
	return !isExcluded && isConfiguration(name) && strings.Contains(name, "/") && !strings.Contains("/"+name, "/.")
}

func isProse(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") || isReadme(name)
}

func isReadme(name string) bool { return strings.HasPrefix(path.Base(name), "README") }
