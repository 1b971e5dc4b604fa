// Package explain tells the story of a key, from the weakest layer to the strongest.
package explain

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Rule says how a layer's value was applied to those beneath it.
type Rule string

// The rules.
const (
	First            Rule = "first"
	MapMerged        Rule = "map-merged"
	Replaced         Rule = "replaced"
	ListReplaced     Rule = "list-replaced"
	ListEdited       Rule = "list-edited"
	NullDeleted      Rule = "null-deleted"
	GlobalPushedDown Rule = "global-pushed-down"
	Imported         Rule = "imported"
)

// Story is all that is known about one key.
type Story struct {
	values.Key
	// Present is false for a key that a null has deleted, or whose subchart is off.
	Present bool `json:"present"`
	// Rule is the one that decided.
	Rule   Rule   `json:"rule"`
	Steps  []Step `json:"steps"`
	Items  []Item `json:"items,omitempty"`
	SeenBy []View `json:"seenBy"`
	// Comment is from values.yaml, and Schema from values.schema.json.
	Comment []string     `json:"comment" secret:"comment"`
	Schema  []Constraint `json:"schema"`

	// Affects holds the fields that the key decides.
	Affects []probe.Effect `json:"affects"`
	// Effect is left out where nothing was rendered, or too little to call the key unused.
	Effect probe.Status `json:"effect,omitempty"`
	// Random holds the fields for which the chart makes up a value, because this key is empty.
	Random []RandomField `json:"random,omitempty"`
}

// Step is one layer's value.
type Step struct {
	Origin diag.Origin `json:"origin"`
	// Key is where the value stood, which may be above the story's key.
	Key   string `json:"key" secret:"key"`
	Value any    `json:"value"`
	Rule  Rule   `json:"rule"`
	// Text is the source line, which the redactor fills in.
	Text string `json:"text,omitempty" secret:"line"`
}

// Item is one item of a list.
type Item struct {
	Value  any         `json:"value"`
	Origin diag.Origin `json:"origin"`
}

// View is a chart that sees the value, and the key under which its templates find it.
type View struct {
	Chart string `json:"chart"`
	Key   string `json:"key" secret:"key"`
}

// Constraint is what one schema asks of the key.
type Constraint struct {
	Text   string      `json:"text"`
	Origin diag.Origin `json:"origin"`
}

// Stories tells the story of each key of a subject.
func (s Subject) Stories(schemas *schema.Set) []Story {
	return append([]Story{}, lists.Map(s.Keys, func(key values.Key) Story { return s.story(key, schemas) })...)
}

func (s Subject) story(key values.Key, schemas *schema.Set) Story {
	node := s.trace.Root.Find(key.Path...)
	story := Story{
		Key: key, Present: node != nil,
		SeenBy: []View{}, Comment: []string{}, Schema: []Constraint{}, Affects: []probe.Effect{},
	}
	story.Items = lists.Map(node.ItemsAt(), func(item *values.Node) Item { return Item{item.Plain(), item.Origin} })
	s.addSteps(&story)
	places := slices.DeleteFunc(s.trace.Reach(s.trace.Source(key.Path)), func(place values.Path) bool {
		there := s.trace.Find(place)
		return !slices.Equal(place, key.Path) && (there == nil || there.Origin.Position() != key.Origin.Position())
	})
	for _, place := range places {
		views := s.trace.Views(place)
		if len(places) > 1 {
			views = views[len(views)-1:] // the charts above it have the global themselves
		}
		for _, view := range views {
			s.addView(&story, view, schemas)
		}
	}
	return story
}

func (s Subject) addSteps(story *Story) {
	for _, loser := range slices.Backward(story.Overrides) {
		story.Steps = append(story.Steps, Step{Origin: loser.Origin, Key: story.PathOf(loser).String(), Value: loser.Value})
	}
	story.Steps = append(story.Steps, Step{Origin: story.Origin, Key: story.Key.Key, Value: story.Value})
	for i := range story.Steps {
		story.Steps[i].Rule = ruleOf(story.Steps[:i+1])
	}
	last := &story.Steps[len(story.Steps)-1]
	isOlder := func(item Item) bool { return item.Origin.Source != last.Origin.Source }
	switch {
	case last.Rule == NullDeleted && story.Present:
		last.Rule = Replaced
	case last.Rule == ListReplaced && last.Origin.Line == 0 && slices.ContainsFunc(story.Items, isOlder):
		last.Rule = ListEdited
	}
	story.Rule = last.Rule
	parent := story.Path[:len(story.Path)-1]
	if last.Rule == First && story.Present && len(parent) > 0 && len(mergedFrom(s.trace, parent)) > 1 {
		story.Rule = MapMerged
	}
}

// ruleOf names the rule by which the last of some steps was applied.
func ruleOf(steps []Step) Rule {
	switch step := steps[len(steps)-1]; {
	case step.Value == nil && len(steps) > 1:
		return NullDeleted
	case step.Origin.Via == diag.ViaGlobal:
		return GlobalPushedDown
	case step.Origin.Via == diag.ViaImport:
		return Imported
	case len(steps) == 1:
		return First
	case values.KindOf(step.Value) == values.List && values.KindOf(steps[len(steps)-2].Value) == values.List:
		return ListReplaced
	}
	return Replaced
}

func (s Subject) addView(story *Story, view provenance.View, schemas *schema.Set) {
	if len(view.Path) == 0 {
		return
	}
	if view.Enabled && story.Present {
		name := view.Chart.Metadata.Name
		if len(view.Scope) > 0 {
			name = view.Scope.String()
		}
		story.SeenBy = append(story.SeenBy, View{Chart: name, Key: view.Path.String()})
	}
	if len(story.Comment) == 0 {
		story.Comment = append(story.Comment, s.trace.Chart.Comment(view.Chart, view.Path)...)
	}
	if text := schemas.Constraint(view.Chart, view.Path); text != "" {
		story.Schema = append(story.Schema, Constraint{Text: text, Origin: view.Chart.Origin("values.schema.json")})
	}
}
