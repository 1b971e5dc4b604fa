package kustomize

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// having returns the objects of which one id, present or past, passes a test.
func (f *folder) having(test func(resid.ResId) bool) []*object {
	return lists.Filter(f.objects, func(o *object) bool { return slices.ContainsFunc(o.ids, test) })
}

// named returns the object that a merge patch or a generator names.
func (f *folder) named(id resid.ResId) []*object {
	objects := f.having(id.Equals)
	if objects == nil && !f.isIncomplete() {
		return f.having(id.GvknEquals) // its kind has no namespace, or else the build fails
	}
	return objects
}

// selected returns the objects that a patch's target lets in, by their first or their present names.
func (f *folder) selected(target types.Selector) []*object {
	pattern, err := types.NewSelectorRegex(&target)
	if err != nil {
		return nil // kustomize reports it
	}
	return lists.Filter(f.objects, func(o *object) bool {
		first, now := o.ids[0], o.id()
		hasName := pattern.MatchName(first.Name) || pattern.MatchName(now.Name)
		inNamespace := pattern.MatchNamespace(first.EffectiveNamespace()) ||
			pattern.MatchNamespace(now.EffectiveNamespace())
		return hasName && inNamespace && pattern.MatchGvk(now.Gvk) && o.matchesMetadata(&target)
	})
}

func (o *object) matchesMetadata(target *types.Selector) bool {
	return matchesAll(target.LabelSelector, o.Find("metadata", "labels")) &&
		matchesAll(target.AnnotationSelector, o.Find("metadata", "annotations"))
}

func matchesAll(selector string, texts *values.Node) bool {
	if selector == "" {
		return true
	}
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(labels.Set(texts.PairsAt()))
}

// targetHint names the one change to a target that would make it match. It is "" if there is none.
func (f *folder) targetHint(target types.Selector) string {
	matching := func(change func(*types.Selector)) (kinds, names []string) {
		changed := target
		change(&changed)
		for _, o := range f.selected(changed) {
			kinds, names = append(kinds, o.id().Kind), append(names, o.id().Name)
		}
		return kinds, names
	}
	if kinds, _ := matching(func(s *types.Selector) { s.Namespace = "" }); kinds != nil {
		return "take namespace out of the target, because the objects get theirs after the patches"
	}
	_, names := matching(func(s *types.Selector) { s.Name = "" })
	if near, ok := diag.Nearest(target.Name, names); ok {
		return "did you mean name: " + near + "?"
	}
	kinds, _ := matching(func(s *types.Selector) { s.Kind = "" })
	if near, ok := diag.Nearest(target.Kind, kinds); ok {
		return "did you mean kind: " + near + "?"
	}
	return ""
}
