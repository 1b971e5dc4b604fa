// Package helmfile finds the releases of a helmfile by asking the user's own helmfile binary.
// A helmfile can run commands, so none is built unless the user has named it or has opted in.
package helmfile

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

const (
	ruleMissingFile = "missing-values-file"
	ruleNotFollowed = "not-followed"
	ruleFailed      = "helmfile"
)

// Provider finds the releases of helmfile.
func Provider() provider.Provider {
	return provider.Provider{Name: "helmfile", Find: find, Rules: []diag.Rule{
		{Name: ruleMissingFile, Finds: "A values file that a release names and that does not exist"},
		{Name: ruleNotFollowed, Finds: "A part of the repository whose releases are not listed"},
	}}
}

func find(ctx context.Context, in *provider.Input) (targets []target.Target, problems diag.List) {
	allowed, others := helmfiles(in)
	var dir string
	if len(allowed) > 0 {
		exported, remove, err := in.Workspace.Export()
		if err != nil {
			return nil, diag.From(err)
		}
		defer remove()
		dir = exported
	}
	seen := map[string]bool{}
	for _, name := range allowed {
		if seen[name] {
			continue
		}
		p, err := load(ctx, in, dir, name)
		if err != nil {
			problems.Add(err)
			leaveUnread(in, name, "cannot be built")
			continue
		}
		for _, s := range p.states {
			if !seen[s.file] {
				targets = append(targets, p.targets(ctx, s)...)
			}
		}
		for _, s := range p.states {
			for _, file := range s.template.files {
				seen[file] = true
			}
		}
	}
	for _, name := range others {
		if !seen[name] {
			leaveUnread(in, name, "is not run without --helmfile")
			problems.Add(diag.Infof(diag.InFile(name), "this helmfile is not read, because it can run commands").
				Under(ruleNotFollowed, "").
				Fix("if you trust it, name it with --from, or pass --helmfile"))
		}
	}
	return targets, problems
}

var (
	standardName = regexp.MustCompile(`(^|/)(helmfile|helmfile\.d/[^/]+)\.ya?ml(\.gotmpl)?$`)
	yamlName     = regexp.MustCompile(`\.ya?ml(\.gotmpl)?$`)
	ownKeys      = regexp.MustCompile(`(?m)^(helmfiles|helmDefaults):|^releases:\s*$(?s:.*)^[ -]+(chart|inherit|<<):`)
)

// helmfiles returns those that may be built, the outermost first, and those that may not.
func helmfiles(in *provider.Input) (allowed, others []string) {
	files, _ := in.Files() // package discover reports a path that cannot be read
	for _, name := range files {
		isNamed := slices.Contains(in.From, name) ||
			path.Base(path.Dir(name)) == "helmfile.d" && slices.Contains(in.From, path.Dir(name))
		switch {
		case name == provider.Stdin || path.Base(name) == config.FileName || !yamlName.MatchString(name):
		case !standardName.MatchString(name) && (!isNamed && !in.Helmfile || !hasOwnKeys(in, name)):
		case in.Helmfile || isNamed && isUsersChoice(in, name):
			allowed = append(allowed, name)
		default:
			others = append(others, name)
		}
	}
	slices.SortStableFunc(allowed, func(a, b string) int {
		return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/"))
	})
	return allowed, others
}

func hasOwnKeys(in *provider.Input, name string) bool {
	file, err := in.Workspace.Read(name)
	return err == nil && ownKeys.MatchString(file.Text())
}

// isUsersChoice reports whether a path of From cannot have come from the repository's own settings,
// which are refused if they name a file that is called like a helmfile.
func isUsersChoice(in *provider.Input, name string) bool {
	settings, err := config.Load(in.Workspace)
	return err == nil && (len(settings.From) == 0 || strings.Contains(name, "helmfile"))
}

// Seen lists the files beneath From that --helmfile would run, whatever their names.
func Seen(in *provider.Input) []string {
	all := &provider.Input{Workspace: in.Workspace, From: in.From, Exclude: in.Exclude, Helmfile: true}
	allowed, _ := helmfiles(all)
	return allowed
}
