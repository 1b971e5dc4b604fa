package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// section is what happens in one app, or alike in several.
type section struct {
	Apps []string
	// Result follows their names in the heading.
	Result string
	body
}

// body is what a section lists.
type body struct {
	Rows        []row
	Ineffective []Ineffective
	Infos       diag.List
	Notes       []string
}

func (b body) size() int { return len(b.Rows) + len(b.Ineffective) + len(b.Infos) + len(b.Notes) }

func (b *body) add(more body) {
	b.Rows, b.Ineffective = append(b.Rows, more.Rows...), append(b.Ineffective, more.Ineffective...)
	b.Infos, b.Notes = append(b.Infos, more.Infos...), append(b.Notes, more.Notes...)
}

// item is a body with one entry. Those of different apps are alike if their signatures are equal.
type item struct {
	body
	signature string
}

// items lists all that an app has to show, but for its errors and warnings.
func (r Report) items(app App) []item {
	var items []item
	seen := map[string]int{}
	add := func(one body, parts ...any) {
		signature := signatureOf(parts...)
		seen[signature]++ // so that two rows of one app stay two
		items = append(items, item{one, signatureOf(signature, seen[signature])})
	}
	rows, _ := app.shown(r.All)
	if !r.All {
		rows = joinRepeated(rows)
	}
	for _, one := range rows {
		add(body{Rows: []row{one}}, one.signature())
	}
	for _, edit := range app.Ineffective {
		add(body{Ineffective: []Ineffective{edit}}, edit.sentence())
	}
	for _, f := range app.Findings {
		if isInfo(f) && !r.isCounted(f) {
			add(body{Infos: diag.List{f}}, f.Rule, f.Origin.String(), f.Message)
		}
	}
	for _, note := range app.allNotes() {
		add(body{Notes: []string{note}}, note)
	}
	return items
}

// sections tells once what apps have in common, unless --all is given. Each app's own part follows.
func (r Report) sections() []section {
	items := lists.Map(r.Apps, r.items)
	var common []section
	isTold := map[string]bool{}
	if !r.All {
		common, isTold = r.commonSections(items)
	}
	own := map[string]body{}
	for i, app := range r.Apps {
		var rest body
		for _, one := range items[i] {
			if !isTold[one.signature] {
				rest.add(one.body)
			}
		}
		own[app.ID] = rest
	}
	isHeaded := r.headCommon(common, own)
	sections, bare := common, merger[string]{}
	for i, app := range r.Apps {
		result, rest := app.outcome(), own[app.ID]
		switch {
		case rest.size() > 0 || r.All:
			if rest.size() < len(items[i]) {
				result += ", partly as in other apps"
			}
			sections = append(sections, section{Apps: []string{app.ID}, Result: result, body: rest})
		case !isHeaded[app.ID] && (len(items[i]) == 0 || !app.isRoutine()):
			bare.add(result, app.ID, result)
		}
	}
	for _, entry := range bare.all {
		sections = append(sections, section{Apps: entry.apps, Result: inEach(entry.item, entry.apps)})
	}
	grave, others := lists.Partition(sections, section.isGrave)
	return append(grave, others...)
}

// commonSections groups items by the apps that have them, widest first. It also returns their signatures.
func (r Report) commonSections(items [][]item) ([]section, map[string]bool) {
	var alike merger[item]
	sizes := map[string]int{}
	for i, app := range r.Apps {
		sizes[app.ID] = len(items[i])
		for _, one := range items[i] {
			if entry := alike.add(one.signature, app.ID, one); len(entry.apps) > 1 && one.Rows != nil {
				entry.item.Rows = []row{entry.item.Rows[0].with(one.Rows[0])}
			}
		}
	}
	var groups merger[[]item]
	for _, entry := range alike.all {
		group := groups.add(strings.Join(entry.apps, "\n"), entry.apps[0], nil)
		group.apps, group.item = entry.apps, append(group.item, entry.item)
	}
	var sections []section
	isTold := map[string]bool{}
	for _, group := range groups.all {
		// One line that two apps share is not worth a heading, unless it is all that they have.
		repeats := len(group.item) * (len(group.apps) - 1)
		if repeats == 0 || repeats == 1 && sizes[group.apps[0]]+sizes[group.apps[1]] > 2 {
			continue
		}
		common := section{Apps: group.apps, Result: "have in common"}
		for _, one := range group.item {
			common.add(one.body)
			isTold[one.signature] = true
		}
		sections = append(sections, common)
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(len(b.Apps), len(a.Apps)) })
	return sections, isTold
}

// headCommon gives a section the outcome of its apps, if they agree and it is their last. It returns those apps.
func (r Report) headCommon(common []section, own map[string]body) map[string]bool {
	outcomes, isHeaded, hasLater := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, app := range r.Apps {
		outcomes[app.ID], hasLater[app.ID] = app.outcome(), own[app.ID].size() > 0
	}
	for i, one := range slices.Backward(common) {
		outcome := outcomes[one.Apps[0]]
		agree := !slices.ContainsFunc(one.Apps, func(id string) bool { return hasLater[id] || outcomes[id] != outcome })
		for _, id := range one.Apps {
			isHeaded[id], hasLater[id] = isHeaded[id] || agree, true
		}
		if agree {
			common[i].Result = inEach(outcome, one.Apps)
		}
	}
	return isHeaded
}

func inEach(outcome string, apps []string) string {
	if len(apps) > 1 {
		return "each: " + outcome
	}
	return outcome
}

// isRoutine spots an app whose heading would only count its objects.
func (a App) isRoutine() bool {
	return a.Change == values.Changed && !a.Failed && a.Replaces == "" && a.Upgrade == nil &&
		(a.outcomeCounts() == "" || a.awaitsSync())
}

func (s section) isGrave() bool { return slices.ContainsFunc(s.Rows, row.IsGrave) }

var containerName = regexp.MustCompile(`([cC]ontainers)\[[^\]]*\]`)

func anyContainer(field string) string { return containerName.ReplaceAllString(field, "$1[*]") }

// signature is equal for two edits that do the same, whatever their objects and containers are called.
// An object that comes or goes is like another only if one line causes both.
func (r row) signature() string {
	keys := lists.Map(r.Causes, func(cause manifest.Cause) string { return cause.Key })
	kind, _, _ := strings.Cut(r.Object, "/")
	switch {
	case r.Field != "":
		return signatureOf(anyContainer(r.Field), r.Change, r.Lines, keys)
	case manifest.FirstOrigin(r.Causes).Source == "":
		return signatureOf(r.Object, r.Change)
	}
	return signatureOf(kind, r.Change, manifest.FirstOrigin(r.Causes).String())
}

// with returns a row that stands for another too.
func (r row) with(other row) row {
	r.Others = lists.AppendNew(slices.Clip(r.Others), append([]string{other.Object}, other.Others...)...)
	r.Others = lists.Filter(r.Others, func(name string) bool { return name != r.Object })
	r.Causes = lists.AppendNew(slices.Clip(r.Causes), other.Causes...)
	if r.Field != other.Field {
		r.Field = anyContainer(r.Field)
	}
	return r
}

// joinRepeated makes one row of a field that changes alike in many objects of an app.
func joinRepeated(rows []row) (joined []row) {
	const many = 4
	counts, first := map[string]int{}, map[string]int{}
	signatures := lists.Map(rows, row.signature)
	for _, signature := range signatures {
		counts[signature]++
	}
	for i, one := range rows {
		if at, found := first[signatures[i]]; found && one.Field != "" && counts[signatures[i]] >= many {
			joined[at] = joined[at].with(one)
			continue
		}
		first[signatures[i]], joined = len(joined), append(joined, one)
	}
	return joined
}
