package review

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// setting is one key in one layer.
type setting struct {
	path values.Path
	node *values.Node
}

// editedSettings returns the lines that were added or changed, and those that are gone.
// A line that has only moved to another file is neither.
func (c *comparison) editedSettings() (written, deleted []setting) {
	old := c.settings(c.From.Trace)
	before := lists.GroupBy(old, func(s setting) string { return s.path.String() })
	sameFile := func(a, b setting) bool { return c.isSameFile(a.node.Origin, b.node.Origin) }
	sameValue := func(a, b setting) bool { return values.Equal(a.node.Plain(), b.node.Plain()) }
	// take removes from the old settings the counterpart of each new one, and parts the new ones by their having one.
	take := func(settings []setting, alike func(a, b setting) bool) (paired, rest []setting) {
		for _, s := range settings {
			key := s.path.String()
			if i := slices.IndexFunc(before[key], func(other setting) bool { return alike(other, s) }); i >= 0 {
				before[key], paired = slices.Delete(before[key], i, i+1), append(paired, s)
			} else {
				rest = append(rest, s)
			}
		}
		return paired, rest
	}
	_, rest := take(c.settings(c.To.Trace), func(a, b setting) bool { return sameFile(a, b) && sameValue(a, b) })
	changed, rest := take(rest, sameFile)
	_, added := take(rest, sameValue)
	for _, s := range old {
		if slices.ContainsFunc(before[s.path.String()], func(left setting) bool { return left.node == s.node }) {
			deleted = append(deleted, s)
		}
	}
	return append(changed, added...), deleted
}

// isSameFile allows for a file that the two sides name from different folders.
func (c *comparison) isSameFile(old, now diag.Origin) bool {
	return old.Source == now.Source || c.Renamed[now.Source] == old.Source
}

// settings lists the keys of the user's layers and, for a chart that is edited in place, of its values.yaml.
func (c *comparison) settings(t *provenance.Trace) []setting {
	var roots []*values.Node
	old := c.From.Trace.Chart
	if old != c.To.Trace.Chart && c.isVersioned(old.Chart) && (c.app.Upgrade == nil || c.files.isCovered) {
		roots = append(roots, t.Chart.Defaults[t.Chart.Prefix])
	}
	for _, layer := range t.User.Layers {
		// A tool may pass the chart's own values.yaml once more, and any file twice.
		isListed := func(root *values.Node) bool {
			return root.Origin.Position() == layer.Root.Origin.Position() && root.Origin.Line > 0
		}
		if !slices.ContainsFunc(roots, isListed) && (layer.Root.Origin.Kind != diag.Chart || len(roots) == 0) {
			roots = append(roots, layer.Root)
		}
	}
	var all []setting
	for _, root := range roots {
		root.Walk(func(path values.Path, node *values.Node) bool {
			if node.IsLeaf() {
				all = append(all, setting{path, node})
			}
			return true
		})
	}
	return all
}

// ineffective lists the edited lines that change nothing in this release.
func (c *comparison) ineffective(ctx context.Context) []report.Ineffective {
	list := []report.Ineffective{}
	if !c.hasBothSides() {
		return list
	}
	index := sync.OnceValue(func() *references.Index { return references.Scan(ctx, c.To.Trace) })
	add := func(s setting, at diag.Origin, reason string) {
		if reason != "" {
			list = append(list, report.Ineffective{Key: s.path.String(), Origin: at, Reason: reason})
			c.quoted = append(c.quoted, s)
		}
	}
	written, deleted := c.editedSettings()
	for _, s := range written {
		at := c.behind(manifest.Cause{Origin: s.node.Origin}, nil, s.node).Origin
		if winner, lost := overriddenAt(c.To.Trace, s); lost {
			add(s, at, "is overridden at "+winner.String())
		} else {
			add(s, at, c.whyIdle(s.path, index))
		}
	}
	// In an upgrade, to delete the keys that the new chart has dropped is the very thing to do.
	if c.app.Upgrade != nil || c.From.Deployed {
		return list
	}
	for _, s := range deleted {
		isReplaced := slices.ContainsFunc(written, func(other setting) bool { return overlaps(other.path, s.path) })
		switch winner, lost := overriddenAt(c.From.Trace, s); {
		case isReplaced:
		case lost:
			add(s, c.InBase(s.node.Origin), "is deleted, and was overridden at "+c.InBase(winner).String())
		default:
			if reason := c.whyIdle(s.path, index); reason != "" {
				add(s, c.InBase(s.node.Origin), "is deleted, and "+reason)
			}
		}
	}
	return list
}

func overlaps(a, b values.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// overriddenAt returns the place of the user's value that wins over a setting.
func overriddenAt(t *provenance.Trace, s setting) (diag.Origin, bool) {
	winner := t.User.Root
	for _, name := range s.path {
		if winner.Kind != values.Map {
			break
		}
		if winner = winner.Find(name); winner == nil {
			return diag.Origin{}, false
		}
	}
	isMerged := winner.Kind == values.Map && s.node.Kind == values.Map
	// A parameter such as hosts[0]=a changes one item, and keeps the rest of the list.
	keepsItems := slices.ContainsFunc(winner.Items, func(item *values.Node) bool {
		return item.Origin.Source != winner.Origin.Source
	})
	return winner.Origin, !isMerged && !keepsItems && winner.Origin.Position() != s.node.Origin.Position()
}

// whyIdle says why the change of a key that wins has no effect, or returns "" if it has one or may have.
func (c *comparison) whyIdle(path values.Path, index func() *references.Index) string {
	now := c.To.Trace
	isOwn := func(e *edit) bool { return e.path != nil && overlaps(e.path, path) }
	hasEdit := slices.ContainsFunc(c.edits, isOwn)
	if hasEdit && c.app.Failed || slices.ContainsFunc(c.edits, func(e *edit) bool { return isOwn(e) && e.matters }) {
		return ""
	}
	isChanged := slices.ContainsFunc(c.app.Changes, func(v report.Value) bool { return overlaps(v.Path, path) })
	switch owner := now.Owner(path); {
	case len(now.User.Unread) > 0:
		return "" // the layer that is left out may give it an effect
	case owner != nil && !owner.Enabled && !now.IsSwitch(path):
		return fmt.Sprintf("belongs to the subchart %s, which is off", owner.Path)
	case !isChanged:
		return c.sameValue(path)
	case index().Of(path) == references.Unread && !now.IsSwitch(path):
		return "is read by no template"
	}
	own := slices.DeleteFunc(slices.Clone(c.edits), func(e *edit) bool { return !isOwn(e) })
	if at := c.overriddenByStep(own); at.Source != "" {
		return "is overridden after Helm at " + at.String()
	}
	if c.mayShowInCluster(path, own) {
		return ""
	}
	return "changes no object with the other values as they are"
}

func (c *comparison) sameValue(path values.Path) string {
	if node := c.To.Trace.Find(path); node != nil && !node.Origin.IsUser() && node.Origin.Line > 0 {
		return "has the same value at " + node.Origin.String()
	}
	if c.From.Deployed || c.From.Trace.Find(path) == nil {
		return "leaves the value as it was"
	}
	return "had the same value from " + c.InBase(c.From.Trace.Cause(path)).String()
}
