// Package probe finds the fields of the manifests that a value decides. It does so by probes: a probe is a render
// with some values changed, which is compared with the baseline, the render of the values as they are.
package probe

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Status says what a key does in one render.
type Status string

// The statuses. The last five are the ways of being unused.
const (
	// Decides is for a key that changes the manifests or the notes.
	Decides Status = "decides"
	// Checked is for a key that fail or required tests, and that shows nowhere else.
	Checked Status = "checked"
	// Anchor is for a key whose own value decides nothing, and that other keys may copy.
	Anchor Status = "anchor"
	// Undetermined is for a key whose other values break the render.
	Undetermined Status = "undetermined"
	// Incomplete is for a key that a template reads to no effect, while a layer cannot be read.
	Incomplete  Status = "incomplete"
	Inactive    Status = "inactive"
	SubchartOff Status = "subchart-off"
	// Unnamed is for a key that no template names, in a chart that passes all its values somewhere.
	Unnamed Status = "unnamed"
	Unread  Status = "unread"
	// Overridden is for a key whose fields are all written again after Helm.
	Overridden Status = "overridden"
)

// Unused reports whether the key decides nothing.
func (s Status) Unused() bool { return s != Decides && s != Checked && s != Anchor && !s.IsOpen() }

// IsOpen reports whether the probes could not settle what the key does.
func (s Status) IsOpen() bool { return s == Undetermined || s == Incomplete }

// Why explains a status that comes with no fields.
func (s Status) Why() string {
	return map[Status]string{
		Decides:      "it reaches only comments, the notes or random output",
		Checked:      "a template checks it with fail or required",
		Anchor:       "other keys may take their values from its anchor",
		Undetermined: "the chart does not render with other values for it",
		Incomplete:   "a layer that cannot be read may give it an effect",
		Inactive:     "templates read it, but it has no effect with these values",
		SubchartOff:  "its subchart is off",
		Unnamed:      "no template names it, and it has no effect",
		Unread:       "no template reads it",
		Overridden:   "a step after Helm overrides all that it decides",
	}[s]
}

// Effect is a field that a key decides.
type Effect struct {
	Object string `json:"object"`
	// Field is empty for the whole object.
	Field string `json:"field"`
	// Absent says that the key keeps the field or the object out of the manifests.
	Absent bool `json:"absent,omitempty"`

	hit
}

// Note says how a key with this value decides the field or the object, or "" if it simply sets the field.
func (e Effect) Note(value any) string {
	_, isSwitch := value.(bool)
	switch {
	case e.Field != "" && e.Absent:
		return "another value would set it"
	case e.Field != "":
		return ""
	case e.Absent && isSwitch:
		return "switched off"
	case e.Absent:
		return "another value would create it"
	case isSwitch:
		return "switched on"
	}
	return "another value would remove it"
}

// Verdict is what one key does.
type Verdict struct {
	values.Key
	Status  Status
	Effects []Effect
}

// Analysis renders one chart again and again. Nothing in it contacts a cluster.
type Analysis struct {
	trace    *provenance.Trace
	baseline func() (*baseline, error)
	// render is a pinned render of a variant of the user's values.
	render func(user map[string]any, seed engine.Seed) (*engine.Pinned, error)
	// Rendered returns the real render, by the Helm that the trace follows. Manifests is the same, parsed.
	Rendered  func() ([]engine.Manifest, error)
	Manifests func() ([]*Manifest, error)
	// Reads finds what the templates can read. Analyses of the same chart may share one.
	Reads  *references.Cache
	random func() (map[objectField]bool, error)
}

// New prepares an analysis.
func New(t *provenance.Trace, options engine.RenderOptions) *Analysis {
	a := &Analysis{trace: t, Reads: &references.Cache{}}
	prober := t.Prober(options)
	a.render = prober.Render
	a.baseline = sync.OnceValues(a.renderBaseline)
	a.Rendered = sync.OnceValues(func() ([]engine.Manifest, error) { return renderByHelm(t, prober) })
	a.Manifests = sync.OnceValues(a.parseManifests)
	a.random = sync.OnceValues(a.randomFields)
	return a
}

// Judge finds what each of the keys decides. Only those that pass thorough are ever called unused; the others
// are changed in groups, which is quicker and can miss an effect.
func (a *Analysis) Judge(ctx context.Context, keys []values.Key, thorough func(values.Key) bool) ([]Verdict, error) {
	var random map[objectField]bool
	var renderErr error
	var candidates []*candidate
	err := workers.All(ctx,
		func() { random, renderErr = a.random() },
		func() {
			candidates = a.candidates(ctx, keys, thorough)
			a.search(ctx, candidates)
		})
	if err = cmp.Or(err, renderErr); err != nil {
		return nil, err
	}
	if base, _ := a.baseline(); base.broken.Load() {
		if _, err := a.Rendered(); err != nil {
			return nil, err
		}
	}
	verdicts := make([]Verdict, len(keys))
	for i, c := range candidates {
		verdicts[i] = Verdict{Key: keys[i], Status: a.status(c), Effects: effects(c.hits, random)}
	}
	return verdicts, nil
}

func (a *Analysis) candidates(ctx context.Context, keys []values.Key, thorough func(values.Key) bool) []*candidate {
	index := a.Reads.Scan(ctx, a.trace)
	candidates := make([]*candidate, len(keys))
	for i, key := range keys {
		path := a.trace.Source(key.Path)
		if _, isSet := values.Lookup(a.trace.User.Values, key.Path); isSet && key.Origin.Via != diag.ViaGlobal {
			path = key.Path
		}
		read := index.Of(path)
		if a.trace.IsSwitch(path) || a.trace.IsChart(path) {
			read = references.Named
		}
		candidates[i] = &candidate{index: i, path: path, value: key.Value, thorough: thorough(key), read: read}
	}
	return candidates
}

func (a *Analysis) status(c *candidate) Status {
	switch isOff := a.trace.IsOff(c.path); {
	case c.changed():
		return Decides
	case c.refused:
		return Checked
	case c.failed:
		return Undetermined
	case a.trace.User.InAnchor(c.path):
		return Anchor
	case len(a.trace.User.Unread) > 0 && (c.read != references.Unread || isOff):
		return Incomplete
	case isOff:
		return SubchartOff
	case c.read == references.Unread:
		return Unread
	case c.read == references.Maybe:
		return Unnamed
	}
	return Inactive
}

type objectField struct {
	object *document
	field  string
}

// randomFields returns the fields that chance or time decides.
func (a *Analysis) randomFields() (map[objectField]bool, error) {
	base, err := a.baseline()
	if err != nil {
		_, err = a.Rendered() // which has Helm's own message
		return nil, err
	}
	random := map[objectField]bool{}
	if base.Random {
		for _, found := range a.compareWithBaseline(a.render(a.trace.User.Values, engine.SecondSeed)).hits {
			random[objectField{found.object, found.field.String()}] = true
		}
	}
	return random, nil
}

// effects sorts the hits, and leaves out repeats and random fields.
func effects(hits []hit, random map[objectField]bool) []Effect {
	list := []Effect{}
	for _, one := range hits {
		field := one.field.String()
		if random[objectField{one.object, field}] {
			continue
		}
		id := manifest.ID{Kind: one.object.id.Kind, Name: marker.ReplaceAllString(one.object.id.Name, "*")}
		list = append(list, Effect{Object: id.String(), Field: field, Absent: one.absent, hit: one})
	}
	order := func(a, b Effect) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), a.object.id.Compare(b.object.id), cmp.Compare(a.Field, b.Field))
	}
	slices.SortFunc(list, order)
	return slices.CompactFunc(list, func(a, b Effect) bool {
		return order(a, b) == 0 && (a.object == b.object || a.Absent)
	})
}
