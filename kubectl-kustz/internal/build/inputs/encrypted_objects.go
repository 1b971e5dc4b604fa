package inputs

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// revealObjects is reveal for a file of objects, or a patch. It returns any other file as it is,
// and nil for one that cannot be used. forSecret says that a patch has a Secret as its target.
func (r *reader) revealObjects(entry spec.Text, file *source.File, forSecret bool) *source.File {
	encrypted := sops.Parse(file)
	if encrypted == nil && setsCiphertext(file, forSecret) && r.isDamaged(entry, file) {
		return nil
	} else if encrypted == nil {
		return file
	}
	file.MarkSecret()
	documents := encrypted.Documents
	exposes := func(object *values.Node) bool { return !forSecret && !isSecret(object) && holdsCiphertext(object) }
	switch {
	case !slices.ContainsFunc(documents, isRecognizable):
		r.findings.Add(entry.Errorf("sops", "%s shows no kind and name, so kustomize cannot read it while it is encrypted",
			file.Name).Fix("encrypt a Secret with --encrypted-regex '^(data|stringData)$'"))
		return nil
	case !forSecret && !slices.ContainsFunc(documents, isSecret):
		// A custom kind, such as a SopsSecret, may have an operator that decrypts it.
		if !strings.Contains(documents[0].TextAt("apiVersion"), ".") {
			r.findings.Add(entry.Warnf("sops", "%s holds no Secret, so it stays encrypted, and only Flux can apply it",
				file.Name).Fix("move what is secret into a Secret"))
		}
		return file
	case slices.ContainsFunc(documents, exposes):
		r.findings.Add(entry.Errorf("sops", "%s has encrypted values outside its Secret, where reports would show them",
			file.Name).Fix("give the Secret a file of its own"))
		return nil
	}
	plain := r.reveal(entry, encrypted, encrypted.Text)
	if plain != nil {
		revealed, _ := spec.ReadDocuments(plain.Span()) // sops wrote it
		r.learnRevealed(&values.Node{Items: documents}, &values.Node{Items: revealed})
	}
	return plain
}

// setsCiphertext reports whether a file gives a Secret an encrypted value.
func setsCiphertext(file *source.File, forSecret bool) bool {
	if !sops.HasCiphertext(file.Data) {
		return false
	}
	documents, _ := spec.ReadDocuments(file.Span()) // the caller reports a broken file
	return slices.ContainsFunc(documents, func(object *values.Node) bool {
		return (forSecret || isSecret(object)) && holdsCiphertext(object)
	})
}

func isRecognizable(object *values.Node) bool {
	kind := object.TextAt("kind")
	return kind != "" && !sops.IsCiphertext(kind) && !sops.IsCiphertext(object.TextAt("metadata", "name"))
}

func isSecret(object *values.Node) bool {
	return object.TextAt("kind") == Secret || slices.ContainsFunc(object.ItemsAt("items"), isSecret)
}

func holdsCiphertext(node *values.Node) bool {
	return node.Contains(func(n *values.Node) bool { return sops.IsCiphertext(n.Text) })
}

// learnRevealed makes every decrypted value a secret, wherever in the object it stands.
func (r *reader) learnRevealed(stored, plain *values.Node) {
	switch {
	case plain == nil:
	case sops.IsCiphertext(stored.Text):
		r.secrets.Add(plain.Text)
	case len(stored.Items) == len(plain.Items):
		for i, item := range stored.Items {
			r.learnRevealed(item, plain.Items[i])
		}
		for name, field := range stored.Fields {
			r.learnRevealed(field, plain.Fields[name])
		}
	}
}

// hidesSecretData reports whether a file of objects is encrypted, with nothing of a Secret's data left readable.
func hidesSecretData(file *source.File) bool {
	encrypted := sops.Parse(file)
	return encrypted != nil && !slices.ContainsFunc(encrypted.Documents, func(object *values.Node) bool {
		return (isSecret(object) || hasData(object)) &&
			(repeatsItself(object) || encrypted.ShowsValues(object, harmlessInSecret()...))
	})
}

// showsSecretData is hasSecretData for an object that kustomize has built from files that may be encrypted.
func showsSecretData(object *values.Node) bool {
	if !hasSecretData(object) {
		return false
	}
	shows := repeatsItself(object) || !hasData(object)
	for _, section := range []string{"data", "stringData"} {
		for key, node := range cmp.Or(object.Find(section), &values.Node{}).Fields {
			decoded, _ := base64.StdEncoding.DecodeString(node.Text)
			hidden := sops.IsCiphertext(node.Text) || sops.HasCiphertext(decoded) || sops.IsMetadata(key)
			shows = shows || !hidden && node.Text != ""
		}
	}
	return shows
}

// revealInFolder is reveal for any file that kustomize asks for in a folder with a kustomization.
// key is "" unless a Secret generator names the file.
func (r *reader) revealInFolder(entry spec.Text, file *source.File, key string) *source.File {
	encrypted := parseWhole(file, key)
	switch {
	case encrypted == nil && (key != "" || setsCiphertext(file, false)) && r.isDamaged(entry, file):
		return nil
	case encrypted == nil:
		return file
	case key != "":
		r.checkFormatForFlux(entry, encrypted, key)
		plain := r.reveal(entry, encrypted, string(file.Data))
		if plain != nil {
			r.secrets.Add(plain.Text())
		}
		return plain
	case slices.ContainsFunc(encrypted.Documents, isSecret):
		return r.revealObjects(entry, file, false)
	}
	return file
}
