package flux

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// substitute does what Flux does: it prints the object, fills in the text, and reads that again.
// With an error it returns the object as it was.
func (v *variables) substitute(object *values.Node) (*values.Node, error) {
	isDisabled := object.TextAt("metadata", "labels", substituteKey) == "disabled" ||
		object.TextAt("metadata", "annotations", substituteKey) == "disabled"
	if v == nil || isDisabled || !hasDollar(object) {
		return object, nil
	}
	var tree map[string]any
	if data, err := v.filledJSON(object.Tree()); err != nil || json.Unmarshal(data, &tree) != nil {
		return object, v.explainFailure(object)
	}
	return v.rebind(tree, object), nil
}

func (v *variables) filledJSON(tree map[string]any) ([]byte, error) {
	data, err := yaml.Marshal(tree)
	if err == nil {
		data, err = v.evaluate(string(data))
	}
	if err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(data)
}

func hasDollar(node *values.Node) bool {
	for name, field := range node.Fields {
		if strings.Contains(name, "$") || hasDollar(field) {
			return true
		}
	}
	return strings.Contains(node.Text, "$") || slices.ContainsFunc(node.Items, hasDollar)
}

// evaluate leaves a variable whose value cannot be known as it is written, unless it has a default everywhere.
func (v *variables) evaluate(text string) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // envsubst does not check the bounds of every substring
			err = fmt.Errorf("%v", cause)
		}
	}()
	isRequired := map[string]bool{}
	for _, u := range usesIn(text) {
		isRequired[u.name] = isRequired[u.name] || !u.hasDefault
	}
	size := len(text)
	text, err = envsubst.Eval(text, func(name string) (string, bool) {
		known, isDefined := v.byName[name]
		if known.hiddenIn != "" || !isDefined && len(v.unseen) > 0 && isRequired[name] {
			return "${" + name + "}", true
		}
		size += len(known.text)
		return known.text, size <= source.MaxBytes
	})
	return []byte(text), err
}

// rebind gives the substituted value the lines on which the variables are used, and those that define them.
func (v *variables) rebind(value any, written *values.Node) *values.Node {
	written = v.withKeys(written)
	now := values.Rebind(value, written, func(_ values.Path, _, now *values.Node) {
		now.Origin.Via = diag.ViaSubstitution
	})
	walk(written, now, nil, func(_ values.Path, before, after *values.Node) {
		for line, at := range v.linesOf(before) {
			for _, u := range usesIn(line) {
				if known := v.byName[u.name]; known.definition != nil && after != nil {
					use := values.Use{Name: u.name, At: at, Definition: known.definition, Through: known.through}
					// A variable may hold a list or a map.
					after.Each(func(part *values.Node) { part.Uses = append(slices.Clip(part.Uses), use) })
				}
			}
		}
	})
	return now
}

// withKeys fills in the variables in a tree's keys.
func (v *variables) withKeys(written *values.Node) *values.Node {
	return values.RewriteShared(written, func(n *values.Node) {
		for _, name := range slices.Collect(maps.Keys(n.Fields)) {
			if filled := v.key(name); filled != name {
				n.Fields[filled] = n.Fields[name]
				delete(n.Fields, name)
			}
		}
	})
}

func (v *variables) key(name string) string {
	if !strings.Contains(name, "$") {
		return name
	}
	filled, _ := v.evaluate(name) // the whole object has been evaluated, or has failed
	return string(filled)
}

// explainFailure looks for the value that fails on its own. The libraries' errors would quote it.
func (v *variables) explainFailure(object *values.Node) error {
	finding := diag.Errorf(object.Origin, "Flux cannot substitute the variables of %s %s",
		object.TextAt("kind"), object.TextAt("metadata", "name")).
		Under(ruleCannotDeploy, "").
		Fix("write $$ for a $ that is meant as text; a variable's value must be YAML where it stands")
	isPlaced := false
	walk(object, nil, nil, func(_ values.Path, leaf, _ *values.Node) {
		if isPlaced || !strings.Contains(leaf.Text, "$") {
			return
		}
		_, err := v.filledJSON(map[string]any{"key": leaf.Text})
		if isPlaced = err != nil; isPlaced {
			finding.Origin = leaf.Origin
		}
	})
	return finding
}

// use is one mention of a variable.
type use struct {
	name       string
	hasDefault bool
	// fallback is the default, if that is plain text.
	fallback string
}

func usesIn(text string) []use {
	if !strings.Contains(text, "${") {
		return nil
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return nil
	}
	return appendUses(nil, tree.Root)
}

func appendUses(uses []use, nodes ...parse.Node) []use {
	for _, node := range nodes {
		switch node := node.(type) {
		case *parse.ListNode:
			uses = appendUses(uses, node.Nodes...)
		case *parse.FuncNode:
			one := use{name: node.Param, hasDefault: strings.ContainsAny(node.Name, "-+=?")}
			if strings.ContainsAny(node.Name, "-=") && len(node.Args) == 1 {
				if text, isText := node.Args[0].(*parse.TextNode); isText {
					one.fallback = text.Value
				}
			}
			uses = appendUses(append(uses, one), node.Args...)
		}
	}
	return uses
}

// walk visits the single values of a tree, each with what stands at its place in another tree, or nil.
func walk(node, other *values.Node, path values.Path, visit func(path values.Path, leaf, other *values.Node)) {
	for _, name := range node.Names() {
		walk(node.Fields[name], other.Find(name), path.Child(name), visit)
	}
	for i, item := range node.Items {
		walk(item, manifest.Step{Index: i}.In(other), path, visit)
	}
	if node.Kind == values.Scalar {
		visit(path, node, other)
	}
}
