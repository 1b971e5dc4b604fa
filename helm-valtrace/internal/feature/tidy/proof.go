package tidy

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// baseline is what one use computes today, which must not change.
type baseline struct {
	Use
	trace *provenance.Trace
	// firstFiles counts the files at the start, any first few of which may serve on their own somewhere.
	firstFiles int
	// outcomes has one item for each of those, and then one for all layers.
	outcomes []*outcome
}

// outcome is what comes of one set of the user's values.
type outcome struct {
	Use
	user map[string]any
	// values returns nil for what Helm refuses.
	values func() map[string]any
	// manifests is nil if they do not render.
	manifests map[string]string
}

func (b *baseline) outcomesOf(stack *layer.Stack) []*outcome {
	var outcomes []*outcome
	for _, user := range append(stack.Steps(b.firstFiles), stack.Values) {
		outcomes = append(outcomes, &outcome{Use: b.Use, user: user, values: sync.OnceValue(func() map[string]any {
			result, err := b.Chart.Engine.Compute(b.Chart.Chart, user)
			if err != nil {
				return nil
			}
			return result.Values
		})})
	}
	return outcomes
}

func (t *tidier) prepare(ctx context.Context) error {
	read := t.Open(nil)
	for _, use := range t.Uses {
		stack, err := read(use)
		if err != nil {
			return err
		}
		traced, err := provenance.Run(ctx, use.Chart, stack)
		if err != nil {
			return err
		}
		b := &baseline{Use: use, trace: traced, firstFiles: t.countFirstFiles(use)}
		b.outcomes = b.outcomesOf(stack)
		b.outcomes[len(b.outcomes)-1].values = func() map[string]any { return traced.Values }
		t.baselines = append(t.baselines, b)
		for _, one := range stack.Layers {
			isSame := func(l layer.Layer) bool { return l.File.Name == one.File.Name && l.Root.Origin == one.Root.Origin }
			if one.File != nil && !slices.ContainsFunc(t.layers, isSame) {
				t.layers = append(t.layers, one)
			}
		}
	}
	t.layers = slices.DeleteFunc(t.layers, func(one layer.Layer) bool {
		why := t.whyLeftAlone(one.File)
		if why != "" {
			t.notes = lists.AppendNew(t.notes, one.File.Name+" is left as it is: "+why+".")
		}
		return why != ""
	})
	return t.checkDistinct()
}

// whyLeftAlone returns "" for a file of which equal values prove that an edit is harmless.
func (t *tidier) whyLeftAlone(file *source.File) string {
	if sops.IsEncryptedFile(file.Data) {
		return "it is encrypted with SOPS, whose checksum covers the readable values too"
	}
	isFile := func(one layer.Layer) bool { return one.File != nil && one.File.Name == file.Name }
	for _, b := range t.baselines {
		switch user := b.trace.User; {
		case !slices.ContainsFunc(user.Layers, isFile):
		case len(user.Unread) > 0:
			return "it is used with a layer that cannot be read"
		case b.rendersText(file):
			return "a template reads it as a file"
		}
	}
	return ""
}

// rendersText reports whether the file lies in the chart, and its text reaches the manifests through .Files.
func (b *baseline) rendersText(file *source.File) bool {
	isInChart := false
	emptied := b.Chart.Map(func(_, copied *engine.Chart) {
		copied.Files = slices.Clone(copied.Files)
		for i, inside := range copied.Files {
			if bytes.Equal(inside.Data, file.Data) {
				copied.Files[i], isInChart = &engine.File{Name: inside.Name}, true
			}
		}
	})
	if !isInChart {
		return false
	}
	options := b.Render
	options.Lenient = true
	before, _ := engine.RenderPinned(b.Chart.Engine, b.Chart.Chart, b.trace.User.Values, options, engine.FirstSeed)
	after, _ := engine.RenderPinned(b.Chart.Engine, emptied, b.trace.User.Values, options, engine.FirstSeed)
	return !maps.Equal(before.Files, after.Files) // a render that fails has no files
}

func (t *tidier) countFirstFiles(use Use) int {
	if t.Complete || use.Target.IsDeclared() {
		return 0
	}
	count, layers := 0, use.Target.Layers
	for count < len(layers)-1 && layers[count].Kind == diag.File {
		count++
	}
	return count
}

// charts lists the charts of all uses and their subcharts, each once.
func (t *tidier) charts() []*engine.Chart {
	byPrefix := map[string]*engine.Chart{}
	for _, use := range t.Uses {
		for _, chart := range use.Chart.All() {
			byPrefix[chart.Prefix] = chart
		}
	}
	return slices.Collect(maps.Values(byPrefix))
}

// checkDistinct refuses a file that is there under two names, where every line would seem to repeat itself.
func (t *tidier) checkDistinct() error {
	seen := map[string]os.FileInfo{}
	for _, chart := range t.charts() {
		name := chart.Origin("values.yaml").Source
		seen[name] = t.stat(name)
	}
	checked := map[string]bool{}
	for _, one := range t.layers {
		name := one.File.Name
		if checked[name] || t.Pinned(diag.InFile(name), "") {
			continue
		}
		info := t.stat(name)
		for other, otherInfo := range seen {
			if os.SameFile(info, otherInfo) {
				return diag.Errorf(diag.InFile(name), "this file is also read as %s, so tidying one would empty the other", other).
					Fix("give each file under one name, and leave out the chart's own values.yaml")
			}
		}
		seen[name] = info
		checked[name] = true
	}
	return nil
}

// stat returns nil for what is not on disk, and so is not written either.
func (t *tidier) stat(name string) os.FileInfo {
	info, _ := os.Stat(t.Workspace.OnDisk(name))
	return info
}

// holdsForAll reads every use with the edited files, and tests each outcome for which Helm gets other values.
func (t *tidier) holdsForAll(edited map[string][]byte, test func(before, after *outcome) bool) bool {
	read := t.Open(edited)
	for _, b := range t.baselines {
		stack, err := read(b.Use)
		if err != nil {
			return false
		}
		outcomes := b.outcomesOf(stack)
		if len(outcomes) != len(b.outcomes) {
			return false
		}
		for i, after := range slices.Backward(outcomes) {
			before := b.outcomes[i]
			if values.Equal(before.user, after.user) || before.values() == nil {
				continue
			}
			if after.values() == nil || !test(before, after) {
				return false
			}
		}
	}
	return true
}

func (t *tidier) sameValues(edited map[string][]byte) bool {
	return t.holdsForAll(edited, func(before, after *outcome) bool {
		return values.Equal(before.values(), after.values())
	})
}

func (t *tidier) sameButForNulls(edited map[string][]byte) bool {
	hasValue := func(c values.Change) bool { return c.From != nil || c.To != nil }
	return t.holdsForAll(edited, func(before, after *outcome) bool {
		return !slices.ContainsFunc(values.Diff(before.values(), after.values()), hasValue)
	})
}

func (o *outcome) render() (map[string]string, error) {
	pinned, err := engine.RenderPinned(o.Chart.Engine, o.Chart.Chart, o.user, o.Render, engine.FirstSeed)
	return pinned.Files, err
}

func (t *tidier) renderOriginals() error {
	for _, b := range t.baselines {
		for i, one := range b.outcomes {
			manifests, err := one.render()
			if err == nil {
				one.manifests = manifests
			} else if i == len(b.outcomes)-1 {
				return diag.Errorf(diag.Origin{}, "the chart does not render: %v", err).
					Fix("repair that, or leave out --drop-nulls")
			}
		}
	}
	return nil
}

func (t *tidier) sameManifests(edited map[string][]byte) bool {
	return t.holdsForAll(edited, func(before, after *outcome) bool {
		if before.manifests == nil {
			return true
		}
		manifests, err := after.render()
		return err == nil && maps.Equal(manifests, before.manifests)
	})
}
