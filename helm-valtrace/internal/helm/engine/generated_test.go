package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

// generator writes charts whose templates call helpers and tpl, reach into subcharts, and change .Values.
// They use few names, so that what one writes another reads.
type generator struct {
	random *rand.Rand
	files  provenancetest.Files
}

const helperCount = 3

func (g generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

func (g generator) key() string { return g.pick("a", "b", "x", "made") }

func (g generator) table() string {
	return g.pick("$.Values", "$.Values.m", "$.Values.m", "$.Values.e", "$.Values.m.deep", "$.Values.global")
}

func (g generator) value() string {
	return g.pick(g.table()+"."+g.key(), g.table()+"."+g.key(), "$.Values.flag", "$.Values.l", "$.Chart.Name", `"text"`)
}

// action may call only the helpers below a number, so that none calls itself.
func (g generator) action(helpers, depth int) string {
	table, key, value := g.table(), g.key(), g.value()
	choices := []string{
		"{{ " + value + " }}", "{{ toYaml " + table + " }}", "{{ keys " + table + " }}", "{{ tpl (toString $.Values.t) $ }}",
		fmt.Sprintf("{{ hasKey %s %q }}", table, key), fmt.Sprintf("{{ tpl %q $ }}", "{{ "+value+" }}"),
		fmt.Sprintf("{{ $_ := set %s %q %s }}", table, key, value), fmt.Sprintf("{{ $_ := unset %s %q }}", table, key),
		fmt.Sprintf("{{ $_ := %s %s (deepCopy $.Values.m.deep) }}", g.pick("merge", "mergeOverwrite"), table),
		fmt.Sprintf("{{ with $.Subcharts.sub }}{{ .Values.%s }}{{ $_ := set .Values %q %s }}{{ end }}", g.key(), key, value),
		"{{ (toYaml " + table + " | fromYaml)." + key + " }}", "{{ randAlpha 2 }}",
	}
	if helpers > 0 {
		call := fmt.Sprintf(`{{ %s "h%d" $ }}`, g.pick("include", "template"), g.random.IntN(helpers))
		choices = append(choices, call, call, fmt.Sprintf("{{ tpl %q $ }}", call))
	}
	if depth > 0 {
		inner := g.body(helpers, depth-1)
		choices = append(choices, "{{ if "+value+" }}"+inner+"{{ end }}", "{{ range $.Values.l }}{{ .x }}"+inner+"{{ end }}",
			fmt.Sprintf("{{ tpl %q $ }}", `{{ define "h0" }}own{{ end }}`+inner))
	}
	return g.pick(choices...)
}

func (g generator) body(helpers, depth int) string {
	var actions []string
	for range 1 + g.random.IntN(3) {
		actions = append(actions, g.action(helpers, depth))
	}
	return strings.Join(actions, " ")
}

func (g generator) chart(dir, name, dependencies string) {
	g.files[dir+"/Chart.yaml"] = provenancetest.ChartYAML(name) + dependencies
	g.files[dir+"/values.yaml"] = fmt.Sprintf(
		"{a: %s, b: %s, flag: true, m: {x: one, b: null, deep: {x: two}}, e: {}, l: [{x: 1}, {x: 2}], global: {a: %[1]s}, t: '{{ %[3]s }}'}",
		name, g.pick("1", "null"), g.value())
	for i := range helperCount {
		if name != "app" || g.random.IntN(2) == 0 { // or the subchart's definition counts
			g.files[dir+"/templates/_h.tpl"] += fmt.Sprintf(`{{ define "h%d" }}%s{{ end }}`, i, g.body(i, 0))
		}
	}
	for _, file := range []string{"a", "m", "z"} {
		g.files[dir+"/templates/"+file+".yaml"] = g.body(helperCount, 1)
	}
}

func TestReplayAgreesWithHelmOnGeneratedCharts(t *testing.T) {
	const charts, variants = 40, 8
	replayed, rendered := 0, 0
	for seed := range uint64(charts) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := generator{random: rand.New(rand.NewPCG(seed, 2)), files: provenancetest.Files{}}
			g.chart("app", "app", "dependencies:\n- {name: sub, version: 1.0.0, condition: sub.flag}\n"+
				g.pick("", "- {name: sub, version: 1.0.0, alias: twin, import-values: [{child: m, parent: e}]}"))
			g.chart("app/charts/sub", "sub", "")
			e := engine.Of([]string{"4", "3", "3.19.4", "4.1.1"}[seed%4])
			chart := provenancetest.New(t, e.Major(), g.files).Chart().Chart
			user := provenancetest.Tree(t, g.pick("{}", "{a: mine, sub: {m: {a: mine}}}", "{global: {b: mine}, m: {x: null}}"))
			a := newAgreement(t, e, chart, user, false)
			if a.check("the values as they are", user, engine.FirstSeed) && engine.Replays(e, chart, user) {
				replayed++
			}
			rendered += a.checkAtRandom(variants)
		})
	}
	if replayed < charts*3/4 || rendered < charts*variants/3 {
		t.Errorf("replay rendered only %d charts by itself, and %d variants render", replayed, rendered)
	}
}
