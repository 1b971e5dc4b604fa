package blocks

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// longManifests has blocks that are long enough to be cut, at several depths.
func longManifests() string {
	long := strings.Repeat("x", Small)
	return strings.ReplaceAll(`# a comment
kind: Pod
metadata:
  name: LONG
  labels: &labels
    a: LONG
spec:
  script: |+
    first: LONG
    # no comment

  selector: *labels
  containers:
  - name: LONG
    args:
      - LONG
      - "quoted
        text: LONG"
  - name: second
    env: [{name: a},
      {name: LONG}]
---
kind: Service
spec:
  ports:
    - port: 1
      name: LONG
    - port: 2
`, "LONG", long)
}

func TestBlocksReadAsTheParserDoes(t *testing.T) {
	asText := func(scalar *values.Node) any { return scalar.Text }
	t.Run("by nodes", func(t *testing.T) {
		compareWithWhole(t, ByNodes(asText), func(text string) (trees []map[string]any, _ error) {
			roots, _, err := values.Parse(source.Span{Data: []byte(text)})
			for _, root := range slices.DeleteFunc(roots, (*values.Node).IsLeaf) {
				trees = append(trees, root.PlainBy(asText).(map[string]any))
			}
			return trees, err
		})
	})
	t.Run("as kubectl", func(t *testing.T) {
		compareWithWhole(t, AsKubectl, func(text string) ([]map[string]any, error) {
			objects, err := manifest.Parse([]byte(text))
			return lists.Map(objects, func(object manifest.Object) map[string]any { return object }), err
		})
	})
}

func TestACacheParsesOnlyWhatIsNew(t *testing.T) {
	var cache Cache
	parsed := 0
	counting := func(text string) any {
		parsed += len(text)
		return AsKubectl(text)
	}
	render := func(name string) string {
		return "name: " + name + "\ndata: " + strings.Repeat("x", worthLearning) + "\n"
	}
	if _, ok := cache.Documents("a.yaml", render("first"), counting); ok {
		t.Error("the first text is learned")
	}
	cache.Documents("a.yaml", render("second"), counting)
	parsed = 0
	documents, _ := cache.Documents("a.yaml", render("third"), counting)
	if len(documents) != 1 || documents[0]["name"] != "third" || parsed != len("name: third\n") {
		t.Errorf("%d bytes are parsed for %.40v", parsed, documents)
	}
}

func compareWithWhole(t *testing.T, parser Parser, parse func(string) ([]map[string]any, error)) {
	strays := []string{
		"", "# c", "\t", "k: v", "k:", "- i", "-", "- k: v", "name: twice", `"q": v`, `k: "open`, `shut"`, "k: [", "]",
		"k: |", "k: >2-", "k: &labels v", "k: *labels", "<<: *labels", "<<: {name: m}", "? k", ": v", "k: !!str", "text",
		"---", "--- # c", "--- k", "...", "%YAML 1.1", "k: v\r", "k: a\u2028b: c", "!!set", "&anchor", "null: ~", "{}",
		"on:", "No:", "k: 0o17", "k: .inf",
	}
	text, random := longManifests(), rand.New(rand.NewPCG(1, 2))
	known, read := Learn(text, parser), 0
	for range 3000 {
		lines := strings.Split(text, "\n")
		for range 1 + random.IntN(2) {
			at := random.IntN(len(lines))
			stray := strings.Repeat("  ", random.IntN(4)) + strays[random.IntN(len(strays))]
			lines = slices.Replace(lines, at, at+random.IntN(2), stray)
		}
		changed := strings.Join(lines, "\n")
		got, ok := known.Documents(changed)
		if !ok {
			continue
		}
		read++
		want, err := parse(changed)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v %s in:\n%s", err, diff, changed)
		}
	}
	if read < 300 {
		t.Errorf("only %d texts were read in parts", read)
	}
}
