package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// The write that changes a ConfigMap or a Secret also counts that change on it, and a pod template repeats the count.
// So the cluster itself shows which restart is due, to whichever apply comes next, and shows it only once.

// ConfigChanges holds the counts of ConfigMaps and Secrets.
type ConfigChanges map[manifest.ID]changeCounts

// carryCounts keeps the annotation as it is, so that an apply which changes no config restarts nothing.
func (s *Step) carryCounts() error {
	if countsField(s.ID) == nil {
		return nil
	}
	countsOf(s.Live).writeTo(s.Desired)
	if s.Live == nil {
		return nil
	}
	return checkCountsVersion(s.Live)
}

// planRestarts counts the changes of config that the dry runs have shown, and passes them on to the workloads.
func (p *Plan) planRestarts(ctx context.Context) error {
	revised := lists.Filter(p.Steps, func(s *Step) bool { return s.ID.IsConfig() && p.countChange(s) })
	restarted, err := p.followConfig(ctx)
	if err != nil {
		return err
	}
	return p.dryRunAll(ctx, append(revised, restarted...))
}

// countChange reports whether the step changes data that pods may have read.
func (p *Plan) countChange(s *Step) bool {
	counts := countsOf(s.Live)
	last, isRead := counts.latest(everyKey), false
	for _, reader := range p.workloads() {
		// The pods remember the count of an object that was deleted and is made anew.
		last = max(last, countsOf(reader.Live)[s.ID.String()])
		isRead = isRead || manifest.ReadAtStart(reader.Live)[s.ID] != nil
	}
	keys := manifest.ChangedKeys(s.Live, s.Result)
	if keys == nil || s.Live == nil && (!isRead || s.ID.Stem() != s.ID.Name) {
		return false
	}
	for _, key := range keys {
		counts[key] = last + 1
	}
	if s.Live == nil || len(counts) > maxCountedKeys {
		counts = changeCounts{everyKey: last + 1}
	}
	counts.writeTo(s.Desired)
	return true
}

// workloads lists the steps whose pods an apply can restart.
func (p *Plan) workloads() []*Step {
	isWorkload := func(s *Step) bool { return !s.ID.IsConfig() && countsField(s.ID) != nil && !s.staysTheirs }
	return lists.Filter(p.Steps, isWorkload)
}

// followConfig brings the pod templates up to the config's counts, and returns the steps that this changes.
func (p *Plan) followConfig(ctx context.Context) (changed []*Step, err error) {
	known, err := p.readCounts(ctx)
	for _, s := range p.workloads() {
		counts, causes := s.countsAfter(known)
		if !maps.Equal(counts, countsOf(s.Desired)) {
			counts.writeTo(s.Desired)
			s.restartsFor = append(s.restartsFor, causes...)
			changed = append(changed, s)
		}
	}
	return changed, err
}

// readCounts looks at all that the workloads read at their start, which may be another app's.
// Config that is hidden from the user restarts nothing.
func (p *Plan) readCounts(ctx context.Context) (ConfigChanges, error) {
	var configs []*Step
	for _, reader := range p.workloads() {
		for id := range manifest.ReadAtStart(reader.Desired) {
			if !slices.ContainsFunc(configs, func(s *Step) bool { return s.ID == id }) {
				configs = append(configs, &Step{ID: id})
			}
		}
	}
	err := parallel(ctx, configs, func(s *Step) (err error) {
		if own := p.step(s.ID); own != nil {
			s.Desired = own.Desired
		} else if s.Desired, err = p.client.Get(ctx, configKind(s.ID), s.ID.Namespace, s.ID.Name); denied(err) {
			return nil
		}
		return p.client.explain(err, "read "+s.ID.String())
	})
	known := ConfigChanges{}
	for _, s := range configs {
		known[s.ID] = countsOf(s.Desired)
	}
	return known, err
}

// countsAfter returns what a pod template should say, and the config for which that restarts running pods.
func (s *Step) countsAfter(known ConfigChanges) (counts changeCounts, causes []manifest.ID) {
	before, running := countsOf(s.Desired), manifest.ReadAtStart(s.Live)
	counts = changeCounts{}
	for id, keys := range manifest.ReadAtStart(s.Desired) {
		name := id.String()
		if n := known[id].latest(keys...); n > 0 {
			counts[name] = n
		} else if before[name] > 0 {
			counts[name] = before[name]
		}
		if counts[name] != before[name] && running[id] != nil {
			causes = append(causes, id)
		}
	}
	return counts, causes
}

// restartNote is "" for a step that restarts no pods for their config.
func (s *Step) restartNote() string {
	names := lists.Map(slices.Concat(s.restartsFor, s.restartsLaterFor), manifest.ID.String)
	if names == nil {
		return ""
	}
	return "restarts its pods, which read " + strings.Join(lists.Unique(names), ", ") + " only at their start"
}

// AddConfigChanges adds the ConfigMaps and Secrets whose data the plan changes.
func (p *Plan) AddConfigChanges(changes ConfigChanges) {
	for _, s := range p.Steps {
		if counts := countsOf(s.Desired); s.ID.IsConfig() && !maps.Equal(counts, countsOf(s.Live)) {
			changes[s.ID] = counts
		}
	}
}

// Expect tells the plan what the other apps of the run change. Its workloads follow that in CatchUp.
func (p *Plan) Expect(changes ConfigChanges) {
	p.changes = changes
	for _, s := range p.workloads() {
		counts, causes := s.countsAfter(changes)
		s.restartsLaterFor = causes
		for id := range changes {
			if id.Namespace == s.ID.Namespace && counts[id.String()] != countsOf(s.Desired)[id.String()] {
				p.Expected = append(p.Expected, id)
			}
		}
	}
}

// CatchUp follows Apply. It restarts the pods whose config a later app of the run has changed.
func (p *Plan) CatchUp(ctx context.Context, force bool) ([]Outcome, error) {
	err := p.lockedAgain(ctx, func() error { return p.catchUp(ctx, force) })
	return p.progress(), err
}

func (p *Plan) catchUp(ctx context.Context, force bool) error {
	changed, err := p.followConfig(ctx)
	for _, s := range changed {
		delete(p.results, s.ID)
		if err = cmp.Or(err, p.confirmLock(ctx)); err != nil {
			continue
		}
		_, p.results[s.ID] = apply(ctx, p.client.In(s.kind, s.ID.Namespace), s.Desired,
			applyOptions(force || s.shares, false))
		if p.results[s.ID] != nil {
			err = p.rejection(s, p.results[s.ID])
		}
	}
	return err
}
