package kustomize

import (
	"slices"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

type kustomizationFile struct {
	root *values.Node
	err  error
}

func (b *Builder) kustomizationFile(name string) kustomizationFile {
	return b.kustomizations.Get(name, func() kustomizationFile {
		file, err := b.files.Read(name)
		if err != nil {
			return kustomizationFile{err: err}
		}
		parsed := derive(b, file, func(file *source.File) (parsed kustomizationFile) {
			parsed.root, parsed.err = parseKustomization(file.Span())
			return parsed
		})
		parsed.err = diag.CopyError(parsed.err)
		if parsed.root.Find("secretGenerator") != nil {
			file.MarkSecret()
		}
		return parsed
	})
}

// derive shares the parsing of a file with all builders of a workspace, and of the other side of a change.
func derive[Result any](b *Builder, file *source.File, parse func(*source.File) Result) Result {
	if b.workspace == nil {
		return parse(file)
	}
	return workspace.Derive(b.workspace, file, parse)
}

// parseKustomization reads by YAML 1.1, as kustomize does. Objects are read by YAML 1.2.
func parseKustomization(span source.Span) (*values.Node, error) {
	first := func(file source.Span) []source.Span { return []source.Span{file} }
	documents, findings, err := values.Dialect{Key: values.KeyInYAML11, MergeInPlace: true, Split: first}.Parse(span)
	if err != nil {
		return nil, err
	}
	placed := mapAt(span.Origin)
	if len(documents) > 0 {
		placed = documents[0]
	}
	tree := map[string]any{}
	if yaml.Unmarshal(span.Data, &tree) != nil { // its error may quote a secret
		findings.Add(diag.Errorf(placed.Origin, "kustomize cannot read this file as a map of fields").
			Under(diag.RuleSyntax, "").
			Fix("write key: value lines, with a space after the colon"))
		return nil, findings[0]
	}
	return values.Bind(tree, placed, span.Origin), nil
}

// documentFile holds resources, patches, replacements or the configurations of plugins.
type documentFile struct {
	documents []*values.Node
	err       error
}

// Declared returns the documents of a file as kustomize reads them, with the items of a List in its place.
func (b *Builder) Declared(name string) ([]*values.Node, error) {
	read := b.documents.Get(name, func() documentFile {
		file, err := b.files.Read(name)
		if err != nil {
			return documentFile{err: err}
		}
		read := derive(b, file, func(file *source.File) documentFile { return parseDocuments(file.Span()) })
		b.markSecret(file.Name, read.documents)
		return documentFile{read.documents, diag.CopyError(read.err)}
	})
	return read.documents, read.err
}

// parseInline is Declared for text that stands in a kustomization.
func (b *Builder) parseInline(text string, at *values.Node) ([]*values.Node, error) {
	if at.Kind == values.Scalar && at.Items != nil { // from Inline
		return at.Items, nil
	}
	span := source.Span{Origin: at.Origin, Fixed: true}
	if at.Text == text {
		span = at.Embedded(b.sources)
	}
	span.Data = []byte(text)
	return b.parse(span)
}

func (b *Builder) parse(span source.Span) ([]*values.Node, error) {
	read := parseDocuments(span)
	b.markSecret(span.Origin.Source, read.documents)
	return read.documents, read.err
}

func parseDocuments(span source.Span) documentFile {
	roots, findings, err := values.Parse(span)
	if err != nil {
		return documentFile{err: err}
	}
	return documentFile{objectsAmong(roots), findings.Err()}
}

func (b *Builder) markSecret(name string, documents []*values.Node) {
	isSecret := func(document *values.Node) bool { return document.TextAt("kind") == "Secret" }
	if file := b.sources.Lookup(name); file != nil && slices.ContainsFunc(documents, isSecret) {
		file.MarkSecret()
	}
}

// objectsAmong opens the Lists among some documents, and leaves out what is empty.
func objectsAmong(roots []*values.Node) []*values.Node {
	return slices.DeleteFunc(manifest.OpenListNodes(roots...), func(root *values.Node) bool {
		return root.Kind == values.Null || root.Kind == values.Map && root.IsLeaf()
	})
}

// objectsIn is Declared for a file in which kustomize takes nothing but objects.
func (b *Builder) objectsIn(name string) ([]*values.Node, error) {
	documents, err := b.Declared(name)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if document.TextAt("kind") == "" || document.TextAt("metadata", "name") == "" {
			return nil, refusal(document.Origin, "this is no Kubernetes object: it needs a kind and a metadata.name").
				Fix("keep other YAML out of the resources")
		}
	}
	return documents, nil
}
