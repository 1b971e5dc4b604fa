// Package risk finds what can go wrong when one set of objects replaces another: a change that the API server
// refuses, data that is lost, pods that restart, and access that widens. It needs no cluster.
package risk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/values"
)

// The rules. Each has a section of that name in internal/ruletext/risks.md.
const (
	ImmutableField     = "immutable-field"
	APINotServed       = "api-not-served"
	ClaimRemoved       = "claim-removed"
	StatefulSetRemoved = "statefulset-removed"
	ResourceRemoved    = "custom-resource-removed"
	CRDRemoved         = "crd-removed"
	NamespaceRemoved   = "namespace-removed"
	AppRecreated       = "app-recreated"
	HookNotRun         = "hook-not-run"
	SecretRegenerated  = "secret-regenerated"
	RBACWidened        = "rbac-widened"
	PrivilegedPod      = "privileged-pod"
	PublicService      = "public-service"
	StaleConfig        = "stale-config"
	PodsRestart        = "pods-restart"
)

// Rules lists the risks, worst first.
func Rules() []diag.Rule {
	return []diag.Rule{
		{Name: ImmutableField, Finds: "Changes that the API server will refuse"},
		{Name: APINotServed, Finds: "APIs that this Kubernetes version does not serve"},
		{Name: ClaimRemoved, Finds: "Volume claims that go or are renamed"},
		{Name: StatefulSetRemoved, Finds: "StatefulSets that go or are renamed"},
		{Name: ResourceRemoved, Finds: "Custom resources that may hold data, and go or are renamed"},
		{Name: CRDRemoved, Finds: "Custom resource definitions that go"},
		{Name: NamespaceRemoved, Finds: "Namespaces that go"},
		{Name: AppRecreated, Finds: "Workloads that are deleted and made anew with their app"},
		{Name: HookNotRun, Finds: "New hooks that pods need, and that the upgrade does not make"},
		{Name: SecretRegenerated, Finds: "Secrets that get a new random value"},
		{Name: RBACWidened, Finds: "New permissions"},
		{Name: PrivilegedPod, Finds: "Pods that gain access to their node"},
		{Name: PublicService, Finds: "Services that open to the outside"},
		{Name: StaleConfig, Finds: "Pods of a kustz app that keep an old value of their config"},
		{Name: PodsRestart, Finds: "Pods that restart"},
	}
}

// Change is one set of objects that replaces another.
type Change struct {
	// Pairs holds all objects, also those that stay the same: a new binding may grant an old role.
	Pairs []manifest.Pair
	// Objects is objectdiff.Compare of the pairs, not yet redacted. It gives each finding its place.
	Objects []objectdiff.Object
	// ShownAs holds the ID under which Objects has an object of Pairs. They differ where a name is random.
	ShownAs map[manifest.ID]manifest.ID
	// KubeVersion is the cluster's, such as v1.31.2 or 1.31. It may be empty.
	KubeVersion string
	Fate        deploy.Fate
	// Random lists the fields of the new objects that get another value in each real render.
	// WasRandom lists those of the old objects, unless they are deployed.
	Random, WasRandom map[manifest.ID][]manifest.Field
	// Fallbacks are the new objects that get another API, or are left out, once the chart sees a real cluster.
	Fallbacks map[manifest.ID]bool
}

// Find lists the risks of a change, worst rule first. It is never nil.
func Find(change Change) diag.List { return find(change).found }

func find(change Change) *finder {
	f := &finder{
		Change: change, found: diag.List{}, renames: map[string][]manifest.Pair{},
		listed: map[listing]int{}, forced: map[manifest.ID]bool{},
		verdicts: make([]deploy.Verdict, len(change.Pairs)), displaced: make([]bool, len(change.Pairs)),
	}
	for i, object := range change.Objects {
		f.listed[listing{object.Object, object.Namespace, object.Change == values.Removed}] = i
	}
	f.Fate = f.Fate.Given(f.Pairs)
	f.addOwnSweeps()
	for i, pair := range change.Pairs {
		f.verdicts[i], f.displaced[i] = f.judge(pair)
	}
	f.interruption()
	f.permissions()

	rules := Rules()
	rank := func(finding *diag.Finding) int {
		return slices.IndexFunc(rules, func(rule diag.Rule) bool { return rule.Name == finding.Rule })
	}
	slices.SortStableFunc(f.found, func(a, b *diag.Finding) int { return cmp.Compare(rank(a), rank(b)) })
	return f
}

// finder is one call of Find.
type finder struct {
	Change
	found diag.List
	// renames remembers renamesOf.
	renames map[string][]manifest.Pair
	// listed holds the index of each of Objects.
	listed map[listing]int
	// verdicts and displaced go with Pairs. A displaced object is on both sides, and does not simply stay the app's.
	verdicts  []deploy.Verdict
	displaced []bool
	// forced are the objects that are made anew because their update is refused.
	forced map[manifest.ID]bool
}

// risk is a finding that has no place yet.
type risk struct {
	rule         string
	severity     diag.Severity
	message, fix string
}

// report places a risk at the best of its causes.
func (f *finder) report(r risk, causes []manifest.Cause) {
	finding := &diag.Finding{Rule: r.rule, Severity: r.severity, Message: r.message, Origin: manifest.FirstOrigin(nil)}
	if len(causes) > 0 {
		best := slices.MinFunc(causes, func(a, b manifest.Cause) int { return cmp.Compare(distance(a), distance(b)) })
		finding.Key, finding.Origin = best.Key, manifest.FirstOrigin([]manifest.Cause{best})
	}
	f.found = append(f.found, finding.Fix("%s", r.fix))
}

// distance is least for a cause that the user can edit.
func distance(cause manifest.Cause) int {
	switch {
	case cause.Origin.IsUser() && cause.Origin.Kind != diag.Release:
		return 0
	case cause.Kind == manifest.ByValue:
		return 1
	case cause.Origin.Source != "":
		return 2
	}
	return 3
}

// causes returns those of the changed fields at, above or below the given ones, or else the object's own.
func (f *finder) causes(object manifest.Object, fields ...string) []manifest.Cause {
	id := cmp.Or(f.ShownAs[object.ID()], object.ID())
	i := slices.IndexFunc(f.Objects, func(o objectdiff.Object) bool {
		return o.Object == id.String() && o.Namespace == id.Namespace
	})
	if i < 0 {
		return nil
	}
	var causes []manifest.Cause
	for _, changed := range f.Objects[i].Fields {
		overlaps := func(field string) bool {
			return manifest.Within(changed.Field, field) || manifest.Within(field, changed.Field)
		}
		if slices.ContainsFunc(fields, overlaps) {
			causes = append(causes, changed.Causes...)
		}
	}
	if len(causes) == 0 {
		return f.Objects[i].Causes
	}
	return causes
}

// sameObject is false for a pair that stands for a rename. A namespace that one side leaves out is the release's.
func sameObject(pair manifest.Pair) bool {
	from, to := pair.From.ID(), pair.To.ID()
	return from.Name == to.Name && (from.Namespace == to.Namespace || from.Namespace == "" || to.Namespace == "")
}

// kindOf spells an object's type as kubectl does, such as Deployment.apps.
func kindOf(object manifest.Object) string { return object.GroupVersionKind().GroupKind().String() }

func annotation(object manifest.Object, name string) string {
	return strings.TrimSpace(object.Text("metadata", "annotations", name))
}

// few joins the first names, and counts the rest.
func few(names []string, separator string) string {
	const shown = 3
	if len(names) <= shown+1 {
		return strings.Join(names, separator)
	}
	return strings.Join(names[:shown], separator) + separator + "and " + strconv.Itoa(len(names)-shown) + " more"
}
