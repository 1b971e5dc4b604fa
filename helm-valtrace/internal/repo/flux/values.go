package flux

import (
	"cmp"
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// reference is one item of valuesFrom, with what it leads to.
type reference struct {
	item  *values.Node
	layer target.Layer
	// text is the YAML of a layer without a targetPath, if that can be read.
	text *source.Span
	// data is the value for a targetPath.
	data *values.Node
}

func (r *release) layers() ([]target.Layer, error) {
	inline, err := r.inline()
	if err != nil {
		return nil, err
	}
	var references []reference
	for _, item := range r.object.ItemsAt("spec", "valuesFrom") {
		ref, err := r.reference(item)
		if err != nil {
			return nil, err
		}
		if ref != nil {
			references = append(references, *ref)
		}
	}
	return r.arrange(references, inline)
}

// inline returns the layer of spec.values, which has no Values if there are none.
func (r *release) inline() (target.Layer, error) {
	node := r.object.Find("spec", "values")
	switch {
	case node == nil || node.Kind == values.Null:
		return target.Layer{}, nil
	case node.Kind != values.Map:
		return target.Layer{}, diag.Errorf(node.Origin, "values is a map, and this is %s", node.Kind).
			Under(ruleCannotDeploy, "").
			Fix("write the keys directly below values:")
	}
	layer := target.Layer{Kind: diag.File, Name: "values", Origin: node.Origin}
	layer.Values = provider.WithFloats(r.withoutCiphertext(node, layer.Name))
	return layer, nil
}

// withoutCiphertext puts a placeholder for each value that SOPS has encrypted.
func (r *release) withoutCiphertext(node *values.Node, name string) *values.Node {
	return values.RewriteShared(node, func(n *values.Node) {
		if sops.IsCiphertext(n.Text) {
			n.Value, n.Text = target.Unknown, target.Unknown
			r.notes = append(r.notes, provider.EncryptedNote(name))
		}
	})
}

// reference returns nil for an optional key that is missing.
func (r *release) reference(item *values.Node) (*reference, error) {
	kind, key := item.TextAt("kind"), cmp.Or(item.TextAt("valuesKey"), "values.yaml")
	if kind != kindConfigMap && kind != kindSecret {
		return nil, diag.Errorf(item.Origin, "the kind of a valuesFrom is ConfigMap or Secret").
			Under(ruleCannotDeploy, "")
	}
	ref := &reference{item: item, layer: target.Layer{Kind: diag.File, Origin: item.Origin, Secret: kind == kindSecret}}
	ref.layer.Name = fmt.Sprintf("%s %s (%s)", kind, item.TextAt("name"), key)
	from := r.use(r.objects.find(r.object, kind, r.object.namespace(), item.TextAt("name")))
	if from == nil {
		r.missingObject(ref)
		return ref, nil
	}
	if from.err != nil {
		return nil, from.err
	}
	d, ok := from.datum(key)
	ref.layer.Name = fmt.Sprintf("%s %s (%s)", kind, from.DeclaredName, key)
	ref.layer.Secret = d.isSecret || d.isEncrypted
	r.secrets = append(r.secrets, from.build.inherited.secrets...)
	switch {
	case !ok && isTrue(item, "optional"):
		return nil, nil
	case !ok:
		r.missingKey(ref, from, key)
	case d.isEncrypted:
		r.cannotRead(ref, "it is encrypted with SOPS", d.node.Origin)
	case item.TextAt("targetPath") != "":
		ref.data = d.node
		r.add(from.build.variables.review(d.written, d.node))
	default:
		return ref, r.readValues(ref, d, from.build.variables)
	}
	return ref, nil
}

// cannotRead leaves a layer unread. A targetPath still tells which key it sets.
func (r *release) cannotRead(ref *reference, why string, origin diag.Origin) {
	if ref.item.TextAt("targetPath") == "" {
		ref.layer.Unreadable = why
		return
	}
	ref.data = values.FromPlain(target.Unknown, origin)
	r.notes = append(r.notes, fmt.Sprintf("The layer %s sets %s to a value that is not known: %s.",
		ref.layer.Name, ref.item.TextAt("targetPath"), why))
}

// readValues leaves the reading to Helm where that comes to the same, so that the layer stays a file.
func (r *release) readValues(ref *reference, d datum, v *variables) error {
	text := r.textOf(cmp.Or(d.written, d.node))
	written := text
	text.Data = []byte(d.node.Text)
	ref.text = &text
	isSubstituted := v != nil && d.written != d.node && strings.Contains(string(written.Data), "$")
	// Flux reads only the first document, and Helm 4 all of them.
	isFilled := isSubstituted || len(d.node.Uses) > 0
	if !isFilled && !strings.Contains(d.node.Text, "\n---") && !sops.HasCiphertext(text.Data) {
		if file := r.Workspace.Files.Lookup(text.Origin.Source); file != nil && string(file.Data) == d.node.Text {
			ref.layer.File, ref.layer.Name = file.Name, file.Name
		} else {
			ref.layer.Text = &text
		}
		return nil
	}
	root, err := provider.ReadYAML(text)
	if err != nil {
		return err
	}
	if isSubstituted {
		root = r.markSubstitutions(root, written, d, v)
	}
	root = root.WithUses(cmp.Or(d.written, d.node).Uses)
	if sops.IsEncrypted(root) {
		root = sops.Content(root)
		ref.layer.Secret = true
		if sops.IsWrapped(root) {
			ref.layer.Unreadable, ref.text = "it is encrypted with SOPS", nil
			return nil
		}
	}
	ref.layer.Values = r.withoutCiphertext(root, ref.layer.Name)
	return nil
}

func (r *release) textOf(node *values.Node) source.Span {
	text := node.Embedded(r.Workspace.Files)
	if text.Origin.Via == diag.ViaAnchor {
		text.Origin.Via = ""
	}
	return text
}

func (r *release) markSubstitutions(root *values.Node, written source.Span, d datum, v *variables) *values.Node {
	before, err := provider.ReadYAML(written)
	if err != nil { // it is YAML only once it is filled in
		r.add(v.review(d.written, d.node))
		return root
	}
	r.add(v.review(before, root))
	return v.rebind(root.Tree(), before)
}
