// Package basediff compares the apps of the work tree with those of a git revision, for a pull request.
// It needs no cluster, and no key for encrypted files.
package basediff

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// comparison is one run. The head is the work tree, and the base is where it branched off.
type comparison struct {
	*workspace.Sides
	reads   *workspace.ReadSet
	secrets *secret.Collector
	// holders names an app of the work tree for each object, in the environments where an app loses one.
	holders map[heldObject]string
}

// Compare reports what has changed since HEAD branched off from ref. Names in the report start from the top of the
// repository. The collector learns the secrets of both sides, and its files gain those of the base as REF:FILE.
func Compare(ctx context.Context, ref string, scope monorepo.Scope, secrets *secret.Collector) (review.Report, error) {
	c, err := open(ctx, ref, scope, secrets)
	if err != nil {
		return review.Report{}, err
	}
	defer c.Close()
	report := review.Report{Base: ref, Apps: []review.App{}, Notes: []string{}}
	pairs, err := c.load(ctx, c.fromTop(scope), &report)
	if err != nil {
		return report, err
	}
	if err := c.build(ctx, pairs); err != nil {
		return report, err
	}
	apps := make([]*review.App, len(pairs))
	if err := workers.Each(ctx, pairs, func(i int, p *pair) { apps[i] = c.compare(p) }); err != nil {
		return report, err
	}
	for _, app := range apps {
		if app == nil {
			report.Untouched++
		} else {
			report.Apps = append(report.Apps, *app)
		}
	}
	c.account(c.fromTop(scope), &report)
	c.ShareBase()
	return report, nil
}

func open(ctx context.Context, ref string, scope monorepo.Scope, secrets *secret.Collector) (*comparison, error) {
	top, found := workspace.GitRoot(ctx, scope.Root)
	if scope.Root == "" {
		top, found = workspace.GitRoot(ctx, filepath.Dir(scope.Files[0]))
	}
	if !found { // the change may have deleted that folder
		top, _ = workspace.GitRoot(ctx, ".")
	}
	head, err := workspace.Rooted(top)
	if err != nil {
		return nil, err
	}
	head.Files = secrets.Files
	reads := &workspace.ReadSet{}
	sides, err := workspace.Compare(ctx, head.Recording(reads), ref, false)
	return &comparison{Sides: sides, reads: reads, secrets: secrets}, err
}

// account names the changed paths that are not checked out, and that may hold an app or feed one.
func (c *comparison) account(scope monorepo.Scope, report *review.Report) {
	unchecked := lists.FlatMap(report.Apps, func(app review.App) []review.Unchecked { return app.Unchecked })
	for _, change := range c.Changes {
		isSearched := scope.Root != "" && workspace.Contains(scope.Root, change.Name)
		switch {
		case change.Unseen != "" && (isSearched && path.Ext(change.Name) != ".md" || c.reads.Misses(c.After, change.Name)):
			unchecked = append(unchecked, review.Unchecked{File: change.Name, Reason: change.Unseen, Fix: change.Fix})
		case !c.reads.HasFile(change.Name):
			report.Unused++
		}
	}
	var findings diag.List
	report.Unchecked, findings = review.NotChecked(unchecked, nil)
	report.Findings = append(findings, report.Findings...)
}

// fromTop gives the scope's paths the names that they have on both sides.
func (c *comparison) fromTop(scope monorepo.Scope) monorepo.Scope {
	if scope.Root != "" {
		scope.Root = c.After.Name(scope.Root)
	}
	scope.Files = lists.Map(scope.Files, c.After.Name)
	return scope
}

// Failed reports whether the work tree has an app, or a folder, that cannot be read or built.
func Failed(report review.Report) bool {
	return report.Findings.Err() != nil || slices.ContainsFunc(report.Apps, func(app review.App) bool {
		return app.Failed && app.Findings.Count(diag.Error) > 0
	})
}

// Differs reports whether any object changes, or may.
func Differs(report review.Report) bool {
	return report.HasUnchecked() ||
		slices.ContainsFunc(report.Apps, func(app review.App) bool { return app.Failed || len(app.Objects) > 0 })
}
