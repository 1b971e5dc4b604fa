// Package build runs kustomize in this process. It is the only place that does.
//
// kustomize keeps its API schema in package variables, so builds must not run at the same time.
package build

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Memory returns what kustomize build prints for a folder with these files. It touches no disk.
func Memory(files map[string][]byte) ([]byte, error) {
	root := filepath.FromSlash("/app")
	content, isDir := map[string][]byte{}, map[string]bool{}
	for name, data := range files {
		path := filepath.Join(root, name)
		content[path], isDir[path] = data, false
		for dir := filepath.Dir(path); !isDir[dir]; dir = filepath.Dir(dir) {
			isDir[dir] = true
		}
	}
	return run(root, view{
		stat: func(path string) (bool, bool) {
			dir, exists := isDir[path]
			return dir, exists
		},
		read: func(path string) ([]byte, error) { return content[path], nil },
	})
}

// Folder builds the kustomization at an absolute path, and gets the content of each file from read.
func Folder(dir string, read func(path string) ([]byte, error)) ([]byte, error) {
	return run(dir, view{read: read, stat: func(path string) (bool, bool) {
		info, err := os.Stat(path)
		return err == nil && info.IsDir(), err == nil
	}})
}

func run(dir string, files view) (yaml []byte, err error) {
	defer asError(&err)
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as the command has it
	files.FileSystem = filesys.MakeFsInMemory()
	objects, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, err
	}
	return encode(objects.Resources())
}

// encode is kustomize's ResMap.AsYaml on all cores, because printing takes a third of a build.
func encode(objects []*resource.Resource) ([]byte, error) {
	documents := make([][]byte, len(objects))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, object := range objects {
		group.Go(func() (err error) {
			defer asError(&err)
			documents[i], err = object.AsYAML()
			return err
		})
	}
	if err := group.Wait(); err != nil {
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
