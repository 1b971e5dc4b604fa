package risk_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/risk"
)

func TestPodsThatKeepOldConfig(t *testing.T) {
	const (
		all    = "envFrom: [{configMapRef: {name: c}}],"
		volume = "volumes: [{name: v, configMap: {name: c}}],"
	)
	key := func(name string) string {
		return deployment("", "", "env: [{name: X, valueFrom: {configMapKeyRef: {name: c, key: "+name+"}}}],")
	}
	reloaded := func(annotation string) string {
		return strings.Replace(deployment("", "", all), "name: web", "name: web, annotations: {"+annotation+"}", 1)
	}
	for name, c := range map[string]struct {
		from, to string
		isStale  bool
	}{
		"all variables":       {from: deployment("", "", all), isStale: true},
		"the changed key":     {from: key("A"), isStale: true},
		"another key":         {from: key("B")},
		"a mount":             {from: deployment("", volume, "volumeMounts: [{name: v}],")},
		"a subPath":           {from: deployment("", volume, "volumeMounts: [{name: v, subPath: A}],"), isStale: true},
		"only scaled":         {deployment("replicas: 1,", "", all), deployment("replicas: 2,", "", all), true},
		"restarted anyway":    {from: deployment("", "", all), to: deployment("", "", all+"args: [a],")},
		"no pods":             {from: deployment("replicas: 0,", "", all)},
		"a job":               {from: strings.Replace(deployment("", "", all), "apps/v1, kind: Deployment", "batch/v1, kind: Job", 1)},
		"reloaded":            {from: reloaded("reloader.stakater.com/auto: 'true'")},
		"reloaded by name":    {from: reloaded("configmap.reloader.stakater.com/reload: 'b, c'")},
		"another is reloaded": {from: reloaded("secret.reloader.stakater.com/reload: c"), isStale: true},
	} {
		if c.to == "" {
			c.to = c.from
		}
		edit := change(t, c.from+object("v1", "ConfigMap", "c", "data: {A: old, B: b}"),
			c.to+object("v1", "ConfigMap", "c", "data: {A: new, B: b}"))
		found := risk.FindStaleConfig(edit, edit.Pairs)
		if isNamed := len(found) == 1 && strings.Contains(found[0].Message, "Deployment/web"); isNamed != c.isStale {
			t.Errorf("%s: got %v", name, found)
		}
	}
}
