// Package sops tells the files, documents and values that SOPS has encrypted. What such a file shows in the open is
// read here, and its values are decrypted by the user's own sops, in memory.
package sops

import (
	"bytes"
	"maps"
	"strings"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

const (
	// metadataKey holds sops' own data in YAML and JSON. In an env file it starts the keys of that data.
	metadataKey = "sops"
	envPrefix   = metadataKey + "_"
	checksumKey = "mac"
	valuePrefix = "ENC[AES256_GCM,"
)

// IsCiphertext reports whether a text is one encrypted value.
func IsCiphertext(text string) bool { return strings.HasPrefix(text, valuePrefix) }

// HasCiphertext reports whether there is an encrypted value anywhere in a file, even in one that sops cannot open.
func HasCiphertext(data []byte) bool { return bytes.Contains(data, []byte(valuePrefix)) }

// IsEncryptedFile reports whether sops wrote a file, in any format. Its checksum covers the readable values too,
// so only sops may edit any part of it.
func IsEncryptedFile(data []byte) bool { return Parse(&source.File{Data: data}) != nil }

// IsEncrypted reports whether a YAML or JSON document carries sops' own data.
func IsEncrypted(document *values.Node) bool {
	return IsCiphertext(document.TextAt(metadataKey, checksumKey))
}

// IsEncryptedObject is IsEncrypted for a document without its positions.
func IsEncryptedObject(object map[string]any) bool {
	metadata, _ := object[metadataKey].(map[string]any)
	checksum, _ := metadata[checksumKey].(string)
	return IsCiphertext(checksum)
}

// Content is a document without sops' own data. One that is not encrypted may have a key sops of its own, and keeps it.
func Content(document *values.Node) *values.Node {
	if !IsEncrypted(document) {
		return document
	}
	content := *document
	content.Fields = maps.Clone(document.Fields)
	delete(content.Fields, metadataKey)
	return &content
}

// ObjectContent is Content for a document without its positions.
func ObjectContent(object map[string]any) map[string]any {
	if IsEncryptedObject(object) {
		object = maps.Clone(object)
		delete(object, metadataKey)
	}
	return object
}

// IsWrapped reports whether the Content of a document is a whole file, encrypted as one value.
func IsWrapped(content *values.Node) bool {
	return len(content.Fields) == 1 && IsCiphertext(content.TextAt("data"))
}

// IsMetadata reports whether a key of an env file is sops' own.
func IsMetadata(key string) bool { return strings.HasPrefix(key, envPrefix) }
