package helmfile

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

func isRemote(entry string) bool {
	return strings.Contains(entry, "://") || strings.Contains(entry, "::")
}

// valuesFile returns the name of an entry's file. helmfile takes a pattern that matches just one.
func (p *project) valuesFile(s *state, release, entry *values.Node) string {
	name := s.resolve(release.TextAt("valuesPathPrefix") + entry.Text)
	if matches, _ := fs.Glob(p.Workspace.FS(), name); len(matches) == 1 { // a bad pattern is a missing file
		return matches[0]
	}
	return name
}

func (r *release) addValues(ctx context.Context) {
	// The rendered list lacks the files that are missing.
	position := 0
	for _, entry := range r.spec.ItemsAt("values") {
		written := r.writtenItem("values", entry)
		layer := target.Layer{Kind: diag.File, Name: "values", Origin: written.Origin}
		if entry.Kind != values.Scalar {
			layer.Values = r.withoutUnknowns(place(entry, written), layer.Name)
			r.target.Layers = append(r.target.Layers, layer)
			position++
			continue
		}
		layer.Name = r.valuesFile(r.state, r.spec, entry)
		switch {
		case isRemote(entry.Text):
			layer.Name = "remote values"
			r.render(ctx, &layer, position, written)
		case !r.exists(layer):
			continue
		case strings.HasSuffix(layer.Name, ".gotmpl"):
			layer.Secret = r.callsBackend(layer.Name)
			r.render(ctx, &layer, position, cmp.Or(readValuesTemplate(r.Workspace, layer.Name), written))
		default:
			r.read(&layer)
		}
		r.target.Layers = append(r.target.Layers, layer)
		position++
	}
}

// exists deals with a file that is missing or that leads out of the repository.
func (r *release) exists(layer target.Layer) bool {
	if err := r.Workspace.Check(layer.Name); err != nil {
		outside := *diag.From(err)[0]
		outside.Origin = layer.Origin
		r.target.Err = cmp.Or(r.target.Err, error(&outside))
		return false
	}
	if r.Workspace.Exists(layer.Name) {
		return true
	}
	if cmp.Or(r.spec.TextAt("missingFileHandler"), r.state.TextAt("missingFileHandler"), "Error") == "Error" {
		layer.Unreadable = "the file is missing, so helmfile cannot deploy the release"
		r.target.Layers = append(r.target.Layers, layer)
		r.checkMissing(layer)
	}
	return false
}

// checkMissing passes over a secrets file whose whole folder is missing: teams keep those in a repository of their own.
func (r *release) checkMissing(layer target.Layer) {
	if layer.Secret && !r.Workspace.Exists(path.Dir(layer.Name)) {
		return
	}
	finding := diag.Warnf(layer.Origin, "there is no file %s, so helmfile cannot deploy the release", layer.Name)
	r.target.Findings.Add(finding.Under(ruleMissingFile, "").Fix("check the path, or set missingFileHandler"))
}

func (r *release) render(ctx context.Context, layer *target.Layer, position int, written *values.Node) {
	rendered := r.rendered(ctx, r.state, r.spec).ItemsAt("values")
	if position >= len(rendered) {
		layer.Unreadable = "helmfile cannot render this release's files"
		if r.Offline {
			layer.Unreadable += "; --offline keeps it from exec, readFile and stores of secrets"
		}
		return
	}
	output := rendered[position]
	if output.Kind != values.Map {
		output = &values.Node{Kind: values.Map}
	}
	layer.Values = place(asHelmReads(output, written), written)
}

// read leaves a file to Helm, unless it has values that only a key or a store can tell.
func (r *release) read(layer *target.Layer) {
	file, err := r.Workspace.Read(layer.Name)
	if err == nil && layer.Secret {
		file.MarkSecret()
	}
	if err != nil || !layer.Secret && sops.IsEncryptedFile(file.Data) || // helmfile decrypts only its secrets
		!sops.HasCiphertext([]byte(file.Text())) && !backendCall.MatchString(file.Text()) {
		layer.File = layer.Name
		return
	}
	root, err := provider.ReadYAML(file.Span())
	if err != nil {
		r.target.Err = cmp.Or(r.target.Err, err)
		layer.Unreadable = "it is not YAML"
		return
	}
	if layer.Secret {
		root = sops.Content(root)
	}
	layer.Values = r.withoutUnknowns(root, layer.Name)
}

func (r *release) withoutUnknowns(node *values.Node, name string) *values.Node {
	return values.Rewrite(node, func(n *values.Node) {
		switch {
		case sops.IsCiphertext(n.Text):
			r.target.Notes = append(r.target.Notes, provider.EncryptedNote(name))
		case n.Kind == values.Scalar && hasReference(n):
			note := "The layer " + name + " names a store of secrets, which is not asked."
			r.target.Notes = append(r.target.Notes, note)
		default:
			return
		}
		n.Value, n.Text = target.Unknown, target.Unknown
	})
}

func (r *release) addSecrets() {
	for _, entry := range r.spec.ItemsAt("secrets") {
		written := r.writtenItem("secrets", entry)
		layer := target.Layer{Kind: diag.File, Name: "secrets", Origin: written.Origin, Secret: true}
		switch {
		case entry.Kind != values.Scalar:
			layer.Values = r.withoutUnknowns(sops.Content(place(entry, written)), layer.Name)
		case isRemote(entry.Text) || strings.HasSuffix(entry.Text, ".gotmpl"):
			layer.Unreadable = "only helmfile can decrypt it"
		default:
			if layer.Name = r.valuesFile(r.state, r.spec, entry); !r.exists(layer) {
				continue
			}
			r.read(&layer)
		}
		r.target.Layers = append(r.target.Layers, layer)
	}
}

// addAssignments follows Helm, which applies its flags by kind.
func (r *release) addAssignments() {
	escape := strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace
	var layers []target.Layer
	for _, field := range []string{"set", "env", "setString"} {
		for _, item := range r.spec.ItemsAt(field) {
			written := r.writtenItem(field, item)
			layer := target.Layer{Kind: diag.Set, Name: field + " " + item.TextAt("name")}
			layer.Origin = cmp.Or(written.Find("value"), written).Origin
			if strings.Contains(written.TextAt("value"), blank) {
				layer.Origin.Via = diag.ViaTemplate
			}
			if field == "setString" {
				layer.Kind = diag.SetString
			}
			item = r.withoutUnknowns(item, layer.Name)
			value := escape(item.TextAt("value"))
			switch {
			case field == "env":
				value, layer.Secret = escape(os.Getenv(item.TextAt("value"))), true
			case value != "":
			case item.TextAt("file") != "" && field == "set":
				layer.Kind, value = diag.SetFile, r.state.resolve(item.TextAt("file"))
			case len(item.ItemsAt("values")) > 0:
				value = "{" + strings.Join(lists.Map(item.TextsAt("values"), escape), ",") + "}"
			default:
				continue // helmfile drops an empty one
			}
			layer.Assignment = escape(item.TextAt("name")) + "=" + value
			layers = append(layers, layer)
		}
	}
	order := []diag.Kind{diag.Set, diag.SetString, diag.SetFile}
	slices.SortStableFunc(layers, func(a, b target.Layer) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
	r.target.Layers = append(r.target.Layers, layers...)
}
