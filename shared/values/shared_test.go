package values_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

func TestASharedRewriteKeepsEveryEdit(t *testing.T) {
	edits := map[string]func(*values.Node){
		"Kind":     func(n *values.Node) { n.Kind = values.Null },
		"Value":    func(n *values.Node) { n.Value = 1.0 },
		"Text":     func(n *values.Node) { n.Text = "01" },
		"Quoted":   func(n *values.Node) { n.Quoted = true },
		"Tag":      func(n *values.Node) { n.Tag = "!!int" },
		"Anchor":   func(n *values.Node) { n.Anchor = "a" },
		"Items":    func(n *values.Node) { n.Items = []*values.Node{{}} },
		"Fields":   func(n *values.Node) { n.Fields = map[string]*values.Node{"a": {}} },
		"Origin":   func(n *values.Node) { n.Origin.Line++ },
		"ValueAt":  func(n *values.Node) { n.ValueAt.Line++ },
		"Replaced": func(n *values.Node) { n.Replaced = []*values.Node{{}} },
		"Uses":     func(n *values.Node) { n.Uses = []values.Use{{}} },
		"Alias":    func(n *values.Node) { n.Alias = &values.Alias{} },
	}
	for field := range reflect.TypeFor[values.Node]().Fields() {
		if edits[field.Name] == nil {
			t.Fatalf("%s is not tested", field.Name)
		}
		edit := func(n *values.Node) {
			if n.Value == int64(1) {
				edits[field.Name](n)
			}
		}
		tree := values.FromPlain(map[string]any{"edited": []any{int64(1)}, "kept": []any{"a"}}, diag.InFile("a.yaml"))
		got := values.RewriteShared(tree, edit)
		if diff := cmp.Diff(values.Rewrite(tree, edit), got); diff != "" || got.Fields["kept"] != tree.Fields["kept"] {
			t.Errorf("%s: the edit is lost, or the rest is copied\n%s", field.Name, diff)
		}
	}
}

func TestASharedRebindCopiesItsRootAndWhatChanges(t *testing.T) {
	plain := func(tag string) any { return map[string]any{"image": map[string]any{"tag": tag}, "ports": []any{80.0}} }
	tree := values.FromPlain(plain("v1"), diag.InFile("a.yaml"))
	mark := func(_ values.Path, _, now *values.Node) { now.Origin.Via = diag.ViaPatch }
	for _, tag := range []string{"v1", "v2"} {
		got := values.RebindShared(plain(tag), tree, mark)
		if diff := cmp.Diff(values.Rebind(plain(tag), tree, mark), got); diff != "" {
			t.Error(diff)
		}
		isImageShared := got.Fields["image"] == tree.Fields["image"]
		if got == tree || got.Fields["ports"] != tree.Fields["ports"] || isImageShared != (tag == "v1") {
			t.Errorf("%s: the wrong nodes are shared", tag)
		}
	}
}
