// Package branches finds the edits of a template that a render cannot show, because they lie in a branch that only the
// cluster, the time or chance decides.
//
// Such a condition is open. The templates are rendered once more with marks in the edited branches, and with a shadow
// before each open condition: a copy of its branches that holds only marks, and in which all that is open goes both
// ways. An edit is unseen if its shadow is reached and it is not. One that the values switch off is reached in neither.
package branches

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

// Open is what a condition asks, and a render cannot answer. It is "" for a condition that the inputs decide.
type Open string

// The open questions, each as the end of a sentence.
const (
	APIs        Open = "the APIs that the cluster serves"
	KubeVersion Open = "the cluster's version"
	Lookup      Open = "what lookup finds in the cluster"
	Upgrade     Open = "whether the release is installed or upgraded"
	Chance      Open = "the time or chance"
)

// Release is one side of an edit. Part is the chart or subchart that holds the file.
type Release struct {
	Engine      engine.Engine
	Chart, Part *engine.Chart
	User        map[string]any
	Options     engine.RenderOptions
}

// Edit is a template that differs between two sides.
type Edit struct {
	Old, Now Release
	// Name is the file's within Part.
	Name string
	// IsIdle says that the edit changes no object here.
	IsIdle bool
	// Templated says that the tool runs helm template, where lookup finds nothing and each release is an install.
	Templated bool
}

// Unseen returns what decides a part of the edit that the render does not show, or "".
func (e Edit) Unseen() Open {
	old, now := e.read(e.Old), e.read(e.Now)
	return cmp.Or(now.unseen(old), old.unseen(now))
}

// unseen looks at what this side has, and the other has not.
func (s *side) unseen(other *side) Open {
	theirs := map[string]int{}
	for _, b := range other.edited.blocks {
		theirs[b.signature]++
		for _, action := range b.openActions {
			theirs[action.text]++
		}
	}
	helpers := map[string]bool{}
	for _, b := range s.edited.blocks {
		if theirs[b.signature]--; theirs[b.signature] < 0 {
			b.isWatched, helpers[b.define] = b.open != "", true
		}
		for _, action := range b.openActions {
			if theirs[action.text]--; theirs[action.text] < 0 && s.IsIdle {
				b.isWatched, b.printsOpen = true, action.open
			}
		}
	}
	files := []*file{s.edited}
	if delete(helpers, s.Name); s.IsIdle && len(helpers) > 0 {
		files = s.watchCallers(helpers)
	}
	return s.watch(files)
}

// watchCallers is for edited helpers, which may be called only where the render does not get. It returns all files.
func (s *side) watchCallers(helpers map[string]bool) []*file {
	files := s.allFiles()
	for known := 0; known < len(helpers); {
		known = len(helpers)
		for _, f := range files {
			for _, b := range f.blocks {
				if slices.ContainsFunc(b.calls, func(name string) bool { return helpers[name] }) {
					b.isWatched, helpers[b.define] = b.isWatched || b.open != "", true
				}
			}
		}
	}
	return files
}

// watch renders the side with marks in the watched blocks.
func (s *side) watch(files []*file) Open {
	var watched []*block
	marked := map[*engine.File]*engine.File{}
	for _, f := range files {
		own := slices.DeleteFunc(slices.Clone(f.blocks), func(b *block) bool { return !b.isWatched })
		if watched = append(watched, own...); len(own) > 0 {
			marked[f.File] = &engine.File{Name: f.Name, Data: []byte(f.withMarks())}
		}
	}
	if len(watched) == 0 {
		return ""
	}
	chart := s.release.Chart.Map(func(_, part *engine.Chart) {
		part.Templates = slices.Clone(part.Templates)
		for i, template := range part.Templates {
			part.Templates[i] = cmp.Or(marked[template], template)
		}
	})
	reached := &marks{}
	options := s.release.Options.WithLookup(reached)
	_, err := engine.RenderPinned(s.release.Engine, chart, s.release.User, options, engine.FirstSeed)
	for _, b := range watched {
		switch isRun := reached.has(ranMark, b); {
		case isRun && b.printsOpen != "":
			return b.printsOpen
		case !isRun && (err != nil || reached.has(shadowMark, b)): // a shadow that fails proves nothing
			return cmp.Or(b.open, b.printsOpen)
		}
	}
	return ""
}

// marks hears from the templates through lookup, which prints nothing, and finds nothing as in any render.
type marks struct{ reached sync.Map }

func (m *marks) Lookup(mark, id, _, _ string) (map[string]any, error) {
	if strings.HasPrefix(mark, "valtrace/") {
		m.reached.Store(mark+id, true)
	}
	return map[string]any{}, nil
}

func (m *marks) has(mark string, b *block) bool {
	_, found := m.reached.Load(mark + b.id)
	return found
}
