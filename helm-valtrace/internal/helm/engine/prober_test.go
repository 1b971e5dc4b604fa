package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// agreement compares a Prober's renders with those of Helm's own engine.
type agreement struct {
	t       *testing.T
	engine  engine.Engine
	chart   *engine.Chart
	user    map[string]any
	options engine.RenderOptions
	prober  *engine.Prober
	// paths holds every key of the computed values, maps included, and some that are not there.
	paths []values.Path
}

func newAgreement(t *testing.T, e engine.Engine, chart *engine.Chart, user map[string]any, lenient bool) *agreement {
	t.Helper()
	options := engine.RenderOptions{Name: "r", Namespace: "n", KubeVersion: "1.34.0", Lenient: lenient}
	a := &agreement{t: t, engine: e, chart: chart, user: user, options: options}
	a.prober = engine.NewProber(e, chart, user, options)
	computed, err := e.Compute(chart, user)
	if err != nil {
		t.Fatal(err)
	}
	values.Walk(computed.Values, func(path values.Path, _ any) {
		parent := path[:len(path)-1]
		a.paths = append(a.paths, path, parent.Child("new"))
		if len(parent) > 0 {
			a.paths = append(a.paths, parent)
		}
	})
	slices.SortFunc(a.paths, slices.Compare)
	a.paths = slices.CompactFunc(a.paths, slices.Equal)
	a.checkReseeded()
	return a
}

func (a *agreement) checkReseeded() {
	a.t.Helper()
	want, err := engine.RenderPinnedByHelm(a.engine, a.chart, a.user, a.options, engine.SecondSeed)
	if _, firstErr := a.prober.Own(); err != nil || firstErr != nil {
		return
	}
	got, err := a.prober.OwnUnder(engine.SecondSeed)
	if err != nil {
		a.t.Fatal(err)
	}
	provenancetest.Equal(a.t, "under the second seed", want.Files, got.Files)
}

// check reports whether the variant renders.
func (a *agreement) check(what string, variant map[string]any, seed engine.Seed) bool {
	a.t.Helper()
	want, wantErr := engine.RenderPinnedByHelm(a.engine, a.chart, variant, a.options, seed)
	got, err := a.prober.Render(variant, seed)
	if (err == nil) != (wantErr == nil) {
		a.t.Fatalf("%s: the error is %v, and Helm's is %v", what, err, wantErr)
	}
	provenancetest.Equal(a.t, what, want, got)
	return err == nil
}

var otherValues = []any{
	"other", "", "{{ .Values.b }}", true, false, 7.0, nil, []any{}, []any{map[string]any{"x": "item"}},
	map[string]any{}, map[string]any{"x": "inner"}, map[string]any{"x": nil},
}

func (a *agreement) checkEachKey() {
	a.t.Helper()
	for _, path := range a.paths {
		a.check("without "+path.String(), values.Without(a.user, path), engine.FirstSeed)
		for _, value := range otherValues {
			a.check(fmt.Sprintf("%s = %#v", path, value), values.Put(a.user, path, value), engine.FirstSeed)
		}
	}
}

// checkAtRandom changes up to three keys at a time, and returns how many of the variants render.
func (a *agreement) checkAtRandom(count int) (rendered int) {
	a.t.Helper()
	random := rand.New(rand.NewPCG(1, uint64(len(a.paths))))
	for range count {
		variant, what := a.user, ""
		for range 1 + random.IntN(3) {
			path, value := a.paths[random.IntN(len(a.paths))], otherValues[random.IntN(len(otherValues))]
			variant = values.Put(variant, path, value)
			what += fmt.Sprintf("%s = %#v; ", path, value)
		}
		if a.check(what, variant, engine.Seed(random.IntN(2))) {
			rendered++
		}
	}
	return rendered
}

const plainValues = "{a: text, b: 1, flag: true, m: {x: one, deep: {x: two}}, e: {}, l: [{x: first}, {x: second}]}"

func TestProberSeesEachWayOfReading(t *testing.T) {
	files := provenancetest.Files{
		"app/values.yaml":      plainValues,
		"app/templates/_h.tpl": `{{ define "x" }}{{ .x }}{{ end }}{{ define "a" }}{{ .root.Values.a }}{{ end }}`,
	}
	// Each has a template of its own, so that a read which is missed leaves stale text.
	for i, text := range []string{
		`{{ .Values.a }}`, `{{ $.Values.m.deep.x }}`, `{{ (.Values.m).new }}`, `{{ $v := .Values.m }}{{ $v.x }}`,
		`{{ .Values.m }}`, `{{ .Values.l }}`, `{{ if .Values.e }}full{{ end }}`, `{{ len .Values.m }}`,
		`{{ with .Values.m }}{{ .x }}{{ end }}`, `{{ range $k, $_ := .Values.m }}{{ $k }}{{ end }}`,
		`{{ range .Values.l }}{{ .x }}{{ end }}`, `{{ index .Values "m" "deep" "x" }}`, `{{ (index .Values.l 1).x }}`,
		`{{ get .Values.m "x" }}`, `{{ hasKey .Values.m "new" }}`, `{{ dig "deep" "x" "none" .Values.m }}`,
		`{{ if dig "new" .Values.e .Values.m }}full{{ end }}`, `{{ if .Values.m | dig "new" .Values.e }}full{{ end }}`,
		`{{ if index .Values.e }}full{{ end }}`, `{{ if get .Values "e" }}full{{ end }}`,
		`{{ if (pick .Values "e").e }}full{{ end }}`, `{{ len (index .Values.l 0) }}`,
		`{{ keys .Values.m }}`, `{{ values .Values.e }}`, `{{ pick .Values.m "deep" }}`, `{{ omit .Values.m "deep" }}`,
		`{{ pluck "x" .Values.m .Values.e }}`, `{{ toYaml .Values.m }}`, `{{ toJson .Values.l }}`,
		`{{ toToml .Values.m }}`, `{{ toYamlPretty .Values.m }}`, `{{ (toYaml .Values.m | fromYaml).x }}`,
		`{{ fromYaml (toString .Values.a) }}`, `{{ printf "%v" .Values.m }}`, `{{ (deepCopy .Values.m).x }}`,
		`{{ $c := deepCopy $ }}{{ $_ := set $c.Values "a" 7 }}{{ toJson $c.Values }} {{ .Values.a }} {{ $c.Chart.Name }} ` +
			`{{ $c.Files.Get "none" }} {{ $c.Capabilities.KubeVersion }} {{ $c.Release.Name }}`,
		`{{ default "none" .Values.e }}`, `{{ empty .Values.e }}`, `{{ kindOf .Values.e }}`,
		`{{ (coalesce .Values.e .Values.m).x }}`, `{{ or .Values.e .Values.b }}`, `{{ (first .Values.l).x }}`,
		`{{ include "x" .Values.m }}`, `{{ template "x" .Values.m.deep }}`, `{{ include "a" (dict "root" $) }}`,
		`{{ tpl (toString .Values.a) . }}`, `{{ tpl "{{ define \"x\" }}own{{ end }}{{ include \"x\" . }}" . }}`,
		`{{ (merge (dict) .Values.e .Values.m).x }}`, `{{ .Values.AsMap.b }}`, `{{ (.Values.Table "m").x }}`,
		`{{ if .Values.flag }}{{ .Values.b }}{{ else }}{{ randAlpha 3 }}{{ end }}`, `{{ .Template.Name }}`,
		`{{ required "give b" .Values.b }}`, `{{ has (dict "x" "first") .Values.l }}`, `{{ lookup "v1" "Pod" "" "" }}`,
	} {
		files[fmt.Sprintf("app/templates/%d.yaml", i)] = text
	}
	agreementOn(t, 4, files, "{a: mine}", false).checkEachKey()
	agreementOn(t, 3, files, plainValues, true).checkAtRandom(100)
}

func agreementOn(t *testing.T, major int, files provenancetest.Files, user string, lenient bool) *agreement {
	t.Helper()
	folder := provenancetest.New(t, major, files)
	a := newAgreement(t, folder.Engine, folder.Chart().Chart, provenancetest.Tree(t, user), lenient)
	if !a.check("the values as they are", a.user, engine.FirstSeed) {
		t.Fatal("the chart does not render")
	}
	return a
}

// Helm runs z.yaml first, and a.yaml last.
func TestProberFollowsWhatTemplatesWrite(t *testing.T) {
	for _, test := range []struct{ write, read string }{
		{`set .Values "made" .Values.a`, `.Values.made`},
		{`set .Values "b" 1.0`, `.Values.b`},
		{`ternary (set .Values.e "x" 1) 0 true | and .Values.flag`, `.Values.e`},
		{`and .Values.flag (unset .Values.m "x")`, `hasKey .Values.m "x"`},
		{`set . "kept" (dict "m" .Values.m "b" .Values.b)`, `list .kept.m.x .kept.b`},
		{`set (first .Values.l) "x" .Values.a`, `.Values.l`},
		{`merge .Values.e .Values.m`, `.Values.e.deep`},
		{`mergeOverwrite .Values.m (dict "deep" (dict "x" .Values.b))`, `.Values.m.deep.x`},
		{`mergeOverwrite (dict) .Values.m (dict "deep" (dict "x" .Values.b))`, `.Values.m.deep.x`},
		{`set .Values "made" (splitList "e" (toString .Values.a))`, `sortAlpha .Values.made`},
		{`set .Release "Name" .Values.a`, `.Release.Name`},
		{`set .Values "made" (randAlpha 3)`, `.Values.made`},
		{`set .Values "made" .Values.a`, `print .Values.made (randAlpha 3)`},
		{`merge .Values.e .Values.m`, `print .Values.e.x (randAlpha 3)`},
	} {
		t.Run(test.write, func(t *testing.T) {
			files := provenancetest.Files{
				"app/values.yaml":      plainValues,
				"app/templates/z.yaml": "{{ $_ := " + test.write + " }}",
				"app/templates/m.yaml": "{{ " + test.read + " }}",
				"app/templates/a.yaml": "{{ .Values.flag }} {{ " + test.read + " }}",
			}
			agreementOn(t, 4, files, "{a: mine}", false).checkEachKey()
		})
	}
}

func TestAStrictProberStopsWhereItsLenientOneGoesOn(t *testing.T) {
	files := provenancetest.Files{
		"app/values.yaml":      plainValues,
		"app/templates/z.yaml": `{{ .Values.a }} {{ randAlpha 2 }}`,
		"app/templates/a.yaml": `{{ required "" .Values.m.x }}`,
	}
	for _, user := range []string{"{}", "{m: {x: null}}"} {
		a := agreementOn(t, 4, files, user, true)
		a.prober, a.options.Lenient = a.prober.Strict(), false
		if renders := a.check("the values as they are", a.user, engine.FirstSeed); renders != (user == "{}") {
			t.Errorf("%s renders: %v", user, renders)
		}
		a.checkEachKey()
	}
}

func TestProberRunsOnlyWhatATemplateNeeds(t *testing.T) {
	a := agreementOn(t, 4, provenancetest.Files{
		"app/values.yaml":      plainValues,
		"app/templates/z.yaml": `{{ $_ := set .Values "made" .Values.a }}`,
		"app/templates/m.yaml": `{{ if ne .Values.a "text" }}{{ fail "no" }}{{ end }}`,
		"app/templates/a.yaml": `{{ .Values.made }}`,
	}, "{}", false)
	got, err := a.prober.Only([]string{"app/templates/a.yaml"}, map[string]any{"a": "mine"}, engine.FirstSeed)
	if err != nil {
		t.Fatal(err)
	}
	provenancetest.Equal(t, "the files", map[string]string{"app/templates/z.yaml": "", "app/templates/a.yaml": "mine"}, got.Files)
}

// Each named template is called with several arguments, by a file that every change makes stale.
func TestProberReusesOnlyTheCallsThatGiveTheSameText(t *testing.T) {
	for _, body := range []string{
		`{{ .x }}`, `{{ len . }}`, `{{ if .deep }}full{{ end }}`, `{{ range $k, $_ := . }}{{ $k }}{{ end }}`,
		`{{ toYaml . }}`, `{{ hasKey . "new" }}`, `{{ typeOf . }}`, `{{ range .l }}{{ .x }}{{ end }}`,
		`{{ include "inner" .deep }}`, `{{ template "inner" (dict "x" .x) }}`, `{{ tpl "{{ .x }}" . }}`,
		`{{ randAlpha 3 }}`, `{{ required "give x" .x }}`, `{{ $_ := set . "x" (print .x "+") }}`,
		`{{ $_ := set . "x" "one" }}`, `{{ $_ := unset . "x" }}`, `{{ $_ := merge . (dict "made" 1) }}`,
		`{{ $own := merge (dict) . }}{{ with $own.deep }}{{ $_ := set . "x" "set" }}{{ end }}`,
		`{{ $tree := fromYaml "a: {b: 1}" }}{{ $tree.a.b }}{{ $_ := set $tree.a "b" .x }}`,
		`{{ tpl "{{ define \"inner\" }}own{{ end }}{{ include \"inner\" . }}" . }}{{ include "inner" . }}`,
	} {
		t.Run(body, func(t *testing.T) {
			files := provenancetest.Files{
				"app/values.yaml":      plainValues,
				"app/templates/_h.tpl": `{{ define "inner" }}{{ .x }}{{ end }}{{ define "f" }}` + body + `{{ end }}`,
				"app/templates/z.yaml": `{{ include "f" .Values.m }}`,
				"app/templates/m.yaml": `{{ template "f" .Values.m }}`,
				"app/templates/a.yaml": `{{ $own := dict "x" .Values.b "deep" .Values.e "l" .Values.l }}
					{{ range list .Values .Values.AsMap .Values.m .Values.e $own $own }}{{ include "f" . }} {{ . }}{{ end }}`,
			}
			a := agreementOn(t, 4, files, "{a: mine}", true)
			a.checkEachKey()
			a.checkAtRandom(10)
		})
	}
}

func TestProberPassesToATemplateWhatHelmDoes(t *testing.T) {
	files := provenancetest.Files{
		"app/values.yaml":      "{a: text, l: [null]}",
		"app/templates/_h.tpl": `{{ define "print" }}{{ . }}{{ end }}`,
		"app/templates/a.yaml": `{{ template "print" .Capabilities.KubeVersion }} {{ template "print" .Values.none }}
			{{ template "print" }} {{ template "print" $v := .Values.a }} {{ $v }}
			{{ range .Values.l }}{{ template "print" . }}{{ end }}`,
	}
	agreementOn(t, 4, files, "{}", false).checkEachKey()
}

func TestProberFollowsSubcharts(t *testing.T) {
	files := provenancetest.Files{
		"app/Chart.yaml": provenancetest.ChartYAML("app") + `dependencies:
- {name: sub, version: 1.0.0, condition: sub.enabled, import-values: [{child: m, parent: imported}]}
- {name: sub, version: 1.0.0, alias: twin, tags: [extra]}`,
		"app/values.yaml":                 "{global: {g: top, m: {x: one}}, tags: {extra: true}, sub: {a: parent}}",
		"app/templates/a.yaml":            `{{ .Values.imported }} {{ include "name" . }}`,
		"app/templates/b.yaml":            `{{ with .Subcharts.sub }}{{ .Values.a }} {{ .Template.Name }}{{ end }}`,
		"app/charts/sub/Chart.yaml":       provenancetest.ChartYAML("sub"),
		"app/charts/sub/values.yaml":      "{enabled: true, a: own, none: null, m: {x: two}, global: {own: sub}}",
		"app/charts/sub/templates/_h.tpl": `{{ define "name" }}{{ .Chart.Name }}{{ end }}`,
		"app/charts/sub/templates/a.yaml": `{{ .Values.a }} {{ hasKey .Values "none" }}`,
		"app/charts/sub/templates/b.yaml": `{{ .Values.global }}`,
		"app/charts/sub/templates/c.yaml": `{{ .Values.m }}`,
	}
	for _, major := range []int{3, 4} {
		for _, user := range []string{"{}", "{sub: {a: mine, m: {x: three}}, global: {g: mine}}"} {
			a := agreementOn(t, major, files, user, false)
			a.checkEachKey()
			a.checkAtRandom(50)
		}
	}
}

func TestCorpusProberAgreesWithHelm(t *testing.T) {
	dir := os.Getenv("VALTRACE_CORPUS")
	if dir == "" || testing.Short() {
		t.Skip("VALTRACE_CORPUS names no folder of charts")
	}
	folders, _ := filepath.Glob(filepath.Join(dir, "*", "templates"))
	rendered := 0
	for i, folder := range folders {
		t.Run(filepath.Base(filepath.Dir(folder)), func(t *testing.T) {
			e := engine.New(3 + i%2)
			chart, err := engine.Load(e, filepath.Dir(folder), "chart", &source.Set{})
			if err != nil {
				t.Fatal(err)
			}
			if a := newAgreement(t, e, chart, chart.Values, true); len(a.paths) > 0 {
				rendered += a.checkAtRandom(10)
			}
		})
	}
	if rendered < len(folders) {
		t.Errorf("only %d variants of %d charts rendered", rendered, len(folders))
	}
}
