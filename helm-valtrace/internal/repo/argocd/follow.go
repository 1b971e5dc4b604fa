package argocd

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// follow finds the Applications in a source that is no chart.
func (a *application) follow(ctx context.Context, s appSource, o *outcome) {
	switch s.tool {
	case directoryTool:
		objects, problems := a.in.DocumentsIn(ctx, a.manifestsOf(s), kinds...)
		a.adopt(declare(objects, a.prefix), problems, o)
	case kustomizeTool:
		b := a.buildDeployed(ctx, s.dir, s.Find(kustomizeTool))
		prefix := a.prefix
		if overlayOf(s.Find(kustomizeTool)) != nil {
			prefix += a.name + "/"
		}
		a.adopt(b.declarations(s.dir, prefix), b.problems, o)
	}
}

// manifestsOf lists the files that a directory source reads.
func (a *application) manifestsOf(s appSource) []string {
	names, _ := a.in.FilesIn(s.dir) // what cannot be read holds no Application
	recurse := isTrue(s.Find("directory", "recurse"))
	include, exclude := s.TextAt("directory", "include"), s.TextAt("directory", "exclude")
	return slices.DeleteFunc(names, func(name string) bool {
		below := strings.TrimPrefix(name, s.dir+"/")
		return !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) ||
			!recurse && strings.Contains(below, "/") ||
			exclude != "" && matches(exclude, below) ||
			include != "" && !matches(include, below)
	})
}

func matches(pattern, name string) bool {
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(name)
}

func declare(objects []*values.Node, prefix string) []declaration {
	all := make([]declaration, len(objects))
	for i, object := range objects {
		all[i] = declaration{object: object, prefix: prefix}
	}
	return all
}

func (a *application) adopt(children []declaration, problems diag.List, o *outcome) {
	o.problems = append(o.problems, problems...)
	if len(children) > 0 && len(a.ancestors) == maxGenerations {
		o.problems.Add(diag.Errorf(a.object.Origin, "apps of apps pass the limit of %d levels", maxGenerations).
			Under("limit", "").
			Fix("look for a chart that generates an Application of itself"))
		return
	}
	ancestors := slices.Concat(a.ancestors, []string{a.name})
	for _, child := range children {
		a.deployed.Store(child.object, true)
		// One that deploys itself has been found already.
		isAncestor := slices.Contains(ancestors, child.object.TextAt("metadata", "name"))
		if !isAncestor || provider.KindOf(child.object) == setKind {
			child.ancestors = ancestors
			o.children = append(o.children, child)
		}
	}
}
