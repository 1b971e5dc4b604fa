package probe

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/kube/manifest"
)

// longManifests has blocks that are long enough to be cut, at several depths.
func longManifests() string {
	long := strings.Repeat("x", smallBlock)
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

func treesOf(documents []*document) (trees []manifest.Object) {
	for _, one := range documents {
		trees = append(trees, one.tree)
	}
	return trees
}

func TestBlocksReadAsTheParserDoes(t *testing.T) {
	strays := []string{
		"", "# c", "\t", "k: v", "k:", "- i", "-", "- k: v", "name: twice", `"q": v`, `k: "open`, `shut"`, "k: [", "]",
		"k: |", "k: >2-", "k: &labels v", "k: *labels", "<<: *labels", "<<: {name: m}", "? k", ": v", "k: !!str", "text",
		"---", "--- # c", "--- k", "...", "%YAML 1.1", "k: v\r", "k: a\u2028b: c", "!!set", "&anchor", "null: ~", "{}",
	}
	text, random := longManifests(), rand.New(rand.NewPCG(1, 2))
	known, read := blocksOf(text), 0
	for range 3000 {
		lines := strings.Split(text, "\n")
		for range 1 + random.IntN(2) {
			at := random.IntN(len(lines))
			stray := strings.Repeat("  ", random.IntN(4)) + strays[random.IntN(len(strays))]
			lines = slices.Replace(lines, at, at+random.IntN(2), stray)
		}
		changed := strings.Join(lines, "\n")
		got, ok := known.documents(changed)
		if !ok {
			continue
		}
		read++
		want, err := parse(changed)
		if diff := cmp.Diff(treesOf(want), treesOf(got)); err != nil || diff != "" {
			t.Fatalf("%v %s in:\n%s", err, diff, changed)
		}
	}
	if read < 300 {
		t.Errorf("only %d texts were read in parts", read)
	}
}
