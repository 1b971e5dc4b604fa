package engine

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
)

var (
	secretKind = regexp.MustCompile(`^"?: *["']?(?:Secret\b|\{\{)`)
	inclusion  = regexp.MustCompile(`^(?:---\s*)?\{\{-? *(?:include|template|tpl|toYaml) `)
	indented   = regexp.MustCompile(`indent [1-9]\d* *-?\}\}\s*$`)
)

// mayMakeSecret is true of a template that says so, or that takes a kind or a whole object from elsewhere.
// It goes line by line, because a pattern is slow to search a dashboard.
func mayMakeSecret(template []byte) bool {
	kind, namesKind := []byte("kind"), false
	for line := range bytes.Lines(template) {
		isObject := (line[0] == '{' || line[0] == '-') && inclusion.Match(line) && !indented.Match(line)
		if isObject || bytes.Contains(line, kind) && slices.ContainsFunc(bytes.Split(line, kind)[1:], secretKind.Match) {
			return true
		}
		namesKind = namesKind || bytes.HasPrefix(line, []byte("kind:"))
	}
	return !namesKind
}

// role is what a template has to do with Secrets.
type role struct{ mayMakeSecret, defines bool }

func (c *Chart) roleOf(template *File) role {
	find := func() role {
		return role{mayMakeSecret(template.Data), bytes.Contains(template.Data, []byte("define"))}
	}
	if c.roles == nil {
		return find()
	}
	return c.roles.Get(template, find)
}

// keepForSecrets drops the templates that neither make a Secret nor define anything.
// One that includes a dropped file fails, so that its result does not count as whole.
func (r renderer) keepForSecrets(chart *chartv2.Chart) {
	chart.Templates = slices.DeleteFunc(slices.Clone(chart.Templates), func(file *common.File) bool {
		return file == nil || r.chart.roleOf(file) == (role{})
	})
	for _, sub := range chart.Dependencies() {
		r.keepForSecrets(sub)
	}
}

// RenderSecrets runs only the templates that may make a Secret, each as far as it goes. isWhole says that all did.
func RenderSecrets(e Engine, chart *Chart, user map[string]any, options RenderOptions) (texts []string, isWhole bool) {
	r := newRenderer(e, chart, options)
	r.secretsOnly = true
	program, dot, err := r.prepare(e.Predict(chart, user))
	if err != nil {
		return nil, false
	}
	isWhole = program.IsSure()
	for _, name := range program.Templates(func(file *File) bool { return chart.roleOf(file).mayMakeSecret }) {
		if !IsNotes(name) {
			result := program.RunOnly(replay.Selection{name: true}, dot, options.mode(FirstSeed))
			texts, isWhole = slices.AppendSeq(texts, maps.Values(result.Files)), isWhole && result.Err == nil
		}
	}
	return texts, isWhole
}
