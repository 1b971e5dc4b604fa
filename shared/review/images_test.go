package review

import (
	"fmt"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
)

func TestImages(t *testing.T) {
	pod := func(name, container, image string) manifest.Object {
		const text = "{kind: Pod, metadata: {name: %s}, spec: {containers: [{name: %s, image: '%s'}]}}"
		return manifest.ObjectsIn(fmt.Sprintf(text, name, container, image))[0]
	}
	for want, pairs := range map[string][]manifest.Pair{
		"[{a:1 a:2}]":         {{From: pod("p", "c", "a:1"), To: pod("p", "c", "a:2")}},
		"[]":                  {{From: pod("p", "c", "a:1"), To: pod("p", "renamed", "a:1")}},
		"[{h:5/a:1 h:5/a@d}]": {{To: pod("new", "c", "h:5/a@d")}, {From: pod("old", "c", "h:5/a:1")}},
		"[{ b:1} {a:1 }]":     {{To: pod("new", "c", "b:1")}, {From: pod("old", "c", "a:1")}},
	} {
		if got := fmt.Sprint(App{Objects: objectdiff.Compare(pairs, objectdiff.NoCauses)}.images()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
