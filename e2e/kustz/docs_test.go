package kustz

import (
	"regexp"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestDocs(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.Docs(t, testenv.Path("docs", "reference", "kustz-yml.md"), s.Dir)
}

func TestDocsWithControllers(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	cluster.StartControllers(t)
	first, second := newSandbox(t), newSandbox(t)
	first.Setenv("KUBECONFIG", cluster.Kubeconfig)
	first.Docs(t, testenv.Path("docs", "guides", "kustz.md"), first.Dir)
	second.Setenv("KUBECONFIG", cluster.Kubeconfig)
	second.CopyIn(testenv.Path("examples", "kustz", "hello"), ".")
	second.Docs(t, testenv.Path("docs", "guides", "operating.md"), second.Dir)
}

type schema struct {
	Description             string
	Properties, Definitions map[string]schema
}

// ownFields lists the names of the fields, without those inside Kubernetes' own shapes.
func (s schema) ownFields() (names []string) {
	for name, field := range s.Properties {
		// A field without a description refers to one that has it.
		if field.Description != "" && !strings.HasPrefix(field.Description, "As in Kubernetes: ") {
			names = append(names, name)
		}
	}
	for _, definition := range s.Definitions {
		names = append(names, definition.ownFields()...)
	}
	return names
}

func TestDefaultHasEveryField(t *testing.T) {
	s := newSandbox(t)
	fields, commented := testenv.Decode[schema](t, s.Run(plugin, "schema")).ownFields(), s.Run(plugin, "default")
	if len(fields) < 50 {
		t.Fatalf("the schema has only %v", fields)
	}
	for _, name := range fields {
		if !regexp.MustCompile(`\b` + name + `:`).MatchString(commented) {
			t.Errorf("kubectl kustz default lacks %s", name)
		}
	}
}
