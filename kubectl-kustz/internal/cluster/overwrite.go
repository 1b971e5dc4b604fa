package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Overwrites says, in a sentence for each other app, environment or tool, what the apply would take from them
// unasked.
func (p *Plan) Overwrites() []string {
	if p.Yes || p.TakeOwnership {
		return nil
	}
	return describeByOwner(p, p.overwrites, func(other, objects string) string {
		return fmt.Sprintf("%s would overwrite %s, which %s applied.", p.owner, objects, other)
	})
}

// overwrites reports whether a step takes something from whoever made its object.
// Two who share an object and agree on it take nothing from each other.
func (p *Plan) overwrites(s *Step) bool {
	switch {
	case s.isAdopted():
		isNamed := func(manager string) bool { return slices.Contains(p.TakeOver, manager) }
		asked := slices.ContainsFunc(s.takeover.managers, isNamed) && len(s.conflicts) == 0
		return !asked && (s.replaces || slices.ContainsFunc(manifest.DiffFields(Intent(s.Live), Intent(s.Result)), harms))
	case !p.foreign(s), p.sharesWithPeer(s):
		return false
	case p.owner.isRivalFor(s.Live, p.Namespace):
		return !p.changesNothing() // even a job of its own would run against the other's data
	}
	return !equal(Intent(s.Live), Intent(s.Result))
}

func (p *Plan) changesNothing() bool {
	return !slices.ContainsFunc(p.Steps, func(s *Step) bool {
		return s.replaces || s.Live == nil || !equal(Intent(s.Live), Intent(s.Result))
	})
}

// harms is false for a new label, annotation or key, which leaves an object all that it had and did.
func harms(change manifest.FieldChange) bool {
	return change.Change != values.Added || !slices.Contains(append(dataSections(), "metadata"), change.Path()[0].Name)
}

// isAdopted reports whether another tool made the step's object, and no app has applied it yet.
func (s *Step) isAdopted() bool {
	return s.Live != nil && signatureOf(s.Live) == "" && !slices.Equal(managersOf(s.Live), []string{fieldManager})
}

// makerOf names the app that applied an object last, or else the tools that have written it.
func makerOf(live manifest.Object) string {
	tools := slices.DeleteFunc(managersOf(live), func(manager string) bool {
		return manager == fieldManager || manager == controllerManager
	})
	slices.Sort(tools)
	return cmp.Or(signatureOf(live), strings.Join(tools, " and "), "another tool")
}

func (s *Step) adoptionNote() string {
	if !s.isAdopted() {
		return ""
	}
	return cmp.Or(s.takeover.reason(), "adopted from "+makerOf(s.Live))
}

// Refuse makes an error of each sentence of Overwrites.
func Refuse(sentences []string, fix string) diag.List {
	return lists.Map(sentences, func(sentence string) *diag.Finding {
		return failure("owner", "%s", strings.TrimSuffix(sentence, ".")).Fix("%s", fix)
	})
}
