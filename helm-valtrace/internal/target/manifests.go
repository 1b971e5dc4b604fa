package target

import (
	"context"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Source is what turns an app's files into objects.
type Source string

// The sources. Their text is part of the JSON contract.
const (
	FromChart         Source = "chart"
	FromKustomization Source = "kustomization"
	FromDirectory     Source = "directory"
	FromKustz         Source = "kustz"
	// FromOther is for several sources in one app, and for one that is not computed.
	FromOther Source = "other"
)

// Manifests stand in an app that has no chart. Nothing is built until somebody asks.
type Manifests struct {
	Source Source
	// Path is the folder or the file that it starts from.
	Path string
	// Reads are globs of the files and folders that a build may read. A kustomization stands for all that it reads.
	Reads []string
	// Settings is all else that bears on the build, such as its tool's options and variables. It may be nil.
	Settings *values.Node
	// Rules are as in a Chart.
	Rules map[string]diag.Origin
	Build func(context.Context) Built
	// BuildBase, if set, is Build with the files of the base of a change, where that declares the app as it is here.
	BuildBase func(context.Context) Built
	// Kustomizations are the builds whose helmCharts its tool renders. Those are releases of their own.
	Kustomizations []Kustomization
}

// Built is what the controller would apply.
type Built struct {
	Objects []kustomize.Object
	// Patches are those that should meet an object.
	Patches []kustomize.Patch
	// Gaps stand for what is left out.
	Gaps []Gap
	// Findings, Notes and Secrets are as in a Target.
	Findings       diag.List
	Notes, Secrets []string
	Err            error
	// Learned know more of its secrets.
	Learned []*secret.Collector
}

// HasUnknown reports whether Unknown stands anywhere in a tree, which may be nil.
func HasUnknown(tree *values.Node) bool {
	return tree != nil && tree.Contains(func(n *values.Node) bool { return strings.Contains(n.Text, Unknown) })
}

// Declaration is the part of another app's object from which an app is made, such as a HelmRelease's values.
// A review tells a change there once, through the app that it makes.
type Declaration struct {
	// Object is KIND/NAME. An empty Namespace stands for any.
	Object, Namespace string
	// Fields are dotted paths, and cover what lies below them.
	Fields []string
	// Within is what the ID of the app that deploys the object starts with.
	Within string
}

// Source says what makes the app's objects.
func (t Target) Source() Source {
	if t.Manifests == nil {
		return FromChart
	}
	return t.Manifests.Source
}

// IsRelease reports whether a chart makes the app's objects.
func (t Target) IsRelease() bool { return t.Manifests == nil }
