package basediff

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/workspace"
)

// pair is one app in one environment.
type pair struct {
	review.Pair[monorepo.App]
	// objects is nil until both sides are built. They never are if their input is the same.
	objects []manifest.Pair
	// neighbours holds the objects of all the apps in its cluster, if it changes config.
	neighbours []manifest.Pair
}

// load reads the apps of both sides, and notes in the report what it passes over.
func (c *comparison) load(ctx context.Context, scope monorepo.Scope, report *review.Report) ([]*pair, error) {
	base := gather(c.Before, scope)
	baseApps, err := monorepo.Load(ctx, base.Targets, c.Before, c.secrets)
	if err != nil {
		return nil, err
	}
	c.keepToBase(scope)
	head := gather(c.After, scope)
	if len(head.Targets)+len(base.Targets) == 0 {
		return nil, c.nothingToCompare(head)
	}
	headApps, err := monorepo.Load(ctx, slices.Concat(head.Targets, withoutEnv(head, base)), c.After, c.secrets)
	if err != nil {
		return nil, err
	}
	if ignored := c.hideIgnored(); len(ignored) > 0 {
		report.Notes = append(report.Notes,
			"Git ignores these files, so both sides read today's: "+strings.Join(ignored, ", "))
	}
	moreBaseApps, err := monorepo.Load(ctx, withoutEnv(base, head), c.Before, c.secrets)
	report.Findings = head.Findings.Sorted()
	skipped := slices.DeleteFunc(head.Skipped, func(app monorepo.Label) bool {
		return slices.ContainsFunc(base.Targets, func(t monorepo.Target) bool { return t.Config == app.Config })
	})
	report.Notes = append(report.Notes, monorepo.SkippedLines(skipped)...)
	return match(append(baseApps, moreBaseApps...), headApps), err
}

// keepToBase hides from the work tree the files that git ignores, unless the user names them or the base has read them.
func (c *comparison) keepToBase(scope monorepo.Scope) {
	if c.secrets.Show {
		return
	}
	named := slices.Clone(scope.Files)
	if scope.Root != "" {
		named = append(named, scope.Root)
	}
	for _, read := range c.Before.Files.Names() {
		if name := c.nameInHead(read); c.reads.HasFile(name) {
			named = append(named, name)
		}
	}
	if scope.Env != "" {
		for _, file := range scope.Files {
			named = append(named, spec.EnvPath(file, scope.Env))
		}
	}
	c.After = c.After.AsCloned(slices.DeleteFunc(named, func(name string) bool { return !c.Before.IsPrivate(name) })...)
}

// gather is empty for a side that lacks the one app that was named.
func gather(files *workspace.Workspace, scope monorepo.Scope) *monorepo.Selection {
	if scope.Root == "" {
		if _, err := files.Stat(scope.Files[len(scope.Files)-1]); os.IsNotExist(err) {
			return &monorepo.Selection{Scope: scope}
		}
	}
	return monorepo.Gather(files, scope)
}

func (c *comparison) nothingToCompare(head *monorepo.Selection) error {
	switch {
	case len(head.Configs) > 0:
		return monorepo.NoSuchEnv(head.Env, head.Environments(c.After))
	case head.Root != "":
		return append(head.Findings, diag.From(monorepo.NoApps(head.Root))...)
	}
	return diag.Errorf(diag.InFile(head.Files[len(head.Files)-1]), "neither the work tree nor %s has this file", c.Ref).
		Under("unreadable", "").Fix("check the path")
}

// withoutEnv returns the apps that have environments on this side and none on the other, by their own files alone.
// An app that gets its first environment is not thereby removed from where it runs.
func withoutEnv(side, other *monorepo.Selection) []monorepo.Target {
	return lists.Filter(other.Targets, func(theirs monorepo.Target) bool {
		hasEnvs := func(t monorepo.Target) bool { return t.Config == theirs.Config && t.Env != "" }
		return theirs.Env == "" && slices.ContainsFunc(side.Targets, hasEnvs)
	})
}

// hideIgnored masks the inputs that no commit has, such as a local file of passwords, and returns their names.
func (c *comparison) hideIgnored() (names []string) {
	for _, read := range c.After.Files.Names() {
		if name := c.nameInHead(read); c.After.IsPrivate(name) {
			c.secrets.HideFile(c.After.Files.Lookup(read))
			names = append(names, name)
		}
	}
	return names
}

// nameInHead shortens the absolute path under which kustomize asks for a file.
func (c *comparison) nameInHead(read string) string {
	if filepath.IsAbs(read) {
		return c.After.Name(read)
	}
	return read
}

// match pairs the apps by their IDs, and then those whose folder has moved by their names.
func match(base, head monorepo.Apps) []*pair {
	id := func(app *monorepo.App, _ bool) string { return app.ID }
	newPair := func(apps review.Pair[monorepo.App]) *pair { return &pair{Pair: apps} }
	pairs := lists.Map(review.PairApps(base, head, id, byName()), newPair)
	slices.SortFunc(pairs, func(a, b *pair) int {
		first, second := a.Latest(), b.Latest()
		return cmp.Or(cmp.Compare(first.Dir(), second.Dir()), cmp.Compare(first.Env, second.Env))
	})
	return pairs
}

// byName numbers the apps of one name, so that those of several clusters that move together are paired in order.
func byName() review.Key[monorepo.App] {
	seen := map[bool]map[string]int{true: {}, false: {}}
	return func(app *monorepo.App, inBase bool) string {
		if app.Project == nil {
			return ""
		}
		name := fmt.Sprintf("%q", []string{app.Env, app.Project.Spec.Namespace.Value, app.Project.Spec.Name.Value})
		seen[inBase][name]++
		return fmt.Sprint(name, seen[inBase][name])
	}
}
