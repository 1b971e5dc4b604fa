package session

import (
	"context"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/cluster"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
)

// served is what a chart finds in its cluster's .Capabilities, and helm template does not offer.
// Nothing is worked out until a render needs it.
type served struct {
	// asked is empty unless the answer changes the render, because it takes the other apps to give one.
	asked func() []string
	// found is those of them that the cluster serves. isWhole is false if an app there could not be looked at.
	found func() (apis []string, isWhole bool)
}

// askCluster prepares for the questions of a chart that has been opened.
func (j *Job) askCluster(ctx context.Context, chart *provenance.Chart, user *layer.Stack) {
	// An Application's own list takes the place of its cluster's.
	if chart == nil || !j.Target.HasCluster() || len(j.Target.APIVersions) > 0 || len(j.Apps) == 0 {
		return
	}
	j.answerWith(ctx, sync.OnceValue(func() []string {
		options := j.ownOptions()
		// OpenShift's APIs are the platform's, so no app installs them.
		asked := lists.Filter(cluster.AskedAPIs(chart.Chart, user.Values), func(api string) bool {
			return !strings.Contains(api, ".openshift.io/") && !slices.Contains(options.APIVersions, api)
		})
		if len(asked) == 0 {
			return nil
		}
		builtIn, custom := splitAPIs(asked, options.KubeVersion)
		if options.APIVersions = append(options.APIVersions, builtIn...); len(custom) > 0 &&
			cluster.Matter(chart.Engine, chart.Chart, user.Values, options, custom) {
			return slices.Concat(builtIn, custom)
		}
		return builtIn
	}))
}

// splitAPIs returns those that Kubernetes itself serves, and those that a definition could add.
func splitAPIs(apis []string, kubeVersion string) (builtIn, custom []string) {
	own := risk.ServedAPIs(kubeVersion)
	builtIn, rest := lists.Partition(apis, func(api string) bool { return slices.Contains(own, api) })
	return builtIn, lists.Filter(rest, func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		isOwnGroup := func(other string) bool { return strings.HasPrefix(other, group+"/") }
		return strings.Contains(group, ".") && !slices.ContainsFunc(own, isOwnGroup)
	})
}

func (j *Job) answerWith(ctx context.Context, asked func() []string) {
	j.served = &served{asked: asked, found: sync.OnceValues(func() ([]string, bool) {
		if len(asked()) == 0 {
			return nil, true
		}
		builtIn, custom := splitAPIs(asked(), j.ownOptions().KubeVersion)
		installed, isWhole := j.installed(ctx, j.Target, custom)
		return lists.Unique(append(builtIn, installed...)), isWhole
	})}
}

// AskAlike puts the questions of two sides of a release to both of their clusters, so that the answers differ only
// where the change adds or removes a definition. Both jobs have opened their charts.
func AskAlike(ctx context.Context, before, after *Job) {
	if before.served == nil || after.served == nil {
		return
	}
	asked := lists.Unique(slices.Concat(before.served.asked(), after.served.asked()))
	before.answerWith(ctx, func() []string { return asked })
	after.answerWith(ctx, func() []string { return asked })
	old, isOldWhole := before.served.found()
	now, isWhole := after.served.found()
	both := func() ([]string, bool) { return lists.Unique(slices.Concat(old, now)), false }
	// What an app that cannot be looked at installs on the other side, it is taken to install here too.
	if !isOldWhole {
		before.served.found = both
	}
	if !isWhole {
		after.served.found = both
	}
}
