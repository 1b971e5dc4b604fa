// Package app turns kustz.yml into traced objects, for other programs. It needs no key for encrypted files, writes
// nothing and connects to nothing.
package app

import (
	"context"
	"path/filepath"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// File is the name of an app's config.
const File = spec.DefaultFile

// Config is one app in one environment, before it is read.
type Config struct {
	// ID is as in kubectl kustz: the app's folder, followed by @ENV if there is an environment.
	ID, File, Env string
}

// Find lists the apps beneath a folder, in each of their environments.
func Find(w *workspace.Workspace, dir string) (configs []Config) {
	for _, t := range monorepo.Gather(w, monorepo.Scope{Root: dir, AllEnvs: true}).Targets {
		configs = append(configs, Config{ID: t.ID, File: filepath.ToSlash(t.Config), Env: t.Env})
	}
	return configs
}

// DefaultFolder is where render writes the app, unless it is told otherwise.
func (c Config) DefaultFolder() string {
	return filepath.ToSlash(filepath.Join(filepath.Dir(c.File), bundle.DefaultDir(c.Env)))
}

// App is a config that has been read.
type App struct {
	Config
	Name, Namespace, Context string
	// Keeps names the objects that an apply never prunes.
	Keeps []string
	// Files are those that it is read from.
	Files []string
	// Secrets knows its secrets.
	Secrets *secret.Collector
	// IsEncrypted says that its objects hold ciphertext, where an apply would put the plain text.
	IsEncrypted bool

	workspace *workspace.Workspace
	project   *project.Project
	err       error
}

// Load reads an app. Build returns whatever is wrong with it.
func Load(ctx context.Context, w *workspace.Workspace, c Config) *App {
	a, reads := &App{Config: c, Secrets: &secret.Collector{Files: w.Files}, workspace: w}, &workspace.ReadSet{}
	layers := spec.Layers{Files: []string{filepath.FromSlash(c.File)}, Env: c.Env, Several: true}
	if a.project, a.err = project.Load(ctx, layers, w.Recording(reads), a.Secrets); a.err == nil {
		s := a.project.Spec
		a.Name, a.Namespace, a.Context = s.Name.Value, s.Namespace.Value, s.Context.Value
		a.IsEncrypted, a.Keeps = a.project.Inputs.Encrypted != nil, spec.Strings(s.Keep)
	}
	a.Files = slices.DeleteFunc(reads.Names(), func(name string) bool { return filepath.IsAbs(name) || w.IsDir(name) })
	return a
}

// IsRead reports whether Files are all that the app names. An error may have ended the reading early.
func (a *App) IsRead() bool { return a.err == nil }

// Build returns the objects, and the patches that match none. It is not safe for concurrent use.
func (a *App) Build(ctx context.Context) ([]kustomize.Object, []kustomize.Patch, error) {
	if a.err != nil {
		return nil, nil, a.err
	}
	return a.project.Traced(ctx)
}

// Stale lists the files of a rendered folder that render would write anew. The app must have been built.
func (a *App) Stale(dir string) ([]string, error) {
	b, err := a.project.Bundle(filepath.FromSlash(dir))
	if err != nil {
		return nil, err
	}
	return b.Differing(a.workspace), nil
}

// RenderedFrom reports whether render has written an app into a folder, and the app's name if that was recorded.
func RenderedFrom(w *workspace.Workspace, dir string) (name string, isRendered bool) {
	return bundle.AppIn(w, dir)
}
