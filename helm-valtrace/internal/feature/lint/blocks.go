package lint

import (
	"fmt"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

const (
	kubernetesFieldRule = "kubernetes-field"
	kubernetesTypeRule  = "kubernetes-type"
)

// refusal is a problem in one rendered object.
type refusal struct {
	strict.Problem
	file   string
	object manifest.Object
}

// blockLinter finds the lines of the user's that the API server would refuse.
type blockLinter struct {
	*linter
	checker *strict.Checker
	// sites are all the keys and items of the user's values.
	sites []*site
	// reported holds the places that have a finding. One line often reaches several objects.
	reported map[diag.Origin]bool
	probes   map[string]map[string]string
}

// blocks applies kubernetes-field and kubernetes-type.
func (l *linter) blocks() {
	r := l.rendered
	if r == nil {
		return
	}
	b := &blockLinter{linter: l, reported: map[diag.Origin]bool{}, probes: map[string]map[string]string{}}
	(&site{node: l.User.Root}).walkAll(func(s *site) bool {
		b.sites = append(b.sites, s)
		return true
	})
	b.checker = l.Cache.shapes.Checker(b.definitions()...)
	for _, file := range slices.Sorted(maps.Keys(r.objects)) {
		for _, document := range r.objects[file] {
			object := asObject(document)
			for _, problem := range b.checker.Check(object) {
				b.judge(refusal{Problem: problem, file: file, object: object})
			}
		}
	}
	b.checkByName()
}

// judge reports a problem at the user's line if a render proves that it comes from there, and else as the chart's.
func (b *blockLinter) judge(r refusal) {
	cause, isUsers := b.cause(r)
	if !isUsers || b.isChartsFault(r, cause) {
		at := b.Trace.Template(r.file).Origin()
		const message = "the chart's own output is wrong in %s: %s"
		b.report(diag.Info, ruleOfProblem(r.Problem), nil, at, message, r.object.ID(), r.Problem).
			Fix("tell the chart's maintainers; a strict API server refuses this object")
		return
	}
	finding := b.reportAt(cause, r.Problem, "; it goes into "+r.object.ID().String())
	if finding != nil && r.NeedsQuotes() && cause.text == "" && b.losesQuotes(r, cause) {
		finding.Fix(`the template prints it without quotes, so give it two pairs, as in '"text"'`)
	}
}

// reportAt reports a problem in the terms of the user's own keys. It returns nil if the place has a finding already.
func (b *blockLinter) reportAt(at *site, problem strict.Problem, where string) *diag.Finding {
	origin := b.originOf(at)
	if b.reported[origin] && origin.Line > 0 {
		return nil
	}
	b.reported[origin] = true
	rule, name := ruleOfProblem(problem), at.field.String()
	if at.text != "" {
		name = at.text + " in " + name
	}
	if problem.Kind == strict.UnknownField {
		return b.report(diag.Warning, rule, at.key(), origin, "%s is not a field that Kubernetes knows%s", name, where).
			Fix("%s", unknownFieldHint(at, problem))
	}
	complaint := fmt.Sprintf("is %s, and Kubernetes wants %s", problem.Got, problem.Wanted)
	if problem.Got == strict.Text && (problem.Wanted == strict.Quantity || problem.Wanted == strict.Base64) {
		complaint = fmt.Sprintf("is not %s, which Kubernetes wants", problem.Wanted)
	}
	return b.report(diag.Warning, rule, at.key(), origin, "%s %s%s", name, complaint, where).
		Fix("%s", wrongTypeHint(at, problem))
}

func ruleOfProblem(problem strict.Problem) string {
	if problem.Kind == strict.UnknownField {
		return kubernetesFieldRule
	}
	return kubernetesTypeRule
}

func unknownFieldHint(at *site, problem strict.Problem) string {
	name := problem.Field[len(problem.Field)-1].Name
	switch {
	case problem.Nearest != "":
		return "did you mean " + problem.Nearest + "?"
	case len(problem.Belongs) > len(problem.Field):
		return "move it under " + problem.Belongs[len(problem.Belongs)-2].Name
	case problem.Belongs != nil && len(at.field) > 1:
		return name + " belongs one level further out"
	case slices.Contains(problem.Known, "limits") && slices.Contains([]string{"cpu", "memory"}, name):
		return "move it under limits or requests"
	case len(problem.Known) == 0:
		return "check its spelling and its place"
	}
	return "the fields here are " + some(problem.Known)
}

func wrongTypeHint(at *site, problem strict.Problem) string {
	switch {
	case problem.NeedsQuotes() && at.node.Origin.Kind == diag.Set:
		return "set it as text, with --set-string or a tool's forceString"
	case problem.NeedsQuotes():
		return "quote it"
	case problem.Wanted == strict.Map && problem.Got == strict.List:
		return "write it as name: value lines, without the dashes"
	case problem.Wanted == strict.List && problem.Got == strict.Map:
		return "start each item with a dash"
	case at.node.Quoted && at.text == "" && (problem.Wanted == strict.Boolean || problem.Wanted == strict.Integer):
		return "write " + string(problem.Wanted) + ", without quotes"
	}
	return problem.Hint()
}

// asObject reads a rendered document as Kubernetes does, to which a bare yes or off is a boolean.
func asObject(document *values.Node) manifest.Object {
	object, _ := document.PlainBy(asDecoded).(map[string]any)
	return object
}

func asDecoded(node *values.Node) any {
	if !node.Quoted && node.Tag == "" && values.IsBoolWord(node.Text) {
		return meansOn(node.Text)
	}
	return node.Value
}
