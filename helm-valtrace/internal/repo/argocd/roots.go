package argocd

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// roots returns what lies beneath the user's paths: the objects that stand alone, and the kustomizations' folders.
// A file that kustomize reads is only a part of what is deployed, and does not stand alone.
func (f *finder) roots(ctx context.Context) (alone []declaration, kustomizations []string, problems diag.List) {
	objects, problems := f.in.Documents(ctx, kinds...)
	files, _ := f.in.Files() // package discover reports a path that cannot be read
	kustomizations = lists.Map(f.kustomize.Roots(files), func(root kustomize.Root) string { return root.Dir })
	inputs := make([][]string, len(kustomizations))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, kustomizations, func(i int, dir string) { inputs[i] = f.plainBuild(ctx, dir).inputs })
	isInput := lists.Set(slices.Concat(inputs...), func(name string) string { return name })
	var piped []declaration
	for _, object := range objects {
		if object.Origin.Source == provider.Stdin {
			piped = append(piped, declaration{object: f.atTemplate(object)})
		} else if !isInput[object.Origin.Source] && !f.isPatch(object) {
			alone = append(alone, declaration{object: object})
		}
	}
	piped, _ = f.handOver(ctx, piped, "")
	alone = append(piped, alone...)
	problems = slices.DeleteFunc(problems, func(p *diag.Finding) bool { return isInput[p.Origin.Source] })
	return alone, kustomizations, problems
}

// isPatch spots a part of an object that lies near a kustomization, such as one that is not beneath the user's paths.
func (f *finder) isPatch(object *values.Node) bool {
	spec := object.Find("spec")
	isWhole := spec.Find("destination") != nil && spec.Find("project") != nil ||
		spec.Find("generators") != nil && spec.Find("template") != nil
	if isWhole {
		return false
	}
	dir := path.Dir(object.Origin.Source)
	return f.kustomize.FileIn(dir) != "" || f.kustomize.FileIn(path.Dir(dir)) != ""
}

var sourceComment = regexp.MustCompile(`^# Source: ([^/]+)/(.+)$`)

// atTemplate moves an object that helm template has piped in to its template, if the repository holds that.
func (f *finder) atTemplate(object *values.Node) *values.Node {
	lines := f.in.Workspace.Files.Lookup(provider.Stdin).Lines()
	start, end := min(object.Origin.Line, len(lines))-1, object.Origin.Line
	for start > 0 && !strings.HasPrefix(lines[start-1], "---") {
		start--
	}
	for end < len(lines) && !strings.HasPrefix(lines[end], "---") {
		end++
	}
	comment := sourceComment.FindStringSubmatch(lines[start])
	if comment == nil {
		return object
	}
	dirs := slices.DeleteFunc(slices.Clone(f.chartsByName()[comment[1]]), func(dir string) bool {
		return f.in.Stat(path.Join(dir, comment[2])) == nil
	})
	if len(dirs) != 1 {
		return object
	}
	text := strings.Join(lines[start+1:end], "\n") + "\n"
	file := provider.RenderedFile{Template: comment[1] + "/" + comment[2], Text: text}
	if placed, _ := f.outputs.Objects(f.output(file, dirs[0], object.Origin), kinds...); len(placed) == 1 {
		return placed[0]
	}
	return object
}

// indexCharts lists the folders of the repository's charts under their names.
func indexCharts(in *provider.Input) map[string][]string {
	dirs := map[string][]string{}
	names, _ := in.Search(".") // what cannot be read is no candidate
	for _, name := range names {
		if path.Base(name) != "Chart.yaml" {
			continue
		}
		if file, err := in.Peek(name); err == nil {
			metadata, _ := provider.ReadYAML(file.Span())
			dirs[metadata.TextAt("name")] = append(dirs[metadata.TextAt("name")], path.Dir(name))
		}
	}
	return dirs
}
