// Package layer reads the user's values flags, and merges them as Helm does while it keeps their origins.
package layer

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Stdin is the name of the file that is given as "-".
const Stdin = "<stdin>"

// Flags are -f and the five --set flags, in the order in which Helm applies them.
type Flags struct {
	Files, SetJSON, Set, SetString, SetFile, SetLiteral []string
}

// Stack is the user's layers.
type Stack struct {
	// Values is what Helm makes of them, and Root the same with origins.
	Values map[string]any
	Root   *values.Node
	// Layers are the files and the single assignments, weakest first.
	Layers []Layer
	// Findings are keys that are given twice in a file.
	Findings diag.List
}

// Layer is one file or one assignment.
type Layer struct {
	Root *values.Node
	// File is nil for an assignment.
	File *source.File
}

// Of makes a stack of one layer.
func Of(root *values.Node) *Stack {
	return &Stack{Values: root.Tree(), Root: root, Layers: []Layer{{Root: root}}}
}

// Reader reads each input once, however many stacks it goes into.
type Reader struct {
	Files   *source.Set
	Secrets *secret.Masker
	Stdin   io.Reader
	// Download returns false if it has no getter for the scheme of the address.
	Download func(address *url.URL) ([]byte, bool, error)
}

// Read builds a stack, and teaches the masker its secrets. The error holds all that is wrong.
func (r *Reader) Read(e engine.Engine, flags Flags) (*Stack, error) {
	stack := &Stack{Values: map[string]any{}, Root: values.FromPlain(map[string]any{}, diag.Origin{Kind: diag.Default})}
	var problems diag.List
	for _, path := range flags.Files {
		problems.Add(r.addFile(e, stack, path))
	}
	s := setter{Reader: r, engine: e, stack: stack, scratch: values.Clone(stack.Values)}
	for _, flag := range flags.setFlags() {
		for i, argument := range flag.arguments {
			problems.Add(s.apply(flag.kind, i+1, argument))
		}
	}
	stack.Root = verified(stack.Values, stack.Root)
	r.Secrets.Learn(nil, stack.Values)
	return stack, problems.Err()
}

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

func (r *Reader) addFile(e engine.Engine, stack *Stack, path string) error {
	file, err := r.Open(path)
	if err != nil {
		return err
	}
	root, findings, err := engine.Read(e, file.Span())
	if err != nil {
		return err
	}
	stack.Findings = append(stack.Findings, findings...)
	r.merge(stack, Layer{Root: root, File: file})
	return nil
}

func (r *Reader) merge(stack *Stack, layer Layer) {
	r.Secrets.LearnNode(layer.Root)
	stack.Values = loader.MergeMaps(stack.Values, layer.Root.Tree())
	stack.Root = values.Merge(stack.Root, layer.Root)
	stack.Layers = append(stack.Layers, layer)
}

// Open reads what Helm takes as a file: a path, "-" or a URL.
func (r *Reader) Open(path string) (*source.File, error) {
	if strings.TrimSpace(path) == "-" {
		if r.Files.Lookup(Stdin) == nil {
			return r.Files.ReadStream(Stdin, r.Stdin)
		}
		return r.Files.Lookup(Stdin), nil
	}
	name := Redact(path)
	address, err := url.Parse(path)
	if parsing, ok := errors.AsType[*url.Error](err); ok {
		if name != path {
			return nil, diag.Errorf(diag.InFile(name), "this is not a valid URL").Fix("percent-encode the signs in its user name and password")
		}
		return nil, diag.Errorf(diag.InFile(name), "Helm reads every path as a URL first, and refuses this one: %v", parsing.Err).Fix("put ./ before a name with a colon; rename one with a %%")
	}
	if address.Scheme == "" {
		return r.Files.Read(path)
	}
	if file := r.Files.Lookup(name); file != nil && name == path {
		return file, nil
	}
	data, handled, err := r.Download(address)
	switch {
	case !handled && name == path:
		return r.Files.Read(path)
	case !handled:
		return nil, diag.Errorf(diag.InFile(name), "Helm has no downloader for %s://", address.Scheme).Fix("install the Helm plugin that provides it")
	case err != nil:
		cause := strings.ReplaceAll(err.Error(), "?"+address.RawQuery, "")
		return nil, diag.Errorf(diag.InFile(name), "cannot download the file: %s", strings.ReplaceAll(cause, path, name)).Fix("check the URL")
	}
	return r.Files.ReadStream(name, bytes.NewReader(data))
}

// Redact drops the user, the password and the query from a URL: signed links carry their key there.
func Redact(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address
	}
	if parsed, err := url.Parse(address); err == nil {
		parsed.User, parsed.RawQuery = nil, ""
		return parsed.String()
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "?")
	return scheme + "://" + rest
}
