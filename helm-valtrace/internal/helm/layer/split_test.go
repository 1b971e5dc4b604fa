package layer

import (
	"slices"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

func TestSplitCutsWhereHelmStartsANewKey(t *testing.T) {
	for _, test := range []struct {
		kind diag.Kind
		flag string
		want []string
	}{
		{diag.Set, "a=1,b.c=2", []string{"a=1,", "b.c=2"}},
		{diag.Set, `a=1\,2,b\=c=3`, []string{`a=1\,2,`, `b\=c=3`}},
		{diag.Set, "a={1,2},b=", []string{"a={1,2},", "b="}},
		{diag.Set, "a={1,b=2", []string{"a={1,b=2"}},
		{diag.Set, "a=1,rest,b=2", []string{"a=1,", "rest,b=2"}},
		{diag.SetJSON, `a={"x":1,"y":","} ,b=[1,2]`, []string{`a={"x":1,"y":","} ,`, "b=[1,2]"}},
		{diag.SetJSON, "a=,b=1", []string{"a=,", "b=1"}},
		{diag.SetLiteral, "a=1,b=2", []string{"a=1,b=2"}},
	} {
		var got []string
		for _, one := range split(test.kind, test.flag) {
			got = append(got, one.text)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("--%s %s: got %q, want %q", test.kind, test.flag, got, test.want)
		}
	}
}

func TestParseKey(t *testing.T) {
	for _, test := range []struct {
		kind  diag.Kind
		key   string
		path  values.Path
		index int
	}{
		{diag.Set, `a.b\.c`, values.Path{"a", "b.c"}, -1},
		{diag.Set, "a.b[2].c[0]", values.Path{"a", "b"}, 2},
		{diag.Set, `a\[2]`, values.Path{"a[2]"}, -1},
		{diag.SetLiteral, `a\.b`, values.Path{`a\`, "b"}, -1},
	} {
		if path, index := parseKey(test.kind, test.key); !slices.Equal(path, test.path) || index != test.index {
			t.Errorf("--%s %s: got %q and index %d", test.kind, test.key, []string(path), index)
		}
	}
}
