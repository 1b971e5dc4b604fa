package baseline_test

import (
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/feature/lint/baseline"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

func finding(file string, line int, rule, key string) *diag.Finding {
	return diag.Warnf(diag.InFile(file).At(line, 1), "the value is hunter2").Under(rule, key)
}

// testdata/frozen-v1.json is frozen: every later release must read it as this test says.
func TestOnlyNewFindingsAreLeft(t *testing.T) {
	file, err := workspace.Current().Read("testdata/frozen-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	b, err := baseline.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	missing := func(line int) *diag.Finding { return finding("apps/shop.yaml", line, "missing-values-file", "") }
	known := diag.List{finding("values/prod.yaml", 40, "unknown-key", "replicaz"), missing(3), missing(4)}
	for name, c := range map[string]struct {
		findings diag.List
		left     int
	}{
		"the same, on other lines": {known, 0},
		"fewer":                    {known[:2], 0},
		"another key":              {append(slices.Clone(known), finding("values/prod.yaml", 41, "unknown-key", "imag")), 1},
		"another file":             {diag.List{finding("values/dev.yaml", 40, "unknown-key", "replicaz")}, 1},
		"one more alike":           {append(slices.Clone(known), missing(5)), 3},
	} {
		if left := b.Subtract(c.findings); len(left) != c.left {
			t.Errorf("%s: %v", name, left)
		}
	}
	if data, err := baseline.Of(known).Data(); err != nil || string(data) != file.Text() {
		t.Errorf("%v, written as:\n%s", err, data)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2}`: "this is 2", "<<<<<<< HEAD": "not a baseline", `{"findings": []}`: "not a baseline",
	} {
		if _, err := baseline.Parse(&source.File{Data: []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
