package flux

import (
	"encoding/base64"
	"path"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// object is a Kubernetes object as it reaches the cluster.
type object struct {
	kustomize.Object
	// written is the object before substitution.
	written *values.Node
	build   *build
	// err says that its substitution failed.
	err error
}

func (o *object) kind() string      { return o.TextAt("kind") }
func (o *object) name() string      { return o.TextAt("metadata", "name") }
func (o *object) namespace() string { return o.TextAt("metadata", "namespace") }

func nameOf(node *values.Node) string {
	return path.Join(node.TextAt("metadata", "namespace"), node.TextAt("metadata", "name"))
}

// index finds objects by kind and name.
type index map[string][]*object

func (x index) add(o *object) {
	key := o.kind() + "/" + o.name()
	x[key] = append(x[key], o)
}

func (x index) named(kind, name string) []*object { return x[kind+"/"+name] }

// find returns what a reference of one object means, or nil. An object without a namespace may land in any.
func (x index) find(from *object, kind, namespace, name string) (found *object) {
	best := 0
	for _, o := range x.named(kind, name) {
		isExact := o.namespace() == namespace
		if o.build.remote != from.build.remote || !isExact && o.namespace() != "" && namespace != "" {
			continue
		}
		rank := 1
		if isExact {
			rank += 2
		}
		if o.build == from.build {
			rank++
		}
		if rank >= best {
			found, best = o, rank
		}
	}
	return found
}

// datum is the value of one key of a ConfigMap or a Secret.
type datum struct {
	// node has the plain text, and written the text before substitution.
	node, written         *values.Node
	isSecret, isEncrypted bool
}

// datum returns false for a missing key.
func (o *object) datum(key string) (datum, bool) {
	d := datum{isSecret: o.kind() == kindSecret}
	field := "data"
	if d.isSecret && o.Find("stringData", key) != nil {
		field = "stringData"
	}
	if d.node, d.written = o.Find(field, key), o.written.Find(field, key); d.node == nil {
		return d, false
	}
	if d.isSecret && field == "data" && !sops.IsCiphertext(d.node.Text) {
		d.node = decoded(d.node)
		d.written = d.node
	}
	d.isEncrypted = sops.IsCiphertext(d.node.Text)
	return d, true
}

func (o *object) dataKeys() []string { return lists.Keys(o.PairsAt("data"), o.PairsAt("stringData")) }

func decoded(node *values.Node) *values.Node {
	text, _ := base64.StdEncoding.DecodeString(node.Text) // the API server refuses a Secret that is not base64
	plain := *node
	plain.Text, plain.Value = string(text), string(text)
	if plain.ValueAt.Line > 0 {
		plain.ValueAt.Column = 1 // the lines of a block of base64 are not those of its text
	}
	return &plain
}

// remarks are what a step on the way to a release has to add to it.
type remarks struct {
	notes, secrets []string
	findings       diag.List
}

func (r *remarks) add(other remarks) {
	r.notes = append(r.notes, other.notes...)
	r.secrets = append(r.secrets, other.secrets...)
	r.findings = append(r.findings, other.findings...)
}
