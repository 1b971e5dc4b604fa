package change

import (
	"cmp"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func TestPairs(t *testing.T) {
	// An app is spelt ID/RELEASE/CHART.
	apps := func(text string) (apps []target.Target) {
		for word := range strings.FieldsSeq(text) {
			part := strings.Split(word, "/")
			apps = append(apps, target.Target{ID: part[0], Name: part[1], Chart: target.Chart{Reference: part[2]}})
		}
		return apps
	}
	for _, test := range []struct{ name, before, after, want string }{
		{"by ID, whatever else changes", "a/web/x b/db/y", "b/web/x a/db/y", "a>a b>b"},
		{"one release under another ID", "a/web/x", "b/web/y", "a>b"},
		{"one declaration under another name", "a/web/x", "b/site/x", "a>b"},
		{"nothing in common", "a/web/x", "b/db/y", "a> >b"},
		{"two candidates", "a/web/x", "b/web/x c/web/x", "a> >b >c"},
		{"a rival that is paired by ID", "a/web/x c/web/x", "b/web/x c/web/x", "a>b c>c"},
	} {
		var got []string
		for _, pair := range new(Change).pair(apps(test.before), apps(test.after)) {
			got = append(got, cmp.Or(pair.From, &target.Target{}).ID+">"+cmp.Or(pair.To, &target.Target{}).ID)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", test.name, got, test.want)
		}
	}
}

func TestSameLayer(t *testing.T) {
	text := func(data string, line int) target.Layer {
		return target.Layer{Text: &source.Span{Data: []byte(data), Origin: diag.InFile("app.yaml").At(line, 0)}}
	}
	tree := func(value, file string) target.Layer {
		return target.Layer{Values: values.FromPlain(map[string]any{"a": value}, diag.InFile(file))}
	}
	for _, test := range []struct {
		name     string
		old, now target.Layer
		isSame   bool
	}{
		{"a block that has moved", text("a: b", 1), text("a: b", 9), true},
		{"a block that is edited", text("a: b", 1), text("a: c", 1), false},
		{"values that have moved", tree("b", "x"), tree("b", "y"), true},
		{"values that are edited", tree("b", "x"), tree("c", "x"), false},
		{"a block that becomes values", text("a: b", 1), tree("b", "x"), false},
		{"another file", target.Layer{File: "x"}, target.Layer{File: "y"}, false},
		{"a file that becomes optional", target.Layer{File: "x"}, target.Layer{File: "x", Optional: true}, false},
	} {
		if sameLayer(test.old, test.now) != test.isSame {
			t.Errorf("%s: want %v", test.name, test.isSame)
		}
	}
}

func TestArchivesThatTheBaseMayBorrow(t *testing.T) {
	for name, want := range map[string]bool{
		"redis-1.2.3.tgz": true, "redis-2.0.0.tgz": false, "redis-ha-1.2.3.tgz": false, "redis-1.2.3": false,
	} {
		if isArchiveOf(dependency{Name: "redis", Version: "^1.2.0"}, name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
