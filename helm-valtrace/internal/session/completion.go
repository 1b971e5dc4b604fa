package session

import (
	"context"
	"slices"

	"kustz-valtrace/shared/values"
)

// ReleaseNames asks for the releases in the namespace, for tab completion.
func ReleaseNames(ctx context.Context, job *Job) ([]string, error) {
	store, err := job.Store(ctx)
	if err != nil {
		return nil, err
	}
	return store.Names(ctx)
}

// ReleaseKeys asks for the keys of the target's release, for tab completion.
func ReleaseKeys(ctx context.Context, job *Job) ([]values.Path, error) {
	history, err := job.History(ctx)
	if err != nil {
		return nil, err
	}
	latest, err := history.Get(ctx, 0)
	if err != nil {
		return nil, err
	}
	return pathsOf(latest.All), nil
}

// ChartKeys asks for the keys of the target's chart, for tab completion.
func ChartKeys(ctx context.Context, job *Job) ([]values.Path, error) {
	chart, _, err := job.Open(ctx)
	if err != nil {
		return nil, err
	}
	result, err := chart.Engine.Compute(chart.Chart, nil)
	if err != nil {
		return nil, err
	}
	return pathsOf(result.Values), nil
}

func pathsOf(tree map[string]any) (paths []values.Path) {
	values.Walk(tree, func(path values.Path, _ any) { paths = append(paths, slices.Clone(path)) })
	return paths
}
