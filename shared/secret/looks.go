package secret

import (
	"crypto/sha256"

	"kustz-valtrace/shared/workers"
)

// longText is the size from which a text, such as a description in a CRD, is quicker to look up than to search.
const longText = 64

// Looks remembers what long texts give away by themselves, for the targets that share them. The zero value is ready.
type Looks struct {
	known workers.Memo[labelledText, looks]
}

type labelledText struct {
	label string
	kind  textKind
	text  [sha256.Size]byte
}

// looks are the parts of a text that may be secret, whatever has been learned.
type looks struct{ shapes, random, ids, nested []span }

// of takes nil for no memory.
func (l *Looks) of(names verdicts, at place, text string) looks {
	label, kind := at.label, inData
	if at.describesField() {
		kind = inProse
	}
	search := func() (found looks) {
		if found.shapes = names.shapes(text, kind); kind == inData {
			found.nested = names.nestedValues(text)
		}
		found.random, found.ids = randomValues(label, text, found.shapes)
		return found
	}
	if l == nil || len(text) < longText {
		return search()
	}
	return l.known.Get(labelledText{label, kind, sha256.Sum256([]byte(text))}, search)
}
