// Package deploy tells what a deployer does with a difference between two sets of objects. A Fleet works out the Fate
// of each app from the objects that declare it, and the Fate gives each object its Outcome by that deployer's rules.
package deploy

import (
	"path"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Outcome is what becomes of one object in the cluster.
type Outcome string

// The outcomes. Their text is part of the JSON contract.
const (
	Applied Outcome = "applied"
	Deleted Outcome = "deleted"
	// Left stays in the cluster, and is no longer part of the app.
	Left Outcome = "left"
	// Recreated is deleted and made anew.
	Recreated Outcome = "recreated"
	Refused   Outcome = "refused"
	// Pending stays as it is in the cluster until something else happens.
	Pending Outcome = "pending"
)

// Destroys reports whether the object that the cluster has now will be gone.
func (o Outcome) Destroys() bool { return o == Deleted || o == Recreated }

// Verdict is an outcome. It has a Reason unless the difference itself says why.
type Verdict struct {
	Outcome Outcome
	Reason
}

// Reason is why a deployer does something. The zero Reason is none.
type Reason struct {
	// Text completes a sentence after "because".
	Text string
	// Fix is the safe way to make the change. It may be "".
	Fix    string
	Origin diag.Origin
}

// IsSet is false for the zero Reason.
func (r Reason) IsSet() bool { return r.Text != "" }

// Tool is what applies the objects. Each obeys its own marks, and not those of another.
type Tool string

// The tools. Flux deploys a HelmRelease through Helm.
const (
	// AnyTool is for plain manifests, which Flux or Argo CD may apply.
	AnyTool Tool = ""
	Helm    Tool = "helm"
	ArgoCD  Tool = "argocd"
	Flux    Tool = "flux"
	Kustz   Tool = "kustz"
	// FluxOperator applies a ResourceSet.
	FluxOperator Tool = "flux-operator"
	// ApplicationSet makes Argo CD's Applications.
	ApplicationSet Tool = "applicationset"
)

// App is what one side of a change says of how an app is deployed. It is also for what only makes apps, such as an
// ApplicationSet. Only Tool need be set.
type App struct {
	Tool Tool
	// Object declares the app, as a HelmRelease does, and Origin is the line of its name.
	Object manifest.Object
	Origin diag.Origin
	// Home names the cluster that holds Object, and Parent applies it there. Without a Parent, one that goes is deleted.
	Home   string
	Parent *App
	// Inputs are the other objects in the cluster from which the app is made.
	Inputs []Input

	// Cluster is where the app's objects go, or "" for Home. Namespace is for those that name none.
	Cluster, Namespace string
	// ClusterAt and NamespaceAt are their lines, where those are known.
	ClusterAt, NamespaceAt diag.Origin
	// Identity is what the deployer knows a release by. If a part changes, it uninstalls the old release.
	Identity []Trait
	// ChartIsIdentity adds the name in Chart.yaml to that.
	ChartIsIdentity bool
	// Awaits are the declaring objects of the apps that apply each revision before this one does.
	Awaits []manifest.ID

	// NoPrune keeps the objects that leave the app, and Orphans keeps all of them when Object is deleted.
	NoPrune, Orphans Reason
	// HowToOrphan completes "first merge", as in "deletionPolicy: Orphan".
	HowToOrphan string
	Suspended   Reason
	// Ignores are the fields that its deployer does not compare.
	Ignores []Ignore
	// Force has each object replaced whose update is refused.
	Force bool
	// Blocked says why the app will not be deployed again, such as a source that does not exist.
	Blocked Reason
	// ServerSide says that a release may be written by server-side apply.
	ServerSide bool
	// Keeps names the objects, as KIND/NAME, that a kustz app never prunes.
	Keeps []string
	Sync  Sync

	// The rest is for a release.
	// KeepsChart has it go on with the chart that it has, until the version of that changes.
	KeepsChart Reason
	// KeepsValues has an upgrade lay the new values over the release's, and ignore the defaults of the new chart.
	KeepsValues Reason
	// NoInstallHooks and NoUpgradeHooks switch the hooks off, and RollsBack undoes an upgrade that fails.
	NoInstallHooks, NoUpgradeHooks Reason
	RollsBack                      bool
	Tests                          Tests
}

// Input is an object that an app reads, such as a ConfigMap of values, and the app that applies it.
type Input struct {
	Object manifest.Object
	By     *App
}

// Trait is one part of a release's identity. Name completes "its", as in "storage namespace".
type Trait struct {
	Name, Value string
	Origin      diag.Origin
}

// Where names the cluster that the app's objects go to.
func (a App) Where() string { return path.Join(a.Home, a.Cluster) }

func (a App) name() string {
	if a.Object == nil {
		return "the cluster's first Kustomization"
	}
	return a.Object.ID().String()
}
