// Package repository opens what --from names: its root, its .valtrace.yaml, and the apps that the user has chosen.
package repository

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/discover"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/workspace"
)

// Flags choose a repository and its apps. Their paths start at the working folder.
type Flags struct {
	From, Apps []string
	Root       string
	// Vars are NAME=VALUE.
	Vars []string
	// Helmfile lets helmfile run on the files that are found.
	Helmfile bool
}

// Repository is an open one.
type Repository struct {
	Workspace *workspace.Workspace
	Config    *config.Config
	// Remotes fetches its remote bases.
	Remotes *kustomize.Remotes
	// Generated, if set, is shared with other revisions.
	Generated *provider.Generated

	flags      Flags
	from, apps []string
	// named are the paths of today's own settings.
	named         []string
	vars          map[string]string
	remotes, urls []string
}

// Dir is the repository's root: git's top level, or else the working folder.
func (f Flags) Dir(ctx context.Context) string {
	if f.Root != "" {
		return f.Root
	}
	start := "."
	if len(f.From) > 0 && f.From[0] != "-" {
		start = f.From[0]
		if !workspace.Current().IsDir(start) {
			start = filepath.Dir(start)
		}
	}
	if top, ok := workspace.GitRoot(ctx, start); ok {
		return top
	}
	return "."
}

// IsConfigured reports whether the root has a .valtrace.yaml, which can stand for --from.
func (f Flags) IsConfigured(ctx context.Context) bool {
	return slices.Contains(workspace.Current().List(f.Dir(ctx)), config.FileName)
}

// Open reads the configuration, over which the flags win, and moves a session into the repository.
func Open(ctx context.Context, flags Flags, run *session.Session) (*Repository, error) {
	w, err := run.Workspace.Journal.Rooted(ctx, flags.Dir(ctx))
	if err != nil {
		return nil, err
	}
	r := &Repository{Workspace: w, flags: flags}
	run.Workspace = w
	if r.Config, err = config.Load(w); err != nil {
		return r, err
	}
	r.configure(run)
	r.Remotes = &kustomize.Remotes{Cache: &remote.Cache{Dir: helmpath.CachePath("valtrace"), Offline: run.Offline}}
	r.remotes, r.named = workspace.GitRemotes(ctx, w.Dir), r.Config.From
	for i, assignment := range flags.Vars {
		if name, _, ok := strings.Cut(assignment, "="); !ok || name == "" {
			return r, diag.Errorf(diag.Origin{}, "--var number %d is not NAME=VALUE", i+1).Fix("write it as CLUSTER=prod")
		}
	}
	r.applyFlags()
	return r, nil
}

// applyFlags lets the flags win over the settings.
func (r *Repository) applyFlags() {
	r.vars = map[string]string{}
	maps.Copy(r.vars, r.Config.Vars)
	for _, assignment := range r.flags.Vars {
		name, value, _ := strings.Cut(assignment, "=") // Open has checked it
		r.vars[name] = value
	}
	r.urls = slices.Concat(r.remotes, r.Config.RepoURLs)
	r.from, r.apps = r.Config.From, r.Config.Apps
	if len(r.flags.From) > 0 {
		r.from = nil
	}
	for _, path := range r.flags.From {
		if path != "-" {
			path = r.Workspace.Name(path)
		}
		r.from = append(r.from, path)
	}
	if len(r.from) == 0 {
		r.from = []string{"."}
	}
	if len(r.flags.Apps) > 0 {
		r.apps = r.flags.Apps
	}
}

// Restrain keeps the change in the work tree from switching off its own review, and from reading private files.
// own are the user's options. It returns what the change tries to alter in the settings of its base.
func (r *Repository) Restrain(sides *workspace.Sides, run *session.Session, own session.Options) (refused []string) {
	base, err := config.Load(sides.Before)
	if err != nil {
		base = &config.Config{} // finding its apps reports it
	}
	sides.AsCloned(r.trusted(base.From)...)
	r.Workspace, run.Workspace, run.Options = sides.After, sides.After, own
	r.Config, refused = config.ForReview(base, r.Config)
	r.applyFlags()
	r.configure(run)
	r.Remotes.Cache.Offline = run.Offline
	// The change may have moved a folder of charts.
	run.ChartDirs = slices.DeleteFunc(run.ChartDirs, func(dir string) bool {
		return slices.Contains(base.Charts, dir) && !r.Workspace.WithPrivate().Exists(dir)
	})
	return refused
}

// AsCloned takes the private files away from the tools that deploy from a clone. For a report that is published it
// takes them from the other releases too, since their settings may be a stranger's.
func (r *Repository) AsCloned(run *session.Session, isPublished bool) {
	from := r.Config.From
	if isPublished {
		from = nil
		run.Trusts = func(address string) bool { return !r.Workspace.Hides(address) }
	}
	r.Workspace = r.Workspace.AsCloned(r.trusted(from)...)
	run.Workspace = r.Workspace
}

// trusted lists the paths that are read although git ignores them. from are those of settings that can be trusted.
func (r *Repository) trusted(from []string) []string {
	if len(r.flags.From) > 0 {
		from = r.from
	}
	return append(slices.Clone(from), config.FileName)
}

// Covers reports whether a name lies beneath the chosen paths.
func (r *Repository) Covers(name string) bool {
	return slices.ContainsFunc(r.from, func(from string) bool { return workspace.Contains(from, name) })
}

// At returns the repository as another revision has it, whose workspace is the session's. oldName gives the name of a
// path there, or false. The settings stay, so that both sides are rendered alike.
func (r *Repository) At(run *session.Session, oldName func(string) (string, bool)) *Repository {
	old := *r
	old.Workspace, old.from = run.Workspace, nil
	r.configure(run)
	for _, path := range r.from {
		if name, ok := oldName(path); ok {
			old.from = append(old.from, name)
		} else if path == "-" {
			old.from = append(old.from, path)
		}
	}
	return &old
}

// configure gives a session the settings of .valtrace.yaml for which it has no flag.
func (r *Repository) configure(run *session.Session) {
	settings := r.Config
	dirs := lists.Map(run.ChartDirs, r.Workspace.Name)
	run.ChartDirs = slices.Concat(dirs, settings.Charts)
	run.Offline = run.Offline || settings.Offline
	run.HelmMajor = cmp.Or(run.HelmMajor, settings.HelmMajor)
	run.KubeVersion = cmp.Or(run.KubeVersion, settings.KubeVersion)
	run.APIVersions = slices.Concat(run.APIVersions, settings.APIVersions)
}

// Apps is what was found.
type Apps struct {
	// Chosen are those that --app matches, and Others the rest.
	Chosen, Others []target.Target
	// Problems belong to no app, such as a file that cannot be read.
	Problems diag.List
	// Gaps stand for what the chosen part deploys, and that is in no app.
	Gaps []target.Gap
	// IsPart says that the repository may have more apps, beyond the chosen paths.
	IsPart bool
	// Seen says what the paths hold, and what to do about it, if that is no app at all.
	Seen []string
}

// Find lists the apps beneath the chosen paths.
func (r *Repository) Find(ctx context.Context, run *session.Session) (Apps, error) {
	if run.Progress != nil {
		defer run.Progress(func() string { return "Looking for apps" })()
	}
	in := r.input(run, r.Workspace, r.from, run.Stdin)
	in.Gaps = &provider.Gaps{}
	all, problems, err := discover.Targets(ctx, in)
	if err != nil {
		return Apps{}, err
	}
	run.Apps = all
	apps, err := r.Choose(all, problems)
	apps.Gaps = slices.DeleteFunc(in.Gaps.All, func(gap target.Gap) bool { return !r.Chooses(gap.App) })
	if len(all) == 0 {
		apps.Seen = append(hiddenApps(apps.Gaps), apps.Seen...)
	}
	apps.IsPart = !slices.Contains(r.from, ".")
	return apps, err
}

// Chooses reports whether --app matches a name.
func (r *Repository) Chooses(name string) bool {
	return len(r.apps) == 0 || slices.ContainsFunc(r.apps, func(glob string) bool {
		return len(matching([]target.Target{{ID: name, Name: path.Base(name)}}, glob)) > 0
	})
}

// Choose applies --app.
func (r *Repository) Choose(all []target.Target, problems diag.List) (Apps, error) {
	apps := Apps{Problems: problems}
	if len(all) == 0 {
		apps.Seen = r.Leftovers().advice()
	}
	return apps.choose(all, r.apps)
}

// FindEverywhere lists the releases of the whole repository, as if some files had other content.
func (r *Repository) FindEverywhere(
	ctx context.Context, run *session.Session, w *workspace.Workspace,
) ([]target.Target, diag.List, error) {
	from := slices.DeleteFunc(slices.Clone(r.from), func(path string) bool { return path == "-" || path == "." })
	all, problems, err := discover.Targets(ctx, r.input(run, w, append(from, "."), nil))
	return releasesIn(all), problems, err
}

// releasesIn keeps an app that fails too, since it may hide releases.
func releasesIn(all []target.Target) []target.Target {
	return slices.DeleteFunc(slices.Clone(all), func(t target.Target) bool { return !t.IsRelease() && t.Err == nil })
}

func (r *Repository) input(
	run *session.Session, w *workspace.Workspace, from []string, stdin io.Reader,
) *provider.Input {
	return &provider.Input{
		Workspace: w, From: from, Stdin: stdin, Vars: r.vars, Offline: run.Offline, Helmfile: r.flags.Helmfile,
		Repository: provider.Repository{URLs: r.urls}, Render: run.In(w).Render, Remotes: r.Remotes,
		Named: slices.Concat(r.named, r.Config.From), Exclude: r.Config.Exclude, Clusters: r.Config.Clusters,
		Generated: r.Generated,
	}
}
