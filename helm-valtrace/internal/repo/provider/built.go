package provider

import (
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/workspace"
)

// KustomizedBy lists the folders of all kustomizations that an app builds, without building any.
// They are those of the work tree, also where the app is pinned.
func (in *Input) KustomizedBy(t target.Target) (dirs []string) {
	if t.IsRelease() {
		return nil
	}
	builder := in.Kustomize()
	var files []string
	for _, dir := range t.Manifests.Reads {
		if dir = workspace.Unpinned(dir); in.Workspace.IsDir(dir) {
			files = append(files, builder.FileIn(dir))
		}
	}
	for _, root := range builder.Roots(files) {
		for _, name := range root.Files {
			if kustomize.IsFile(name) && !slices.Contains(dirs, path.Dir(name)) {
				dirs = append(dirs, path.Dir(name))
			}
		}
	}
	return dirs
}

// Close takes back the gaps that an app has come to compute.
func (in *Input) Close(isComputed func(target.Gap) bool) {
	if in.Gaps != nil {
		in.Gaps.mu.Lock()
		defer in.Gaps.mu.Unlock()
		in.Gaps.All = slices.DeleteFunc(in.Gaps.All, isComputed)
	}
}
