package inputs

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// The kinds of object that generators make.
const (
	ConfigMap = "ConfigMap"
	Secret    = "Secret"
)

// Mode says how a generator reads its files.
type Mode int

// The modes.
const (
	Envs Mode = iota
	Files
	Literals
)

// Generator is a generator with its data.
type Generator struct {
	spec.Generator
	Kind    string
	Mode    Mode
	Entries Entries
	// Sources is empty for Literals, whose values go into the kustomization.
	Sources []Source
	// Partial says that an error kept some of the entries out.
	Partial bool
	// Sealed says that some of the values are ciphertext, which stands in for them.
	Sealed bool

	encrypted []encryptedSource
}

// secretGenerators may read the files that a comparison hides, since no report shows a Secret's values.
// It would show the keys, and any line of such a file can pass for one.
func (r *reader) secretGenerators() {
	files := r.files
	r.files = files.WithPrivate()
	r.generators(Secret, r.spec.Secrets)
	r.files = files
	for _, g := range r.Generators {
		for key, node := range g.Entries {
			if g.Mode != Files && files.Hides(node.Origin.Source) {
				r.secrets.HideNames(key)
				r.PrivateKeys = append(r.PrivateKeys, key)
			}
		}
	}
}

func (r *reader) generators(kind string, all spec.Generators) {
	for mode, list := range [][]spec.Generator{Envs: all.Envs, Files: all.Files, Literals: all.Literals} {
		for _, declared := range list {
			if earlier := r.Generator(kind, declared.Name.Value); earlier != nil {
				r.findings.Add(declared.Name.Errorf("duplicate-name", "two generators make the %s %s", kind,
					declared.Name.Value).
					See(earlier.Origin, "the other is here").Fix("rename one of them"))
			}
			g := &Generator{Generator: declared, Kind: kind, Mode: Mode(mode), Entries: Entries{}}
			before := len(r.findings)
			r.fill(g)
			r.checkEntries(g)
			g.Partial = g.Partial || r.findings[before:].Err() != nil
			r.Generators = append(r.Generators, g)
		}
	}
}

func (r *reader) fill(g *Generator) {
	isSecret := g.Kind == Secret
	if len(g.Pairs) > 0 && g.Mode != Literals {
		r.findings.Add(g.Below("pairs").Errorf("generator", "only a generator under literals takes pairs").
			Fix("move this one there"))
	}
	switch g.Mode {
	case Literals:
		g.Entries = r.layered(r.openPairs(g.Files, g), g.Pairs, isSecret)
		r.findings = append(r.findings, g.Entries.DropDeleted(g.Place)...)
	case Envs:
		for _, file := range r.openPairs(g.Files, g) {
			entries, findings := parseEnvFile(file)
			r.findings = append(r.findings, findings...)
			for _, e := range entries {
				r.learn(e.key, e.node, isSecret)
				r.put(g, e)
			}
			g.Sources = append(g.Sources, textSource(filepath.Base(file.Name), file))
		}
	case Files:
		r.fillFromFiles(g)
	}
}

func (r *reader) fillFromFiles(g *Generator) {
	size := 0
	for _, item := range g.Files {
		key, pattern, hasKey := strings.Cut(item.Value, "=")
		if !hasKey {
			key, pattern = "", item.Value
		}
		paths := r.expand(item, pattern)
		if hasKey && (key == "" || len(paths) > 1) {
			r.findings.Add(item.Errorf("generator", "KEY=PATH takes one key and one file").
				Fix("leave out KEY= to name each key after its file"))
			continue
		}
		for _, path := range paths {
			name := cmp.Or(key, filepath.Base(path))
			file := r.openWhole(g, item, name, path)
			if file == nil {
				continue
			}
			node := values.FromPlain(string(file.Data), diag.InFile(path))
			node.ValueAt = item.Node.ValueAt
			r.put(g, entry{name, node})
			g.Sources = append(g.Sources, Source{Name: name, Path: path, Data: file.Data})
			size += len(file.Data)
			if size > corev1.MaxSecretSize {
				return // checkEntries reports it
			}
			if g.Kind == Secret {
				r.secrets.Add(node.Text)
			}
		}
	}
}

func (r *reader) put(g *Generator, e entry) {
	if earlier := g.Entries[e.key]; earlier != nil {
		r.findings.Add(g.errorAt(e, "duplicate-key", "is given twice").See(earlier.ValueAt, "first given here").
			Fix("keep one; only a generator under literals lets later files override earlier ones"))
	}
	g.Entries[e.key] = e.node
}

// errorAt names a key unless it was read from a Secret's text, where a stray line of the secret can pass for one.
func (g *Generator) errorAt(e entry, rule, problem string) *diag.Finding {
	at, name := e.node.Origin, "the key "+e.key
	if g.Mode == Files {
		at = e.node.ValueAt
	} else if g.Kind == Secret {
		name = "this key"
	}
	return diag.Errorf(at, "%s of %s %s %s", name, g.Kind, g.Name.Value, problem).Under(rule, g.Key.String())
}

func (r *reader) checkEntries(g *Generator) {
	size := 0
	for _, node := range g.Entries {
		size += len(node.Text)
	}
	if size > corev1.MaxSecretSize {
		r.findings.Add(g.Name.Errorf("limit", "the data of %s %s is over the limit of 1 MiB", g.Kind, g.Name.Value).
			Fix("split it among generators, or put big files into the image"))
		return
	}
	for key, node := range g.Entries {
		e := entry{key, node}
		if err := grammar.DataKey(key); err != nil {
			r.findings.Add(g.errorAt(e, "key", "is not valid").Fix("%s", diag.From(err)[0].Hint))
		} else if !ReadsAsText(key) {
			r.findings.Add(g.errorAt(e, "key",
				"looks like a number, a boolean or a date, which kustomize cannot build").
				Fix("add a letter or an extension to it"))
		}
		// kustomize writes Secrets and binary files in base64, where any byte is safe.
		if what := spec.Unsafe(node.Text); what != "" && g.Kind == ConfigMap && utf8.ValidString(node.Text) {
			r.findings.Add(g.errorAt(e, "text", what+", which kustomize cannot carry").
				Fix("remove that character, or make this a Secret"))
		}
	}
}

// ReadsAsText reports whether kustomize, which writes keys without quotes, reads one back as it was.
func ReadsAsText(key string) bool {
	var read map[any]bool
	return kyaml.Unmarshal([]byte(key+": true"), &read) == nil && read[key]
}
