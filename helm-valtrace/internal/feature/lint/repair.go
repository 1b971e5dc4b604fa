package lint

import (
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/cluster"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

// needsLookup reports whether a failure goes away, or becomes another, once lookup finds something.
func (r *rendering) needsLookup(failure stop) bool {
	if failure.notYAML || !cluster.LooksUp(r.chart) {
		return false
	}
	found := r.options.WithLookup(cluster.NewStandIns(r.chart))
	_, err := engine.RenderPinned(r.trace.Chart.Engine, r.chart, r.user, found, engine.FirstSeed)
	return err == nil || err.Error() != failure.message
}

func isHelpers(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// callerOf returns the template that ran into a failure. For a call by template, Helm names only the helper's file.
func (r *rendering) callerOf(failure stop) string {
	if !isHelpers(failure.file) {
		return failure.file
	}
	var names []string
	var list func(prefix string, chart *engine.Chart, mounts []engine.Mount)
	list = func(prefix string, chart *engine.Chart, mounts []engine.Mount) {
		for _, file := range chart.Templates {
			if !isHelpers(file.Name) {
				names = append(names, prefix+"/"+file.Name)
			}
		}
		for _, mount := range mounts {
			list(prefix+"/charts/"+mount.Name, mount.Chart, mount.Mounts)
		}
	}
	list(r.chart.Metadata.Name, r.chart, r.trace.Computed.Mounts)
	i := sort.Search(len(names), func(i int) bool {
		chart, _ := r.without(names[i+1:]...)
		_, err := engine.RenderPinned(r.trace.Chart.Engine, chart, r.user, r.options, engine.FirstSeed)
		return err != nil && err.Error() == failure.message
	})
	if i == len(names) {
		return ""
	}
	return names[i]
}

// leaveOut keeps a template from running, and reports whether it did before.
func (r *rendering) leaveOut(file string) (found bool) {
	r.chart, found = r.without(file)
	return found
}

// without returns the chart with some templates silenced. Others may include those, or call what they define.
func (r *rendering) without(files ...string) (chart *engine.Chart, found bool) {
	isLeftOut := map[string]bool{}
	for _, file := range files {
		if template := r.trace.Template(file); template.Chart != nil {
			isLeftOut[template.Chart.Prefix+template.Name] = true
		}
	}
	return r.chart.Map(func(original, copied *engine.Chart) {
		copied.Templates = slices.Clone(copied.Templates)
		for i, file := range copied.Templates {
			if !isLeftOut[copied.Prefix+file.Name] {
				continue
			}
			if rest := definesOf(original, file); rest != string(file.Data) {
				copied.Templates[i], found = &engine.File{Name: file.Name, Data: []byte(rest)}, true
			}
		}
	}), found
}

func definesOf(chart *engine.Chart, file *engine.File) string {
	trees, _ := chart.Syntax(file) // one that does not parse defines nothing
	var defines []string
	for name, tree := range trees {
		if name != file.Name {
			defines = append(defines, "{{define "+strconv.Quote(name)+"}}"+tree.Root.String()+"{{end}}")
		}
	}
	slices.Sort(defines)
	return strings.Join(defines, "")
}
