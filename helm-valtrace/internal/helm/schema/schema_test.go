package schema_test

import (
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
)

func withSchemaForA(t *testing.T, constraint, user string) *provenance.Trace {
	return provenancetest.New(t, 4, provenancetest.Files{
		"app/values.yaml":        "a: 1\n",
		"app/values.schema.json": `{"required": ["a"], "$defs": {"text": {"type": "string"}}, "properties": {"a": ` + constraint + `}}`,
		"v.yaml":                 user,
	}).Trace(target.Flags{Files: []string{"v.yaml"}})
}

func TestCheck(t *testing.T) {
	for _, test := range []struct{ constraint, user, want string }{
		{`{"type": "integer"}`, "a: 2", ""},
		{`{"$ref": "#/$defs/text"}`, "a: 2", "v.yaml:1:1: a is 2, and the schema wants the type string"},
		{`{"minimum": 2}`, "", "app/values.yaml:1:1: a is 1, and the schema wants at least 2"},
		{`{"enum": ["", "x"]}`, "a: z", `v.yaml:1:1: a is z, and the schema wants one of "", x`},
		{`{}`, "a: null", "v.yaml:1:1: this null removes a, which the schema requires"},
		{`{"required": ["b"]}`, "a: {c: 1}", "v.yaml:1:1: a.b is not set, and the schema requires it"},
		{`{"additionalProperties": false}`, "a:\n  c: 1", "v.yaml:2:3: the schema does not allow the key a.c"},
		{`{"items": {"maximum": 1}}`, "a:\n- 1\n- 2", "v.yaml:3:3: a[1] is 2, and the schema wants at most 1"},
		{`{"anyOf": [{"type": "string"}, {"minimum": 5}]}`, "a: 2", "v.yaml:1:1: a is 2, and the schema wants the type string, or at least 5"},
		{`{"$ref": "file:///other.json"}`, "a: 2", "app/values.schema.json: the schema refers to another that was not read, so it is not fully checked"},
	} {
		schemas := &schema.Set{Offline: true, Confined: true}
		provenancetest.Equal(t, test.constraint, test.want, schemas.Check(withSchemaForA(t, test.constraint, test.user), provenancetest.Show).Error())
	}
}

func TestConstraint(t *testing.T) {
	for _, test := range []struct{ constraint, key, want string }{
		{`{"type": "integer", "minimum": 1, "maximum": 9}`, "a", "required, integer, at least 1, at most 9"},
		{`{"oneOf": [{"$ref": "#/$defs/text"}, {"const": 1}]}`, "a", "required, string; or exactly 1"},
		{`{"additionalProperties": {"maxLength": 3}}`, "a.any", "maxLength 3"},
		{`{"patternProperties": {"^x": {"pattern": "y"}}}`, "a.x1", "matching y"},
		{`{"patternProperties": {"^x": {"pattern": "y"}}}`, "a.other", ""},
	} {
		chart, schemas := withSchemaForA(t, test.constraint, "").Chart.Chart, &schema.Set{Offline: true}
		provenancetest.Equal(t, test.constraint, test.want, schemas.Constraint(chart, values.ParsePath(test.key)))
		provenancetest.Equal(t, test.constraint+" knows "+test.key, test.want != "", schemas.Knows(chart, values.ParsePath(test.key)))
	}
}
