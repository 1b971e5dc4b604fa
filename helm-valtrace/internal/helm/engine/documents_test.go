package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

func TestSplitCutsWhereHelmDoes(t *testing.T) {
	pieces := []string{"---", "-", "\n", "\n", "\r\n", " ", "\t", "a: 1", "# c"}
	for seed := range uint64(5000) {
		random, text := rand.New(rand.NewPCG(seed, 1)), ""
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		byName := releaseutil.SplitManifests(text)
		var want []string
		for i := range len(byName) {
			want = append(want, strings.TrimSpace(byName[fmt.Sprint("manifest-", i)]))
		}
		if got := engine.Split(text); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, and in Helm %q", text, got, want)
		}
	}
}
