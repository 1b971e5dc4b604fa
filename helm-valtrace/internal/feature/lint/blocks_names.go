package lint

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

// checkByName covers the blocks that the render says nothing about: their feature is off, their kind has no CRD in the
// chart, or a template mangles them. It goes by the names that charts give to Kubernetes' blocks, as in podAnnotations.
func (b *blockLinter) checkByName() {
	blocks := b.usualBlocks()
	(&site{node: b.User.Root}).walkAll(func(block *site) bool {
		key, node := block.route, block.node
		if block.isItem() || b.Trace.IsOff(key) {
			return false
		}
		usual := blocks.of(key[len(key)-1])
		if usual.field == "" || node.Kind == values.Scalar || !b.isPassedWhole(key) {
			return true
		}
		problems := usual.problems(node.Plain())
		if hasForeignItem(node, problems) {
			return false // the chart has a form of its own under this name
		}
		for _, problem := range problems {
			at := slices.Concat(block.field, problem.Field)
			i := slices.IndexFunc(b.sites, func(s *site) bool { return slices.Equal(s.field, at) })
			if i >= 0 && !b.reported[b.sites[i].node.Origin] && b.isSlip(key, usual, b.sites[i], problem) {
				_ = b.reportAt(b.sites[i], problem, "")
			}
		}
		return false
	})
}

// hasForeignItem reports whether Kubernetes knows under half of the fields of an item, which is too many for a slip.
func hasForeignItem(list *values.Node, problems []strict.Problem) bool {
	unknown := map[int]int{}
	for _, problem := range problems {
		if problem.Kind == strict.UnknownField && len(problem.Field) == 2 && problem.Field[0].IsItem() {
			unknown[problem.Field[0].Index]++
		}
	}
	for i, count := range unknown {
		fields, _ := list.Items[i].Plain().(map[string]any)
		if count > 1 && 2*count > len(fields) {
			return true
		}
	}
	return false
}

// isPassedWhole reports whether the templates take whatever stands under a key, and pick no names out of it.
func (b *blockLinter) isPassedWhole(key values.Path) bool {
	return b.reads.Of(key) != references.Unread && b.reads.Of(key.Child(blockMarker)) != references.Unread
}

// isSlip decides whether a problem in the block at key is worth a warning although no render has shown it.
func (b *blockLinter) isSlip(key values.Path, usual usualBlock, at *site, problem strict.Problem) bool {
	defaults := b.chartValues(at.key())
	if len(problem.Field) == 0 {
		return !isEmpty(at.node) && hasForm(defaults, problem) && (problem.Wanted == strict.Map || b.isIdle(key))
	}
	isCharts := b.isChartsOwn(at, defaults)
	// The name alone proves little inside a program's settings, or over a map that holds one block under each name.
	isPlain := b.reads.Of(key) == references.Named && !isCharts
	switch {
	case problem.Kind == strict.UnknownField:
		isNear := problem.Nearest != "" || problem.Belongs != nil
		return !isCharts && isNear || isPlain && !holdsBlocks(usual, at, problem) && b.isIdle(key)
	case strings.Contains(at.node.Text, "{{"):
		return false
	case at.node.Kind != values.Scalar || problem.Wanted == strict.Map:
		return isPlain && problem.Wanted == strict.Text && !problem.Field[0].IsItem() && b.isIdle(key)
	}
	// A template may quote a value or put one into its place.
	return !b.reads.Prints(at.key()) && b.isIdle(key) || problem.NeedsQuotes() && b.landsUnquoted(usual, at)
}

func holdsBlocks(usual usualBlock, at *site, problem strict.Problem) bool {
	return !at.node.IsLeaf() && len(problem.Field) == 1 && len(usual.problems(at.node.Plain())) == 0
}

// hasForm is false for a chart with a form of its own, such as a map of variables. Some charts take either.
func hasForm(defaults []*values.Node, problem strict.Problem) bool {
	return slices.ContainsFunc(defaults, func(n *values.Node) bool { return strict.TypeOf(n.Plain()) == problem.Wanted })
}

// isChartsOwn spots a key inside a block that the chart names or sets itself.
func (b *blockLinter) isChartsOwn(at *site, defaults []*values.Node) bool {
	return b.reads.Of(at.route) == references.Named || len(at.key()) == len(at.field) && len(defaults) > 0
}

// landsUnquoted reports whether, with its component on, a value reaches a field of the block's name as it is.
// That also covers a custom resource whose definition is not at hand.
func (b *blockLinter) landsUnquoted(usual usualBlock, at *site) (lands bool) {
	user, label := b.rendered.user, "with"
	for depth := 1; depth < len(at.key()); depth++ {
		for _, name := range []string{"enabled", "create"} {
			toggle := at.key()[:depth].Child(name)
			if node := b.Trace.Find(toggle); node != nil && node.Value == false {
				user, label = values.Put(user, toggle, true), label+" "+toggle.String()
			}
		}
	}
	for file, text := range b.renderOnce(label, user) {
		if engine.IsNotes(file) || !strings.Contains(text, at.name()) {
			continue
		}
		objects, _ := parseOutput(file, text)
		(&site{node: &values.Node{Items: objects}}).walk(func(s *site) bool {
			isSame := s.name() == at.name() && !s.node.Quoted && s.node.Text == at.node.Text
			lands = lands || isSame && slices.Contains(s.above.route[max(0, len(s.route)-3):], usual.field)
			return !lands
		})
	}
	return lands
}

// chartValues returns what the values.yaml files have at a key.
func (b *blockLinter) chartValues(key values.Path) []*values.Node {
	var found []*values.Node
	for _, view := range b.Trace.Views(key) {
		if node := b.Chart.Defaults[view.Chart.Prefix].Find(view.Path...); node != nil {
			found = append(found, node)
		}
	}
	return found
}

// isIdle reports whether the render is the same without a key.
func (b *blockLinter) isIdle(key values.Path) bool {
	without := b.renderOnce("without "+key.String(), values.Without(b.rendered.user, key))
	return maps.Equal(without, b.rendered.Files)
}
