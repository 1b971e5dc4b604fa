package workspace

import (
	"bytes"
	"reflect"
	"sync"

	"kustz-valtrace/shared/source"
)

// derivation is what a function has made of the last version of a file that it was given.
type derivation[Result any] struct {
	data   []byte
	result func() Result
}

type derivationKey struct {
	result reflect.Type
	name   string
}

// Derive computes something from a file's name and content, once for all views that have this version of it.
// Only one function may give results of that type, and nobody may change one.
func Derive[Result any](w *Workspace, file *source.File, compute func(*source.File) Result) Result {
	key := derivationKey{reflect.TypeFor[Result](), file.Name}
	fresh := derivation[Result]{file.Data, sync.OnceValue(func() Result { return compute(file) })}
	stored, _ := w.derived.LoadOrStore(key, fresh)
	if known := stored.(derivation[Result]); bytes.Equal(known.data, file.Data) {
		return known.result()
	}
	w.derived.Store(key, fresh)
	return fresh.result()
}
