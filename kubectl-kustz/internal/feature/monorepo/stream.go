package monorepo

import "strings"

// Stream joins the builds of apps that have no conflict. An object that several of them share is there once.
func (apps Apps) Stream() string {
	seen := map[string]bool{}
	var documents []string
	for _, app := range apps {
		// kustomize indents all text, so only a separator starts a line with three dashes.
		parts := strings.Split(strings.TrimSuffix(string(app.YAML), "\n"), "\n---\n")
		for _, part := range parts[:len(app.Objects)] {
			if !seen[part] {
				documents = append(documents, part+"\n")
			}
			seen[part] = true
		}
	}
	return strings.Join(documents, "---\n")
}
