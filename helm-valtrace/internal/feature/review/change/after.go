package change

import (
	"bytes"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// readSteps returns the content of the files that the steps after Helm are read from. t may be nil.
func readSteps(w *workspace.Workspace, t *target.Target) (contents [][]byte) {
	if t == nil {
		return nil
	}
	for _, step := range t.After.Steps {
		for _, name := range step.Files {
			if file, err := w.ReadRaw(name); err == nil {
				contents = append(contents, []byte(name), file.Data)
			}
		}
	}
	return contents
}

// sameAfter compares what follows Helm on two sides, given the content of their files.
func sameAfter(old, now target.After, before, after [][]byte) bool {
	return old.Hooks == now.Hooks && old.SkipTests == now.SkipTests && old.CRDs == now.CRDs &&
		slices.EqualFunc(old.Steps, now.Steps, sameStep) && slices.EqualFunc(before, after, bytes.Equal)
}

func sameStep(old, now target.Step) bool {
	a, b := old.Options, now.Options
	return old.Request.Dir == now.Request.Dir && (a == nil) == (b == nil) &&
		(a == nil || values.Equal(a.Plain(), b.Plain()))
}
