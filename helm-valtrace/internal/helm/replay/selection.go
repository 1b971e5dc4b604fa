package replay

import (
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
)

// Selection names the templates to run. The nil Selection has them all.
type Selection map[string]bool

// Templates names those that print something and whose text is wanted, in Helm's order.
func (p *Program) Templates(isWanted func(*common.File) bool) (names []string) {
	for _, f := range p.outputs {
		if isWanted(f.file) {
			names = append(names, f.name)
		}
	}
	return names
}

// IsSure is false for a chart that only Helm's engine can render.
func (p *Program) IsSure() bool { return !p.unsure }

// RunOnly is Run, as if the templates that are not selected printed and changed nothing.
func (p *Program) RunOnly(selected Selection, dot map[string]any, mode Mode) Result {
	files := slices.DeleteFunc(slices.Clone(p.outputs), func(f file) bool { return selected != nil && !selected[f.name] })
	return p.run(files, dot, mode).result(files)
}

// EditOnly is Edit for the selected templates. It needs no knowledge of what they read.
func (r *Recording) EditOnly(selected Selection, edits []Edit, mode Mode) Result {
	if r.before.tables[0] == nil {
		return r.outputs.result(r.program.outputs)
	}
	shared := r.before.copy()
	r.apply(edits, shared)
	return r.program.RunOnly(selected, shared.tables[0], mode)
}

// Needed selects the named templates, and the earlier ones that may have changed what those see.
func (r *Recording) Needed(names []string) Selection {
	if !r.isWhole() {
		return nil
	}
	selected := Selection{}
	for i, f := range slices.Backward(r.program.outputs) {
		if slices.Contains(names, f.name) || len(selected) > 0 && r.outputs[i].mayWrite {
			selected[f.name] = true
		}
	}
	return selected
}

// Random names the templates that another seed can change: those that draw, and all after one that may store a draw.
func (r *Recording) Random() []string {
	var names []string
	isStored := !r.isWhole()
	for i, f := range r.program.outputs {
		if isStored || r.outputs[i].Random {
			names = append(names, f.name)
			isStored = isStored || r.outputs[i].mayWrite
		}
	}
	return names
}

func (r *Recording) isWhole() bool {
	return !slices.ContainsFunc(r.outputs, func(one output) bool { return one.err != nil })
}
