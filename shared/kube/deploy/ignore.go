package deploy

import (
	"cmp"
	"slices"
	"strconv"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Ignore is one field of an Application's ignoreDifferences, or of a Flux Kustomization's ignore.
type Ignore struct {
	Selects func(manifest.ID) bool
	// Field has AnyItem for each item of a list. An empty one ignores nothing.
	Field  []string
	Origin diag.Origin
}

// AnyItem is a step of an Ignore's Field.
const AnyItem = "[]"

func (i Ignore) covers(id manifest.ID, field manifest.Field) bool {
	isStep := func(name string, step manifest.Step) bool {
		if step.IsItem() {
			return name == AnyItem || name == strconv.Itoa(step.Index)
		}
		return name == step.Name
	}
	depth := len(i.Field)
	return depth > 0 && len(field) >= depth && slices.EqualFunc(i.Field, field[:depth], isStep) && i.Selects(id)
}

// respectsIgnores is false where a sync writes the ignored fields too, once something else has started it.
func (a App) respectsIgnores() bool {
	return a.Tool == Flux || slices.Contains(a.Sync.Options, "RespectIgnoreDifferences=true")
}

func (a App) ignores(id manifest.ID, field manifest.Field) Reason {
	id.Namespace = cmp.Or(id.Namespace, a.Namespace)
	for _, ignore := range a.Ignores {
		if ignore.covers(id, field) {
			return Reason{Text: a.name() + " ignores the difference", Origin: ignore.Origin}
		}
	}
	return Reason{}
}

// ignoresAll is set for an object that changes, and only in fields that are ignored.
func (a App) ignoresAll(pair manifest.Pair) (why Reason) {
	if pair.From == nil || pair.To == nil || len(a.Ignores) == 0 || isSame(pair) {
		return why
	}
	for _, change := range manifest.DiffFields(pair.From, pair.To) {
		if why = a.ignores(pair.To.ID(), change.Path()); !why.IsSet() {
			break
		}
	}
	return why
}

// KeepsField tells why a field of an object that stays keeps the value that it has in the cluster.
func (f Fate) KeepsField(id manifest.ID, field manifest.Field) Reason {
	if f.New.respectsIgnores() && !f.Teardown.IsSet() && !f.Moved.IsSet() {
		return f.New.ignores(id, field)
	}
	return Reason{}
}
