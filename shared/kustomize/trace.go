package kustomize

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// MaxFolders is how many kustomizations one build may enter. Bases that name each other twice multiply.
const MaxFolders = 10_000

// hashLength is what kustomize adds to a generated name: a dash and ten characters.
const hashLength = 11

// Trace knows which line writes each field in a build. It does not run kustomize.
type Trace struct {
	// Patches are as in a Result.
	Patches []Patch

	// ctx is that of the one call that makes the trace.
	ctx     context.Context
	builder *Builder
	request Request
	// dir is the folder of the request with its links followed, and origin its kustomization.
	dir     string
	origin  diag.Origin
	objects []*object
	result  Result
	entered int
	// failure is the first thing that would stop kustomize, or that it must not do. The trace goes on.
	failure error

	// inputs are the files that it has read, and fetched the remote entries, by their mounts and stand-ins.
	inputs  []string
	fetched map[string]string

	// standIns is what kustomize gets to see.
	standIns standIns
	// keepsDeprecated says that the newer form of a deprecated field would build something else.
	keepsDeprecated bool
	// lacksObjects says that a remote base, or the output of a chart, has been left out so far.
	lacksObjects bool
	// isSorted says that the top kustomization has sortOptions.
	isSorted bool
	// declared holds the resources, and patchParts each merge patch and operation, for the lines of errors.
	declared, patchParts []*values.Node
}

// Trace is for a caller that has the objects from Print already, and asks for the origins of a few fields.
// With an error, the trace still holds what could be followed.
func (b *Builder) Trace(ctx context.Context, request Request) (*Trace, error) {
	t := &Trace{ctx: ctx, builder: b, request: request, origin: request.Origin, fetched: map[string]string{}}
	t.standIns = standIns{b, map[string][][]byte{}, map[string][]byte{}, ctx.Err, request.Input != nil}
	root := b.locate(request.Dir)
	if root.Err != nil {
		return t, diag.NamedAt(request.Origin, root.Err)
	}
	if !root.IsDir {
		return t, refusal(request.Origin, "%s is not a folder", root.Name)
	}
	t.dir = root.Name
	top := &folder{Trace: t, dir: root.Name}
	err := top.enter(ctx)
	t.noteInputs()
	t.objects, t.isSorted = top.objects, top.spec.SortOptions != nil
	return t, cmp.Or(t.failure, err)
}

// AddsNothing reports whether the build would have only the objects of its local files, and no problem.
func (t *Trace) AddsNothing() bool { return len(t.fetched)+len(t.result.Problems) == 0 }

// isIncomplete reports whether some objects have been left out so far.
func (t *Trace) isIncomplete() bool {
	return len(t.result.Notes)+len(t.result.Problems) > 0 || t.lacksObjects
}

// Object returns what the trace expects of an object that kustomize has built. Its Node is nil if there is none.
func (t *Trace) Object(id manifest.ID) Object { return t.find(id).Object }

// find goes by likeness where it must, because a kustomization can have rules of its own for names.
func (t *Trace) find(id manifest.ID) *object {
	best, bestRank := &object{}, []int{0, 0, 1, 1}
	for _, o := range t.objects {
		own := o.id()
		if own.Kind != id.Kind {
			continue
		}
		isHashed := o.isGenerated && len(id.Name) == len(own.Name)+hashLength && strings.HasPrefix(id.Name, own.Name)
		isSame := own.Name == id.Name || isHashed
		shared := oneIf(!isSame && strings.Contains(id.Name, o.DeclaredName)) * len(o.DeclaredName)
		rank := []int{oneIf(isSame), shared, oneIf(own.Group == id.Group), oneIf(own.Namespace == id.Namespace)}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = o, rank
		}
	}
	return best
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// bind gives an object of kustomize's the origins that the trace has for it.
func (t *Trace) bind(tree map[string]any) Object {
	id := manifest.Object(tree).ID()
	o := t.find(id)
	if o.Node == nil {
		o.Object = Object{Node: mapAt(t.origin), DeclaredName: id.Name}
	}
	bound := o.Object
	bound.Node = values.RebindShared(tree, o.Node, o.correct)
	return bound
}

// correct looks for the line behind a value that the trace has not foreseen. Without one, the value keeps the line
// that it had, which is right for a reference that has followed a name.
func (o *object) correct(path values.Path, expected, now *values.Node) {
	adopt := func(writer *values.Node, losers []*values.Node) {
		now.Origin, now.ValueAt, now.Replaced = writer.Origin, writer.ValueAt, losers
	}
	if expected != nil {
		writes := slices.Concat([]*values.Node{expected}, expected.Replaced)
		isSame := func(write *values.Node) bool { return write.Kind == now.Kind && write.Text == now.Text }
		if i := slices.IndexFunc(writes, isSame); i >= 0 {
			adopt(writes[i], writes[i+1:])
			return
		}
	}
	for _, setting := range slices.Backward(o.settings) {
		if write := setting(path[len(path)-1], expected); write != nil && write.Text == now.Text {
			adopt(write, override(expected, write).Replaced)
			return
		}
	}
}
