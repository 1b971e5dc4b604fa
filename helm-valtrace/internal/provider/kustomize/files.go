package kustomize

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"sigs.k8s.io/kustomize/api/konfig"

	"kustz-valtrace/helm-valtrace/internal/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// place is a file or a folder inside the workspace, with its links followed as kustomize follows them.
type place struct {
	name, onDisk string
	isDir        bool
	err          error
}

func (b *Builder) locate(name string) place {
	return b.places.Get(name, func() place {
		resolved, err := b.workspace.Resolve(name)
		if err != nil {
			return place{err: err}
		}
		info, err := b.workspace.Stat(resolved)
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return place{err: diag.Errorf(diag.InFile(name), "there is no such file or folder").
				Under("unreadable", "").
				Fix("check the path")}
		}
		return place{name: resolved, onDisk: b.workspace.OnDisk(resolved), isDir: info.IsDir()}
	})
}

func (b *Builder) nameOf(onDisk string) string {
	name, err := filepath.Rel(b.workspace.Dir, onDisk)
	if err != nil {
		return onDisk
	}
	return filepath.ToSlash(name)
}

// resolve finds what an entry of the kustomization in dir names.
func (b *Builder) resolve(dir, entry string) place {
	if filepath.IsAbs(entry) {
		return b.locate(entry)
	}
	return b.locate(path.Join(dir, entry))
}

// FileIn returns the name of a folder's kustomization file, or "".
func (b *Builder) FileIn(dir string) string {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		if file := b.resolve(dir, base); file.err == nil && !file.isDir {
			return path.Join(dir, base)
		}
	}
	return ""
}

// IsFile reports whether a name is that of a kustomization file.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// kustomizationFile is read by YAML 1.1, unlike the objects.
type kustomizationFile struct {
	root *values.Node
	err  error
}

func (b *Builder) kustomizationFile(name string) kustomizationFile {
	return b.kustomizations.Get(name, func() kustomizationFile {
		file, err := b.workspace.Read(name)
		if err != nil {
			return kustomizationFile{err: err}
		}
		root, err := provider.ReadYAML(file.Span())
		if root.Find("secretGenerator") != nil {
			file.MarkSecret()
		}
		return kustomizationFile{root: root, err: err}
	})
}

// manifest is the text of resources, of a patch or of plugins' configurations.
type manifest struct {
	text string
	// documents have the items of a List in its place.
	documents []document
	err       error
}

type document struct {
	root *values.Node
	// kindKey is where a marker goes. It is nil if the document has no kind of its own.
	kindKey *yaml.Node
	isFlow  bool
}

func (b *Builder) manifest(name string) manifest {
	return b.manifests.Get(name, func() manifest {
		file, err := b.workspace.Read(name)
		if err != nil {
			return manifest{err: err}
		}
		m := parseManifest(file.Span())
		if slices.ContainsFunc(m.documents, func(d document) bool { return d.root.TextAt("kind") == "Secret" }) {
			file.MarkSecret()
		}
		return m
	})
}

// Declared returns the documents of a file as kustomize reads them, by YAML 1.2.
func (b *Builder) Declared(name string) ([]*values.Node, error) {
	m := b.manifest(name)
	return m.roots(), m.err
}

func parseManifest(span source.Span) manifest {
	m := manifest{text: (&source.File{Data: span.Data}).Text()}
	roots, err := span.Documents(-1)
	if err == nil {
		err = span.CheckLimits(roots...)
	}
	if err != nil {
		return manifest{err: err}
	}
	var findings diag.List
	for _, root := range roots {
		node, found := values.Dialect{}.Read(span, root)
		findings = append(findings, found...)
		m.add(node, root)
	}
	m.err = findings.Err()
	return m
}

func (m *manifest) add(node *values.Node, raw *yaml.Node) {
	if node.Kind == values.Null || node.Kind == values.Map && node.IsLeaf() {
		return
	}
	_, items := entryOf(raw, "items")
	if items != nil && strings.HasSuffix(node.TextAt("kind"), "List") {
		for i, item := range node.ItemsAt("items") {
			if i < len(items.Content) {
				m.add(item, items.Content[i])
			}
		}
		return
	}
	kindKey, _ := entryOf(raw, "kind")
	m.documents = append(m.documents, document{root: node, kindKey: kindKey, isFlow: raw.Style&yaml.FlowStyle != 0})
}

func entryOf(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// marked returns the text with one more key in each document. The rest stays byte for byte as it is.
func (m manifest) marked(marker func(i int) string) string {
	lines := strings.SplitAfter(m.text, "\n")
	for i, d := range slices.Backward(m.documents) {
		if d.kindKey == nil || d.kindKey.Line > len(lines) {
			continue
		}
		line := []rune(lines[d.kindKey.Line-1])
		column := min(d.kindKey.Column-1, len(line))
		before, after := string(line[:column]), string(line[column:])
		if !strings.HasPrefix(strings.TrimLeft(after, `"'`), "kind") {
			continue
		}
		separator := "\n" + strings.Repeat(" ", column)
		if d.isFlow {
			separator = ", "
		}
		lines[d.kindKey.Line-1] = before + `"` + marker(i) + `": "true"` + separator + after
	}
	return strings.Join(lines, "")
}

// checkObjects finds a document that kustomize would refuse as a resource.
func (m manifest) checkObjects() error {
	if m.err != nil {
		return m.err
	}
	for _, d := range m.documents {
		if d.root.TextAt("kind") == "" || d.root.TextAt("metadata", "name") == "" {
			return diag.Errorf(d.root.Origin, "this is no Kubernetes object: it needs a kind and a metadata.name").
				Under(ruleBuild, "").
				Fix("keep other YAML out of the resources")
		}
	}
	return nil
}
