package probe

import "testing"

func TestFailedTemplate(t *testing.T) {
	folders := map[string]string{"app": "my app/", "app/charts/hot": "db.tgz!db/"}
	for message, want := range map[string]string{
		"execution error at (app/templates/f.yaml:3:40): see app/templates/g.yaml": "my app/templates/f.yaml:3",
		`parse error at (app/templates/a b.yaml:2): function "x" not defined`:      "my app/templates/a b.yaml:2",
		`template: app/charts/hot/templates/d.yaml:5:12: executing "x"`:            "db.tgz!db/templates/d.yaml:5",
		"app/templates/sub/d.yaml:5:12\n  executing":                               "my app/templates/sub/d.yaml:5",
		"YAML parse error on app/templates/d.yaml: error converting: line 9":       "my app/templates/d.yaml",
		"other/templates/d.yaml:1: failed":                                         "",
	} {
		if got := failedTemplate(message, folders).String(); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestNote(t *testing.T) {
	for _, test := range []struct {
		effect Effect
		value  any
		want   string
	}{
		{Effect{Field: "spec.replicas"}, 1, ""},
		{Effect{Field: "spec.tolerations", Absent: true}, []any{}, "another value would set it"},
		{Effect{Absent: true}, false, "switched off"},
		{Effect{}, true, "switched on"},
		{Effect{Absent: true}, "", "another value would create it"},
		{Effect{}, "redis", "another value would remove it"},
	} {
		if got := test.effect.Note(test.value); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
