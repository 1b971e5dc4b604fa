package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Options say how far an apply may go.
type Options struct {
	// Prune counts on the stale objects going away.
	Prune bool
	// AwaitsRollout leaves the pruning to PruneNow, which follows a successful Wait.
	AwaitsRollout bool
	// Discard names, as KIND/NAME, the stale objects that go whatever they hold and whoever uses them.
	Discard []string
	// TakeOver names the field managers whose fields become ours.
	TakeOver []string
	// TakeOwnership overwrites the objects of other apps and environments, even protected ones.
	TakeOwnership bool
	// Yes says that the user has agreed beforehand to what Overwrites lists.
	Yes bool
	// Peers are the apps that the same run applies.
	Peers []*project.Project
	// Timeout limits each wait for a job, for the rollout that a job follows, and for another run. 0 is no limit.
	Timeout time.Duration
	// News is told how those waits are going. It may be nil.
	News func(news string)
	// Applies says that Apply will follow, so that the plan finds out who applies it.
	Applies bool

	// gone holds the UIDs of the objects and inventories that a delete of several apps counts on going away.
	// It is nil in any other run.
	gone map[string]bool
	// mustEnd says that a deletion fails unless the app's workloads and their pods are gone in time.
	mustEnd bool
}

// Plan is what applying an app would do, as the server's dry runs have it.
type Plan struct {
	Options
	Namespace string
	// Steps has one for each object, in the order in which they are applied.
	Steps []*Step
	// Stale holds what the app applied earlier and has no more.
	Stale []*Stale
	// Expected holds the config that the workloads read at their start, and that another app of the run changes.
	Expected []manifest.ID

	request
	// installed is the inventory's ConfigMap as the plan found it, or nil.
	installed manifest.Object
	recorded  inventory
	// revision is the one that stands for this apply once it has begun, or 0 if none does.
	revision int
	// source stands for the app's file. sourceIsNew says that the inventory has another, or none.
	source      string
	sourceIsNew bool
	// results holds how each write and deletion has ended.
	results map[manifest.ID]error
	// adopted holds the entries that another apply has added since the inventory was read.
	adopted inventory
	// dropped holds the entries that this run has taken out.
	dropped inventory
	// leaving holds the UIDs of the objects that go with those which a delete removes.
	leaving map[string]bool
	// definitions holds the app's own CustomResourceDefinitions.
	definitions []manifest.Object
}

// Step is one object on its way.
type Step struct {
	ID manifest.ID
	// Live is nil for a new object. Result is what the dry run made of Desired.
	Desired, Live, Result manifest.Object
	// Previous is the generated object whose place this one takes, under a new hash.
	Previous manifest.Object

	// served is the kind under which the object may exist already, or nil.
	kind, served *client.Kind
	conflicts    []conflict
	takeover     takeover
	// shares says that the write must be forced, only to set fields to the values that they have.
	shares bool
	// losesScaler marks a workload whose count a rollback takes back from the autoscaler that it removes.
	losesScaler bool
	// implied marks a namespace that the app names but does not describe.
	implied bool
	// homeless marks an object whose namespace does not exist.
	homeless bool
	// refusal is the dry run's error. postponed says that an earlier step may cure it.
	refusal   error
	postponed bool
	// replaces marks a Job that is deleted and made anew.
	replaces bool
	// blocked marks an object that another owner protects, and staysTheirs one that need not change either.
	blocked, staysTheirs bool
	// restartsFor holds the config for which the write restarts pods, and restartsLaterFor that of other apps.
	restartsFor, restartsLaterFor []manifest.ID
	// note is for the report.
	note string
}

// Plan reads the cluster and dry-runs every object. It changes nothing.
func (c *Client) Plan(
	ctx context.Context, app *project.Project, objects []manifest.Object, options Options,
) (*Plan, error) {
	namespace, err := c.NamespaceOf(app.Spec)
	if err != nil {
		return nil, err
	}
	to := Installation{Name: app.Spec.Name.Value, Env: app.Env, Namespace: namespace}
	p := &Plan{Options: options, Namespace: namespace, request: c.requestFor(to, app.Secrets())}
	p.project, p.content = app, contentOf(app, objects)
	return p, p.make(ctx)
}

// make finds the steps and the stale objects. It leaves the request as it is.
func (p *Plan) make(ctx context.Context) error {
	var aside sync.WaitGroup
	defer aside.Wait()
	aside.Go(func() { p.lookAround(ctx) })
	p.addSteps()
	// The inventory is read before the objects, so that its history shows every run that may have changed them since.
	err := together(ctx,
		func() error { return p.readInventory(ctx) },
		func() error { return parallel(ctx, p.Steps, func(s *Step) error { return p.place(ctx, s) }) })
	if err != nil {
		return err
	}
	if err := parallel(ctx, p.Steps, func(s *Step) error { return p.read(ctx, s) }); err != nil {
		return err
	}
	if err := p.findStale(ctx); err != nil {
		return err
	}
	if err := p.limitRollback(); err != nil {
		return err
	}
	p.keepShared(ctx)
	p.keepClaimOwners(ctx)
	if err := p.leaveReplicas(ctx); err != nil {
		return err
	}
	if err := p.dryRunAll(ctx, p.Steps); err != nil {
		return err
	}
	if err := p.planRestarts(ctx); err != nil {
		return err
	}
	p.checkOwners()
	p.keepUsed(ctx)
	if aside.Wait(); p.project != nil {
		p.addNamespace()
		p.warnOfEarlierPlaces(ctx)
	}
	return p.client.explain(ctx.Err(), "finish the plan")
}

func (p *Plan) addSteps() {
	for _, object := range p.content.Objects {
		if p.rollback != nil && runsOnce(object) {
			continue
		}
		p.Steps = append(p.Steps, &Step{Desired: wrapped(object).DeepCopy().Object})
		if object.Text("kind") == "CustomResourceDefinition" {
			p.definitions = append(p.definitions, object)
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(p.wave(a), p.wave(b)), cmp.Compare(stage(a.Desired), stage(b.Desired)))
	})
}

// place gives an object its kind, its namespace and its owner.
func (p *Plan) place(ctx context.Context, s *Step) (err error) {
	s.ID = s.Desired.ID()
	if s.kind, err = p.client.LookUp(ctx, s.Desired.Text("apiVersion"), s.ID.Kind); err != nil {
		return p.client.explain(err, "look up the kind "+s.ID.Kind)
	}
	if s.served = s.kind; s.served == nil {
		s.kind = p.definedKind(s.Desired)
		if s.kind == nil {
			return diag.Errorf(p.cause(s.ID, nil), "the cluster has no kind %s in %s", s.ID.Kind,
				s.Desired.Text("apiVersion")).
				Under("cluster", "").Fix("install its CustomResourceDefinition, or correct the apiVersion")
		}
		// The object may exist under the version that the definition has had so far.
		if s.served, err = p.client.LookUpAnyVersion(ctx, s.ID); err != nil {
			return p.client.explain(err, "look up the kind "+s.ID.Kind)
		}
	}
	switch own := s.ID.Namespace; {
	case !s.kind.Namespaced:
		s.ID.Namespace = ""
	case own == "":
		s.ID.Namespace = p.Namespace
	case p.client.namespaceChosen && own != p.Namespace && p.rollback == nil:
		return diag.Errorf(p.cause(s.ID, locate(s.Desired, "metadata.namespace")),
			"%s is in the namespace %s, and -n says %s", s.ID, own, p.Namespace).
			Under("namespace", "").Fix("leave out -n, or take the namespace off the object")
	}
	wrapped(s.Desired).SetNamespace(s.ID.Namespace)
	return cmp.Or(p.sign(s), p.foldStringData(s))
}

// read fetches an object's live state.
func (p *Plan) read(ctx context.Context, s *Step) (err error) {
	if s.served != nil {
		s.Live, err = p.client.Get(ctx, s.served, s.ID.Namespace, s.ID.Name)
	}
	s.takeover = takeoverOf(s, p.TakeOver)
	return cmp.Or(p.client.explain(err, "read "+s.ID.String()), s.carryCounts())
}

// addNamespace makes the namespace that the file names, if it is missing. One from -n may be a slip.
func (p *Plan) addNamespace() {
	if p.project.Spec.Namespace.Value == "" || p.missingNamespace() != p.Namespace {
		return
	}
	object := manifest.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": p.Namespace}}
	p.Steps = slices.Insert(p.Steps, 0, &Step{
		ID:      object.ID(),
		Desired: object,
		Result:  object,
		kind:    clusterWide("", "namespaces"),
		implied: true,
	})
}

// missingNamespace names a namespace that objects need, and that no step makes.
func (p *Plan) missingNamespace() string {
	for _, s := range p.Steps {
		if s.homeless && p.step(manifest.ID{Kind: "Namespace", Name: s.ID.Namespace}) == nil {
			return s.ID.Namespace
		}
	}
	return ""
}

func (p *Plan) step(id manifest.ID) *Step {
	return lists.Find(p.Steps, func(s *Step) bool { return s.ID == id })
}

// Obstacles lists what stops an apply that the dry runs let through.
func (p *Plan) Obstacles(force bool) diag.List {
	findings := p.protections()
	if name := p.missingNamespace(); name != "" {
		findings.Add(failure("namespace", "the namespace %s does not exist", name).
			Fix("create it, or name it under namespace: in kustz.yml and apply will"))
	}
	for _, s := range p.Steps {
		for _, c := range s.conflicts {
			if !force && !s.blocked {
				findings.Add(p.conflictFinding(s, c))
			}
		}
	}
	return findings
}
