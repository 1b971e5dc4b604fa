package view

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// walk visits all below a node, with the values that lost. lostTo is nil unless the node is one of those.
func walk(node *values.Node, route values.Path, lostTo *values.Node, visit visitor) {
	enter := func(part *values.Node, step string) {
		below, winner := route.Child(step), part
		if lostTo != nil {
			winner = lostTo
		}
		visit(below, part, winner)
		walk(part, below, lostTo, visit)
		for _, loser := range part.Replaced {
			visit(below, loser, winner)
			walk(loser, below, winner, visit)
		}
	}
	for _, name := range node.Names() {
		enter(node.Fields[name], name)
	}
	for _, item := range node.Items {
		enter(item, references.Item)
	}
}

// visitor is given the node itself as the winner, unless that has lost.
type visitor func(route values.Path, node, winner *values.Node)

// spot is an origin without all that may differ between two copies of a value.
type spot struct {
	file string
	buffer.Place
}

func spotOf(at diag.Origin) spot { return spot{at.Source, buffer.PlaceOf(at)} }

// winning returns the places in the open files whose values are in some trees.
func (v *View) winning(trees ...*values.Node) map[spot]bool {
	won := map[spot]bool{}
	for _, tree := range trees {
		tree.Each(func(n *values.Node) {
			if v.Open[n.Origin.Source] != nil {
				won[spotOf(n.Origin)] = true
			}
		})
	}
	return won
}

func layersOf(winner *values.Node) []diag.Origin {
	all := append([]*values.Node{winner}, winner.Replaced...)
	return lists.Map(all, func(n *values.Node) diag.Origin { return n.Origin })
}

func (v *View) marksOfValues(s *study) (marks []mark) {
	var roots []*values.Node
	for _, layer := range slices.Backward(s.user.Layers) {
		roots = append(roots, layer.Root)
	}
	won := v.winning(s.user.Root)
	all := roots
	if t := s.trace; t != nil && v.Open[t.Chart.Origin("values.yaml").Source] != nil {
		all, won = append(all, t.Chart.Defaults[t.Chart.Prefix]), v.winning(s.user.Root, t.Root)
	}
	visit := func(route values.Path, node, _ *values.Node) {
		if v.Open[node.Origin.Source] == nil {
			return
		}
		m := mark{at: node.Origin, route: route, fate: wins}
		winner := s.winner(m.key())
		isInList := len(m.key()) < len(route) || node.Kind == values.List
		switch {
		case winner == nil:
		case winner.Kind == values.Map && node.Kind == values.Map:
			m.fate, m.layers = merges, s.mapsAt(route, roots)
		case spotOf(winner.Origin) == spotOf(node.Origin),
			isInList && node.Contains(func(n *values.Node) bool { return won[spotOf(n.Origin)] }):
			m.layers = layersOf(winner)
		default:
			m.fate, m.layers = loses, layersOf(winner)
		}
		marks = append(marks, m)
	}
	for _, root := range all {
		if root != nil {
			walk(root, nil, nil, visit)
		}
	}
	return marks
}

// mapsAt lists the layers and the charts that have a key, the strongest first.
func (s *study) mapsAt(route values.Path, layers []*values.Node) (origins []diag.Origin) {
	nodes := lists.Map(layers, func(root *values.Node) *values.Node { return root.Find(route...) })
	if s.trace != nil {
		nodes = append(nodes, lint.Defaults(s.trace, route)...)
	}
	for _, node := range nodes {
		if node != nil {
			origins = lists.AppendNew(origins, node.Origin)
		}
	}
	return origins
}

func (v *View) marksOfObjects(s *study) (marks []mark) {
	won := v.winning(s.objects...)
	visit := func(route values.Path, node, winner *values.Node) {
		if v.Open[node.Origin.Source] == nil {
			return
		}
		m := mark{at: node.Origin, route: route, layers: layersOf(winner)}
		isWinning := func(n *values.Node) bool { return won[spotOf(n.Origin)] }
		switch {
		case node == winner && node.Kind == values.Map:
			m.fate = merges
		case node == winner || node.Contains(isWinning):
		case s.mayFeed(node, winner, route):
			m.fate = feeds
		default:
			m.fate = loses
		}
		marks = append(marks, m)
	}
	for _, object := range s.objects {
		walk(object, nil, nil, visit)
	}
	return marks
}

// mayFeed errs towards true. A name or an image finds the patch or the tag that changes it, and goes into the result.
func (s *study) mayFeed(loser, winner *values.Node, route values.Path) bool {
	name := route[len(route)-1]
	if _, isText := loser.Value.(string); !isText {
		return loser.Kind == values.Map
	}
	file, err := s.job.Workspace.Read(winner.Origin.Source)
	isSameField := err == nil && strings.Contains(file.Line(winner.Origin.Line), name+":")
	return !isSameField || name == "name" || name == "namespace" || strings.Contains(winner.Text, loser.Text)
}
