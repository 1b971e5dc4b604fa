package cmd

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
)

type fleetReport struct {
	Releases []fleetRelease `json:"releases"`
	Masked   []string       `json:"masked"`
}

type fleetRelease struct {
	releaseReport
	Counts map[release.Status]int `json:"counts"`
	// Keys leaves out the defaults, unless --key or --status asks for them.
	Keys []release.Key `json:"keys"`
	// MaybeReused says that most keys are redundant, as after --reuse-values.
	MaybeReused bool   `json:"maybeReused"`
	Error       string `json:"error,omitempty"`
}

// runAll is diff -A.
func (o *diffOptions) runAll(ctx context.Context) error {
	selector, err := labels.Parse(o.selector)
	if err != nil {
		return diag.Errorf(diag.Origin{}, "cannot read --selector: %v", err).Fix("write it as team=shop,tier!=test")
	}
	report, corrupt, err := o.readFleet(ctx, selector)
	if err != nil {
		return err
	}
	out := o.Stdout()
	switch {
	case o.format == cli.JSON:
		mask := out.Redaction()
		for _, one := range report.Releases {
			maskKeys(mask, one.Keys)
		}
		report.Masked = mask.Masked()
		render.JSON(out, report)
	case len(o.keys)+len(o.statusNames) > 0:
		report.printKeys(out)
	default:
		report.printCounts(out)
	}
	o.Stderr().Findings(corrupt)
	return out.Err()
}

// readFleet returns the report, and a warning for each release that cannot be read.
func (o *diffOptions) readFleet(ctx context.Context, selector labels.Selector) (fleetReport, diag.List, error) {
	store, err := release.Open(o.settings, o.engine(ctx), &o.Secrets)
	if err != nil {
		return fleetReport{}, nil, err
	}
	defer o.Stderr().Progress("Reading the releases in context " + store.Context)()
	refs, err := store.Latest(ctx, "")
	if err != nil {
		return fleetReport{}, nil, err
	}
	// Not on the server, where an old revision could match in place of the latest.
	refs = slices.DeleteFunc(refs, func(ref release.Ref) bool { return !selector.Matches(ref.Labels) })
	report, faults := fleetReport{Releases: make([]fleetRelease, len(refs))}, make([]error, len(refs))
	err = store.Each(ctx, refs, func(i int, r *release.Release, corrupt error) {
		if faults[i] = corrupt; corrupt == nil {
			report.Releases[i] = o.sumUp(r)
			return
		}
		name := releaseReport{Name: refs[i].Name, Namespace: refs[i].Namespace, Revision: refs[i].Revision, Status: refs[i].Status}
		report.Releases[i] = fleetRelease{releaseReport: name, Counts: map[release.Status]int{}, Keys: []release.Key{}, Error: o.Secrets.Text(corrupt.Error())}
	})
	var warnings diag.List
	for _, fault := range faults {
		warnings.Add(fault)
	}
	for _, warning := range warnings {
		warning.Severity = diag.Warning
	}
	return report, warnings, err
}

func (o *diffOptions) sumUp(r *release.Release) fleetRelease {
	defaults := r.Stored()
	one := fleetRelease{releaseReport: describeRelease(r), Counts: map[release.Status]int{}, Keys: []release.Key{}, MaybeReused: defaults.Doubtful}
	keys := o.narrow(r.Keys(defaults, r.Rendered()))
	for _, status := range release.Statuses() {
		one.Counts[status] = countStatus(keys, status)
	}
	for _, key := range keys {
		if key.Status != release.Default || len(o.keys)+len(o.statusNames) > 0 {
			one.Keys = append(one.Keys, key)
		}
	}
	return one
}

func (r fleetReport) printCounts(out *render.Printer) {
	table := render.Table{Columns: []render.Column{{Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "REVISION"}, {Title: "CHART", Elastic: true},
		{Title: "~"}, {Title: "="}, {Title: "+"}, {Title: "-"}, {Title: "DEFAULT"}, {Title: "NOTE", Elastic: true, Optional: true}}}
	for _, one := range r.Releases {
		row := []render.Cell{{Text: one.Namespace}, {Text: one.Name, Style: render.Bold}, {Text: strconv.Itoa(one.Revision)}, {Text: one.Chart}}
		for _, status := range release.Statuses() {
			cell := render.Cell{}
			if one.Error == "" {
				cell.Text = strconv.Itoa(one.Counts[status])
			}
			row = append(row, cell)
		}
		table.Add(append(row, one.note())...)
	}
	out.Table(table)
	out.Linef(render.Faint, "%s. Keys are overridden (~), redundant (=), added (+) or deleted (-).", render.Count(len(r.Releases), "release"))
}

func (r fleetRelease) note() render.Cell {
	switch {
	case r.Error != "":
		return render.Cell{Text: "unreadable", Style: render.Red}
	case r.Status != "deployed":
		return render.Cell{Text: r.Status, Style: render.Yellow}
	case r.MaybeReused:
		return render.Cell{Text: "--reuse-values?", Style: render.Yellow}
	}
	return render.Cell{}
}

func (r fleetReport) printKeys(out *render.Printer) {
	table := render.Table{Columns: []render.Column{{}, {Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "KEY"},
		{Title: "VALUE", Elastic: true}, {Title: "CHART DEFAULT", Elastic: true}, {Title: "NOTE", Elastic: true, Optional: true}}}
	matching := 0
	for _, one := range r.Releases {
		matching += min(1, len(one.Keys))
		for _, key := range one.Keys {
			if key.Rendered != nil {
				key.Value = *key.Rendered
			}
			value, original := render.Cell{Text: out.Value(key.Path, key.Value), Style: render.Bold}, render.Cell{Text: out.Value(key.Path, key.Default), Style: render.Faint}
			switch key.Status {
			case release.Deleted:
				value = render.Cell{}
			case release.Added:
				original = render.Cell{}
			}
			table.Add(statusMark(key.Status), render.Cell{Text: one.Namespace}, render.Cell{Text: one.Name}, render.Cell{Text: key.Key}, value, original, one.note())
		}
	}
	out.Table(table)
	out.Linef(render.Faint, "Such keys are in %d of %s.", matching, render.Count(len(r.Releases), "release"))
}
