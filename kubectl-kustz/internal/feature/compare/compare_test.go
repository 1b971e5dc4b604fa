package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
)

const app = `name: app
generatorOptions: {hashSuffix: true}
service: {image: "app:1", envs: {configmaps: [c]}}
configmaps: {literals: [{name: c, pairs: {A: b}}]}
`

func TestEnvironments(t *testing.T) {
	files := apptest.Files{"kustz.yml": app}
	base, _ := apptest.Load(t, files)
	from := apptest.Objects(t, base)
	for set, want := range map[string]string{
		"name=app":         "",
		"namespace=prod":   "changed metadata.namespace; changed metadata.namespace; ",
		"service.ports=80": "added spec.ports; changed spec.template.spec.containers[0].ports; ",
		"configmaps.literals.c.pairs.A=new": "changed data.A; " +
			"changed spec.template.spec.containers[0].envFrom[0].configMapRef.name; ",
	} {
		p, _ := apptest.Load(t, files, set)
		flag, _, _ := strings.Cut("--set "+set, "=")
		got := ""
		for _, object := range compare.New(compare.Environments(from, apptest.Objects(t, p)), p.Causes).Objects {
			i := slices.IndexFunc(object.Fields, func(f objectdiff.Field) bool { return f.Field != "metadata.labels" })
			field := object.Fields[i]
			got += fmt.Sprintf("%s %s; ", object.Change, field.Field)
			if cause := manifest.FirstOrigin(field.Causes).String(); cause != flag {
				t.Errorf("%s: the cause of %s is %s", set, field.Field, cause)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", set, got, want)
		}
	}
}
