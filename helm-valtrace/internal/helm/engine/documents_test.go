package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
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

func TestPinnedDocumentsLeaveOutAHookThatHelmDoesNotKnow(t *testing.T) {
	hook := func(event string) string { return "metadata: {annotations: {helm.sh/hook: " + event + "}}" }
	folder := provenancetest.New(t, 4, provenancetest.Files{
		"app/templates/a.yaml":    hook("crd-install") + "\n---\n" + hook("pre-install"),
		"app/templates/NOTES.txt": "text",
	})
	got, err := engine.PinnedDocuments(folder.Engine, folder.Chart().Chart, nil, engine.RenderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	provenancetest.Equal(t, "the documents", []engine.Manifest{{File: "app/templates/a.yaml", Text: hook("pre-install")}}, got)
}
