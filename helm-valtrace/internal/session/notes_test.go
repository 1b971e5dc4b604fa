package session

import (
	"fmt"
	"testing"
)

func TestANoteOfManyAppsIsSaidOnce(t *testing.T) {
	var notes AppNotes
	for _, app := range []string{"a", "b", "c", "d"} {
		notes.Add(app, []string{"All."})
	}
	notes.Add("a", []string{"One."})
	if got := fmt.Sprint(notes.Sentences()); got != "[4 apps: All. a: One.]" {
		t.Error(got)
	}
}
