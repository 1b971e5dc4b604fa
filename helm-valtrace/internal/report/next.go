package report

import (
	"slices"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
)

// explainKey keeps the chart and the values of the call, which name one release.
func explainKey(key string, made followup.Call) followup.Step {
	return followup.Step{
		Purpose: "To see the whole story of a key",
		Call:    made.To("explain", slices.Concat([]string{key}, made.Args)...),
	}
}

// Next explains the key that has overridden the most.
func (r Trace) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	contested := r.Keys[0]
	for _, key := range r.Keys {
		if len(key.Overrides) > len(contested.Overrides) {
			contested = key
		}
	}
	return explainKey(contested.Key, made)
}

// Next looks for the mistakes that a surprising value often comes from.
func (Explain) Next(made followup.Call) followup.Step {
	return followup.Step{Purpose: "To check these values for mistakes", Call: made.To("lint", made.Args[1:]...)}
}

// Next explains the key of the first finding, or else shows what the values decide.
func (r Lint) Next(made followup.Call) followup.Step {
	isRepository := len(made.Args) == 0
	for _, finding := range r.Findings.Sorted() {
		switch {
		case finding.Key == "" || finding.Severity == diag.Info:
		case !isRepository:
			return explainKey(finding.Key, made)
		case len(finding.Apps) > 0:
			return explainKey(finding.Key, made.Without("app").With("app", finding.Apps[0]))
		}
	}
	switch {
	case len(r.Failures) > 0:
		return followup.Step{}
	case isRepository:
		return followup.Step{Purpose: "To see what your uncommitted edits do", Call: made.To("review").With("base", "HEAD")}
	}
	return followup.Step{Purpose: "To see which field each value decides", Call: made.To("blame", made.Args...)}
}

// Next explains a key that decides nothing, or else looks for lines that can go.
func (r Blame) Next(made followup.Call) followup.Step {
	if len(r.Unused) > 0 {
		return explainKey(r.Unused[0].Key, made)
	}
	return followup.Step{Purpose: "To find the lines that can go", Call: made.To("tidy", made.Args...)}
}

// Next checks the values once an example is among them.
func (r Where) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To check your values after pasting", Call: made.To("lint", made.Args[1:]...)}
}

// Next explains the first key in the last environment.
func (r Compare) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	environments := made.Values("env")
	if len(environments) == 0 {
		return explainKey(r.Keys[0].Key, made.Without("app").With("app", r.Environments[len(r.Environments)-1]))
	}
	if _, files, _ := strings.Cut(environments[len(environments)-1], "="); files != "" {
		made = made.With("values", files)
	}
	return explainKey(r.Keys[0].Key, made)
}

// Next traces the first app that could be read.
func (r Apps) Next(made followup.Call) followup.Step {
	i := slices.IndexFunc(r.Apps, func(app App) bool { return app.Error == "" })
	if i < 0 {
		return followup.Step{}
	}
	call := made.To("trace").Without("app").With("app", r.Apps[i].ID)
	if call.Values("from") == nil && call.Values("root") == nil {
		call = call.With("from", ".")
	}
	return followup.Step{Purpose: "To see who set an app's values", Call: call}
}

func (r Release) history(made followup.Call) followup.Step {
	call := made.To("history", r.Name).Without("namespace").With("namespace", r.Namespace)
	return followup.Step{Purpose: "To see which revision changed each value", Call: call}
}

// Next shows how the release came by its values.
func (r Diff) Next(made followup.Call) followup.Step { return r.Release.history(made) }

// Next shows the values that the release has now.
func (History) Next(made followup.Call) followup.Step {
	return followup.Step{Purpose: "To see the values of today", Call: made.To("diff", made.Args[0])}
}

// Next explains the first value that would change.
func (r Plan) Next(made followup.Call) followup.Step {
	if len(r.Changes) == 0 {
		return followup.Step{}
	}
	return explainKey(r.Changes[0].Key, made)
}
