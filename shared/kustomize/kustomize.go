// Package kustomize builds kustomizations with kustomize's own code, and finds the line behind every field.
//
// kustomize reports no positions. So a Trace goes through the kustomizations in kustomize's order, and repeats each
// write on trees that have origins. It decides no value: those are kustomize's, and the trace only lends them its
// lines. Nothing here runs a plugin, and only a builder with Remotes connects to anything.
package kustomize

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Builder reads each file once, for any number of builds. It is safe for concurrent use.
type Builder struct {
	files Files
	// root is the path at which kustomize sees the files.
	root string
	// sources holds the files by the names that origins use.
	sources *source.Set
	// remotes is nil if nothing is fetched. What it fetches is mounted in the workspace, which is nil for Memory.
	remotes   *Remotes
	workspace *workspace.Workspace

	places         workers.Memo[string, Place]
	links          workers.Memo[string, links]
	closures       workers.Memo[string, []string]
	documents      workers.Memo[string, documentFile]
	kustomizations workers.Memo[string, kustomizationFile]
}

// New returns a builder for a workspace that has a Dir.
func New(w *workspace.Workspace) *Builder {
	return &Builder{files: workspaceFiles{w}, root: w.Dir, sources: w.Files, workspace: w}
}

// NewInMemory returns a builder for files in memory. others are the files in which an Overlay is written.
func NewInMemory(files Memory, others ...*source.File) *Builder {
	b := &Builder{files: files, root: memoryRoot, sources: &source.Set{}}
	for _, file := range slices.AppendSeq(others, maps.Values(files)) {
		b.sources.Add(file.Name, file.Data)
	}
	return b
}

// Request is one build.
type Request struct {
	// Dir is the folder's name, and Origin the line that asks for it.
	Dir    string
	Origin diag.Origin
	// Overlay holds fields of a kustomization that a tool lays over the folder's own. Its lists are appended, its
	// images are merged by name, and all else replaces. With an Overlay the folder needs no kustomization file.
	Overlay *values.Node
	// Edit, if set, rewrites the folder's own kustomization, as a tool does with kustomize edit.
	Edit func(*values.Node) (*values.Node, error)
	// Unrestricted lets a kustomization read files above its folder, as LoadRestrictionsNone does.
	Unrestricted bool
	// AllowsPrograms says that the tool may run plugins that are programs. They are then left out, and not refused.
	AllowsPrograms bool
	// Charts holds the output of charts, by their index in Result.Charts. Any other chart is left out.
	Charts map[int][]*Rendered
	// Input, if set, are the resources of the Overlay, and the folder's own kustomization is not read.
	Input []*Rendered
}

// Kind is a kind of Kubernetes object. Group is "" for the core group.
type Kind struct{ Group, Name string }

// Result is what a build made.
type Result struct {
	Objects []Object
	// Charts are the entries of helmCharts. What they render is among the Objects only if the request has it.
	Charts []Chart
	// Skipped are the replacements that are not applied, because their source may be among what is left out.
	Skipped []diag.Origin
	// Copied are the values of the other replacements, and Secrets those of them that are a Secret's data.
	Copied  []*values.Node
	Secrets []string
	// Programs are the plugins that are left out. Notes say so.
	Programs []Program
	// LacksTransformer says that a program or a component is left out, which may read and edit any object.
	LacksTransformer bool
	// Steps are the kustomizations without their charts, the plugins' configurations and what the generators make.
	Steps []*values.Node
	// Patches are all patches of the build, in the order in which they ran.
	Patches []Patch
	// Files are the kustomization and resource files that were read.
	Files []string
	// Remote holds the remote bases that are left out. Notes say so.
	Remote []LeftOut
	Notes  []string
	// Postponed is set if a Demand has left them out.
	Postponed *Postponed
	// Problems are resources that cannot be read. kustomize itself would stop; here they are left out.
	Problems diag.List
}

// Patch is one document of a patch, and whether it met an object.
type Patch struct {
	// Origin is the line of the entry that names it.
	Origin diag.Origin
	// Document is a merge patch, or a list of operations.
	Document *values.Node
	// Kind is the kind that it aims at, if it names one.
	Kind string
	// Matched is also true if its object may be among those that were left out.
	Matched bool
	// Hint names the one change that would make its target match, if there is one.
	Hint string
	// Deleted are the rendered documents whose objects it takes out.
	Deleted []*Rendered
}

// Build runs kustomize, and gives its objects their origins.
// With an error, the result still holds the charts and files that were met before it.
func (b *Builder) Build(ctx context.Context, request Request) (Result, error) {
	t, err := b.Trace(ctx, request)
	if err != nil {
		return t.result, err
	}
	out := b.remotes.pool().outcome(t)
	if out.err != nil {
		return t.result, cmp.Or(ctx.Err(), t.explain(out.err))
	}
	t.result.Problems.Add(out.problems.Err())
	for _, data := range out.objects {
		var tree map[string]any
		_ = json.Unmarshal(data, &tree) // kustomize has just written it
		t.result.Objects = append(t.result.Objects, t.bind(tree))
	}
	t.result.Patches = t.Patches
	return t.result, nil
}

// outcome is what one run of kustomize has made, with the objects as JSON.
type outcome struct {
	objects  [][]byte
	problems diag.List
	err      error
}

func (t *Trace) run(files Files) (out outcome) {
	options := krusty.MakeDefaultOptions()
	if t.request.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	if t.isSorted {
		options.Reorder = krusty.ReorderOptionUnspecified // it would warn of any other
	}
	var built []*resource.Resource
	built, out.err = run(view{files: files, root: t.builder.root}, t.dir, options)
	for _, object := range built {
		out.problems.Add(t.restoreOrigin(object))
		if data, err := object.MarshalJSON(); err == nil {
			out.objects = append(out.objects, data)
			continue
		}
		finding := refusal(t.request.Origin, "kustomize cannot write %s %s as JSON", object.GetKind(), object.GetName()).
			Fix("quote any key that is a number or a boolean")
		blame(finding, t.declared, isNamed(object.GetKind(), object.GetName()))
		out.problems.Add(finding)
	}
	return out
}
