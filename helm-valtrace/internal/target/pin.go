package target

import (
	"fmt"

	"kustz-valtrace/shared/diag"
)

// Pin is a revision of this repository, other than its tip, from which a source is deployed.
type Pin struct {
	// Source names what is pinned, the same in every revision.
	Source   string
	Revision string
	Origin   diag.Origin
	// Dir is the folder of the workspace that holds its files. It is "" where those of the work tree stand in.
	Dir string
	// IsUnread says that other files stand in: the clone lacks the revision, or it is a branch.
	IsUnread bool
}

// Notes says what is not known because of it.
func (p Pin) Notes() []string {
	if !p.IsUnread {
		return nil
	}
	const note = "%s deploys the revision %s of this repository, whose files may differ from these."
	return []string{fmt.Sprintf(note, p.Source, p.Revision)}
}
