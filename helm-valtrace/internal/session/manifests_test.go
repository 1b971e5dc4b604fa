package session_test

import (
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
)

func TestWhichReleasesAnObjectGivesValuesTo(t *testing.T) {
	release := func(id, namespace string) target.Target {
		return target.Target{ID: id, DeclaredBy: []target.Declaration{{Object: "ConfigMap/values", Namespace: namespace}}}
	}
	s := &session.Session{Apps: []target.Target{release("shop", "shop"), release("blog", "blog"), release("any", "")}}
	for metadata, want := range map[string]string{
		"{name: values, namespace: shop}":  "shop any",
		"{name: values, namespace: other}": "shop blog any",
		"{name: values}":                   "shop blog any",
		"{name: other, namespace: shop}":   "",
	} {
		objects, err := provider.ObjectsOf(source.Span{Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: " + metadata)})
		got := strings.Join(lists.Map(s.MadeFrom(objects), func(t target.Target) string { return t.ID }), " ")
		if err != nil || got != want {
			t.Errorf("%s: %q, %v", metadata, got, err)
		}
	}
}
