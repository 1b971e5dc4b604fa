package lint

import (
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/lint/baseline"
	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/workspace"
)

// Baseline takes the findings that a file holds out of a report.
type Baseline struct {
	Workspace *workspace.Workspace
	// Name is "" for no baseline.
	Name string
	// Write first records the report's findings in the file.
	Write bool
}

// Apply takes a report that is masked. A failure is never part of a baseline: an app that is not checked hides
// what is new in it.
func (q Baseline) Apply(r Report) (Report, error) {
	if q.Name == "" && q.Write {
		return r, diag.Errorf(diag.Origin{}, "--write-baseline needs the name of the file").Fix("add --baseline FILE")
	}
	if q.Name == "" {
		return r, nil
	}
	findings := r.WithoutFailures()
	known, err := q.load(findings)
	if err != nil {
		return r, err
	}
	fresh := known.Subtract(findings)
	r.Findings = slices.Concat(fresh, r.Failures).Sorted()
	if held := len(findings) - len(fresh); held > 0 || q.Write {
		r.Notes = append(slices.Clip(r.Notes), fmt.Sprintf("%s holds %s.", q.Name, output.Count(held, "known finding")))
	}
	return r, nil
}

func (q Baseline) load(findings diag.List) (baseline.Baseline, error) {
	if err := q.Workspace.Check(q.Name); err != nil {
		return baseline.Baseline{}, err
	}
	file, err := q.Workspace.Read(q.Name)
	if !q.Write && err != nil {
		diag.From(err)[0].Fix("write it with --write-baseline")
		return baseline.Baseline{}, err
	}
	if !q.Write {
		return baseline.Parse(file)
	}
	if err == nil && !baseline.Resembles(file) {
		return baseline.Baseline{}, diag.Errorf(diag.InFile(q.Name), "this file is no baseline, so it is not overwritten").
			Fix("name another file, or delete this one")
	}
	known := baseline.Of(findings)
	data, err := known.Data()
	if err != nil {
		return known, err
	}
	return known, atomicfile.Write(atomicfile.File{Path: q.Workspace.OnDisk(q.Name), Data: data})
}
