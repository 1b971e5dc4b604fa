package layer_test

import (
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

func read(t *testing.T, major int, flags target.Flags) (*layer.Stack, error) {
	folder := provenancetest.New(t, major, provenancetest.Files{"base.yaml": "list:\n- a\n- b\nname: x\n"})
	return folder.Read(folder.Engine, flags.WithFiles("base.yaml"))
}

func TestSetKeepsOrigins(t *testing.T) {
	for _, test := range []struct {
		flags  target.Flags
		key    string
		value  any
		origin string
	}{
		{target.Flags{}, "name", "x", "base.yaml:4"},
		{target.Flags{Set: []string{"a=1,name=2"}}, "name", int64(2), "--set name"},
		{target.Flags{Set: []string{"name=null"}}, "name", nil, "--set name"},
		{target.Flags{Set: []string{"list[1]=c"}}, "list", []any{"a", "c"}, "--set list[1]"},
		{target.Flags{SetString: []string{"name=2"}, Set: []string{"name=3"}}, "name", "2", "--set-string name"},
		{target.Flags{SetJSON: []string{`a={"b":1}`}}, "a.b", 1.0, "--set-json a"},
		{target.Flags{SetJSON: []string{`{"a":{"b":1}}`}}, "a.b", 1.0, "--set-json a.b"},
		{target.Flags{SetLiteral: []string{"name=1,b=2"}}, "name", "1,b=2", "--set-literal name"},
	} {
		stack, err := read(t, 4, test.flags)
		if err != nil {
			t.Fatal(err)
		}
		node := stack.Root.Find(values.ParsePath(test.key)...)
		provenancetest.Equal(t, fmt.Sprint(test.flags), []any{test.value, test.origin}, []any{node.Plain(), node.Origin.String()})
	}
}

func TestSetErrorsDoNotQuoteTheValue(t *testing.T) {
	for want, flags := range map[string]target.Flags{
		"--set password: a part of this flag is not KEY=VALUE":                   {Set: []string{"password=one,two"}},
		"--set name.deeper: name is a single value, where this flag needs a map": {Set: []string{"name.deeper=1"}},
		"--set name[0]: name is a single value, where this flag needs a list":    {Set: []string{"name[0]=1"}},
		"--set a: a value that starts with { is a list, and this one has no }":   {Set: []string{"a={one"}},
		"--set a[x]: Helm cannot read this key":                                  {Set: []string{"a[x]=1"}},
		"--set-json a: the value is not valid JSON":                              {SetJSON: []string{"a=one"}},
		"--set-json number 1: Helm 3 does not take a bare JSON object":           {SetJSON: []string{`{"a":1}`}},
	} {
		_, err := read(t, 3, flags)
		provenancetest.Equal(t, fmt.Sprint(flags), want, diag.From(err).Error())
	}
}

func TestOnlyHelm3RefusesAnUnclosedIndex(t *testing.T) {
	for _, flags := range []target.Flags{
		{Set: []string{"a[x=y"}}, {SetString: []string{"a[0=y"}}, {SetJSON: []string{"a[0=1"}}, {SetLiteral: []string{"a[0=y"}},
	} {
		for major, isRefused := range map[int]bool{3: true, 4: false} {
			if _, err := read(t, major, flags); (err != nil) != isRefused {
				t.Errorf("Helm %d, %+v: got %v", major, flags, err)
			}
		}
	}
}

func TestKeysThatMayBeTheRestOfASecret(t *testing.T) {
	for flag, want := range map[string][]string{
		"password=one,two=three":  {"two"},
		"two=three,password=one":  nil,
		"password=one,name=y":     nil, // an earlier layer has this key
		`password=one\,two=three`: nil,
	} {
		stack, err := read(t, 4, target.Flags{Set: []string{flag}})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, split := range stack.Splits {
			got = append(got, split.Path.String())
		}
		provenancetest.Equal(t, flag, want, got)
	}
}
