package values_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

type tree = map[string]any

// A key must read back as the same path, for us and for Helm's --set.
func FuzzPath(f *testing.F) {
	for _, seed := range [][2]string{{"image", "tag"}, {"prometheus.io/scrape", "a,b=c"}, {`back\`, `\.`}, {"a[0]", "東京"}, {"", ""}, {"\xff", " "}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		path := values.Path{first, second}
		if got := values.ParsePath(path.String()); !slices.Equal(got, path) {
			t.Errorf("%q reads back as %q", path, got)
		}
		if first == "" || second == "" || string([]rune(path.String())) != path.String() {
			return // --set has no way to say these
		}
		if !values.NewGlob(path.String()).Match(path.Child("below")) {
			t.Errorf("%q as a glob does not match itself", path)
		}
		set, err := strvals.Parse(path.String() + "=x")
		if value, _ := values.Lookup(set, path); err != nil || value != "x" {
			t.Errorf("--set %s=x gives %v, %v", path, set, err)
		}
	})
}

func TestGlob(t *testing.T) {
	path := values.Path{"pod", "annotations", "prometheus.io/port"}
	for pattern, want := range map[string]bool{
		"pod": true, "po": false, "*port": true, "pod.*.prom*": true, "p?d": true, "annotations": false, "pod.(": false,
		`pod.annotations.prometheus\.io/port`: true, "pod.annotations.prometheus.io/port": true,
	} {
		if values.NewGlob(pattern).Match(path) != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
}

func randomTree(r *rand.Rand, depth int) tree {
	made := tree{}
	for range r.IntN(4) {
		choices := []any{nil, float64(r.IntN(3)), "text", []any{float64(r.IntN(2))}}
		if depth > 0 {
			choices = append(choices, randomTree(r, depth-1), randomTree(r, depth-1))
		}
		made[string(rune('a'+r.IntN(3)))] = choices[r.IntN(len(choices))]
	}
	return made
}

func TestMergeIsHelms(t *testing.T) {
	for seed := range rounds(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		layers, want := map[string]tree{}, tree{}
		var merged *values.Node
		for i := range 3 {
			name := fmt.Sprint(i)
			layers[name] = randomTree(r, 3)
			merged, want = values.Merge(merged, values.FromPlain(layers[name], diag.InFile(name))), loader.MergeMaps(want, layers[name])
		}
		if diff := cmp.Diff(want, merged.Tree()); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		for _, key := range merged.Keys() {
			for _, claim := range append(key.Overrides, values.Override{Origin: key.Origin, Value: key.Value}) {
				if there, ok := values.Lookup(layers[claim.Source], key.PathOf(claim)); values.KindOf(claim.Value) != values.Map && (!ok || !values.Equal(there, claim.Value)) {
					t.Fatalf("seed %d: layer %s does not give %s the value %v", seed, claim.Source, key.Key, claim.Value)
				}
			}
		}
	}
}

func TestDiffLeadsFromOneTreeToTheOther(t *testing.T) {
	leaves := func(from tree) tree {
		flat := tree{}
		values.Walk(from, func(path values.Path, value any) {
			if values.KindOf(value) != values.Map {
				flat[path.String()] = value
			}
		})
		return flat
	}
	for seed := range rounds(2000) {
		r := rand.New(rand.NewPCG(seed, 1))
		from, to := randomTree(r, 3), randomTree(r, 3)
		changes, got := values.Diff(from, to), leaves(from)
		for _, change := range changes {
			if got[change.Key] = change.To; change.Change == values.Removed || values.KindOf(change.To) == values.Map {
				delete(got, change.Key)
			}
		}
		if diff := cmp.Diff(leaves(to), got); diff != "" || values.Equal(from, to) != (len(changes) == 0) {
			t.Fatalf("seed %d: %v to %v gives %v\n%s", seed, from, to, changes, diff)
		}
	}
}

func read(t *testing.T, dialect values.Dialect, text string) (*values.Node, diag.List) {
	t.Helper()
	span := (&source.File{Name: "f", Data: []byte(text)}).Span()
	documents, findings, err := dialect.Parse(span)
	if err != nil {
		t.Fatal(err)
	}
	return documents[0], findings
}

func TestReadPlacesKeys(t *testing.T) {
	const text = "base: &base\n  size: 1\n  mode: a\ncopy:\n  size: 2\n  <<: *base\ntwice: 1\ntwice: 2\nflow: {é: 1, b: 2}\n"
	root, findings := read(t, values.Dialect{}, text)
	got := map[string]string{}
	for _, key := range root.Keys() {
		got[key.Key] = fmt.Sprint(key.Value, " ", key.Origin.Position(), key.Origin.Via)
	}
	want := map[string]string{"base.size": "1 f:2:3", "base.mode": "a f:3:3", "copy.size": "2 f:5:3", "copy.mode": "a f:3:3anchor",
		"twice": "2 f:8:1", "flow.é": "1 f:9:8", "flow.b": "2 f:9:14"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if findings.Error() != "f:8:1: twice is given twice" {
		t.Errorf("findings: %v", findings)
	}
	if root, _ = read(t, values.Dialect{MergeInPlace: true}, text); root.Find("copy", "size").Origin.Line != 2 {
		t.Error("for Helm, a later << wins")
	}
}

// rounds is how often a property is tried: a tenth as often under -short.
func rounds(full uint64) uint64 {
	if testing.Short() {
		return full / 10
	}
	return full
}
