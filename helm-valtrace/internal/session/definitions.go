package session

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/cluster"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// installed returns those of some APIs that an app in a target's cluster defines. Remote charts come last, since they
// may have to be downloaded.
func (s *Session) installed(ctx context.Context, t target.Target, apis []string) (found []string, isWhole bool) {
	if s.saved != nil {
		return s.saved.installed(context.WithoutCancel(ctx), t, apis) // it keeps the answers for later edits
	}
	name, _ := t.ClusterAmong(s.Apps)
	neighbours := lists.Filter(s.Apps, func(app target.Target) bool {
		if len(apis) == 0 || app.Tool != t.Tool || app.Cluster != t.Cluster {
			return false
		}
		other, _ := app.ClusterAmong(s.Apps)
		return other == name
	})
	isRemote := func(app target.Target) bool { return app.IsRelease() && !app.Chart.Local }
	remote, local := lists.Partition(neighbours, isRemote)
	isWhole = true
	for _, apps := range [][]target.Target{local, remote} {
		if len(found) == len(apis) {
			break
		}
		defined, failures := make([][]string, len(apps)), make([]error, len(apps)+1)
		failures[len(apps)] = workers.Each(ctx, apps, func(i int, app target.Target) {
			defined[i], failures[i] = s.defined.Get(string(app.Source())+" "+app.ID, func() ([]string, error) {
				return s.definedBy(ctx, app)
			})
		})
		all := slices.Concat(append(defined, found)...)
		found = lists.Filter(apis, func(api string) bool { return slices.Contains(all, api) })
		isWhole = isWhole && errors.Join(failures...) == nil
	}
	return found, isWhole
}

// definedBy lists the APIs of an app's CustomResourceDefinitions. Its errors are the app's own to report.
func (s *Session) definedBy(ctx context.Context, app target.Target) (apis []string, err error) {
	if app.Err != nil {
		return nil, app.Err
	}
	if !app.IsRelease() {
		built := app.Manifests.Build(ctx)
		for _, object := range built.Objects {
			if object.TextAt("kind") == cluster.DefinitionKind {
				apis = append(apis, cluster.ServedBy(object.Manifest())...)
			}
		}
		return apis, built.Err
	}
	documents, err := s.newJob(app, nil).mayDefine(ctx)
	for _, document := range documents {
		if strings.Contains(document.Text, cluster.DefinitionKind) {
			text := manifest.WithoutDescriptions([]byte(document.Text + "\n"))
			objects, _ := manifest.Parse(text) // a broken one defines nothing
			for _, object := range objects {
				apis = append(apis, cluster.ServedBy(object)...)
			}
		}
	}
	return apis, err
}

// mayDefine returns a release's crds/, and its render only if the chart has a definition elsewhere.
func (j *Job) mayDefine(ctx context.Context) (documents []engine.Manifest, err error) {
	e := j.Engine(ctx, j.Target)
	chart, err := j.chart(ctx, e)
	if err != nil {
		return nil, err
	}
	hasKind := func(file *engine.File) bool { return bytes.Contains(file.Data, []byte(cluster.DefinitionKind)) }
	if !slices.ContainsFunc(chart.All(), func(part *engine.Chart) bool {
		return slices.ContainsFunc(part.Templates, hasKind) || slices.ContainsFunc(part.Files, hasKind)
	}) {
		return nil, nil
	}
	user, err := j.Reader(e, chart).Read(e, j.Target.Layers)
	if err != nil {
		return nil, err
	}
	computed, err := e.Compute(chart.Chart, user.Values)
	if err != nil {
		return nil, err
	}
	if j.Target.After.CRDs.AreDeployed() {
		documents = postrender.CRDs(chart.Chart, computed.Mounts)
	}
	options := j.ownOptions()
	options.Lenient = true
	pinned, err := engine.RenderPinned(e, chart.Chart, user.Values, options, engine.FirstSeed)
	return append(documents, engine.Documents(pinned.Files)...), err
}
