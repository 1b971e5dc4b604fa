package sops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Format is one of the ways in which sops stores a file, under the name that its flags take.
type Format string

// The formats. Binary is any file as one value, which sops wraps in JSON.
const (
	Dotenv Format = "dotenv"
	YAML   Format = "yaml"
	JSON   Format = "json"
	INI    Format = "ini"
	Binary Format = "binary"
)

// FormatOf is the format that Flux assumes for a file's name or a Secret's key.
func FormatOf(name string) Format {
	byExtension := map[string]Format{
		".env": Dotenv, ".yaml": YAML, ".yml": YAML, ".json": JSON, ".dockerconfigjson": JSON, ".ini": INI,
	}
	return cmp.Or(byExtension[filepath.Ext(name)], Binary)
}

// Rename returns a name from which Flux concludes this format.
func (f Format) Rename(name string) string {
	switch {
	case FormatOf(name) == f:
		return name
	case f == Dotenv:
		return name + ".env"
	}
	return name + "." + string(f)
}

// File is an encrypted file.
type File struct {
	Name   string
	Format Format
	// Text is the content as sops can read it: in UTF-8, with LF line ends.
	Text string
	// Documents is the content without sops' own data. An env file is one flat map, and an INI file has none.
	Documents []*values.Node

	metadata *values.Node
	// rewritten marks what AsEnv has made.
	rewritten bool
}

// Parse returns nil for a file that is not encrypted. One encrypted document among several is enough.
// It goes by the content, because names such as db.enc are common.
func Parse(file *source.File) *File {
	if !source.IsUTF16(file.Data) && !HasCiphertext(file.Data) {
		return nil
	}
	f := &File{Name: file.Name, Text: strings.ReplaceAll(file.Text(), "\r\n", "\n")}
	switch {
	case strings.Contains("\n"+f.Text, "\n"+envPrefix+checksumKey+"="+valuePrefix):
		f.readEnv()
	case strings.Contains(f.Text, "\n["+metadataKey+"]\n"):
		f.Format = INI
	default:
		f.readTree()
	}
	if f.Format == "" {
		return nil
	}
	return f
}

func (f *File) readEnv() {
	f.Format = Dotenv
	f.metadata = values.FromPlain(map[string]any{}, diag.InFile(f.Name))
	root := values.FromPlain(map[string]any{}, diag.InFile(f.Name))
	for n, line := range strings.Split(f.Text, "\n") {
		key, value, hasValue := strings.Cut(line, "=")
		node := values.FromPlain(value, diag.InFile(f.Name).At(n+1, 0))
		if name, isMetadata := strings.CutPrefix(key, envPrefix); isMetadata {
			f.metadata.Fields[name] = node
		} else if hasValue && !strings.HasPrefix(key, "#") {
			root.Fields[key] = node
		}
	}
	f.Documents = []*values.Node{root}
}

func (f *File) readTree() {
	// Whoever reads the file as what it should be reports broken YAML.
	documents, _, _ := values.Parse(source.Span{Data: []byte(f.Text), Origin: diag.InFile(f.Name)})
	for _, document := range documents {
		if IsEncrypted(document) {
			f.metadata = document.Find(metadataKey)
		}
		f.Documents = append(f.Documents, Content(document))
	}
	switch {
	case f.metadata == nil:
	case !strings.HasPrefix(strings.TrimSpace(f.Text), "{"):
		f.Format = YAML
	case IsWrapped(f.Documents[0]):
		f.Format = Binary
	default:
		f.Format = JSON
	}
}

// WithoutMetadata is the text of an env file, in which the lines of sops' own data are empty.
func (f *File) WithoutMetadata() string {
	return regexp.MustCompile(`(?m)^`+envPrefix+`.*`).ReplaceAllString(f.Text, "")
}

// Digest stands in for the content, in that it changes when the content does.
func (f *File) Digest() string {
	return fmt.Sprintf("%sdata:%x]", valuePrefix, sha256.Sum256([]byte(f.Text)))
}
