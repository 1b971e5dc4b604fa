package spec_test

import (
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

func TestTheOrderOfExtendedFiles(t *testing.T) {
	for want, files := range map[string]apptest.Files{
		"a.yml a.prod.yml b.yml kustz.yml kustz.prod.yml": {
			"kustz.yml": "extends: [a.yml, b.yml]", "a.yml": "", "a.prod.yml": "", "b.yml": "", "kustz.prod.yml": "",
		},
		"d/base.yml d/a.yml b.yml kustz.yml kustz.prod.yml": { // a file that two others extend is read once
			"kustz.yml": "Extends: [d/a.yml, b.yml]", "kustz.prod.yml": "extends: [kustz.yml]",
			"d/a.yml": "extends: [base.yml]", "b.yml": "extends: [./d/../d/base.yml]", "d/base.yml": "",
		},
		"kustz.yml big.yml big.prod.yaml kustz.prod.yml": {
			"kustz.yml": "", "kustz.prod.yml": "extends: [big.yml]", "big.yml": "", "big.prod.yaml": "",
		},
	} {
		config, err := load(t, files, spec.Layers{Env: "prod"})
		testenv.Check(t, err)
		if got := strings.Join(config.Files, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadExtends(t *testing.T) {
	for text, want := range map[string]string{
		"extends: [kustz.yml]":                                "error extends kustz.yml:1",
		"extends: [d/loop.yml]":                               "error extends d/loop.yml:3",
		"extends: [d/lop.yml]":                                "error unreadable kustz.yml:1",
		"extends: [d]":                                        "error unreadable kustz.yml:1",
		"extends: [../outside.yml]":                           "error outside-root kustz.yml:1",
		"extends: [file:///a.yml]":                            "error unreadable kustz.yml:1",
		"extends: d/loop.yml":                                 "error type kustz.yml:1",
		"extends+: [d/loop.yml]":                              "error type kustz.yml:1",
		"sidecars+: [{name: a}]":                              "error type kustz.yml:1",
		"service: {image+: a}":                                "error type kustz.yml:1",
		"service: {args+: {a: b}}":                            "error type kustz.yml:1",
		"extends: [d/patched.yml]\npatches: [{path: b}]":      "warning replaced-list kustz.yml:2",
		"extends: [d/patched.yml]\npatches: [{path: d/a}]":    "",
		"extends: [d/patched.yml]\npatches: []\npatches+: []": "",
	} {
		config, err := load(t, apptest.Files{
			"kustz.yml": text, "d/loop.yml": "name: a\nextends:\n  - ../kustz.yml", "d/patched.yml": "patches: [{path: a}]",
		}, spec.Layers{})
		findings := diag.From(err)
		if err == nil {
			findings = config.Findings
		}
		if got := apptest.Summary(findings); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAddingToAList(t *testing.T) {
	for _, test := range []struct{ layer, set, want string }{
		{"service: {args: [c]}", "name=a", "c"},
		{"service: {args+: [c]}", "name=a", "a b c"},
		{"service: {Args+: [c]}", "service.args+=d", "a b c d"},
		{"service: {args+: [d], args: [c]}", "service.args+=[e, f]", "c d e f"},
		{"service: {args: null, args+: [c]}", "name=a", "c"},
		{"service: {args+: null}", "name=a", "a b"},
		{"service: null", "service.args+=c", "c"},
	} {
		files := apptest.Files{"kustz.yml": "service: {args: [a, b]}", "kustz.prod.yml": test.layer}
		config, err := load(t, files, spec.Layers{Env: "prod", Sets: []string{test.set}})
		testenv.Check(t, err)
		if got := strings.Join(spec.Strings(config.Spec.Service.Args), " "); got != test.want || config.Findings != nil {
			t.Errorf("%+v: got %q, with %v", test, got, config.Findings)
		}
	}
}
