package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// foreignKeys lists the keys of a ConfigMap or a Secret that are not ours alone. A key that was applied as
// stringData has no manager at all.
func foreignKeys(live manifest.Object) (keys []string) {
	if !live.ID().IsConfig() || live.Text("type") == string(corev1.SecretTypeServiceAccountToken) {
		return nil // the cluster fills in a token, and must be able to revoke it
	}
	entries := wrapped(live).GetManagedFields()
	all := newOwners(entries, func(i int) bool { return entries[i].Manager == fieldManager })
	for _, section := range dataSections() {
		for _, key := range slices.Sorted(maps.Keys(live.Map(section))) {
			o := all.below(fieldpath.PathElement{FieldName: &section}).below(fieldpath.PathElement{FieldName: &key})
			if !o.ours.itself || o.others.itself {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func dataSections() []string { return []string{"data", "binaryData"} }

// keepPrecious keeps an object of ours for what it holds, or for what it is marked with.
func (p *Plan) keepPrecious(s *Stale) {
	mark, keys := deploy.KeepMark(s.Live), foreignKeys(s.Live)
	// These two would take along objects that nobody has named.
	holdsObjects := s.ID.Kind == "Namespace" || s.ID.Kind == "CustomResourceDefinition"
	s.discarded = isAmong(s.ID, p.Discard) && !holdsObjects
	switch {
	case s.discarded:
	case holdsData(s.Live):
		s.Keep = "deleting it would destroy " + deploy.Loss(s.Live)
	case mark != "":
		s.keepUnlessDiscarded("it is marked " + mark)
	case p.project != nil && isAmong(s.ID, spec.Strings(p.project.Spec.Keep)):
		s.keepUnlessDiscarded("the app lists it under keep")
	case keys != nil:
		s.keepUnlessDiscarded("someone else has set " + strings.Join(keys, ", ") + " in it")
	}
}

func (s *Stale) keepUnlessDiscarded(reason string) {
	s.Keep = reason + "; --discard " + s.ID.String() + " deletes it"
}

// isAmong reports whether one of the names, which are KIND/NAME in any letter case, is an object's.
func isAmong(id manifest.ID, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, id.String()) })
}

// CheckDiscards finds the names in Discard that fit no stale object of the plans, or more than one.
// The first is only a warning, so that the same command can finish an interrupted run.
func CheckDiscards(plans ...*Plan) error {
	var findings diag.List
	for _, name := range plans[0].Discard {
		var stale []string
		matches := map[manifest.ID]bool{}
		for _, p := range plans {
			for _, s := range p.Stale {
				stale = append(stale, s.ID.String())
				if isAmong(s.ID, []string{name}) {
					matches[s.ID] = true
				}
			}
		}
		switch len(matches) {
		case 0:
			plans[0].client.warn(warning("discard", "--discard %s names nothing that is left to delete", name).
				Fix("write KIND/NAME as the report does").Suggest(name, stale))
		case 1:
		default:
			findings.Add(failure("discard", "--discard %s fits %d objects", name, len(matches)).
				Fix("apply that one app alone, or delete the object with kubectl"))
		}
	}
	return findings.Err()
}

// inspectAgain sees the marks, keys and claims that have come since the plan was made.
func (p *Plan) inspectAgain(ctx context.Context) error {
	err := parallel(ctx, p.doomed(), func(s *Stale) error {
		planned := *s
		err := p.inspect(ctx, s)
		if s.Keep == "" && uidOf(s.Live) != uidOf(planned.Live) {
			*s = planned // only the object that the plan saw may go
		}
		return err
	})
	if err != nil {
		return err
	}
	p.keepShared(ctx)
	p.keepClaimOwners(ctx)
	return nil
}

// doomed lists the stale objects that nothing keeps so far.
func (p *Plan) doomed() []*Stale {
	return slices.DeleteFunc(slices.Clone(p.Stale), func(s *Stale) bool { return s.Keep != "" })
}
