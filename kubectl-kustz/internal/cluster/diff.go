package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Pairs returns every object as it is and as it would be, the pruned ones last.
func (p *Plan) Pairs() []manifest.Pair {
	var pairs []manifest.Pair
	replaced := map[manifest.ID]bool{}
	for _, s := range p.Steps {
		pair := manifest.Pair{From: s.Live, To: s.Result}
		if s.Previous != nil {
			pair.From, replaced[s.Previous.ID()] = s.Previous, true
		} else if s.Live == nil {
			pair.To = s.Desired // without the server's defaults
		}
		pairs = append(pairs, manifest.Pair{From: settings(pair.From), To: settings(pair.To)})
	}
	for _, s := range p.Stale {
		if s.Keep == "" && !replaced[s.ID] {
			pairs = append(pairs, manifest.Pair{From: Intent(s.Live)})
		}
	}
	return pairs
}

// DiffWarnings returns the warnings so far, and the plan's Notices.
func (p *Plan) DiffWarnings() diag.List { return append(p.client.Warnings(), p.Notices()...) }

// Notices warns of all that would stop an apply, and of what it would run or restart.
func (p *Plan) Notices() diag.List {
	obstacles := p.Obstacles(false).Edited(func(f *diag.Finding) { f.Severity = diag.Warning })
	for _, s := range p.Steps {
		if s.replaces {
			obstacles.Add(warning("replaced-job", "apply will replace %s and run it again, because %s", s.ID, s.note))
		}
		if note := s.restartNote(); note != "" {
			obstacles.Add(warning("restart", "%s: apply %s", s.ID, note))
		}
	}
	return obstacles
}

// Intent is an object without its status, and without the bookkeeping of the server, kubectl and kustz.
func Intent(object manifest.Object) manifest.Object {
	object = settings(object)
	dropAnnotations(object.Map("metadata"), protectAnnotation)
	dropAnnotations(object.Map("spec", "template", "metadata"), countsAnnotation)
	return object
}

// settings is Intent with the object's protection and its pods' counts, whose changes the user wants to see.
func settings(object manifest.Object) manifest.Object {
	if object == nil {
		return nil
	}
	object = wrapped(object).DeepCopy().Object
	delete(object, "status")
	metadata := object.Map("metadata")
	for _, name := range []string{
		"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink",
	} {
		delete(metadata, name)
	}
	dropAnnotations(metadata, ownerAnnotation, homeAnnotation, countsAnnotation,
		corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision")
	return object
}

func dropAnnotations(metadata manifest.Object, keys ...string) {
	annotations := metadata.Map("annotations")
	for _, key := range keys {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}
