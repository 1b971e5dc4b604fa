package valtrace_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// commonField is a field of a pod or of its main container. Each of its forms puts the number 4217 there.
type commonField struct {
	name string
	// keys matches the last names of the keys that are worth a render.
	keys  string
	forms []string
	in    func(pod manifest.Object) any
}

func commonFields() []commonField {
	ofPod := func(path ...string) func(manifest.Object) any {
		return func(pod manifest.Object) any { value, _ := values.Lookup(pod, path); return value }
	}
	ofContainer := func(name string) func(manifest.Object) any {
		return func(pod manifest.Object) any { return append(pod.Items("spec", "containers"), nil)[0][name] }
	}
	return []commonField{
		{"tolerations", "toleration", []string{`[{"key": "a4217", "operator": "Exists"}]`}, ofPod("spec", "tolerations")},
		{"nodeSelector", "selector", []string{`{"pool": "a4217"}`}, ofPod("spec", "nodeSelector")},
		{"affinity", "affinity", []string{`{"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a4217"}]}}`},
			ofPod("spec", "affinity", "podAffinity")},
		{"priorityClassName", "priority", []string{`"a4217"`}, ofPod("spec", "priorityClassName")},
		{"volumes", "volumes", []string{`[{"name": "a4217", "emptyDir": {}}]`}, ofPod("spec", "volumes")},
		{"template.metadata.annotations", "annotations", []string{`{"a": "a4217"}`}, ofPod("metadata", "annotations")},
		{"template.metadata.labels", "labels", []string{`{"a": "a4217"}`}, ofPod("metadata", "labels")},
		{"resources", "resources", []string{`{"limits": {"memory": "4217Mi"}}`}, ofContainer("resources")},
		{"env", "env|vars", []string{`[{"name": "A", "value": "a4217"}]`, `{"A": "a4217"}`}, ofContainer("env")},
		{"volumeMounts", "mounts", []string{`[{"name": "a", "mountPath": "/a4217"}]`}, ofContainer("volumeMounts")},
	}
}

type whereReport struct {
	Keys []struct {
		Key, Example string
		Objects      []string
	}
}

// pods renders with the real Helm, and returns each workload's pod template. It is empty if Helm refuses the values.
func pods(s *testenv.Sandbox, chart, text string) map[string]manifest.Object {
	s.Write("tried.yaml", text)
	objects, _ := manifest.Parse([]byte(s.Try("helm", "template", chart, "-f", "tried.yaml", "--skip-tests").Stdout))
	found := map[string]manifest.Object{}
	for _, object := range objects {
		if pod := object.Map("spec", "template"); pod != nil && object.Text("apiVersion") != "" {
			found[object.ID().String()] = pod
		}
	}
	return found
}

// documentedKeys lists the keys and the maps of a chart's values.yaml, and of those in its folder charts.
func documentedKeys(t *testing.T, chart string, at values.Path) []values.Path {
	t.Helper()
	var defaults tree
	data, _ := os.ReadFile(filepath.Join(chart, "values.yaml")) // a library may have none
	if err := yaml.Unmarshal(data, &defaults); err != nil {
		t.Fatal(err)
	}
	var keys []values.Path
	values.Walk(defaults, func(key values.Path, _ any) {
		for depth := range key {
			keys = append(keys, at.Child(key[:depth+1]...))
		}
	})
	subcharts, _ := filepath.Glob(filepath.Join(chart, "charts", "*", "Chart.yaml"))
	for _, file := range subcharts {
		keys = append(keys, documentedKeys(t, filepath.Dir(file), at.Child(filepath.Base(filepath.Dir(file))))...)
	}
	slices.SortFunc(keys, slices.Compare)
	return slices.CompactFunc(keys, values.Path.Equal)
}

// rightKeys returns, for each workload, the documented keys that set its field and that of the fewest other workloads.
// It asks only the real Helm, with one key at a time.
func rightKeys(s *testenv.Sandbox, chart string, keys []values.Path, field commonField) map[string][]string {
	right, fewest := map[string][]string{}, map[string]int{}
	worthTrying := regexp.MustCompile("(?i)" + field.keys)
	for _, key := range keys {
		var reached []string
		for i := 0; i < len(field.forms) && reached == nil && worthTrying.MatchString(key[len(key)-1]); i++ {
			text, _ := json.Marshal(values.Put(nil, key, json.RawMessage(field.forms[i]))) // the table is valid
			for workload, pod := range pods(s, chart, string(text)) {
				// A map that a template has printed as text is no variable.
				if got, _ := json.Marshal(field.in(pod)); regexp.MustCompile(`"/?a?4217(Mi)?"`).Match(got) {
					reached = append(reached, workload)
				}
			}
		}
		for _, workload := range reached {
			if right[workload] == nil || len(reached) < fewest[workload] {
				right[workload], fewest[workload] = nil, len(reached)
			}
			if len(reached) == fewest[workload] {
				right[workload] = append(right[workload], key.String())
			}
		}
	}
	return right
}

// TestWhereFindsTheRightKey is the measurement in docs/measurements.md. WHERE_CHARTS names the charts of VALTRACE_CORPUS.
func TestWhereFindsTheRightKey(t *testing.T) {
	names := strings.Fields(os.Getenv("WHERE_CHARTS"))
	if len(names) == 0 {
		t.Skip("WHERE_CHARTS names no chart")
	}
	s := testenv.NewHelmUser(t, 4)
	count := map[string]int{}
	for _, name := range names {
		chart := filepath.Join(os.Getenv("VALTRACE_CORPUS"), name)
		before, keys := pods(s, chart, "{}"), documentedKeys(t, chart, nil)
		for _, field := range commonFields() {
			right := rightKeys(s, chart, keys, field)
			for _, workload := range slices.Sorted(maps.Keys(before)) {
				got := testenv.Decode[whereReport](t,
					s.Run("helm-valtrace", "where", field.name, chart, "--object", workload, "--offline", "-o", "json"))
				outcome := judgeAnswer(got, right[workload])
				count[outcome]++
				if outcome != "first" && outcome != "no key" {
					t.Logf("%s, %s of %s: %s; want %v, got %v", name, field.name, workload, outcome, right[workload], got.names())
				}
				if len(got.Keys) > 0 && !showsExample(pods(s, chart, got.Keys[0].Example)[workload]) {
					t.Errorf("%s, %s of %s: Helm does not show this example:\n%s", name, field.name, workload, got.Keys[0].Example)
				}
			}
		}
	}
	t.Log(count)
	if found := count["first"] + count["second or third"]; found == 0 || found < 19*count["missed"] {
		t.Error("the right key is among the first three in under 95%")
	}
}

func (r whereReport) names() []string {
	var names []string
	for _, answer := range r.Keys {
		names = append(names, answer.Key)
	}
	return names
}

func judgeAnswer(got whereReport, right []string) string {
	place := slices.IndexFunc(got.names(), func(key string) bool { return slices.Contains(right, key) })
	switch {
	case len(right) == 0 && len(got.Keys) == 0:
		return "no key"
	case len(right) == 0:
		return "only where has a key"
	case place == 0:
		return "first"
	case place == 1 || place == 2:
		return "second or third"
	}
	return "missed"
}

// showsExample looks for the values that where's examples have.
func showsExample(pod manifest.Object) bool {
	return regexp.MustCompile(`\bmy-[a-z]|640Mi`).MatchString(fmt.Sprint(pod))
}

func BenchmarkWhere(b *testing.B) {
	s, chart := testenv.NewHelmUser(b, 4), prometheusStack(b, wholeCharts(b))
	args := []string{chart, "-f", filepath.Join(chart, "ci", "03-non-defaults-values.yaml")}
	for name, question := range map[string]string{
		"tolerations": "tolerations", "annotations": "annotations",
		"one-object": "env --object Deployment/*-operator", "no-key": "hostPID --object Deployment/*-operator",
	} {
		b.Run(name, func(b *testing.B) {
			testenv.Race(b, command(s, "helm-valtrace where "+question, args...), command(s, "helm template --kube-version 1.34.0", args...))
		})
	}
}
