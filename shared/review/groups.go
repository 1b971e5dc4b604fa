package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
)

// shared is something that several apps have alike.
type shared[T any] struct {
	item T
	apps []string
	// objects are those that a row stands for.
	objects []string
}

// merger gathers what is alike in the order in which it first comes.
type merger[T any] struct {
	all   []*shared[T]
	index map[string]*shared[T]
}

func (m *merger[T]) add(signature, app string, item T) *shared[T] {
	if m.index == nil {
		m.index = map[string]*shared[T]{}
	}
	entry := m.index[signature]
	if entry == nil {
		entry = &shared[T]{item: item}
		m.index[signature] = entry
		m.all = append(m.all, entry)
	}
	if !slices.Contains(entry.apps, app) {
		entry.apps = append(entry.apps, app)
	}
	return entry
}

// group is the changes that the same apps have in common.
type group struct {
	apps []string
	rows []*shared[row]
}

// groups lists each distinct change once, under the apps that have it. The widest group comes first.
// Two changes are alike if only the names of their objects differ.
func (r Report) groups() []*group {
	var rows merger[row]
	for _, app := range r.Apps {
		shown, _ := app.shown(r.All)
		for _, one := range shown {
			kind, _, _ := strings.Cut(one.Object, "/")
			entry := rows.add(fmt.Sprint(kind, one.Field, one.Change, one.Lines, one.Causes), app.ID, one)
			if !slices.Contains(entry.objects, one.Object) {
				entry.objects = append(entry.objects, one.Object)
			}
		}
	}
	var groups []*group
	byApps := map[string]*group{}
	for _, entry := range rows.all {
		apps := strings.Join(entry.apps, "\n")
		if byApps[apps] == nil {
			byApps[apps] = &group{apps: entry.apps}
			groups = append(groups, byApps[apps])
		}
		byApps[apps].rows = append(byApps[apps].rows, entry)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(len(b.apps), len(a.apps)) })
	return groups
}

// sharedFindings lists each finding once, with its apps.
func (r Report) sharedFindings() diag.List {
	var findings merger[*diag.Finding]
	for _, app := range r.Apps {
		for _, f := range app.Findings {
			findings.add(fmt.Sprint(f.Rule, f.Origin, f.Message), app.ID, f)
		}
	}
	list := r.Findings.Sorted()
	for _, entry := range findings.all {
		finding := *entry.item
		if len(r.Apps) > 1 {
			finding.Apps = entry.apps
		}
		list = append(list, &finding)
	}
	return orderedFindings(list)
}

func (r Report) sharedIneffective() []*shared[Ineffective] {
	var edits merger[Ineffective]
	for _, app := range r.Apps {
		for _, edit := range app.Ineffective {
			edits.add(edit.sentence(), app.ID, edit)
		}
	}
	return edits.all
}

// sharedNotes holds the apps' notes, and the counts of what is folded.
func (r Report) sharedNotes() []*shared[string] {
	var notes merger[string]
	for _, app := range r.Apps {
		if _, folded := app.shown(r.All); folded != "" {
			notes.add(folded, app.ID, folded)
		}
		for _, note := range app.allNotes() {
			notes.add(note, app.ID, note)
		}
	}
	return notes.all
}
