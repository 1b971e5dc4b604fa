package change

import (
	"context"
	"slices"
	"strings"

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
	return slices.ContainsFunc(slices.Collect(c.all()), func(p *Pair) bool {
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
	return lists.Filter(names, c.isEdited)
}

func (c *Change) isEdited(name string) bool {
	_, found := slices.BinarySearchFunc(c.Files(), name, func(change workspace.Change, name string) int {
		return strings.Compare(change.Name, name)
	})
	return found
}

// editedSources returns the files in which the declarations that only one side has differ from the other side's.
func editedSources(t twins) (sources []string) {
	for _, sides := range [][2][]target.Gap{{t.after, t.before}, {t.before, t.after}} {
		for _, gap := range sides[0] {
			isKept := func(other target.Gap) bool {
				return other.Declared == gap.Declared ||
					other.Declared != nil && values.Equal(other.Declared.Plain(), gap.Declared.Plain())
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
