package review

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// ByRelease is the cause of what follows from a release's name, namespace or Kubernetes version, or from its coming
// or going.
const ByRelease manifest.CauseKind = "release"

// edit is one difference between the inputs of the two sides that can be undone by itself.
type edit struct {
	cause manifest.Cause
	undo  func(inputs) inputs
	// path is the key of a value, and from and to are its nodes in the user's values. Each may be nil.
	path     values.Path
	from, to *values.Node
	// items is filled for a list, once a field has asked for it.
	items *itemChanges
	// lines is set for a chart's file, and lists its edited lines.
	lines func() []editedLine
	// isShared is set for a chart's metadata and its helpers.
	isShared bool
	// isDefault tells a changed default from the user's own edit.
	isDefault bool
	// matters says that a probe has shown an effect, or could not rule one out.
	matters bool
}

// userEdits has one edit for each key whose value differs once the user's layers are merged.
func (c *comparison) userEdits() []*edit {
	var edits []*edit
	var visit func(path values.Path, from, to *values.Node)
	visit = func(path values.Path, from, to *values.Node) {
		if len(path) > 0 && !areBranches(from, to) {
			if from == nil || to == nil || !values.Equal(from.Plain(), to.Plain()) {
				edits = append(edits, c.userEdit(path, from, to))
			}
			return
		}
		for _, name := range namesOf(from, to) {
			visit(path.Child(name), from.Find(name), to.Find(name))
		}
	}
	visit(nil, c.From.Trace.User.Root, c.To.Trace.User.Root)
	return edits
}

// areBranches reports whether the keys below two nodes tell their whole difference. One of them may be nil.
func areBranches(from, to *values.Node) bool {
	isMap := func(n *values.Node) bool { return n == nil || n.Kind == values.Map }
	return isMap(from) && isMap(to) && len(namesOf(from, to)) > 0
}

func namesOf(nodes ...*values.Node) []string {
	var names []string
	for _, node := range nodes {
		if node != nil {
			names = slices.AppendSeq(names, maps.Keys(node.Fields))
		}
	}
	return lists.Unique(names)
}

func (c *comparison) userEdit(path values.Path, from, to *values.Node) *edit {
	e := &edit{path: path, from: from, to: to, cause: manifest.Cause{Kind: manifest.ByValue, Key: path.String()}}
	if to == nil || from != nil && wasOverridden(from, to) {
		e.cause.Origin = c.InBase(from.Origin)
	} else {
		e.cause.Origin = to.Origin
	}
	old := c.From.Trace
	// A tool may pass the chart's own values.yaml as a layer. One line is then a default too.
	isAlsoDefault := e.cause.Origin.Kind == diag.Chart ||
		to != nil && to.Origin.Source == c.To.Trace.Chart.Origin("values.yaml").Source
	e.undo = func(in inputs) inputs {
		in.user = restore(in.user, old.User.Values, path)
		if isAlsoDefault {
			chart := *in.chart
			chart.Values = restore(chart.Values, old.Chart.Values, path)
			in = in.withChart(&chart)
		}
		return in
	}
	return e
}

// wasOverridden reports whether the new value is one that used to lose, so that the edit is the old winner's removal.
func wasOverridden(from, to *values.Node) bool {
	isNew := func(old *values.Node) bool {
		return old.Origin.Source == to.Origin.Source && values.Equal(old.Plain(), to.Plain())
	}
	isKept := func(now *values.Node) bool { return now.Origin.Source == from.Origin.Source }
	return slices.ContainsFunc(from.Replaced, isNew) && !slices.ContainsFunc(to.Replaced, isKept)
}

// restore gives a key of a tree its old value, or takes it out with the maps that only it has brought.
func restore(tree, old map[string]any, path values.Path) map[string]any {
	if value, had := values.Lookup(old, path); had {
		return values.Put(tree, path, value)
	}
	tree = values.Without(tree, path)
	for path = path[:len(path)-1]; len(path) > 0; path = path[:len(path)-1] {
		value, _ := values.Lookup(tree, path)
		branch, isMap := value.(map[string]any)
		if _, had := values.Lookup(old, path); had || !isMap || len(branch) > 0 {
			break
		}
		tree = values.Without(tree, path)
	}
	return tree
}

// defaultEdits has one edit for each changed default that the user does not override. It is undone as the user
// would undo it, with a value of their own.
func (c *comparison) defaultEdits() []*edit {
	now := c.To.Trace
	var edits []*edit
	for _, change := range c.app.Changes {
		path := change.Path
		if change.Cause != report.ByDefault || !now.Source(path).Equal(path) || c.isUsers(path) {
			continue
		}
		e := &edit{path: path, isDefault: true, cause: manifest.Cause{Kind: manifest.ByValue, Key: change.Key}}
		switch node := now.Find(path); {
		case node != nil && node.Origin.Kind == diag.Default:
			continue // Helm's own, such as an empty global
		case node != nil:
			e.cause.Origin = node.Origin
		case c.From.Deployed:
			e.cause.Origin = now.Chart.Origin("values.yaml")
		default:
			e.cause.Origin = c.InBase(c.From.Trace.Cause(path))
		}
		if !c.From.Deployed {
			e.cause = c.behind(e.cause, c.From.Trace.Find(path), now.Find(path))
		}
		e.undo = func(in inputs) inputs {
			if change.Change.Change == values.Added && hasScalarAbove(in.user, path) {
				return in // another edit has put the old value back, which was no map
			}
			return in.with(path, change.From)
		}
		edits = append(edits, e)
	}
	return edits
}

// isUsers reports whether either side's layers hold a key, so that its change is among the user's edits.
func (c *comparison) isUsers(path values.Path) bool {
	holds := func(root *values.Node) bool {
		node := root.Find(path...)
		return node != nil && node.Kind != values.Map
	}
	return holds(c.From.Trace.User.Root) || holds(c.To.Trace.User.Root)
}

func hasScalarAbove(tree map[string]any, path values.Path) bool {
	for end := 1; end < len(path); end++ {
		if value, ok := values.Lookup(tree, path[:end]); ok && values.KindOf(value) != values.Map {
			return true
		}
	}
	return false
}

// releaseEdits has one edit if the templates see another release or another cluster.
func (c *comparison) releaseEdits() []*edit {
	old, now := c.From.Options, c.To.Options
	isSame := old.Name == now.Name && old.Namespace == now.Namespace && old.KubeVersion == now.KubeVersion &&
		slices.Equal(old.APIVersions, now.APIVersions)
	if c.From.Deployed || isSame && c.From.Trace.Chart.Engine == c.To.Trace.Chart.Engine {
		return nil
	}
	undo := func(in inputs) inputs {
		in.options, in.engine, in.prober = old, c.From.Trace.Chart.Engine, nil
		return in
	}
	return []*edit{{cause: manifest.Cause{Kind: ByRelease, Origin: c.To.Origin}, undo: undo}}
}
