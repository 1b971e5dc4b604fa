package session

import (
	"context"
	"errors"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Values are those of a release, as far as they can be known.
type Values struct {
	// Root is what the templates see or, with LacksChart, the same as User.
	Root, User *values.Node
	LacksChart bool
}

// Values is Trace for a question that has a part of an answer without the chart. If only that is not at hand,
// it returns the values of the layers beside the error.
func (j *Job) Values(ctx context.Context) (Values, error) {
	chart, user, err := j.Open(ctx)
	if chart != nil {
		err = errors.Join(err, chart.Missing().Err())
	}
	if err == nil {
		t, err := provenance.Run(ctx, chart, user)
		if err != nil {
			return Values{}, err
		}
		return Values{Root: t.Root, User: user.Root}, nil
	}
	if user == nil || slices.ContainsFunc(diag.From(err), func(f *diag.Finding) bool { return f.Rule != RuleNoChart }) {
		return Values{}, err
	}
	j.Secrets.Suspect(user.Values)
	return Values{Root: user.Root, User: user.Root, LacksChart: true}, err
}
