// Package discover finds the apps of a repository, by asking every provider.
package discover

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"kustz-valtrace/helm-valtrace/internal/repo/helmcharts"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

// Rules lists the rules of all providers. Two of them may share a rule.
func Rules() []diag.Rule {
	var rules []diag.Rule
	for _, p := range Providers() {
		for _, rule := range p.Rules {
			if !slices.ContainsFunc(rules, func(known diag.Rule) bool { return known.Name == rule.Name }) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// Targets returns the apps in the order of their IDs, which are unique, and the problems that belong to none.
// The error is for a path of in.From that cannot be read, and for a cancelled context.
func Targets(ctx context.Context, in *provider.Input) ([]target.Target, diag.List, error) {
	return run(ctx, in, Providers())
}

func run(ctx context.Context, in *provider.Input, providers []provider.Provider) ([]target.Target, diag.List, error) {
	if _, err := in.Files(); err != nil {
		return nil, nil, err
	}
	found, problems := make([][]target.Target, len(providers)), make([]diag.List, len(providers))
	err := workers.Each(ctx, providers, func(i int, p provider.Provider) {
		fault := workers.Recover(func() error {
			if p.Find != nil {
				found[i], problems[i] = p.Find(ctx, in)
			}
			return nil
		})
		problems[i].Add(fault)
		label(found[i], p)
	})
	targets := helmcharts.AsDeployed(ctx, in, slices.Concat(found...))
	for i, p := range providers {
		if p.Complete != nil && err == nil {
			problems[i].Add(workers.Recover(func() error {
				targets = p.Complete(ctx, in, targets)
				return nil
			}))
			label(targets, p)
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, nil, err
	}
	releases := slices.DeleteFunc(slices.Clone(targets), func(t target.Target) bool { return !t.IsRelease() })
	others, taken := slices.DeleteFunc(targets, target.Target.IsRelease), map[string]bool{}
	makeUnique(releases, taken) // first, so that the ID of a release does not depend on the other apps
	for _, release := range releases {
		taken[release.Name] = true // or the name would choose the other app
	}
	makeUnique(others, taken)
	targets = slices.Concat(releases, others)
	slices.SortFunc(targets, func(a, b target.Target) int { return cmp.Compare(a.ID, b.ID) })
	return targets, slices.Concat(problems...).Sorted(), nil
}

// label fills in the Tool and the ID of the targets that have none.
func label(targets []target.Target, p provider.Provider) {
	for i, t := range targets {
		targets[i].Tool, targets[i].ID = cmp.Or(t.Tool, p.Name), cmp.Or(t.ID, t.Name)
	}
}

// makeUnique adds its file to an ID that several targets have, and a number where that is not enough.
// It never uses a line, which any edit would move.
func makeUnique(targets []target.Target, taken map[string]bool) {
	files := map[string]map[string]bool{}
	for _, t := range targets {
		if files[t.ID] == nil {
			files[t.ID] = map[string]bool{}
		}
		files[t.ID][t.Origin.Source] = true
	}
	for i, t := range targets {
		base := t.ID
		if len(files[t.ID]) > 1 {
			base += "@" + t.Origin.Source
		}
		id := base
		for n := 2; taken[id]; n++ {
			id = base + "#" + strconv.Itoa(n)
		}
		targets[i].ID, taken[id] = id, true
	}
}
