package diff

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// FleetQuestion asks for a summary of every release in the cluster.
type FleetQuestion struct {
	KeyFilter
	Selector string
	// WithKeys lists each release's own keys even if the filter is empty, as JSON does.
	WithKeys bool
}

// AskAll reads each release in a job of its own, so that its secrets mask no other's values.
// It also returns a warning for each that is corrupt.
func (q FleetQuestion) AskAll(ctx context.Context, r *session.Session) (FleetReport, diag.List, error) {
	fleet := FleetReport{Releases: []FleetRelease{}, Narrowed: q.narrows()}
	var targets []target.Target
	refs := map[string]release.Ref{}
	listing := session.Ask(ctx, r, target.Target{}, func(ctx context.Context, job *session.Job) (struct{}, error) {
		listed, err := q.list(ctx, job)
		for _, ref := range listed {
			t := target.Target{ID: ref.Namespace + "/" + ref.Name, Name: ref.Name, Namespace: ref.Namespace}
			targets, refs[t.ID] = append(targets, t), ref
		}
		return struct{}{}, err
	})
	if listing.Err != nil {
		return fleet, nil, listing.Err
	}
	// A broken connection would fail every release alike, so the first such fault ends the work.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	answers, err := session.AskAll(ctx, r, targets, "Reading the releases",
		func(ctx context.Context, job *session.Job) (FleetRelease, error) {
			one, err := q.sumUp(ctx, job, refs[job.Target.ID])
			if err != nil {
				stop(job.Masked(err))
			}
			return one, err
		})
	var warnings diag.List
	for _, answer := range answers {
		if answer.Err != nil {
			return fleet, nil, answer.Err
		}
		fleet.Releases, warnings = append(fleet.Releases, answer.Report.Report()), append(warnings, answer.Warnings...)
	}
	return fleet, warnings, err
}

func (q FleetQuestion) list(ctx context.Context, job *session.Job) ([]release.Ref, error) {
	selector, err := labels.Parse(q.Selector)
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot read --selector: %v", err).Fix("write it as team=shop,tier!=test")
	}
	store, err := job.Store(ctx)
	if err != nil {
		return nil, err
	}
	defer job.Busy("Listing the releases in context " + store.Context)()
	refs, err := store.Latest(ctx, "")
	// Not on the server, where an old revision could match in place of the latest.
	return slices.DeleteFunc(refs, func(ref release.Ref) bool { return !selector.Matches(ref.Labels) }), err
}

func (q FleetQuestion) sumUp(ctx context.Context, job *session.Job, ref release.Ref) (FleetRelease, error) {
	one := FleetRelease{Counts: map[release.Status]int{}, Keys: []release.Key{}}
	store, err := job.Store(ctx)
	if err != nil {
		return one, err
	}
	deployed, err := store.Get(ctx, ref)
	if release.IsCorrupt(err) {
		one.Summary = release.Summary{Name: ref.Name, Namespace: ref.Namespace, Revision: ref.Revision, Status: ref.Status}
		one.Error = err.Error()
		warning := diag.From(err)[0]
		warning.Severity = diag.Warning
		job.Warn(warning)
		return one, nil
	}
	if err != nil {
		return one, err
	}
	defaults := deployed.Stored()
	keys := q.apply(deployed.Keys(defaults, deployed.Rendered()))
	one.Summary, one.Counts, one.MaybeReused = deployed.Summary(), release.CountStatuses(keys), defaults.Doubtful
	isListed := func(key release.Key) bool { return q.narrows() || q.WithKeys && key.Status != release.Default }
	one.Keys = append(one.Keys, lists.Filter(keys, isListed)...)
	return one, nil
}

// FleetReport sums up every release in a cluster.
type FleetReport struct {
	Releases []FleetRelease `json:"releases"`
	Masked   []string       `json:"masked" secret:"masked"`

	// Narrowed says that --key or --status was given, so that the table lists keys and not counts.
	Narrowed bool `json:"-"`
}

// FleetRelease is one release.
type FleetRelease struct {
	release.Summary
	Counts map[release.Status]int `json:"counts"`
	// Keys leaves out the defaults, unless --key or --status asks for them.
	Keys []release.Key `json:"keys"`
	// MaybeReused says that most keys are redundant, as after --reuse-values.
	MaybeReused bool   `json:"maybeReused"`
	Error       string `json:"error,omitempty"`
}

// Formats lists the values of --output.
func (FleetReport) Formats() []output.Format[FleetReport] {
	return output.OrJSON("table", FleetReport.table)
}

func (r FleetReport) table(p *output.Page) {
	if r.Narrowed {
		r.printKeys(p)
		return
	}
	table := output.Table{Columns: []output.Column{
		{Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "REVISION"}, {Title: "CHART", Elastic: true},
		{Title: "~"}, {Title: "="}, {Title: "+"}, {Title: "-"}, {Title: "DEFAULT"},
		{Title: "NOTE", Elastic: true, Optional: true},
	}}
	for _, one := range r.Releases {
		row := []output.Cell{
			{Text: one.Namespace}, {Text: one.Name, Style: output.Bold}, {Text: strconv.Itoa(one.Revision)}, {Text: one.Chart},
		}
		for _, status := range release.Statuses() {
			var cell output.Cell
			if one.Error == "" {
				cell.Text = strconv.Itoa(one.Counts[status])
			}
			row = append(row, cell)
		}
		table.Add(append(row, one.note())...)
	}
	p.Table(table)
	p.Linef(output.Faint, "%s. Keys are overridden (~), redundant (=), added (+) or deleted (-).",
		output.Count(len(r.Releases), "release"))
}

func (r FleetRelease) note() output.Cell {
	switch {
	case r.Error != "":
		return output.Cell{Text: "unreadable", Style: output.Red}
	case r.Status != "deployed":
		return output.Cell{Text: r.Status, Style: output.Yellow}
	case r.MaybeReused:
		return output.Cell{Text: "--reuse-values?", Style: output.Yellow}
	}
	return output.Cell{}
}

func (r FleetReport) printKeys(p *output.Page) {
	table := output.Table{Columns: []output.Column{
		{}, {Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "KEY"}, {Title: "VALUE", Elastic: true},
		{Title: "CHART DEFAULT", Elastic: true}, {Title: "NOTE", Elastic: true, Optional: true},
	}}
	matching := 0
	for _, one := range r.Releases {
		matching += min(1, len(one.Keys))
		namespace, name := output.Cell{Text: one.Namespace}, output.Cell{Text: one.Name}
		for _, key := range one.Keys {
			if key.Rendered != nil {
				key.Value = *key.Rendered
			}
			value, original := output.ValueCell(key.Value, output.Bold), output.ValueCell(key.Default, output.Faint)
			switch key.Status {
			case release.Deleted:
				value = output.Cell{}
			case release.Added:
				original = output.Cell{}
			}
			table.Add(statusMark(key.Status), namespace, name, output.Cell{Text: key.Key}, value, original, one.note())
		}
	}
	p.Table(table)
	p.Linef(output.Faint, "Such keys are in %d of %s.", matching, output.Count(len(r.Releases), "release"))
}
