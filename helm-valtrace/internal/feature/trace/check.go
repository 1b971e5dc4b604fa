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
	"kustz-valtrace/shared/output"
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

// Check is how the user's own Helm binary differs from a trace.
type Check struct {
	Helm engine.Info
	// Failure says why the binary could not be asked, and Refusal what it said against the values.
	Failure diag.List
	Refusal string
	Changes []values.Change
}

// Agrees reports whether the binary computes the same values.
func (r Check) Agrees() bool { return r.Refusal == "" && len(r.Changes) == 0 }

// Formats has only text, because the check goes to standard error.
func (Check) Formats() []output.Format[Check] {
	return []output.Format[Check]{{Name: "text", Print: Check.text}}
}

func (r Check) text(p *output.Page) {
	switch {
	case r.Agrees():
		p.Linef(output.Green, "Your Helm computes the same values.")
	case r.Refusal != "":
		p.Linef(output.Red, "Your Helm refuses these values: %s", r.Refusal)
	default:
		p.Linef(output.Red, "Your Helm differs from Helm %s on %s:", r.Helm.Version, output.Count(len(r.Changes), "key"))
		table := output.Table{Columns: []output.Column{
			{Title: "KEY"}, {Title: "VALTRACE", Elastic: true}, {Title: "YOUR HELM", Elastic: true},
		}}
		for _, change := range r.Changes {
			ours, theirs := output.Sides(change)
			table.Add(output.Cell{Text: change.Key}, ours, theirs)
		}
		p.Table(table)
	}
}
