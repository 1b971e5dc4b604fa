// Package monorepo works on many apps in one run: it finds them, builds them in parallel, and checks them against
// each other.
package monorepo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// Tree is what lies beneath a folder.
type Tree struct {
	// Configs holds the kustz.yml of each app, in the order of their folders.
	Configs []string
	// Rendered holds the folders that render has written.
	Rendered []string
	// Findings names the folders that cannot be read, and the files that look like an app and are passed over.
	Findings diag.List
}

// Find lists the apps beneath a folder. It follows no link to another folder, and enters none that git ignores.
func Find(files *workspace.Workspace, root string) Tree {
	var tree Tree
	names, err := files.Walk(root, func(dir string) bool {
		return path.Base(dir) == "sources" && files.Exists(path.Join(dir, "..", bundle.RecordFile))
	})
	tree.Findings.Add(err)
	var strays []string
	for _, name := range names {
		switch file, base := filepath.FromSlash(name), path.Base(name); {
		case base == bundle.RecordFile:
			tree.Rendered = append(tree.Rendered, filepath.Dir(file))
		case base == spec.DefaultFile:
			tree.Configs = append(tree.Configs, file)
		case strings.HasPrefix(base, "kustz.") && (path.Ext(base) == ".yml" || path.Ext(base) == ".yaml"):
			strays = append(strays, file)
		}
	}
	slices.SortFunc(tree.Configs, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	tree.Findings = append(tree.Findings, unread(strays, tree.Configs)...)
	tree.Configs = withoutDefaults(files, tree.Configs)
	return tree
}

// unread warns once for each folder that has files such as kustz.yaml or kustz.prod.yml, and no kustz.yml.
func unread(strays, configs []string) diag.List {
	var findings diag.List
	seen := lists.Set(configs, filepath.Dir)
	for _, file := range strays {
		if dir := filepath.Dir(file); !seen[dir] {
			seen[dir] = true
			findings.Add(diag.Warnf(diag.InFile(file), "this file is not read, because its folder has no kustz.yml").
				Under("unread-environment", "").Fix("name the app's file kustz.yml, or delete what is left of the app"))
		}
	}
	return findings
}

// withoutDefaults leaves out each kustz.yml that gives no name and that another file extends.
func withoutDefaults(files *workspace.Workspace, configs []string) []string {
	headers := map[string]spec.Header{}
	extended := map[string]bool{}
	for queue := slices.Clone(configs); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, done := headers[name]; done {
			continue
		}
		headers[name] = headerOf(files, name)
		for _, beneath := range headers[name].Extends {
			extended[beneath] = extended[beneath] || beneath != name
			queue = append(queue, beneath)
		}
	}
	return slices.DeleteFunc(configs, func(name string) bool { return extended[name] && !headers[name].Named })
}

// headerOf is empty for a broken file. Loading the app says what is wrong with it.
func headerOf(files *workspace.Workspace, name string) spec.Header {
	file, err := files.Read(name)
	if err != nil {
		return spec.Header{}
	}
	layer, _ := spec.ReadYAML(file)
	if layer == nil {
		return spec.Header{}
	}
	return spec.HeaderOf(layer)
}
