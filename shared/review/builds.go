package review

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Build is one side of an app whose objects know their lines.
type Build struct {
	Objects []kustomize.Object
	// Findings are what is wrong with it, such as those of kustomize.Check.
	Findings diag.List
	// Origin is where the app is declared.
	Origin diag.Origin
	// Settings is all beside its files that bears on it, such as its tool's options and variables. It may be nil.
	Settings *values.Node
	Rules    Rules
}

// Builds is a change to such an app. A side that does not have the app is nil.
type Builds struct {
	From, To *Build
	// Arrived are objects that another app had in the base, and that this one has now.
	Arrived []kustomize.Object
	Sides   *workspace.Sides
	// Files are the changed files that either side reads.
	Files []string
	// InBase gives a place of the base its name in the report.
	InBase      func(diag.Origin) diag.Origin
	Fate        deploy.Fate
	KubeVersion string
	// Secrets learns those of both sides.
	Secrets *secret.Collector
}

// versions is an object on both sides. One that a side lacks has no Node.
type versions struct{ from, to kustomize.Object }

func (v versions) isKept() bool { return v.from.Node != nil && v.to.Node != nil }

// Compare gives each changed field the line that was edited. The caller gives the App its ID, and redacts it.
func (b Builds) Compare() App {
	app := NewApp(b.From != nil, b.To != nil)
	from, to := cmp.Or(b.From, &Build{}), cmp.Or(b.To, &Build{})
	all := pairObjects(slices.Concat(from.Objects, b.Arrived), to.Objects)
	pairs := make([]manifest.Pair, len(all))
	for i, object := range all {
		if object.from.Node != nil {
			pairs[i].From = object.from.Manifest()
		}
		if object.to.Node != nil {
			pairs[i].To = object.to.Manifest()
		}
	}
	objectdiff.Learn(b.Secrets, pairs)
	if b.Sides != nil {
		b.hidePrivate(slices.Concat(from.Objects, to.Objects))
	}
	finder := causeFinder{Builds: b, from: from, to: to}
	for i, object := range all {
		for _, changed := range objectdiff.Compare(pairs[i:i+1], objectdiff.NoCauses) {
			app.Objects = append(app.Objects, finder.explain(changed, object))
		}
	}
	objectdiff.ExplainNewHashes(app.Objects)
	app.Ineffective = b.overridden(all, app.Objects)
	judged := risk.Judge(risk.Change{Pairs: pairs, Objects: app.Objects, Fate: b.Fate, KubeVersion: b.KubeVersion})
	app.Take(judged)
	app.Findings = append(app.Findings, slices.Concat(judged.Risks, NewFindings(from.Findings, to.Findings))...)
	return app
}

// hidePrivate masks what a generator or a patch has taken from a file that no commit has.
func (b Builds) hidePrivate(objects []kustomize.Object) {
	sources := map[string]bool{}
	for _, object := range objects {
		object.Each(func(node *values.Node) { sources[node.ValueAt.Source] = true })
	}
	for name := range sources {
		for _, side := range []*workspace.Workspace{b.Sides.Before, b.Sides.After} {
			if file := side.Files.Lookup(name); file != nil && file.IsSecret() && side.IsPrivate(name) {
				b.Secrets.HideFile(file)
			}
		}
	}
}

// pairObjects takes two generated objects for one if only their hashes differ. The objects that are gone come last.
func pairObjects(from, to []kustomize.Object) []versions {
	type keyed struct{ id, stem manifest.ID }
	key := func(object kustomize.Object) keyed {
		stem := object.ID()
		stem.Name = stem.Stem()
		return keyed{object.ID(), stem}
	}
	all := lists.Map(to, func(object kustomize.Object) versions { return versions{to: object} })
	sameID := func(a, b keyed) bool { return a.id == b.id }
	sameStem := func(a, b keyed) bool { return a.stem == b.stem }
	for i, j := range manifest.Match(lists.Map(from, key), lists.Map(to, key), sameID, sameStem) {
		if j == manifest.NoMatch {
			all = append(all, versions{from: from[i]})
		} else {
			all[j].from = from[i]
		}
	}
	return all
}

// overridden lists the edited lines that a later step overrides, and that decide nothing else in the app.
func (b Builds) overridden(objects []versions, changed []objectdiff.Object) []Ineffective {
	edits := []Ineffective{}
	isListed := map[string]bool{}
	for _, object := range changed {
		for _, field := range object.Fields {
			for _, cause := range field.Causes {
				isListed[cause.Origin.String()] = true
			}
		}
	}
	for _, object := range lists.Filter(objects, versions.isKept) {
		walkFields(object.to.Node, nil, func(field manifest.Field, winner *values.Node) {
			old, _ := object.from.At(field)
			for _, loser := range winner.Replaced {
				line, isEdit := b.editIn(loser, old)
				if isEdit && !isListed[line.String()] && line.String() != winner.Origin.String() {
					isListed[line.String()] = true
					edits = append(edits, Ineffective{Key: field.Named(), Origin: line, Reason: beatenBy(winner)})
				}
			}
		})
	}
	return edits
}

// editIn finds a written line in a value that lost, unless the base had that very value at the same field.
func (b Builds) editIn(loser, old *values.Node) (line diag.Origin, found bool) {
	isSame := func(write *values.Node) bool { return values.Equal(write.Plain(), loser.Plain()) }
	if slices.ContainsFunc(slices.Concat([]*values.Node{old}, old.Replaced), isSame) {
		return line, false
	}
	lines := EditedOrigins(loser, b.Sides.IsWritten)
	if len(lines) == 0 {
		return line, false
	}
	return lines[0], true
}

func beatenBy(winner *values.Node) string {
	if winner.Origin.Via == diag.ViaPatch {
		return "is overridden by the patch at " + winner.Origin.String()
	}
	return "is overridden at " + winner.Origin.String()
}

func walkFields(node *values.Node, at manifest.Field, visit func(manifest.Field, *values.Node)) {
	for _, name := range node.Names() {
		walkFields(node.Fields[name], at.Key(name), visit)
	}
	for i, item := range node.Items {
		step := manifest.Step{Index: i, Name: manifest.NodeName(item)}
		walkFields(item, append(slices.Clip(at), step), visit)
	}
	visit(at, node)
}
