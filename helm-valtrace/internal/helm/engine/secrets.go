package engine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
)

var (
	// A template makes a Secret if it says so. It may if it takes a kind or a whole object from elsewhere.
	mayMakeSecret = regexp.MustCompile(`kind"?: *["']?(?:Secret\b|\{\{)|` +
		`(?m:^(?:---\s*)?\{\{-? *(?:include|template|tpl|toYaml) )`)
	namesKind = regexp.MustCompile(`(?m)^kind:`)
)

// RenderSecrets runs only the templates that may make a Secret, each as far as it goes. isWhole says that all did.
func RenderSecrets(e Engine, chart *Chart, user map[string]any, options RenderOptions) (texts []string, isWhole bool) {
	r := renderer{engine: e, chart: chart, options: options, cache: cmp.Or(chart.cache, &replay.Cache{})}
	program, dot, err := r.prepare(user)
	if err != nil {
		return nil, false
	}
	isWhole = program.IsSure()
	for _, name := range program.Templates(func(text []byte) bool {
		return !namesKind.Match(text) || mayMakeSecret.Match(text)
	}) {
		if !IsNotes(name) {
			result := program.RunOnly(replay.Selection{name: true}, dot, options.mode(FirstSeed))
			texts, isWhole = slices.AppendSeq(texts, maps.Values(result.Files)), isWhole && result.Err == nil
		}
	}
	return texts, isWhole
}
