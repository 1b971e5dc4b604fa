package config

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// decoder gathers every problem of a file. No message of it quotes a value, which may be a secret.
type decoder struct {
	workspace *workspace.Workspace
	problems  diag.List
}

// fields maps each key of an object to the function that reads its value.
type fields map[string]func(*values.Node)

func (d *decoder) fail(at *values.Node, format string, args ...any) *diag.Finding {
	finding := diag.Errorf(at.Origin, format, args...).Under("config", "")
	d.problems.Add(finding)
	return finding
}

func (d *decoder) unknown(at *values.Node, what, name string, known []string) {
	d.fail(at, "there is no %s %+q", what, name).
		Fix("the %ss are %s", what, strings.Join(known, ", ")).Suggest(name, known)
}

func (d *decoder) is(node *values.Node, kind values.Kind) bool {
	if node.Kind != kind {
		d.fail(node, "this should be %s, and is %s", kind, node.Kind).
			Fix("check the indentation, and the space after each colon and dash")
	}
	return node.Kind == kind
}

// object reads a map's fields. One with nothing after it counts as absent.
func (d *decoder) object(node *values.Node, known fields) {
	if !d.is(node, values.Map) {
		return
	}
	for _, name := range node.Names() {
		field := node.Fields[name]
		switch read := known[name]; {
		case read == nil:
			d.unknown(field, "field", name, lists.Keys(known))
		case field.Kind != values.Null:
			read(field)
		}
	}
}

// items lets a single item stand for a list of one.
func items(node *values.Node) []*values.Node {
	if node.Kind == values.List {
		return node.Items
	}
	return []*values.Node{node}
}

func each[T any](node *values.Node, read func(*values.Node) T) []T {
	return lists.Map(items(node), read)
}

// text takes a value as it was typed, so that the version 1.30 does not become 1.3.
func (d *decoder) text(node *values.Node) string {
	d.is(node, values.Scalar)
	return node.Text
}

func (d *decoder) texts(node *values.Node) map[string]string {
	texts := map[string]string{}
	if d.is(node, values.Map) {
		for name, field := range node.Fields {
			if field.Kind == values.Null {
				d.fail(field, "%s has no value", name).Fix(`write "" for an empty one`)
				continue
			}
			texts[name] = d.text(field)
		}
	}
	return texts
}

func (d *decoder) choice(node *values.Node, choices ...string) string {
	text := strings.ToLower(node.Text)
	if d.is(node, values.Scalar) && !slices.Contains(choices, text) {
		d.fail(node, "this should be one of %s", strings.Join(choices, ", ")).Fix("write one of them")
	}
	return text
}

func (d *decoder) boolean(node *values.Node) bool { return d.choice(node, "true", "false") == "true" }

func (d *decoder) helmMajor(node *values.Node) int {
	major, _ := strconv.Atoi(d.choice(node, "3", "4")) // choice has reported any other text
	return major
}

var kubeVersion = regexp.MustCompile(`^v?\d+\.\d+(\.\d+)?([-+][\w.+-]+)?$`)

func (d *decoder) kubeVersion(node *values.Node) string {
	if d.is(node, values.Scalar) && !kubeVersion.MatchString(node.Text) {
		d.fail(node, "this is not a version of Kubernetes").Fix("write one such as 1.34 or 1.34.2")
	}
	return node.Text
}

func (d *decoder) glob(node *values.Node) string {
	if _, err := path.Match(d.text(node), ""); err != nil {
		d.fail(node, "this is not a valid glob").Fix("close the [")
	}
	return node.Text
}
