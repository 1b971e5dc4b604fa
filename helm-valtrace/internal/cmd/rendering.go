package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

// rendering is the flags of the commands that run templates.
type rendering struct {
	*plugin
	kubeVersion string
	apiVersions []string
}

func (p *plugin) newRendering(cmd *cobra.Command) *rendering {
	r := &rendering{plugin: p}
	cmd.Flags().StringVar(&r.kubeVersion, "kube-version", "", "the Kubernetes version that templates see")
	cmd.Flags().StringSliceVar(&r.apiVersions, "api-versions", nil, "more API versions for templates to see")
	return r
}

func (r *rendering) options(name string) engine.RenderOptions {
	return engine.RenderOptions{Name: name, Namespace: r.settings.Namespace(), KubeVersion: r.kubeVersion, APIVersions: r.apiVersions}
}

func (r *rendering) analysis(t *trace.Trace, name string) *impact.Analysis {
	return impact.New(t, r.options(name))
}

func (r *rendering) judge(ctx context.Context, a *impact.Analysis, keys []values.Key, thorough func(values.Key) bool) ([]impact.Verdict, error) {
	defer r.Stderr().Progress("Rendering with other values for " + render.Count(len(keys), "key"))()
	verdicts, err := a.Judge(ctx, keys, thorough)
	if err == nil {
		a.LearnSecrets(&r.Secrets, verdicts)
	}
	return verdicts, err
}

// userKeys lists the keys that are left when the user's layers are merged.
func userKeys(t *trace.Trace) []values.Key { return t.User.Root.Keys() }

// defaultKeys lists the other keys. A global counts once, where it is set.
func defaultKeys(t *trace.Trace) []values.Key {
	return slices.DeleteFunc(t.Root.Keys(), func(key values.Key) bool {
		return key.Origin.IsUser() || key.Origin.Kind == diag.Default || key.Origin.Via == diag.ViaGlobal
	})
}
