package kustomize

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// known finds the repositories and the remote files that the base of a change names. The change may be a stranger's,
// who could otherwise have a private repository, or an internal server's answer, printed in the report.
type known struct {
	builder *Builder
	// own are the remote entries of the base's kustomizations, and inBases those that each remote base leads to.
	own     func() []string
	inBases workers.Memo[string, []string]
}

func newKnown(base *Builder) *known {
	return &known{builder: base, own: sync.OnceValue(func() []string {
		files, _ := base.workspace.Walk(".", nil) // what cannot be read names nothing
		return base.remoteEntries(files)
	})}
}

// has takes an address for known if the base names it in one of the repositories within, at the base's own refs.
// The change's refs do not count, because anyone can push the ref of a pull request. A nil known has all.
func (k *known) has(ctx context.Context, address string, within []string) bool {
	if k == nil {
		return true
	}
	entries := k.own()
	for _, repository := range within {
		for _, text := range entries {
			if base, ok := baseOf(text); ok && base.Repository == repository {
				entries = slices.Concat(entries, k.inBases.Get(text, func() []string { return k.entriesOf(ctx, base) }))
			}
		}
	}
	return slices.ContainsFunc(entries, func(text string) bool {
		base, _ := baseOf(text)
		return text == address || base.Repository == address
	})
}

func (k *known) entriesOf(ctx context.Context, base remote.Base) []string {
	dir, err := k.builder.mount(ctx, base, nil)
	if err != nil {
		return nil
	}
	return k.builder.remoteEntries(k.builder.closure(k.builder.FileIn(path.Join(dir, base.Dir))))
}

// NamesRemote reports whether one of some kustomization files names a remote base or file.
func (b *Builder) NamesRemote(files []string) bool { return len(b.remoteEntries(files)) > 0 }

func (b *Builder) remoteEntries(files []string) []string {
	return lists.FlatMap(lists.Filter(files, IsFile), func(name string) []string { return b.linksOf(name).remote })
}

func remoteEntriesOf(root *values.Node) (entries []string) {
	for _, node := range loadedBy("", root) {
		text := withoutKey(node.Text)
		if _, isBase := remote.ParseBase(text); isBase || remote.IsFile(text) {
			entries = append(entries, text)
		}
	}
	return entries
}

// loadedBy finds the entries that name a file or a folder, in a kustomization or in a built-in plugin's configuration.
func loadedBy(field string, node *values.Node) (entries []*values.Node) {
	if node == nil {
		return nil
	}
	switch strings.ToLower(field) {
	case "path", "paths", "files", "envs", "env", "targetfilepath", "resources", "bases", "components",
		"generators", "transformers", "validators", "crds", "configurations", "patchesstrategicmerge":
		if node.Kind == values.Scalar {
			return []*values.Node{node}
		}
	case "fieldspecs", "fields", "labels", "annotations", "commonlabels", "commonannotations", "valuesinline":
		return nil // here a path is a field's, and a key is the user's
	}
	for _, item := range node.Items {
		entries = append(entries, loadedBy(field, item)...)
	}
	for _, name := range node.Names() {
		entries = append(entries, loadedBy(name, node.Fields[name])...)
	}
	return entries
}

// withoutKey takes the key from a generator's KEY=FILE. An address may have an equals sign in its query.
func withoutKey(entry string) string {
	if key, file, found := strings.Cut(entry, "="); found && !strings.ContainsAny(key, "/?") {
		return file
	}
	return entry
}
