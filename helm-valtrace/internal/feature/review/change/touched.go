package change

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Files lists what differs between the sides. It is empty without a Ref.
func (c *Change) Files() []workspace.Change {
	if c.sides == nil {
		return nil
	}
	return c.sides.Changes
}

// weigh finds out which releases the change touches, and makes their charts in the base ready to be loaded.
func (c *Change) weigh(ctx context.Context) error {
	for i := range c.others {
		c.weighPair(&c.others[i])
		c.weighPins(&c.others[i])
	}
	lent, parents := make([][]string, len(c.Pairs)), c.parents()
	err := workers.Each(ctx, c.Pairs, func(i int, _ Pair) {
		p := &c.Pairs[i]
		if c.weighPair(p); p.onlyData && parents[p.To.ID] {
			p.IsTouched = !c.rendersAlike(ctx, *p)
		}
		c.weighPins(p)
		if c.sides != nil && p.IsTouched && p.From != nil && p.From.Chart.Local {
			lent[i] = c.dependenciesToLend(p.From.Chart.Reference, nil)
		}
	})
	if err != nil {
		return context.Cause(ctx)
	}
	c.lend(slices.Concat(lent...)...)
	return nil
}

// Sides is nil without a Ref.
func (c *Change) Sides() *workspace.Sides { return c.sides }

// weighManifests is weighPair for an app that has no chart.
func (c *Change) weighManifests(p *Pair) {
	var settings []target.Gap
	for _, side := range []*target.Target{p.From, p.To} {
		if side != nil {
			settings = append(settings, target.Gap{Declared: side.Manifests.Settings})
			for _, glob := range side.Manifests.Reads {
				p.Files = append(p.Files, c.changedIn(glob)...)
			}
		}
	}
	edited := editedSources(twins{settings[:1], settings[1:]})
	p.IsTouched = p.From == nil || p.To == nil || len(p.Files)+len(edited) > 0 ||
		settingsOf(c.Before, p.From) != settingsOf(c.After, p.To)
	p.Files = slices.Compact(slices.Sorted(slices.Values(append(p.Files, c.edited(edited)...))))
}

func (c *Change) weighPair(p *Pair) {
	if !p.Target().IsRelease() {
		c.weighManifests(p)
		return
	}
	reads := &workspace.ReadSet{}
	var before, after [][]byte
	if p.From != nil {
		before = readLayers(c.Before.Workspace.Recording(reads), p.From)
		p.Files = c.readChartOf(p.From).changed
	}
	if p.To != nil {
		after = readLayers(c.After.Workspace.Recording(reads), p.To)
		p.Files = slices.Concat(p.Files, c.readChartOf(p.To).changed)
	}
	oldSteps := readSteps(c.Before.Workspace.Recording(reads), p.From)
	newSteps := readSteps(c.After.Workspace.Recording(reads), p.To)
	p.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Files, c.changedAmong(reads)))))
	if p.IsTouched = p.From == nil || p.To == nil; p.IsTouched {
		return
	}
	old, now := p.From.Chart, p.To.Chart
	sameFiles := slices.EqualFunc(before, after, bytes.Equal)
	p.SameChart = identity(old) == identity(now) && c.readChartOf(p.To).isSame &&
		slices.EqualFunc(old.Defaults, now.Defaults, sameLayer) && (len(now.Defaults) == 0 || sameFiles)
	p.StepsDiffer = !sameAfter(p.From.After, p.To.After, oldSteps, newSteps)
	sameRest := p.To.IsDeclared() && sameFiles && !p.StepsDiffer &&
		settingsOf(c.Before, p.From) == settingsOf(c.After, p.To) &&
		slices.EqualFunc(p.From.Layers, p.To.Layers, sameLayer)
	p.IsTouched = !p.SameChart || !sameRest
	p.onlyData = p.IsTouched && sameRest && identity(old) == identity(now) && c.readChartOf(p.To).onlyData
}

// readLayers returns the content of the files that a release's layers name, and looks at those that declare them.
func readLayers(w *workspace.Workspace, t *target.Target) (contents [][]byte) {
	for _, name := range append(t.Footprint().Files(), t.Origin.Source, t.Chart.Origin.Source) {
		if name != "" {
			w.Exists(name)
		}
	}
	for _, rule := range t.Chart.Rules {
		w.Exists(rule.Source)
	}
	for _, layer := range slices.Concat(t.Chart.Defaults, t.Layers) {
		for _, name := range layer.Paths() {
			view := w
			if !layer.IsDeclared() {
				view, name = w.Unconfined(), w.Name(name)
			}
			var content []byte
			if file, err := view.Read(name); err == nil {
				content = append([]byte{1}, file.Data...) // so that an empty file is not a missing one
			}
			contents = append(contents, content)
		}
	}
	return contents
}

// settingsOf spells all of a release but its chart and its values. It leaves out lines, which any edit may move.
func settingsOf(run *session.Session, t *target.Target) string {
	var messages []string
	for _, finding := range slices.Concat(t.Findings, diag.From(t.Err)) {
		messages = append(messages, finding.Message)
	}
	return fmt.Sprintf("%q %v %v %q %d",
		[][]string{
			{t.ID, t.Name, t.Namespace, t.StorageNamespace, t.KubeVersion, run.KubeVersion},
			t.APIVersions, run.APIVersions, messages,
		},
		t.Templated, t.SkipSchema, t.HelmVersion, run.HelmMajor)
}

// sameLayer leaves out the content of files.
func sameLayer(old, now target.Layer) bool {
	switch {
	case old.ChartFile != now.ChartFile || old.Assignment != now.Assignment || old.Unreadable != now.Unreadable:
		return false
	case old.Kind != now.Kind || old.Optional != now.Optional:
		return false
	case old.Text != nil && now.Text != nil:
		return bytes.Equal(old.Text.Data, now.Text.Data)
	case old.Values != nil && now.Values != nil:
		return values.Equal(old.Values.Plain(), now.Values.Plain())
	case old.Text != nil || now.Text != nil || old.Values != nil || now.Values != nil:
		return false
	}
	return old.File == now.File
}
