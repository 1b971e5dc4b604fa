package helmfile

import (
	"path"
	"regexp"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
)

var pathLike = regexp.MustCompile(`[\w./*-]*[./][\w./*-]*`)

// leaveUnread covers a helmfile that is not run, or that fails.
func leaveUnread(in *provider.Input, name, why string) {
	if in.Gaps != nil {
		reason := "a helmfile may read the file, and " + why
		in.Leave(target.Gap{App: name, HidesApps: true, Reason: reason, Paths: pathsIn(in, name, map[string]bool{})})
	}
}

// pathsIn takes each word of a helmfile that looks like a path for one, and follows those that lead to helmfiles.
func pathsIn(in *provider.Input, name string, seen map[string]bool) []string {
	file, err := in.Peek(name)
	if seen[name] || err != nil {
		return nil
	}
	seen[name] = true
	paths := []string{provider.Literal(name)}
	// A path may stand in a template's tag, or hold one.
	for _, word := range pathLike.FindAllString(file.Text()+"\n"+provider.GlobOf(file.Text()), -1) {
		if strings.Trim(word, "./*-") == "" {
			continue
		}
		paths = append(paths, path.Join(provider.Literal(path.Dir(name)), word))
		for _, match := range in.Workspace.Glob(path.Dir(name), word) {
			if strings.HasSuffix(match, ".gotmpl") || yamlName.MatchString(match) && hasOwnKeys(in, match) {
				paths = append(paths, pathsIn(in, match, seen)...)
			}
		}
	}
	return paths
}

// leavePrograms covers the programs that helmfile runs for a release, and what else it adds to the chart.
func (r *release) leavePrograms() {
	fields := &values.Node{Kind: values.Map, Origin: r.target.Origin, Fields: map[string]*values.Node{}}
	const reason = "helmfile's hooks, postRenderer, dependencies and forceNamespace are not applied"
	gap := target.Gap{App: r.target.ID, Reason: reason, Declared: fields, OnlyEdits: true}
	for _, name := range []string{"dependencies", "postRenderer", "postRendererArgs", "hooks", "forceNamespace"} {
		if field := r.spec.Find(name); field != nil {
			fields.Fields[name] = values.FromPlain(field.Plain(), r.target.Origin)
		}
		for _, item := range r.spec.ItemsAt(name) {
			if item.Kind == values.Scalar {
				gap.Paths = append(gap.Paths, r.state.resolve(item.Text))
			}
		}
	}
	r.Leave(gap)
}
