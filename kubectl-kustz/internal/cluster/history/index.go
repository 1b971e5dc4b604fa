// Package history keeps what each apply of an app did, and the lock under which applies take turns.
//
// The index of the revisions and the lock are one annotation on the app's inventory, so one write changes both, and
// whoever may apply the app may take the lock. The objects of a revision are in Secrets, and nowhere else.
package history

import (
	"encoding/json"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const (
	annotation = "kustz/history"
	// version is that of the index, and of a revision's content.
	version = 1
	// limit is how many of the newest revisions are kept.
	limit = 10
)

// Status is how far a revision got.
type Status string

// The statuses.
const (
	// Applying is a revision whose run is at work, or was killed and has had no successor.
	Applying Status = "applying"
	// Stopped is one whose run ended before all its objects were written.
	Stopped Status = "stopped"
	// Applied is one whose objects were all written, and whose rollout nobody has seen end.
	Applied Status = "applied"
	Ready   Status = "ready"
	// Failed is one whose rollout failed, or took too long.
	Failed Status = "failed"
)

// IsWritten reports whether all of a revision's objects reached the cluster.
func (s Status) IsWritten() bool { return s == Applied || s == Ready || s == Failed }

// Revision is one entry of the index. Whoever may read ConfigMaps can see it, so it holds nothing that is made from
// a Secret's data.
type Revision struct {
	Number int `json:"revision"`
	// Time is in RFC 3339.
	Time   string   `json:"time"`
	User   string   `json:"user,omitempty"`
	Commit string   `json:"commit,omitempty"`
	Status Status   `json:"status"`
	Images []string `json:"images"`
	// RollbackTo is the revision that this one restores, or 0.
	RollbackTo int `json:"rollbackTo,omitempty"`
	// Keep names what the app lists under keep, and Adopted what was there before this revision took it, as KIND/NAME.
	// No rollback past it prunes those, so they must be known even if its content is not.
	Keep    []string `json:"keep,omitempty"`
	Adopted []string `json:"adopted,omitempty"`
	// Parts counts the Secrets that may hold its content, and Stored says that all of them were written.
	Parts  int  `json:"parts,omitempty"`
	Stored bool `json:"stored,omitempty"`
}

// Index lists an app's revisions, oldest first.
type Index struct {
	Version int `json:"version"`
	// Serial counts the writes, so that a run can tell whether another has come and gone.
	Serial    int        `json:"serial"`
	Lock      *Lock      `json:"lock,omitempty"`
	Revisions []Revision `json:"revisions,omitempty"`
}

func indexText(inventory manifest.Object) string {
	return inventory.Text("metadata", "annotations", annotation)
}

// IndexOf reads an inventory's index. It is empty for an app that has none yet.
func IndexOf(inventory manifest.Object) (index Index, err error) {
	text, id := indexText(inventory), inventory.ID()
	if text == "" {
		return index, nil
	}
	err = json.Unmarshal([]byte(text), &index)
	switch {
	case index.Version > version:
		return Index{}, NewerRelease("the history in "+id.String(), index.Version, version)
	case err != nil || index.Version < 1:
		return Index{}, diag.Errorf(diag.Origin{}, "the history in %s is damaged", id).Under("history", "").
			Fix("to start a new one: kubectl annotate configmap %s -n %s %s-", id.Name, id.Namespace, annotation)
	}
	return index, nil
}

// NewerRelease refuses something that is stored in a version above the one which this release reads.
func NewerRelease(what string, found, known int) error {
	return diag.Errorf(diag.Origin{}, "a newer release wrote %s: it has version %d, and this release reads %d",
		what, found, known).Under("version", "").Fix("upgrade kubectl kustz")
}

// Latest has the number 0 if there is no revision.
func (x Index) Latest() Revision {
	if len(x.Revisions) == 0 {
		return Revision{}
	}
	return x.Revisions[len(x.Revisions)-1]
}

// Find returns a revision to read or to edit, or nil.
func (x Index) Find(number int) *Revision {
	if i := slices.IndexFunc(x.Revisions, func(r Revision) bool { return r.Number == number }); i >= 0 {
		return &x.Revisions[i]
	}
	return nil
}

// Mark sets the status of a revision, if the index has it.
func (x Index) Mark(number int, status Status) {
	if r := x.Find(number); r != nil {
		r.Status = status
	}
}

// Forget takes revisions out. While a rollback can still pass one, the next takes over what it keeps from pruning.
func (x *Index) Forget(numbers []int) {
	var left []Revision
	var gone Revision
	for _, r := range x.Revisions {
		if left != nil {
			r.Keep, r.Adopted = lists.AppendNew(r.Keep, gone.Keep...), lists.AppendNew(r.Adopted, gone.Adopted...)
		}
		if gone = r; !slices.Contains(numbers, r.Number) {
			left, gone = append(left, r), Revision{}
		}
	}
	x.Revisions = left
}

// KeptSince returns Keep and Adopted of all the revisions after one.
func (x Index) KeptSince(number int) (keep, adopted []string) {
	for _, r := range x.Revisions {
		if r.Number > number {
			keep, adopted = append(keep, r.Keep...), append(adopted, r.Adopted...)
		}
	}
	return keep, adopted
}

// LastGood is the revision to go back to from the latest, or 0: the newest that got ready, or else the newest that
// was applied and never judged. One that a rollback has left behind is not good. If the latest is a rollback itself,
// the answer is the revision that it restores, so that the same command finishes it and never undoes it.
func (x Index) LastGood() int {
	if target := x.Latest().RollbackTo; target != 0 {
		return target
	}
	unjudged, below := 0, x.Latest().Number
	for _, r := range slices.Backward(x.Revisions) {
		switch {
		case r.Number >= below:
			continue
		case r.Status == Ready:
			return r.Number
		case r.Status == Applied && unjudged == 0:
			unjudged = r.Number
		}
		if r.RollbackTo != 0 {
			below = r.RollbackTo + 1
		}
	}
	return unjudged
}

// Expired lists the revisions that are too old to keep. The last good one never is, and neither is the last good one
// that can be restored.
func (x Index) Expired() []Revision {
	isRestorable := func(r Revision) bool { return r.Stored || r.Number == x.Latest().Number }
	restorable := Index{Revisions: lists.Filter(x.Revisions, isRestorable)}
	isExpired := func(r Revision) bool { return r.Number != x.LastGood() && r.Number != restorable.LastGood() }
	return lists.Filter(x.Revisions[:max(0, len(x.Revisions)-limit)], isExpired)
}
