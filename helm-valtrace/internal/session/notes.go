package session

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// AppNotes gathers the notes of many apps, each once.
type AppNotes struct {
	notes []string
	apps  map[string][]string
}

// Add takes the notes of one app.
func (n *AppNotes) Add(app string, notes []string) {
	if n.apps == nil {
		n.apps = map[string][]string{}
	}
	for _, note := range notes {
		if n.apps[note] == nil {
			n.notes = append(n.notes, note)
		}
		n.apps[note] = lists.AppendNew(n.apps[note], app)
	}
}

// Sentences is never nil.
func (n *AppNotes) Sentences() []string {
	const named = 3
	sentences := []string{}
	for _, note := range n.notes {
		apps := strings.Join(n.apps[note], ", ")
		if len(n.apps[note]) > named {
			apps = output.Count(len(n.apps[note]), "app")
		}
		sentences = append(sentences, fmt.Sprintf("%s: %s", apps, note))
	}
	return sentences
}
