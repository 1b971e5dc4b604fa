// Package tidy finds the lines of values files that can go, and proves it: it cuts them out of the text,
// and has Helm compute the values again.
package tidy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Reason says why a key can go, or why it stays.
type Reason string

// The reasons.
const (
	Redundant Reason = "redundant"
	Shadowed  Reason = "shadowed"
	// CopiedNull is a null that the chart has too. From the user it deletes the key, so the values differ.
	CopiedNull Reason = "copied-null"
	// KeepsNulls is for the last key of a subchart: Helm 4 drops a subchart's own nulls unless the user gives it a map.
	KeepsNulls Reason = "keeps-nulls"
	// Entangled is for a key that shares its line or its anchor with others or with a comment,
	// or whose removal would change the values.
	Entangled Reason = "entangled"
)

// Entry is one key of one file.
type Entry struct {
	Key    string      `json:"key" secret:"key"`
	Origin diag.Origin `json:"origin"`
	Reason Reason      `json:"reason"`

	node *values.Node
}

// Use is one way in which the files are used: an environment, or an app of a repository.
type Use struct {
	Chart  *provenance.Chart
	Target target.Target
	Render engine.RenderOptions
}

// Read builds the stack of a use.
type Read func(Use) (*layer.Stack, error)

// Input is the files and all their uses.
type Input struct {
	Workspace *workspace.Workspace
	Uses      []Use
	// Complete says that the files are used in no other way, so that a value which always loses can go.
	Complete bool
	// Open returns the reader for files of which some have other content. edited is nil for the files as they are.
	Open func(edited map[string][]byte) Read
	// Pinned reports whether the line at an origin must stay.
	Pinned func(diag.Origin, Reason) bool
	// DropNulls lets copied nulls go where the manifests stay the same.
	DropNulls bool
}

// Result is what can go.
type Result struct {
	Removable, Kept []Entry
	Edits           []*Edit
	// Notes name the files that were left alone.
	Notes []string
}

type tidier struct {
	Input
	baselines []*baseline
	// layers are those that can be edited, in the order in which the uses name them. One file may hold several.
	layers   []layer.Layer
	comments map[string]bool
	wanted   map[*values.Node]bool
	notes    []string
}

// Run changes no file.
func Run(ctx context.Context, in Input) (*Result, error) {
	t := &tidier{Input: in, comments: map[string]bool{}, wanted: map[*values.Node]bool{}}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	for _, chart := range t.charts() {
		for _, line := range (&source.File{Data: chart.File("values.yaml")}).Lines() {
			t.comments[strings.TrimSpace(line)] = true
		}
	}
	found := map[Reason][]Entry{}
	for _, file := range t.layers {
		file.Root.Walk(func(path values.Path, node *values.Node) bool {
			if reason := t.reason(path, node); reason != "" && !in.Pinned(node.Origin, reason) {
				entry := Entry{Key: path.String(), Origin: node.Origin, Reason: reason, node: node}
				found[reason] = append(found[reason], entry)
			}
			return true
		})
	}
	// Of two lines with one value, the later one goes: then the earlier one no longer loses.
	t.accept(ctx, found[Redundant], t.sameValues)
	t.accept(ctx, found[Shadowed], t.sameValues)
	nulls := found[CopiedNull]
	for i, entry := range found[Redundant] {
		if ctx.Err() == nil && !t.wanted[entry.node] && t.sameButForNulls(t.without(entry)) {
			found[Redundant][i].Reason = KeepsNulls
			nulls = append(nulls, entry)
		}
	}
	if in.DropNulls && len(nulls) > 0 {
		if err := t.renderOriginals(); err != nil {
			return nil, err
		}
		t.accept(ctx, nulls, t.sameManifests)
	}
	return t.result(slices.Concat(found[Redundant], found[Shadowed], found[CopiedNull])), ctx.Err()
}

// reason says why a leaf may be needless in every stack that has its file, or returns "". The proof has the last word.
func (t *tidier) reason(path values.Path, node *values.Node) Reason {
	if !node.IsLeaf() || node.Text == target.Unknown {
		return ""
	}
	verdict := Redundant
	hasNode := func(l layer.Layer) bool {
		same := l.Root.Find(path...)
		return same != nil && same.Origin.Position() == node.Origin.Position()
	}
	for _, u := range t.baselines {
		if !slices.ContainsFunc(u.trace.User.Layers, hasNode) {
			continue
		}
		beneath, loses := beneathAndLoses(u.trace, path, node)
		switch repeats := beneath != nil && values.Equal(beneath.Plain(), node.Plain()); {
		case repeats && node.Kind == values.Null && !beneath.Origin.IsUser():
			verdict = CopiedNull
		case repeats:
		case loses && t.Complete:
			verdict = Shadowed
		default:
			return ""
		}
	}
	return verdict
}

// beneathAndLoses returns the value beneath a leaf of a file, and whether another has won over the leaf.
func beneathAndLoses(t *provenance.Trace, path values.Path, node *values.Node) (beneath *values.Node, loses bool) {
	winner := t.Find(path)
	switch {
	case winner == nil:
		return nil, true
	case node.Kind == values.Map && !winner.IsLeaf():
		return node, false // {} adds nothing to a map
	}
	chain := slices.Concat([]*values.Node{winner}, winner.Replaced)
	i := slices.IndexFunc(chain, func(n *values.Node) bool {
		return n.Origin.IsUser() && n.Origin.Position() == node.Origin.Position()
	})
	if i >= 0 && i+1 < len(chain) {
		beneath = chain[i+1]
	}
	return beneath, i != 0
}

// accept takes as many of the entries as pass the proof together with those taken before.
func (t *tidier) accept(ctx context.Context, entries []Entry, proof func(map[string][]byte) bool) {
	workers.Bisection[Entry]{Settles: func(group []Entry, _ int) bool {
		if !proof(t.without(group...)) {
			return false
		}
		maps.Copy(t.wanted, nodesOf(group))
		return true
	}}.Run(ctx, entries)
}

func nodesOf(entries []Entry) map[*values.Node]bool {
	return lists.Set(entries, func(entry Entry) *values.Node { return entry.node })
}

// without returns the files that change, less the entries and those taken before.
func (t *tidier) without(entries ...Entry) map[string][]byte {
	wanted := maps.Clone(t.wanted)
	maps.Copy(wanted, nodesOf(entries))
	edited := map[string][]byte{}
	for _, edit := range t.edits(wanted) {
		edited[edit.File.Name] = edit.Data()
	}
	return edited
}

func (t *tidier) edits(wanted map[*values.Node]bool) []*Edit {
	var edits []*Edit
	var files []*source.File
	roots := map[string][]*values.Node{}
	for _, l := range t.layers {
		if roots[l.File.Name] == nil {
			files = append(files, l.File)
		}
		roots[l.File.Name] = append(roots[l.File.Name], l.Root)
	}
	for _, file := range files {
		if edit := newEdit(file, roots[file.Name], wanted, t.comments); len(edit.cut) > 0 {
			edits = append(edits, edit)
		}
	}
	return edits
}

func (t *tidier) result(entries []Entry) *Result {
	result := &Result{Removable: []Entry{}, Kept: []Entry{}, Edits: t.edits(t.wanted), Notes: t.notes}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(
			cmp.Compare(a.Origin.Source, b.Origin.Source),
			cmp.Compare(a.Origin.Line, b.Origin.Line),
			cmp.Compare(a.Key, b.Key),
		)
	})
	for _, entry := range entries {
		switch {
		case slices.ContainsFunc(result.Edits, func(edit *Edit) bool { return edit.cut[entry.node] }):
			result.Removable = append(result.Removable, entry)
		case entry.Reason == CopiedNull, entry.Reason == KeepsNulls:
			result.Kept = append(result.Kept, entry)
		case entry.Reason == Redundant:
			entry.Reason = Entangled
			result.Kept = append(result.Kept, entry)
		}
	}
	return result
}
