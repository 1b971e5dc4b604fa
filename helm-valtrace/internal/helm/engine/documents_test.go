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

func TestPinnedDocumentsAreThoseThatHelmTakes(t *testing.T) {
	hook := func(event string) string { return "metadata: {annotations: {helm.sh/hook: " + event + "}}" }
	const later = "kind: Later\nmetadata: {name: a}\nspec: ["
	for _, test := range []struct {
		template, want string
		fails          bool
	}{
		{template: hook("crd-install") + "\n---\n" + hook("pre-install"), want: hook("pre-install")},
		{template: "kind: Other\nmetadata: {name: a}\nspec: [", fails: true},
		{template: "kind: Later\nmetadata: {annotations: [a]}\nspec: {}", fails: true},
		{template: later, want: later},
	} {
		folder := provenancetest.New(t, 4, provenancetest.Files{
			"app/templates/a.yaml": test.template, "app/templates/NOTES.txt": "text",
		})
		isLater := func(text string) bool { return strings.HasPrefix(text, "kind: Later") }
		documents, err := engine.PinnedDocuments(folder.Engine, folder.Chart().Chart, nil, engine.RenderOptions{}, isLater)
		got := ""
		for _, document := range documents {
			got += document.Text
		}
		if got != test.want || (err != nil) != test.fails {
			t.Errorf("%q gives %q, %v", test.template, got, err)
		}
	}
}
