package review

import (
	"bytes"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
)

// maxFileEdits is how many changed files still make an edit of a chart. More make a new release of it, in which one
// template seldom renders without the others. Only what all templates share is then undone by itself.
const maxFileEdits = 12

// chartChange is how two charts differ, apart from their defaults.
type chartChange struct {
	differs bool
	// inLogic says that more differs than files of plain data, so that other keys may be read.
	inLogic bool
	// edits undo one file each, for the files that were edited in the repository.
	edits []*edit
	// templates are the edited ones, however many there are.
	templates []editedTemplate
	// isCovered says that the edits are the whole difference.
	isCovered bool
}

// upgradeOf names the charts if their names or versions differ, or else the first subcharts that do.
func upgradeOf(from, to *engine.Chart) *report.Upgrade {
	if from.Label() != to.Label() {
		return &report.Upgrade{From: from.Label(), To: to.Label()}
	}
	for _, now := range to.Subcharts {
		if old := subchartLike(from, now); old != nil {
			if upgrade := upgradeOf(old, now); upgrade != nil {
				return upgrade
			}
		}
	}
	return nil
}

// subchartLike returns the subchart with the same name, and if possible the same version, or nil.
func subchartLike(parent, sub *engine.Chart) *engine.Chart {
	var found *engine.Chart
	for _, other := range parent.Subcharts {
		if other.Metadata.Name == sub.Metadata.Name && (found == nil || other.Label() == sub.Label()) {
			found = other
		}
	}
	return found
}

func (c *comparison) compareCharts() chartChange {
	change := chartChange{isCovered: true}
	c.comparePart(&change, c.From.Trace.Chart.Chart, c.To.Trace.Chart.Chart)
	change.inLogic = change.inLogic || !change.isCovered
	if len(change.edits) > maxFileEdits {
		change.edits, change.isCovered = lists.Filter(change.edits, func(e *edit) bool { return e.isShared }), false
	}
	change.differs = len(change.edits) > 0 || !change.isCovered
	return change
}

func (c *comparison) comparePart(change *chartChange, old, now *engine.Chart) {
	if old == now {
		return
	}
	var edits []*edit
	before, after := filesOf(old), filesOf(now)
	for _, name := range lists.Keys(before, after) {
		if a, b := before[name], after[name]; a == nil || b == nil || !bytes.Equal(a.Data, b.Data) {
			edits = append(edits, c.fileEdit(old, now, name))
			if strings.HasPrefix(name, "templates/") && !engine.IsNotes(name) && c.isVersioned(old) {
				change.templates = append(change.templates, editedTemplate{old, now, name, edits[len(edits)-1]})
			}
			change.inLogic = change.inLogic || isLogic(a) || isLogic(b)
		}
	}
	if !reflect.DeepEqual(old.Metadata, now.Metadata) {
		edits, change.inLogic = append(edits, c.metadataEdit(old, now)), true
	}
	if c.isVersioned(old) {
		change.edits = append(change.edits, edits...)
	} else if len(edits) > 0 {
		change.isCovered = false
	}
	if c.From.Deployed {
		// A release stores no subchart, so whether one has changed is not known.
		change.isCovered = change.isCovered && len(now.Subcharts) == 0
		return
	}
	change.isCovered = change.isCovered && len(old.Subcharts) == len(now.Subcharts) &&
		reflect.DeepEqual(old.Metadata.Dependencies, now.Metadata.Dependencies)
	for _, sub := range now.Subcharts {
		if oldSub := subchartLike(old, sub); oldSub != nil {
			c.comparePart(change, oldSub, sub)
		} else {
			change.isCovered = false
		}
	}
}

// isLogic is true for a template, and for a file that tpl could run.
func isLogic(file *engine.File) bool {
	return file != nil && (strings.HasPrefix(file.Name, "templates/") || bytes.Contains(file.Data, []byte("{{")))
}

// isVersioned reports whether a chart of the old side is a folder in the repository, whose lines a change can edit.
func (c *comparison) isVersioned(old *engine.Chart) bool {
	at := old.Origin("Chart.yaml")
	return !strings.Contains(old.Prefix, "!") && c.InBase(at) != at
}

func filesOf(chart *engine.Chart) map[string]*engine.File {
	files := map[string]*engine.File{}
	for _, file := range slices.Concat(chart.Templates, chart.Files) {
		files[file.Name] = file
	}
	return files
}

func (c *comparison) fileEdit(old, now *engine.Chart, name string) *edit {
	isIt := func(file *engine.File) bool { return file.Name == name }
	swap := func(files, oldFiles []*engine.File) []*engine.File {
		files = slices.DeleteFunc(slices.Clone(files), isIt)
		if i := slices.IndexFunc(oldFiles, isIt); i >= 0 {
			files = append(files, oldFiles[i])
		}
		return files
	}
	return c.chartEdit(old, now, name, func(part *engine.Chart) {
		part.Templates, part.Files = swap(part.Templates, old.Templates), swap(part.Files, old.Files)
	})
}

// metadataEdit keeps the new dependencies, because the old ones may not be there to render.
func (c *comparison) metadataEdit(old, now *engine.Chart) *edit {
	return c.chartEdit(old, now, "Chart.yaml", func(part *engine.Chart) {
		part.Metadata = engine.CopyMetadata(old.Metadata)
		part.Metadata.Dependencies = now.Metadata.Dependencies
	})
}

func (c *comparison) chartEdit(old, now *engine.Chart, name string, undo func(part *engine.Chart)) *edit {
	cause := manifest.Cause{Kind: manifest.ByChart, Origin: now.Origin(name).At(0, 0)}
	if now.File(name) == nil {
		cause.Origin = c.InBase(old.Origin(name).At(0, 0))
	}
	lines := sync.OnceValue(func() []editedLine { return editedLines(old, now, name) })
	isShared := name == "Chart.yaml" || strings.HasPrefix(path.Base(name), "_")
	return &edit{cause: cause, lines: lines, isShared: isShared, undo: func(in inputs) inputs {
		return in.withChart(in.chart.Map(func(_, part *engine.Chart) {
			if part.Prefix == now.Prefix {
				undo(part)
			}
		}))
	}}
}

// notes tell of the effects that no manifest shows.
func (c *comparison) notes() []string {
	var notes []string
	old, now := c.From.Options, c.To.Options
	if !c.From.Deployed && (old.Name != now.Name || old.Namespace != now.Namespace) {
		const note = "The release %s/%s becomes %s/%s, so it is installed anew, and the old one is removed or left behind."
		notes = append(notes, fmt.Sprintf(note, old.Namespace, old.Name, now.Namespace, now.Name))
	}
	return notes
}

// templateOf is the place of the template that renders an object, on the side that has the object.
func (c *comparison) templateOf(o *objectChange) diag.Origin {
	switch {
	case o.to.Object != nil:
		return c.To.Trace.Template(o.to.file).Origin()
	case c.From.Deployed:
		return diag.Origin{}
	}
	return c.InBase(c.From.Trace.Template(o.from.file).Origin())
}
