package target

import (
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// After is what a tool does with a release's objects once Helm has rendered them. The zero After is plain Helm.
type After struct {
	// Steps run in order, each on the output of the one before.
	Steps []Step
	Hooks Hooks
	// SkipTests leaves out the hooks that are tests.
	SkipTests bool
	CRDs      CRDs
	// Options holds the tool's own fields that decide the last three, for their lines. It may be nil.
	Options *values.Node
}

// Kustomization is one build.
type Kustomization struct {
	Builder *kustomize.Builder
	Request kustomize.Request
	// Options is what its tool says beside the files, and what the Request is made from. It may be nil.
	Options *values.Node
}

// Step is one run of kustomize. Helm's objects are the only resources of its Overlay, unless it Inflates.
type Step struct {
	Kustomization
	// Inflates says that the folder's own kustomization is built, and that Chart is the release's index among its charts.
	Inflates bool
	Chart    int
	// Files are those that it is read from.
	Files []string
	// IsShared says that other releases have the same patches, so that one need not match here.
	IsShared bool
}

// Hooks says how a release's hooks meet the steps.
type Hooks int

// The ways for hooks.
const (
	HooksPatched Hooks = iota
	// HooksPatchedByHelm4 is HooksPatched with Helm 4, and HooksUnpatched with Helm 3.
	HooksPatchedByHelm4
	HooksUnpatched
	// HooksApart go through the steps in a run of their own.
	HooksApart
	HooksSkipped
)

// CRDs says what becomes of the files in a chart's crds/ folder.
type CRDs struct {
	// SkipInstall says that a new release does not create them.
	SkipInstall bool
	Upgrade     CRDPolicy
	// ArePatched says that they go through the steps.
	ArePatched bool
}

// AreDeployed reports whether they ever reach the cluster.
func (c CRDs) AreDeployed() bool { return !c.SkipInstall || c.Upgrade != CRDsSkipped }

// CRDPolicy is what an upgrade does with them. Only CRDsOwned ever deletes one.
type CRDPolicy int

// The policies.
const (
	CRDsSkipped CRDPolicy = iota
	// CRDsCreated makes the new ones, and changes none.
	CRDsCreated
	// CRDsCreatedOrApplied is CRDsCreated with Helm 3. Helm 4 can create by server-side apply, which also updates.
	CRDsCreatedOrApplied
	CRDsApplied
	// CRDsOwned makes them objects like any other.
	CRDsOwned
)
