package trace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// checkHelm compares a trace with the answer of the user's own Helm binary.
func checkHelm(ctx context.Context, job *session.Job, t *provenance.Trace, flags target.Flags) *Check {
	check := &Check{Helm: engine.InfoOf(t.Chart.Engine)}
	theirs, err := askHelm(ctx, job, t, flags)
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		check.Refusal = refusal.Message
	} else if err != nil {
		check.Failure = diag.From(err)
	} else {
		job.Secrets.Learn(nil, theirs)
		check.Changes = values.Diff(host.AsJSON(t.Values), theirs)
	}
	return check
}

// askHelm lets the binary fetch the chart and the files of a command line itself. No command line can spell an app
// of a repository, so there it is given our chart and the merged layers. So it is where a layer is left out.
func askHelm(ctx context.Context, job *session.Job, t *provenance.Trace, flags target.Flags) (map[string]any, error) {
	dir, err := os.MkdirTemp("", "valtrace-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	question := host.Question{Chart: job.Target.Chart.Reference, Engine: t.Chart.Engine}
	question.ChartArgs = append(job.Fetch.Args(),
		"--repository-config="+job.Settings.RepositoryConfig,
		"--repository-cache="+job.Settings.RepositoryCache,
		"--registry-config="+job.Settings.RegistryConfig)
	if job.Target.IsDeclared() || job.Offline || len(job.ChartDirs) > 0 {
		question.Loaded = t.Chart.Chart
	}
	if job.Target.IsDeclared() || len(t.User.Unread) > 0 {
		question.ValuesArgs, err = saveValues(t.User.Values, filepath.Join(dir, "values.yaml"))
	} else {
		question.ValuesArgs, err = job.Reader(t.Chart.Engine, nil).Args(flags, dir)
	}
	if err != nil {
		return nil, err
	}
	return job.Helm.Values(ctx, question, dir)
}

func saveValues(tree map[string]any, path string) (args []string, err error) {
	data, err := yaml.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return []string{layer.ValuesArg(path)}, os.WriteFile(path, data, 0o600)
}
