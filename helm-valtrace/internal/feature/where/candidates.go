package where

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/values"
)

// noSuchName is a name that no template spells out.
const noSuchName = "zqqz"

// candidate is a key that may set the field at a place.
type candidate struct {
	key   values.Path
	place place
	// mentions are those that name the key, the most exact first.
	mentions []mention
	// isGuess says that neither the values nor the templates have the key.
	isGuess bool
}

var word = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// stemOf returns the word of a field's name that a key for it is likely to have too, as toleration or class.
func stemOf(name string) string {
	words := word.FindAllString(name, -1)
	for len(words) > 1 && slices.Contains([]string{"Name", "Seconds", "Limit", "From"}, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return name
	}
	return strings.TrimSuffix(strings.ToLower(words[len(words)-1]), "s")
}

// likelyCandidates returns the keys that are named like the field or like a map around it, and those that stand
// beside the field in a template.
func (f *finder) likelyCandidates(ctx context.Context, p place) []candidate {
	var candidates []candidate
	tail := p.tail()
	for i := len(tail) - 1; i >= 0 && tail[i] != "spec" && tail[i] != "template"; i-- {
		stem, isField := stemOf(tail[i]), i == len(tail)-1
		isAlike := func(key values.Path) bool { return strings.Contains(strings.ToLower(key[len(key)-1]), stem) }
		mentions := f.mentionsOf(ctx, tail[i])
		for _, key := range f.keys {
			// Far too much stands beneath a map such as metadata to try it all, so there only the name counts.
			if !isField && (!isAlike(key) || !f.mayHoldKeys(key)) {
				continue
			}
			c := candidate{key: key.Child(tail[i+1:]...), place: p, mentions: f.mentionsOfKey(mentions, key)}
			// A template may be handed a whole map for one text, as the image with its repository and its tag.
			if parent := key[:len(key)-1]; c.mentions == nil && len(parent) > 0 && isAlike(parent) && p.takesText() {
				c.mentions = f.mentionsOfKey(mentions, parent)
			}
			if (isAlike(key) || c.mentions != nil) && f.isInScope(c) {
				candidates = append(candidates, c)
			}
		}
	}
	return append(candidates, f.guesses(p)...)
}

func (f *finder) mentionsOfKey(byName map[string][]mention, key values.Path) []mention {
	named := byName[key[len(key)-1]]
	if len(named) == 0 {
		return nil
	}
	var found []mention
	views, scope := f.Trace.Views(key), f.Trace.Scope(key)
	for _, m := range named {
		if len(m.ending) > len(key) || !m.ending.Equal(key[len(key)-len(m.ending):]) {
			continue
		}
		seesKey := slices.ContainsFunc(views, func(view provenance.View) bool {
			return view.Chart == m.chart && (len(view.Scope) == len(scope) || view.Path.Equal(m.ending))
		})
		if seesKey || m.chart.Metadata.Type == "library" || m.ending[0] == "global" {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b mention) int { return cmp.Compare(len(b.ending), len(a.ending)) })
	return found
}

// isInScope leaves out the keys of other charts, if the question is about some of the rendered objects.
func (f *finder) isInScope(c candidate) bool {
	isByParent := func(m mention) bool { return len(m.ending) > len(c.key)-len(f.Trace.Scope(c.key)) }
	return f.Chooses == nil || len(f.chosen) == 0 || f.isKeyOf(c.key, f.chosen) ||
		slices.ContainsFunc(c.mentions, isByParent)
}

// isKeyOf reports whether a key is a global, or belongs to the chart of one of the objects.
func (f *finder) isKeyOf(key values.Path, objects []rendered) bool {
	scope := f.Trace.Scope(key)
	return key[0] == "global" || slices.ContainsFunc(objects, func(one rendered) bool { return one.scope.Equal(scope) })
}

// guesses are for charts that range over the entries of a map, so that no template spells out the whole key.
func (f *finder) guesses(p place) []candidate {
	var candidates []candidate
	for _, entry := range f.keys {
		if values.KindOf(f.valueOf(entry)) != values.Map {
			continue
		}
		isUsers := f.Trace.User.Root.Find(entry...) != nil && !f.isDocumented(entry) && !f.isOtherBlock(entry, p)
		for _, key := range []values.Path{entry.Child(p.name()), entry.Child("pod", p.name())} {
			c := candidate{key: key, place: p, isGuess: true}
			if f.reads.Of(key) == references.Unread || !f.isInScope(c) {
				continue
			}
			if isUsers || f.reads.Of(key[:len(key)-1].Child(noSuchName)) == references.Unread {
				candidates = append(candidates, c)
			}
		}
	}
	return candidates
}

// isOtherBlock reports whether a key lies in a block of Kubernetes' that the place is not in, such as podLabels.
func (f *finder) isOtherBlock(key values.Path, p place) bool {
	inKey, inPlace := strings.ToLower(key[len(key)-1]), strings.ToLower(p.field.String())
	for _, block := range []string{
		"affinity", "annotations", "labels", "limits", "probe", "requests", "resources", "securitycontext", "selector",
	} {
		if strings.HasSuffix(inKey, block) && !strings.Contains(inPlace, block) {
			return true
		}
	}
	return false
}
