package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/branches"
	"kustz-valtrace/helm-valtrace/internal/analysis/cluster"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

const (
	giveAPIs = "say what the cluster has with --api-versions and --kube-version, or in .valtrace.yaml"
	usePlan  = "run plan, which renders with the cluster"
)

// hasLookup is true where the deployer's lookup would ask a cluster that we do not have.
func (c *comparison) hasLookup() bool {
	return !c.Templated && !c.From.Deployed && c.To.Options.Cluster == nil
}

// useStandIns is for a chart that fails because lookup finds nothing here. It reports whether both sides render once
// it does. What the base needs is taken to exist, and what only the change needs is not checked.
func (c *comparison) useStandIns() bool {
	if !c.hasLookup() {
		return false
	}
	sides, asked := []Side{c.From, c.To}, make([][]string, 2)
	for i, side := range sides {
		if side.Trace == nil || !cluster.LooksUp(side.Trace.Chart.Chart) {
			continue
		}
		standIns := cluster.NewStandIns(side.Trace.Chart.Chart)
		sides[i].Options = side.Options.WithLookup(standIns)
		if _, err := sides[i].renderText(); err != nil {
			return false
		}
		asked[i] = standIns.Asked()
	}
	_, baseErr := c.From.renderText()
	_, err := c.To.renderText()
	if baseErr == nil && err == nil {
		return false // something else has failed
	}
	isNew := func(object string) bool { return baseErr == nil || !slices.Contains(asked[0], object) }
	if added := lists.Filter(asked[1], isNew); err != nil && len(added) > 0 {
		reason := "the chart may render only if lookup finds " + strings.Join(added, ", ")
		c.app.Unchecked = append(c.app.Unchecked, report.Unchecked{Reason: reason, Fix: usePlan})
	}
	if len(asked[0])+len(asked[1]) == 0 {
		return false
	}
	c.From, c.To, c.app.BaseFailed = sides[0], sides[1], false
	c.note("The chart does not render while lookup finds nothing, so stand-ins take the place of " +
		strings.Join(lists.Unique(slices.Concat(asked...)), ", ") + ".")
	return true
}

// mayShowInCluster takes the edits of a key that change no object here. If they do in a cluster that serves the APIs
// which the chart asks for, or has the objects which it looks up, it lists them as not checked.
func (c *comparison) mayShowInCluster(key values.Path, own []*edit) bool {
	if len(own) == 0 || c.To.Options.Cluster != nil {
		return false
	}
	in := c.To.helmInputs()
	in.options.Lenient = true
	var unchecked report.Unchecked
	open := branches.APIs
	if asked := cluster.AskedAPIs(in.chart, in.user); len(asked) > 0 {
		if in.options.APIVersions = slices.Concat(in.options.APIVersions, asked); in.needs(own) {
			unchecked.Fix = giveAPIs
		}
	}
	if unchecked.Fix == "" && c.hasLookup() && cluster.LooksUp(in.chart) {
		if in.options = in.options.WithLookup(cluster.NewStandIns(in.chart)); in.needs(own) {
			open, unchecked.Fix = branches.Lookup, usePlan
		}
	}
	if unchecked.Fix == "" {
		return false
	}
	unchecked.Reason = fmt.Sprintf("what the edit of %s does depends on %s", key, open)
	c.app.Unchecked = append(c.app.Unchecked, unchecked)
	return true
}

// needs reports whether the objects are others without some edits.
func (in inputs) needs(edits []*edit) bool {
	undone := in
	for _, e := range edits {
		undone = e.undo(undone)
	}
	with, err := in.render(engine.FirstSeed, nil)
	without, undoneErr := undone.render(engine.FirstSeed, with)
	return (err == nil) != (undoneErr == nil) || err == nil && !with.sameObjects(without)
}
