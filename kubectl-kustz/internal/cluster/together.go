package cluster

import (
	"cmp"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// This file serves a run that applies several apps, whose plans are all made before the first is carried out.

// Unreachable reports whether an error says that the cluster does not answer.
func Unreachable(err error) bool {
	return slices.ContainsFunc(diag.From(err), func(f *diag.Finding) bool { return f.Rule == ruleUnreachable })
}

// Writes lists the objects that the plan applies.
func (p *Plan) Writes() []manifest.ID {
	return lists.Map(p.Steps, func(s *Step) manifest.ID { return s.ID })
}

// KeepMoved keeps the stale objects that another app of the run has. holders names such an app for each object.
func (p *Plan) KeepMoved(holders map[manifest.ID]string) {
	p.holders = holders
	for _, s := range p.Stale {
		if s.Keep == "" && holders[s.ID] != "" {
			s.Keep = "it is part of " + holders[s.ID]
		}
	}
}

// sharesWithPeer reports whether another app of the run applied the step's object last. The run has checked that
// its apps agree on what they share. An app that would take the object's protection away is no peer.
func (p *Plan) sharesWithPeer(s *Step) bool {
	if IsProtected(s.Live) && !IsProtected(s.Desired) {
		return false
	}
	last, home := lastOwner(s.Live)
	return slices.ContainsFunc(p.Peers, func(peer *project.Project) bool {
		return ownerOf(peer) == last && cmp.Or(peer.Spec.Namespace.Value, p.client.Namespace) == home
	})
}
