package provider

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Kind is a kind of Kubernetes object.
type Kind = kustomize.Kind

// KindOf returns the kind of an object.
func KindOf(object *values.Node) Kind {
	group, _, hasGroup := strings.Cut(object.TextAt("apiVersion"), "/")
	if !hasGroup {
		group = ""
	}
	return Kind{Group: group, Name: object.TextAt("kind")}
}

// Documents returns the objects of some kinds that lie beneath From, in file and line order. An object's file is
// its Origin.Source. Values are typed as kubectl types them, by YAML 1.1. The objects are shared: never change one.
// The list holds the documents of those kinds that cannot be parsed. Paths that cannot be read are left to Files.
func (in *Input) Documents(ctx context.Context, kinds ...Kind) ([]*values.Node, diag.List) {
	return in.SearchDocuments(ctx, in.From, kinds...)
}

// SearchDocuments is Documents for other paths than From.
func (in *Input) SearchDocuments(ctx context.Context, paths []string, kinds ...Kind) ([]*values.Node, diag.List) {
	names, _ := in.Search(paths...)
	return in.documents(ctx, paths, names, kinds)
}

// DocumentsIn is SearchDocuments for paths that a tool reads, as FilesIn is.
func (in *Input) DocumentsIn(ctx context.Context, paths []string, kinds ...Kind) ([]*values.Node, diag.List) {
	names, _ := in.FilesIn(paths...)
	return in.documents(ctx, paths, names, kinds)
}

func (in *Input) documents(ctx context.Context, paths, names []string, kinds []Kind) ([]*values.Node, diag.List) {
	named := map[string]bool{Stdin: true}
	for _, name := range paths {
		named[name] = true
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !isManifest(name) && !named[name] })
	objects, problems := make([][]*values.Node, len(names)), make([]diag.List, len(names))
	// A cancelled context is for the caller to report.
	_ = workers.Each(ctx, names, func(i int, name string) {
		if !slices.ContainsFunc(kinds, func(kind Kind) bool { return in.mayHold(name, kind) }) {
			return
		}
		objects[i], problems[i] = in.scans.Get(name, func() scan { return in.scan(name) }).objects(kinds)
		if len(objects[i])+len(problems[i]) > 0 && name != Stdin {
			_, _ = in.Workspace.Read(name) // for excerpts and embedded blocks; it was readable a moment ago
		}
	})
	return slices.Concat(objects...), slices.Concat(problems...)
}

// mayHold only skims a file, so that an edit to any other kind of object has no bearing on the search.
func (in *Input) mayHold(name string, kind Kind) bool {
	if name == Stdin || slices.Contains(in.From, name) {
		return true // it must be readable
	}
	kinds := in.kinds.Get(name, func() []string {
		kinds, _ := workspace.Skim(in.Workspace, name, func(file *source.File) kindNames {
			return workspace.Derive(in.Workspace, file, kindsIn)
		})
		return kinds
	})
	return slices.Contains(kinds, kind.Name) && in.groups.Get([2]string{name, kind.Group}, func() bool {
		return in.Passes(name, func(file *source.File) bool { return strings.Contains(file.Text(), kind.Group) })
	})
}

// Passes skims a file for one fact. A file that cannot be read does not pass.
func (in *Input) Passes(name string, test func(*source.File) bool) bool {
	passes, _ := workspace.Skim(in.Workspace, name, test)
	return passes
}

// scan reads a file past the workspace, which would keep every file of the repository.
func (in *Input) scan(name string) scan {
	file, err := in.Peek(name)
	if err != nil && (name == Stdin || slices.Contains(in.From, name)) {
		return scan{err: err}
	}
	if err != nil {
		return scan{}
	}
	return split(file.Span())
}

// Peek reads a file that the workspace need not keep, such as one that is only searched.
func (in *Input) Peek(name string) (*source.File, error) {
	if name == Stdin {
		return in.Workspace.Files.ReadStream(Stdin, in.Stdin)
	}
	if file := in.Workspace.Files.Lookup(name); file != nil {
		return file, nil
	}
	return in.Workspace.ReadRaw(name)
}
