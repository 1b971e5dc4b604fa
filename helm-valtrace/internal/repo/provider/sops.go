package provider

// EncryptedNote is the note for a layer whose keys can be read, and whose values cannot.
func EncryptedNote(layer string) string {
	return "The layer " + layer + " is encrypted with SOPS: its keys are traced, and their values are not known."
}
