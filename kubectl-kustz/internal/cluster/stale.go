package cluster

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/project"
	"kustz-valtrace/shared/manifest"
)

// Stale is an object that the app applied earlier and has no more.
type Stale struct {
	ID   manifest.ID
	Live manifest.Object
	// Keep says why it is not to be pruned, or is "".
	Keep string

	entry entry
	kind  *kind
}

func (p *Plan) stale(id manifest.ID) *Stale {
	if i := slices.IndexFunc(p.Stale, func(s *Stale) bool { return s.ID == id }); i >= 0 {
		return p.Stale[i]
	}
	return nil
}

// findStale goes by the inventory, and forgets what is gone or has passed to another owner.
func (p *Plan) findStale(ctx context.Context) error {
	for _, e := range p.recorded {
		if p.step(e.id()) == nil {
			p.Stale = append(p.Stale, &Stale{ID: e.id(), entry: e})
		}
	}
	err := parallel(p.Stale, func(s *Stale) (err error) {
		s.kind, s.Live, err = p.client.getRecorded(ctx, s.entry)
		return err
	})
	p.Stale = slices.DeleteFunc(p.Stale, func(s *Stale) bool { return !p.owner.owns(s.Live) || !p.signed(s.Live) })
	users := map[string]*configUsers{}
	for _, s := range p.Stale {
		switch s.ID.Kind {
		case "PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition":
			s.Keep = "it may hold data; delete it by hand"
		case "ConfigMap", "Secret":
			if users[s.ID.Namespace] == nil {
				users[s.ID.Namespace] = p.findUsers(ctx, s.ID.Namespace)
			}
			s.Keep = users[s.ID.Namespace].of(s.ID)
		}
	}
	return err
}

// configUsers holds what may still start a pod in a namespace.
type configUsers struct {
	objects []manifest.Object
	unknown bool
}

// findUsers counts a ReplicaSet with no pods too, because a rollback needs its config.
func (p *Plan) findUsers(ctx context.Context, namespace string) *configUsers {
	sets, err := p.client.list(ctx, builtIn("apps", "v1", "replicasets"), namespace, "")
	jobs, _ := p.client.list(ctx, builtIn("batch", "v1", "jobs"), namespace, "") // an app without jobs needs no right to them
	users := &configUsers{objects: sets, unknown: err != nil}
	for _, job := range jobs {
		if job.Int("status", "active") > 0 {
			users.objects = append(users.objects, job)
		}
	}
	for _, s := range p.Steps {
		if s.ID.Namespace == namespace {
			users.objects = append(users.objects, s.Desired)
		}
	}
	return users
}

func (u *configUsers) of(id manifest.ID) string {
	for _, object := range u.objects {
		if slices.Contains(ConfigUsedBy(object), manifest.ID{Kind: id.Kind, Name: id.Name}) {
			return object.ID().String() + " still uses it"
		}
	}
	if u.unknown {
		return "the ReplicaSets that may use it cannot be listed"
	}
	return ""
}

// findPrevious looks for the step's object under another hash: the one that the app's live objects use,
// or else the last one in the inventory.
func (p *Plan) findPrevious(ctx context.Context, s *Step) (err error) {
	stem := project.Stem(s.ID)
	if p.project.Inputs.Generator(s.ID.Kind, stem) == nil {
		return nil
	}
	name := ""
	for _, old := range p.Stale {
		if s.Live == nil && old.ID.Kind == s.ID.Kind && project.Stem(old.ID) == stem {
			name = old.ID.Name
		}
	}
	for _, user := range p.Steps {
		for _, used := range ConfigUsedBy(user.Live) {
			if used.Kind == s.ID.Kind && used.Name != s.ID.Name && project.Stem(used) == stem {
				name = used.Name
			}
		}
	}
	if name != "" {
		s.Previous, err = p.client.get(ctx, s.kind, s.ID.Namespace, name)
	}
	return p.client.explain(err, "read "+s.ID.Kind+"/"+name)
}
