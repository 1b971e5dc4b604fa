package monorepo

import (
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// Scope says which apps and environments a run is about.
type Scope struct {
	// Layers names the one app if there is no Root. Its environment and its flags go for every app.
	spec.Layers
	// Root is the folder beneath which each kustz.yml is an app.
	Root string
	// AllEnvs chooses every environment that an app has a file for.
	AllEnvs bool
}

// Label names an app and its environment in a report.
type Label struct {
	// ID is the app's folder, followed by @ENV if there is an environment.
	ID     string `json:"id" secret:"none"`
	Config string `json:"config" secret:"none"`
	Env    string `json:"env" secret:"none"`
}

// Dir is the app's folder.
func (l Label) Dir() string { return filepath.Dir(l.Config) }

func (l Label) label() Label { return l }

// labelled is an entry of a report, which embeds its Label.
type labelled interface{ label() Label }

func idsOf[T labelled](apps []T) []string {
	return lists.Map(apps, func(app T) string { return app.label().ID })
}

// Target is one app in one environment.
type Target struct {
	Label
	Layers spec.Layers
}

// Selection is the targets of a scope.
type Selection struct {
	Scope
	Tree
	// Targets are in the order of their folders, and then of their environments.
	Targets []Target
	// Skipped holds the apps that have no file for the chosen environment. Their IDs are their folders.
	Skipped []Label
}

// Select finds the targets of a scope. It is an error if there is none.
func Select(files *workspace.Workspace, scope Scope) (*Selection, error) {
	if scope.Env != "" {
		if err := spec.CheckEnvName(scope.Env); err != nil {
			return nil, err
		}
	}
	if scope.Root != "" && !files.IsDir(scope.Root) {
		return nil, diag.Errorf(diag.Origin{}, "-R takes a folder, and there is no folder %s", scope.Root).
			Under("unreadable", "").Fix("write -R . for every app beneath the current folder")
	}
	s := Gather(files, scope)
	switch {
	case len(s.Configs) == 0:
		s.Findings.Add(NoApps(scope.Root))
	case len(s.Targets) == 0:
		s.Findings.Add(NoSuchEnv(scope.Env, s.Environments(files)))
	default:
		return s, nil
	}
	return nil, s.Findings
}

// Gather is Select for a side of a comparison, which may have no target. With AllEnvs, an app that has no
// environment is a target by its own file.
func Gather(files *workspace.Workspace, scope Scope) *Selection {
	s := &Selection{Scope: scope, Skipped: []Label{}}
	switch {
	case scope.Root == "":
		s.Configs = scope.Files[:1]
	case files.IsDir(scope.Root):
		s.Root = filepath.Clean(scope.Root)
		s.Tree = Find(files, s.Root)
	}
	for _, config := range s.Configs {
		envs := spec.Environments(files, s.filesOf(config)...)
		switch {
		case scope.AllEnvs && len(envs) > 0:
			for _, env := range envs {
				s.Targets = append(s.Targets, s.Target(config, env))
			}
		case scope.Env == "" || slices.Contains(envs, scope.Env):
			s.Targets = append(s.Targets, s.Target(config, scope.Env))
		default:
			s.skip(config, scope.Env)
		}
	}
	return s
}

// Target returns an app of the selection in any environment.
func (s *Selection) Target(config, env string) Target {
	target := Target{Label: Label{ID: appID(config), Config: config, Env: env}, Layers: s.Layers}
	if env != "" {
		target.ID += "@" + env
	}
	target.Layers.Env = env
	target.Layers.Files = s.filesOf(config)
	target.Layers.Several = true
	return target
}

// filesOf lists the files that an app of the selection is named by.
func (s *Selection) filesOf(config string) []string {
	if s.Root == "" {
		return s.Files
	}
	return []string{config}
}

// appID is the app's folder, or its file if that says more.
func appID(config string) string {
	if dir := filepath.Dir(config); dir != "." && filepath.Base(config) == spec.DefaultFile {
		return filepath.ToSlash(dir)
	}
	return filepath.ToSlash(config)
}

func (s *Selection) skip(config, env string) {
	s.Skipped = append(s.Skipped, Label{ID: appID(config), Config: config, Env: env})
}

// skipTargets takes out the targets that lack an environment.
func (s *Selection) skipTargets(env string, lacks func(Target) bool) {
	var skipped []Target
	skipped, s.Targets = lists.Partition(s.Targets, lacks)
	for _, t := range skipped {
		s.skip(t.Config, env)
	}
}

// Require skips the targets whose app has no file for another environment.
func (s *Selection) Require(files *workspace.Workspace, env string) error {
	s.skipTargets(env, func(t Target) bool { return !slices.Contains(spec.Environments(files, t.Layers.Files...), env) })
	if len(s.Targets) == 0 {
		return NoSuchEnv(env, s.Environments(files))
	}
	return nil
}

// RequireEnv skips the apps that have no environment at all, if the scope asks for all environments.
func (s *Selection) RequireEnv() error {
	s.skipTargets("", func(t Target) bool { return s.AllEnvs && t.Env == "" })
	if len(s.Targets) == 0 {
		return diag.Errorf(diag.Origin{}, "--all-envs finds no environment").Under("environment", "").
			Fix("create a file such as kustz.prod.yml beside kustz.yml, or leave the flag out")
	}
	return nil
}

// Environments lists those that any app has a file for.
func (s *Selection) Environments(files *workspace.Workspace) []string {
	if s.Root == "" {
		return spec.Environments(files, s.Files...)
	}
	return spec.Environments(files, s.Configs...)
}

// NoApps is the error for a folder without an app.
func NoApps(root string) error {
	return diag.Errorf(diag.Origin{}, "there is no app beneath the folder %s", root).Under("unreadable", "").
		Fix("check the folder; each app has a file named kustz.yml")
}

// NoSuchEnv is the error for an environment that none of the apps has. known lists those that they do have.
func NoSuchEnv(env string, known []string) error {
	finding := diag.Errorf(diag.Origin{}, "no app of this run has a file for the environment %s", env).
		Under("environment", "").Fix("create kustz.%s.yml beside the kustz.yml of each app that belongs there", env)
	known = slices.DeleteFunc(known, func(name string) bool { return name == env })
	if len(known) > 0 {
		finding.Fix("choose one of %s", strings.Join(known, ", "))
	}
	return finding.Suggest(env, known)
}

// SkippedLines names the skipped apps, in one sentence for each reason.
func SkippedLines(skipped []Label) []string {
	envOf := func(app Label) string { return app.Env }
	byEnv := lists.GroupBy(skipped, envOf)
	return lists.Map(lists.AppendNew([]string{}, lists.Map(skipped, envOf)...), func(env string) string {
		missing := "no file for any environment"
		if env != "" {
			missing = "no " + spec.EnvPath(spec.DefaultFile, env)
		}
		return "Skipped, with " + missing + ": " + strings.Join(idsOf(byEnv[env]), ", ")
	})
}
