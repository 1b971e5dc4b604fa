// Package build runs kustomize in this process. It is the only place that does.
package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Memory returns what kustomize build prints for a folder with these files. It touches no disk.
func Memory(ctx context.Context, files map[string][]byte) ([]byte, error) {
	root := filepath.FromSlash("/app")
	content := map[string][]byte{}
	isDir := map[string]bool{}
	for name, data := range files {
		path := filepath.Join(root, name)
		content[path], isDir[path] = data, false
		for dir := filepath.Dir(path); !isDir[dir]; dir = filepath.Dir(dir) {
			isDir[dir] = true
		}
	}
	return run(ctx, root, view{
		stat: func(path string) (bool, bool) {
			dir, exists := isDir[path]
			return dir, exists
		},
		read: func(path string) ([]byte, error) { return content[path], nil },
	})
}

// Folder builds the kustomization at an absolute path, and gets the content of each file from read.
func Folder(
	ctx context.Context, files *workspace.Workspace, dir string, read func(path string) ([]byte, error),
) ([]byte, error) {
	return run(ctx, dir, view{read: read, stat: func(path string) (bool, bool) {
		info, err := files.Unconfined().Stat(path)
		return err == nil && info.IsDir(), err == nil
	}})
}

func run(ctx context.Context, dir string, files view) (yaml []byte, err error) {
	defer asError(&err)
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as the command has it
	files.FileSystem = filesys.MakeFsInMemory()
	var objects resmap.ResMap
	err = withSchema(files, func(files view) (err error) {
		defer asError(&err)
		objects, err = krusty.MakeKustomizer(options).Run(files, dir)
		return err
	})
	if err != nil {
		return nil, err
	}
	return encode(ctx, objects.Resources())
}

// encode is kustomize's ResMap.AsYaml in parallel, because printing takes a third of a build.
func encode(ctx context.Context, objects []*resource.Resource) ([]byte, error) {
	documents := make([][]byte, len(objects))
	errs := make([]error, len(objects))
	// Like the rest of a build it cannot be cancelled, so that an interruption never looks like a broken patch.
	_ = workers.Each(context.WithoutCancel(ctx), objects, func(i int, object *resource.Resource) {
		documents[i], errs[i] = object.AsYAML()
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// asError catches a panic, which is how kustomize meets some malformed objects.
func asError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// view is the part of a file system that a build uses. kustomize's own in-memory one refuses
// names with spaces, and takes time in the square of a folder's size.
type view struct {
	filesys.FileSystem
	stat func(path string) (isDir, exists bool)
	read func(path string) ([]byte, error)
}

func (v view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = filepath.Clean(path)
	switch isDir, exists := v.stat(path); {
	case !exists:
		return "", "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	case isDir:
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

func (v view) ReadFile(path string) ([]byte, error) { return v.read(path) }
