// Package overlay answers trace, validate and diff --base for any kustomization, with no kustz.yml.
package overlay

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Overlay is a folder with a kustomization, as the user has typed it. Files get their names from the top of its
// repository or, outside one, from the working folder.
type Overlay struct {
	Dir string
	// Unrestricted lets a kustomization read files above its folder.
	Unrestricted bool
	Offline      bool
	// Secrets learns those of the objects, and its files gain those that are read.
	Secrets *secret.Collector
}

func (o Overlay) open(ctx context.Context) (*workspace.Workspace, error) {
	top, found := workspace.GitRoot(ctx, o.Dir)
	if !found && filepath.IsLocal(o.Dir) { // a change may have deleted the folder
		top, _ = workspace.GitRoot(ctx, ".")
	} else if !found {
		top = o.Dir
	}
	w, err := workspace.Rooted(top)
	if err == nil {
		w.Files = o.Secrets.Files
	}
	return w, err
}

func (o Overlay) cache() *remote.Cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return &remote.Cache{Offline: o.Offline}
	}
	return &remote.Cache{Dir: filepath.Join(dir, "kustz"), Offline: o.Offline}
}

// build fails where kustomize would.
func (o Overlay) build(ctx context.Context, b *kustomize.Builder, dir string) (kustomize.Result, error) {
	request := kustomize.Request{Dir: dir, Origin: diag.InFile(dir), Unrestricted: o.Unrestricted, AllowsPrograms: true}
	result, err := b.Build(ctx, request)
	o.Secrets.Add(result.Secrets...)
	return result, errors.Join(result.Problems.Err(), err)
}

func (o Overlay) buildToday(ctx context.Context) (kustomize.Result, error) {
	w, err := o.open(ctx)
	if err != nil {
		return kustomize.Result{}, err
	}
	return o.build(ctx, kustomize.Fetching(w.Unconfined(), &kustomize.Remotes{Cache: o.cache()}), w.Name(o.Dir))
}

// leftOut warns of each part whose objects a build lacks.
func leftOut(result kustomize.Result) (findings diag.List) {
	for _, base := range result.Remote {
		if base.FollowsOther {
			continue
		}
		findings.Add(diag.Warnf(base.Origin, "the remote base %s is not fetched: %s", base.Address, base.Reason).
			Under(review.RuleNotChecked, "").
			Fix("check the address and the ref, and that git can fetch them"))
	}
	for _, plugin := range result.Programs {
		findings.Add(diag.Warnf(plugin.Config.Origin, "a plugin is a program, and none is ever run").
			Under(review.RuleNotChecked, "").
			Fix("build the folder with kustomize, and look at its output"))
	}
	for _, chart := range result.Charts {
		findings.Add(diag.Warnf(chart.Entry.Origin, "the chart %s is not rendered, because kustz has no Helm", chart.Name).
			Under(review.RuleNotChecked, "").
			Fix("ask helm valtrace, with --from"))
	}
	return findings
}

// Trace lists the fields that match one of the globs, or all. The warnings name what is left out.
func (o Overlay) Trace(ctx context.Context, globs []string) ([]objecttrace.Object, diag.List, error) {
	result, err := o.buildToday(ctx)
	if err != nil {
		return nil, nil, err
	}
	nodes := lists.Map(result.Objects, func(object kustomize.Object) *values.Node { return object.Node })
	return objecttrace.List(nodes, globs, o.Secrets), leftOut(result), nil
}

// Validate lists all that is wrong. What the API server would refuse is an error, and so is a part that is left out.
func (o Overlay) Validate(ctx context.Context) (diag.List, error) {
	result, err := o.buildToday(ctx)
	if len(result.Files) == 0 || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		return diag.From(err).Sorted(), nil
	}
	for _, object := range result.Objects {
		o.Secrets.LearnObject(object.Manifest())
	}
	findings := append(diag.List{}, leftOut(result)...)
	findings = append(findings, kustomize.Check(result.Objects, result.Patches)...)
	for _, finding := range findings {
		if finding.Rule == kustomize.RuleField || finding.Rule == review.RuleNotChecked {
			finding.Severity = diag.Error
		}
	}
	return findings.Sorted(), nil
}
