package provider

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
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

// EncryptedGaps returns a gap for each object with encrypted fields. Those of a Secret need none: if it is only
// deployed, nobody could judge a new value.
func EncryptedGaps(app string, objects []kustomize.Object) (gaps []target.Gap) {
	for _, object := range objects {
		if object.TextAt("kind") != "Secret" && sops.IsEncrypted(object.Node) {
			gap := ObjectGap(app, object.Node)
			gap.Reason = object.TextAt("kind") + "/" + object.TextAt("metadata", "name") + " has encrypted fields"
			gap.Declared = values.Rewrite(gap.Declared, func(n *values.Node) {
				maps.DeleteFunc(n.Fields, func(_ string, field *values.Node) bool { return isPlain(field) })
				n.Items = slices.DeleteFunc(n.Items, isPlain)
			})
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func isPlain(node *values.Node) bool {
	return node.IsLeaf() && len(node.Items) == 0 && !sops.IsCiphertext(node.Text)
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

// ObjectsIn returns all objects in some files, as kubectl reads them. The error is for those that are not YAML.
func (in *Input) ObjectsIn(names []string) (objects []kustomize.Object, err error) {
	var problems diag.List
	for _, name := range names {
		scanned := in.scans.Get(name, func() scan { return in.scan(name) })
		if file, err := in.Workspace.Read(name); err == nil && len(scanned.documents) > 0 { // for excerpts
			markIfSecret(file, scanned)
		}
		found, err := scanned.all()
		objects = append(objects, found...)
		problems.Add(err)
	}
	return objects, problems.Err()
}

// ObjectsOf is ObjectsIn for text that does not come from a file.
func ObjectsOf(text source.Span) ([]kustomize.Object, error) { return split(text).all() }

func (s scan) all() (objects []kustomize.Object, err error) {
	var problems diag.List
	for _, document := range s.documents {
		root, err := document.parse()
		problems.Add(err)
		for _, node := range manifest.OpenListNodes(root) {
			if node.TextAt("kind") != "" {
				objects = append(objects, kustomize.Object{Node: node, DeclaredName: node.TextAt("metadata", "name")})
			}
		}
	}
	return objects, problems.Err()
}

func markIfSecret(file *source.File, scanned scan) {
	if slices.ContainsFunc(scanned.documents, func(d document) bool { return d.declares(Kind{Name: "Secret"}) }) {
		file.MarkSecret()
	}
}

// BuiltBy turns the result of a kustomization into an app's objects.
func (in *Input) BuiltBy(app, dir string, result kustomize.Result, err error) target.Built {
	built := target.Built{
		Objects: result.Objects, Patches: result.Patches, Notes: result.Notes, Secrets: result.Secrets,
		Err: errors.Join(err, result.Problems.Err()),
	}
	if built.Err == nil {
		built.Gaps = append(IncompleteGaps(in, app, dir, result, nil), EncryptedGaps(app, result.Objects)...)
	}
	return built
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
	manifest.WalkNodes(node, func(field manifest.Field, part *values.Node) {
		path := field.Keys()
		if part.Kind == values.Scalar && len(path) > 0 && slices.Contains(keys, path[len(path)-1]) {
			texts = append(texts, part.Text)
		}
	})
	return texts
}
