package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"kustz-valtrace/shared/workers"
)

// memoryRoot is the path at which kustomize sees files that lie in memory.
const memoryRoot = string(filepath.Separator) + "app"

// Print returns what kustomize build prints for a folder, and traces nothing. kustomize gets the files as they are,
// so they must name nothing remote. Its errors may quote them.
func Print(ctx context.Context, files Files, dir string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as the command has it
	v := view{files: files}
	if !filepath.IsAbs(dir) {
		v.root = memoryRoot
	}
	objects, err := run(v, dir, options)
	if err != nil {
		return nil, err
	}
	// This is kustomize's ResMap.AsYaml in parallel, because printing takes a third of a build.
	documents := make([][]byte, len(objects))
	errs := make([]error, len(objects))
	// Like the rest of a build it cannot be cancelled, so that an interruption never looks like a broken patch.
	_ = workers.Each(context.WithoutCancel(ctx), objects, func(i int, object *resource.Resource) {
		defer asError(&errs[i])
		documents[i], errs[i] = object.AsYAML()
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// kustomize keeps its API schema in package variables, and loads it when a build first needs it. Until then builds
// take turns. Most never need it, so it is loaded for their sake only once they have waited as long as that takes.
var (
	schemaLock     sync.RWMutex
	isSchemaLoaded atomic.Bool
	// waited is guarded by the lock.
	waited time.Duration
)

const timeToLoadSchema = 50 * time.Millisecond

// turn waits until a build may run, and returns what ends its turn.
func turn() (end func()) {
	if isSchemaLoaded.Load() {
		schemaLock.RLock()
		return schemaLock.RUnlock
	}
	start := time.Now()
	schemaLock.Lock()
	if waited += time.Since(start); waited > timeToLoadSchema {
		openapi.Schema()
		isSchemaLoaded.Store(true)
	}
	return schemaLock.Unlock
}

// run is the one place that runs kustomize. Its options must leave plugins and Helm switched off.
func run(v view, dir string, options *krusty.Options) (objects []*resource.Resource, err error) {
	defer asError(&err)
	build := func() {
		output, failure := krusty.MakeKustomizer(options).Run(&v, v.path(dir))
		if err = failure; err == nil {
			objects = output.Resources()
		}
	}
	func() {
		defer turn()()
		build()
	}()
	// A build with a schema of its own has been stopped. It starts again alone, and leaves no trace for the next.
	if v.hasOwnSchema {
		v.isAlone = true
		schemaLock.Lock()
		defer schemaLock.Unlock()
		openapi.ResetOpenAPI()
		defer restoreSchema()
		build()
	}
	return objects, err
}

func restoreSchema() {
	openapi.ResetOpenAPI()
	if isSchemaLoaded.Load() {
		openapi.Schema()
	}
}

// asError catches a panic, which is how kustomize meets some malformed objects.
func asError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// view is the part of a file system that a build uses. kustomize's own in-memory one refuses names with spaces, and
// takes time in the square of a folder's size.
type view struct {
	filesys.FileSystem
	files Files
	// root is the path at which kustomize sees the names that are not absolute.
	root                  string
	hasOwnSchema, isAlone bool
}

func (v *view) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.root, name)
}

func (v *view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	found := v.files.Locate(nameIn(v.root, filepath.Clean(path)))
	if found.Err != nil {
		return "", "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	if path = v.path(found.Name); found.IsDir {
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

var schemaField = regexp.MustCompile(`(?im)(?:^|[{,])\s*["']?openapi["']?\s*:`)

func (v *view) ReadFile(path string) ([]byte, error) {
	file, err := v.files.Read(nameIn(v.root, path))
	if err != nil {
		return nil, err
	}
	if !v.isAlone && IsFile(filepath.Base(path)) && schemaField.Match(file.Data) {
		v.hasOwnSchema = true
		return nil, errors.New("a kustomization has its own API schema")
	}
	return file.Data, nil
}

// nameIn is the name of a path beneath root, or else the path.
func nameIn(root, path string) string {
	if name, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	return path
}
