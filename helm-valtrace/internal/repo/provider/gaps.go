package provider

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// Gaps gathers what the providers leave out. It is safe for concurrent use.
type Gaps struct {
	mu  sync.Mutex
	All []target.Gap
}

// Leave records a part of the repository that is not computed.
func (in *Input) Leave(gap target.Gap) {
	if in.Gaps != nil {
		in.Gaps.mu.Lock()
		defer in.Gaps.mu.Unlock()
		in.Gaps.All = append(in.Gaps.All, gap)
	}
}

// ObjectGap stands for an object that no chart renders.
func ObjectGap(app string, object *values.Node) target.Gap {
	metadata := object.Find("metadata")
	name := path.Join(object.TextAt("kind"), metadata.TextAt("namespace"), metadata.TextAt("name"))
	return target.Gap{App: app, Reason: name + " changes, and no chart renders it", Declared: sops.Content(object)}
}

// WithoutCiphertext is for an object that is only deployed: nobody could judge a new value in an encrypted Secret.
func WithoutCiphertext(object *values.Node) *values.Node {
	if object.TextAt("kind") != "Secret" || !sops.IsEncrypted(object) {
		return object
	}
	return Without(object, "sops", "data", "stringData")
}

// Without returns an object that lacks some fields, each given as a dotted path.
func Without(object *values.Node, fields ...string) *values.Node {
	if object == nil {
		return nil
	}
	rest := *object
	rest.Fields = maps.Clone(object.Fields)
	for _, field := range fields {
		if name, below, isNested := strings.Cut(field, "."); !isNested {
			delete(rest.Fields, name)
		} else if rest.Fields[name] != nil {
			rest.Fields[name] = Without(rest.Fields[name], below)
		}
	}
	return &rest
}

// ManifestGaps returns a gap for each object in some files, except for the kinds that are followed.
func (in *Input) ManifestGaps(app string, names []string, except ...Kind) (gaps []target.Gap) {
	for _, name := range names {
		for _, document := range in.scans.Get(name, func() scan { return in.scan(name) }).documents {
			if object, err := document.parse(); err != nil {
				gaps = append(gaps, target.Gap{App: app, Reason: name + " is not valid YAML", Paths: []string{Literal(name)}})
			} else if !slices.Contains(except, KindOf(object)) {
				gaps = append(gaps, ObjectGap(app, WithoutCiphertext(object)))
			}
		}
	}
	return gaps
}

// templateTag matches what Go's templates, Flux's variables and a ResourceSet's templates fill in.
var templateTag = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}|<<.*?>>`)

// GlobOf turns a path with template tags into a glob of all that it may become.
func GlobOf(template string) string { return templateTag.ReplaceAllString(template, "*") }

// Literal returns the glob that matches just one name.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(name)
}

// TextsUnder returns the single values that stand under some keys, at any depth.
func TextsUnder(node *values.Node, keys ...string) (texts []string) {
	if node == nil {
		return nil
	}
	for name, field := range node.Fields {
		for _, item := range append([]*values.Node{field}, field.Items...) {
			if slices.Contains(keys, name) && item.Kind == values.Scalar {
				texts = append(texts, item.Text)
			}
		}
		texts = append(texts, TextsUnder(field, keys...)...)
	}
	for _, item := range node.Items {
		texts = append(texts, TextsUnder(item, keys...)...)
	}
	return texts
}
