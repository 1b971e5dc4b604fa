// Package layer reads a target's layers, and merges them as Helm does while it keeps their origins.
package layer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Stdin is the name of the file that is given as "-".
const Stdin = "<stdin>"

// Stack is the user's layers.
type Stack struct {
	// Values is what Helm makes of them, and Root the same with origins.
	Values map[string]any
	Root   *values.Node
	// Layers are the files and the single assignments, weakest first.
	Layers []Layer
	// Findings are keys that are given twice in a file.
	Findings diag.List
	// Unread has a sentence for each layer whose content cannot be known.
	Unread []string
	// Splits are the assignments that may be the rest of a secret with a comma in it.
	Splits []Split
}

// Layer is one file, one block of values or one assignment.
type Layer struct {
	Root *values.Node
	// File holds its lines, if one file does.
	File *source.File
	// IsAssignment tells a --set flag, or a tool's parameter, from YAML.
	IsAssignment bool
	// Typed is how an assignment was written.
	Typed Typed
	// ByIndex says that the assignment names an item of a list, as in hosts[0]=a.
	ByIndex bool
	// Getter is the scheme, such as secrets, of a file or a --set-file that came through a getter plugin, or else "".
	Getter string
}

// Typed is one KEY=VALUE of a flag or of a tool's parameter, before Helm has read its escapes. It may hold a secret.
type Typed struct {
	// Flag is the syntax, such as diag.SetString.
	Flag       diag.Kind
	Key, Value string
	// Path leads to the value, or to the first list on the way there.
	Path values.Path
	// Continued says that a comma ends the value, and that the flag goes on with the next layer.
	Continued bool
}

// Of makes a stack of one layer.
func Of(root *values.Node) *Stack {
	return &Stack{Values: root.Tree(), Root: root, Layers: []Layer{{Root: root}}}
}

// Steps returns the values after each of the first layers, which must be files.
func (s *Stack) Steps(count int) []map[string]any {
	var steps []map[string]any
	merged := map[string]any{}
	for _, layer := range s.Layers[:min(count, len(s.Layers))] {
		merged = loader.MergeMaps(merged, layer.Root.Tree())
		steps = append(steps, merged)
	}
	return steps
}

// Reader reads each input once, however many stacks it goes into.
type Reader struct {
	Workspace *workspace.Workspace
	Secrets   *secret.Collector
	Stdin     io.Reader
	// Download returns nil if it has no getter for the scheme of the address.
	Download func(address string) (*Download, error)
	// Offline forbids any call of Download.
	Offline bool
	// Trusts, if set, knows the URLs and the private files that a repository may name.
	Trusts func(address string) bool
	// Chart is needed only for the layers that lie inside it.
	Chart *engine.Chart
}

// Read builds a stack, and collects its secrets. The error holds all that is wrong, and the stack all that is not.
func (r *Reader) Read(e engine.Engine, layers []target.Layer) (*Stack, error) {
	empty := values.FromPlain(map[string]any{}, diag.Origin{Kind: diag.Default})
	stack := &Stack{Values: map[string]any{}, Root: empty}
	assignments := setter{Reader: r, engine: e, stack: stack, counts: map[diag.Kind]int{}}
	var problems diag.List
	for _, layer := range layers {
		var err error
		if isAssignment(layer) {
			err = assignments.apply(layer)
		} else {
			err = r.add(e, stack, layer)
			assignments.scratch = nil
		}
		if reason, ok := errors.AsType[unreadable](err); ok {
			stack.Unread = append(stack.Unread, LeftOut(layer, string(reason)))
		} else {
			problems.Add(diag.NamedAt(layer.Origin, err))
		}
	}
	stack.Root = verified(stack.Values, stack.Root)
	if len(stack.Layers) != 1 || stack.Layers[0].IsAssignment { // a key may get its meaning from another layer
		r.Secrets.Learn(nil, stack.Values)
	}
	return stack, problems.Err()
}

// LeftOut is the note on a layer whose content cannot be known.
func LeftOut(layer target.Layer, reason string) string {
	name := cmp.Or(layer.Name, Redact(layer.File))
	if layer.Origin.Source != "" {
		name += " (" + layer.Origin.String() + ")"
	}
	return fmt.Sprintf("The layer %s is left out: %s.", name, strings.TrimSuffix(reason, "."))
}

func isAssignment(layer target.Layer) bool {
	return layer.Unreadable == "" && (layer.Assignment != "" || !layer.IsDeclared() && layer.Kind != diag.File)
}

// unreadable says why a layer is left out, while the rest is still traced.
type unreadable string

func (u unreadable) Error() string { return string(u) }

const errEncrypted unreadable = "it is encrypted with SOPS, " +
	"and Helm reads it only through a plugin or a wrapper that decrypts it"

// verified makes sure of the origins, which came from single assignments, against Helm's reading of whole flags.
func verified(tree map[string]any, root *values.Node) *values.Node {
	if values.Equal(tree, root.Tree()) {
		return root
	}
	unknown := diag.Origin{Kind: diag.Unknown}
	bound := values.Bind(tree, root, unknown)
	for _, change := range values.Diff(root.Tree(), tree) {
		if change.Change != values.Removed {
			bound = bound.With(change.Path, values.FromPlain(change.To, unknown))
		}
	}
	return bound
}

func (r *Reader) add(e engine.Engine, stack *Stack, declared target.Layer) error {
	if declared.Unreadable != "" {
		return unreadable(declared.Unreadable)
	}
	if declared.Place != nil {
		root, repeated, err := readText(e, declared)
		if err != nil {
			return err
		}
		declared.Values, stack.Findings = root, append(stack.Findings, repeated...)
	}
	if declared.Values != nil && sops.IsEncrypted(declared.Values) {
		return errEncrypted
	}
	if declared.Values != nil {
		r.merge(stack, Layer{Root: declared.Values, File: r.onlyFile(declared.Values)}, declared.Secret)
		return nil
	}
	var layer Layer
	var err error
	switch {
	case declared.Text != nil:
		layer.File = r.Workspace.Files.Lookup(declared.Text.Origin.Source)
	case declared.ChartFile != "":
		layer.File, err = r.openInChart(declared)
	default:
		layer.File, layer.Getter, err = r.open(declared.File, declared)
	}
	if err != nil || layer.File == nil && declared.Text == nil {
		return err
	}
	text := declared.Text
	if text == nil {
		text = new(layer.File.Span())
		if declared.Kind == diag.Chart { // a tool passes the chart's own values to Helm once more
			text.Origin.Kind = diag.Chart
		}
	}
	isSecret := declared.Secret || declared.Text == nil && layer.File.IsSecret()
	if isSecret && layer.File != nil {
		layer.File.MarkSecret()
	}
	if sops.IsEncryptedFile(text.Data) {
		return errEncrypted
	}
	var repeated diag.List
	if declared.Text == nil && declared.Kind != diag.Chart {
		layer.Root, repeated, err = r.readFile(e, layer.File)
	} else {
		layer.Root, repeated, err = engine.Read(e, *text)
	}
	if err != nil {
		return err
	}
	stack.Findings = append(stack.Findings, repeated...)
	r.merge(stack, layer, isSecret)
	return nil
}

// onlyFile returns the file that all of a tree stands in, or nil if a patch or a template has had a hand in it.
func (r *Reader) onlyFile(root *values.Node) *source.File {
	whole := true
	root.Walk(func(_ values.Path, field *values.Node) bool {
		whole = whole && field.Origin.Source == root.Origin.Source
		return whole
	})
	if !whole {
		return nil
	}
	return r.Workspace.Files.Lookup(root.Origin.Source)
}

func (r *Reader) merge(stack *Stack, layer Layer, isSecret bool) {
	r.Secrets.LearnNode(layer.Root)
	if isSecret {
		r.hide(layer.Root)
	}
	stack.Values = loader.MergeMaps(stack.Values, layer.Root.Tree())
	stack.Root = values.Merge(stack.Root, layer.Root)
	stack.Layers = append(stack.Layers, layer)
}

// hide takes the values that lost within the layer too.
func (r *Reader) hide(root *values.Node) {
	r.Secrets.Hide(nil, root.Tree())
	root.Walk(func(path values.Path, field *values.Node) bool {
		for _, loser := range field.Replaced {
			r.Secrets.Hide(path, loser.Plain())
		}
		return true
	})
}
