package valtrace_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

type reviewCause struct{ Kind, Key string }

type reviewedApp struct {
	Objects []struct {
		Object string
		Causes []reviewCause
		Fields []struct {
			Field  string
			Causes []reviewCause
		}
	}
}

// causes maps each changed place, which is an object or one of its fields, to the keys that cause it.
func (a reviewedApp) causes() map[string][]reviewCause {
	found := map[string][]reviewCause{}
	for _, object := range a.Objects {
		if len(object.Fields) == 0 || len(object.Causes) > 0 {
			found[object.Object] = object.Causes
			continue
		}
		for _, field := range object.Fields {
			found[object.Object+" "+field.Field] = field.Causes
		}
	}
	return found
}

// helmsObjects returns nil if Helm refuses the values.
func helmsObjects(s *testenv.Sandbox, chart string, user tree) []manifest.Object {
	text, _ := json.Marshal(user) // it came from JSON
	s.Write(".git/tried.json", string(text))
	result := s.Try("helm", "template", "app", chart, "--kube-version", "1.34.0", "--skip-tests", "-f", ".git/tried.json")
	objects, _ := manifest.Parse([]byte(result.Stdout))
	return objects
}

// changedPlaces spells the differences between two renders as the keys of causes.
func changedPlaces(from, to []manifest.Object) map[string]bool {
	places := map[string]bool{}
	for _, pair := range manifest.PairObjects(from, to) {
		switch {
		case pair.From == nil:
			places[pair.To.ID().String()] = true
		case pair.To == nil:
			places[pair.From.ID().String()] = true
		default:
			for _, change := range manifest.DiffFields(pair.From, pair.To) {
				places[pair.To.ID().String()+" "+change.Field] = true
			}
		}
	}
	return places
}

// randomEdits picks up to four keys, each of which Helm renders with its new value, and most of which change something.
func randomEdits(s *testenv.Sandbox, chart string, keys []tracedKey, random *rand.Rand, isNoise func(string) bool) tree {
	edits, before, count := tree{}, helmsObjects(s, chart, tree{}), 0
	for _, i := range random.Perm(len(keys))[:min(len(keys), 16)] {
		if keys[i].Value == nil || values.KindOf(keys[i].Value) == values.Map || count == 4 {
			continue
		}
		next := values.Put(edits, keys[i].Path, otherValues(keys[i].Value)[0])
		after := helmsObjects(s, chart, next)
		places := changedPlaces(before, after)
		maps.DeleteFunc(places, func(place string, _ bool) bool { return isNoise(place) })
		if after != nil && (len(places) > 0 || count == 0) {
			edits, before = next, after
			count++
		}
	}
	return edits
}

// checkRandomReviews compares reviews of random edits with the real Helm's renders of both sides. It returns how many
// changed places it has compared, and for how many of them it has undone the only cause.
func checkRandomReviews(t *testing.T, s *testenv.Sandbox, chart string, rounds uint64) (compared, undone int) {
	t.Helper()
	s.Write("values.json", "{}")
	s.CommitAll()
	before := helmsObjects(s, chart, tree{})
	if before == nil {
		t.Skip("the chart does not render on its defaults")
	}
	keys := report[traceReport](t, s, "trace", chart, "--all").Keys
	for seed := range rounds {
		noise := changedPlaces(before, helmsObjects(s, chart, tree{}))
		edits := randomEdits(s, chart, keys, rand.New(rand.NewPCG(seed, 14)), func(place string) bool { return noise[place] })
		after := helmsObjects(s, chart, edits)
		maps.Copy(noise, changedPlaces(after, helmsObjects(s, chart, edits)))
		text, _ := json.MarshalIndent(edits, "", "  ") // it came from JSON
		s.Write("values.json", string(text))
		got := map[string][]reviewCause{}
		for _, app := range report[struct{ Apps []reviewedApp }](t, s, "review", "app", chart, "-f", "values.json",
			"--base", "HEAD", "--kube-version", "1.34.0", "--fail-on", "never", "--offline").Apps {
			got = app.causes()
		}
		want := changedPlaces(before, after)
		isLeftOut := func(place string) bool { return noise[place] || !isAmong(place, before, after) }
		equal(t, "the places that change with "+string(text),
			slices.DeleteFunc(slices.Sorted(maps.Keys(want)), isLeftOut), slices.DeleteFunc(slices.Sorted(maps.Keys(got)), isLeftOut))

		withoutKey := map[string]map[string]bool{}
		for place, causes := range got {
			if isLeftOut(place) {
				continue
			}
			if compared++; len(causes) == 0 {
				t.Errorf("%s has no cause in %s", place, text)
			} else if key := causes[0].Key; len(causes) == 1 {
				if withoutKey[key] == nil {
					withoutKey[key] = changedPlaces(before, helmsObjects(s, chart, values.Without(edits, values.ParsePath(key))))
				}
				if undone++; withoutKey[key][place] {
					t.Errorf("%s still differs without its cause %s in %s", place, key, text)
				}
			}
		}
	}
	return compared, undone
}

// isAmong leaves out a chart's tests, whose names are often random.
func isAmong(place string, renders ...[]manifest.Object) bool {
	name, _, _ := strings.Cut(place, " ")
	return slices.ContainsFunc(slices.Concat(renders...), func(o manifest.Object) bool { return o.ID().String() == name })
}

func TestReviewAgreesWithHelm(t *testing.T) {
	eachHelm(t, func(t *testing.T, s *testenv.Sandbox, _ int) {
		s.CopyLab()
		if compared, undone := checkRandomReviews(t, s, "./platform", 3); compared < 6 || undone < 6 {
			t.Errorf("only %d places were compared, and %d undone", compared, undone)
		}
	})
}

func TestCorpusReviewAgreesWithHelm(t *testing.T) {
	compared, undone := 0, 0
	for i, chart := range wholeCharts(t) {
		t.Run(filepath.Base(chart), func(t *testing.T) {
			places, causes := checkRandomReviews(t, testenv.NewHelmUser(t, 3+i%2), chart, 3)
			compared, undone = compared+places, undone+causes
		})
	}
	if t.Logf("%d places were compared, and %d undone", compared, undone); undone == 0 {
		t.Error("no cause was undone")
	}
}

// BenchmarkReview has the apps of BenchmarkLintRepository. The one app that is edited uses kube-prometheus-stack.
func BenchmarkReview(b *testing.B) {
	s := testenv.NewHelmUser(b, 4)
	templates := writeHundredApps(b, s)
	s.CommitAll()
	const line = "helm valtrace review --base HEAD --from apps --offline --fail-on never"
	review := command(s, line)
	edit := func(file, line string) {
		s.Run("git", "checkout", "-q", ".")
		text, _ := os.ReadFile(filepath.Join(s.Dir, file)) // it was just written
		s.Write(file, string(text)+"\n"+line+"\n")
	}
	b.Run("one-app", func(b *testing.B) {
		i := slices.IndexFunc(templates, func(line string) bool { return strings.Contains(line, "kube-prometheus-stack") })
		if i < 0 {
			b.Skip("VALTRACE_CORPUS has no kube-prometheus-stack")
		}
		edit(fmt.Sprintf("values/app%d.yaml", i), "commonLabels: {team: shop}")
		if out := s.Run("sh", "-c", line); !strings.Contains(out, "99 apps are not touched") {
			b.Fatalf("the edit must reach one app:\n%s", out)
		}
		testenv.Race(b, review, command(s, templates[i]))
	})
	b.Run("all-apps", func(b *testing.B) {
		edit("common.yaml", "nameOverride: renamed")
		testenv.RaceSlowPeer(b, review, command(s, "sh -c", loopOver(slices.Concat(templates, templates))))
	})
}
