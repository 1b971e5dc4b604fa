package lint

import (
	"bytes"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const majorRule = "helm-major-differs"

// majors computes the values with the other major version of Helm, and reports what differs.
func (l *linter) majors() {
	if l.Reread == nil {
		return
	}
	this, other := l.Chart.Engine, engine.New(3)
	if this.Major() == 3 {
		other = engine.New(4)
	}
	theirs, changes, err := l.traceWith(other)
	for _, refusal := range diag.From(err) {
		l.report(diag.Warning, majorRule, nil, refusal.Origin, "Helm %d refuses this: %s", other.Major(), refusal.Message).
			Fix("%s", refusal.Hint)
	}
	reported := map[diag.Origin]bool{}
	for _, change := range changes {
		origin := l.culprit(change.Path, l.Trace, theirs)
		origin.Via = ""
		if reported[origin] {
			continue
		}
		reported[origin] = true
		from, to := l.Show(change.Path, change.From), l.Show(change.Path, change.To)
		switch change.Change {
		case values.Added:
			from = "absent"
		case values.Removed:
			to = "absent"
		}
		// Few templates can tell a null from no key.
		severity := warnIf(!blank(change.From) || !blank(change.To))
		l.report(severity, majorRule, change.Path, origin, "%s is %s in Helm %d, and %s in Helm %d",
			change.Key, from, this.Major(), to, other.Major()).Fix("if both are in use, set it outright in a later layer")
	}
}

// traceWith returns the differences that matter, and the other trace if there are any.
func (l *linter) traceWith(other engine.Engine) (*provenance.Trace, []values.Change, error) {
	user, err := l.Reread(other)
	if err != nil {
		return nil, nil, err
	}
	var problems diag.List
	chart := l.Chart.Map(func(original, copied *engine.Chart) {
		// The majors read a file alike unless it has several documents.
		if data := original.File("values.yaml"); bytes.Contains(data, []byte("\n---")) {
			if copied.Values, err = other.Parse(data); err != nil {
				problems.Add(diag.Errorf(original.Origin("values.yaml"), "it cannot read the file").
					Fix("keep to one document"))
			}
		}
	})
	result, err := other.Predict(chart, user.Values)
	if err == nil && len(problems) == 0 {
		if len(l.differences(result.Values, user)) == 0 {
			return nil, nil, nil
		}
		// What is shown comes from Helm's own code.
		theirs, err := l.retrace(other, chart, user)
		if err != nil {
			return nil, nil, err
		}
		return theirs, l.differences(theirs.Values, user), nil
	}
	if len(problems) == 0 {
		_, err = l.retrace(other, chart, user) // which places the error
	}
	problems.Add(err)
	return nil, nil, problems
}

// differences leaves out a chart's own nulls, which Helm 4 drops. Every chart has those, and nobody can act on them.
func (l *linter) differences(theirs map[string]any, user *layer.Stack) []values.Change {
	return slices.DeleteFunc(values.Diff(l.Trace.Values, theirs), func(change values.Change) bool {
		return blank(change.From) && blank(change.To) && user.Root.Find(change.Path...) == nil
	})
}

func (l *linter) retrace(e engine.Engine, chart *engine.Chart, user *layer.Stack) (*provenance.Trace, error) {
	placed, err := provenance.Place(l.ctx, e, chart, nil)
	if err != nil {
		return nil, err
	}
	return provenance.Run(l.ctx, placed, user)
}

func blank(value any) bool {
	tree, isMap := value.(map[string]any)
	return value == nil || isMap && len(tree) == 0
}

// culprit picks the line to look at: the user's, or else a null, or else whatever has the key.
func (l *linter) culprit(key values.Path, traces ...*provenance.Trace) diag.Origin {
	var nodes []*values.Node
	for _, t := range traces {
		path := key
		for len(path) > 1 && t.Find(path) == nil {
			path = path[:len(path)-1]
		}
		if node := t.Find(path); node != nil && (len(path) == len(key) || node.Kind != values.Map) {
			nodes = append(append(nodes, node), node.Replaced...)
		}
	}
	for _, wanted := range []func(*values.Node) bool{
		func(n *values.Node) bool { return n.Origin.IsUser() && n.Origin != l.Trace.Cause(key) },
		func(n *values.Node) bool { return n.Origin.IsUser() },
		func(n *values.Node) bool { return n.Kind == values.Null },
		func(n *values.Node) bool { return n.Origin.Source != "" },
	} {
		if i := slices.IndexFunc(nodes, wanted); i >= 0 {
			return nodes[i].Origin
		}
	}
	return l.Chart.Origin("values.yaml")
}
