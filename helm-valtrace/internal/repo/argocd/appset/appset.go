// Package appset expands an ApplicationSet into its Applications, as Argo CD's controller does, from the
// repository alone.
package appset

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/sourcemap"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// The rules of this package's findings.
const (
	RuleInvalid     = "invalid-application"
	RuleNotExpanded = "not-expanded"
	RuleNoValue     = "undefined-parameter"
	RuleNullDropped = "null-dropped"
)

// MaxParameterSets is the limit on what one ApplicationSet's generators give, the inner ones included.
const MaxParameterSets = 10_000

// Controller is what differs between installations.
type Controller struct {
	// NewGlobbing is the setting with which a * in a git generator's file stops at a slash.
	NewGlobbing bool
	// FillsValuesEarly says that the values of a matrix's second generator see only the first one's parameters.
	FillsValuesEarly bool
}

// Expander is safe for concurrent use.
type Expander struct {
	in         *provider.Input
	places     *sourcemap.Map
	controller Controller
	// directories holds those of each revision.
	directories workers.Memo[string, []string]
	// secrets holds those of the clusters, which every clusters generator needs.
	secrets workers.Memo[bool, []*values.Node]
	// listed holds a Secret for each cluster in the settings.
	listed workers.Memo[int, *values.Node]
	// servers holds the address of each cluster that a destination names.
	servers workers.Memo[string, string]
}

// New returns an expander for one repository.
func New(in *provider.Input, places *sourcemap.Map, controller Controller) *Expander {
	return &Expander{in: in, places: places, controller: controller}
}

// Application is one that was generated, with the traps that its template fell into.
type Application struct {
	Object   *values.Node
	Findings diag.List
	// Secrets are the parameters whose names give them away.
	Secrets []string
	// Inputs are the list elements, files and clusters that gave its parameters.
	Inputs []*values.Node
	// Pins are those of the git generators.
	Pins []target.Pin
}

// expansion is the work on one ApplicationSet.
type expansion struct {
	*Expander
	set       *values.Node
	renderer  *renderer
	made      int
	problems  diag.List
	pins      []target.Pin
	variables secret.Variables
}

// Expand returns the Applications of every generator that works, and the problems of the others.
func (e *Expander) Expand(ctx context.Context, set *values.Node) ([]Application, diag.List) {
	r, err := newRenderer(set.Find("spec"), e.places)
	if err != nil {
		return nil, diag.From(err)
	}
	for _, required := range []string{"template", "generators"} {
		if set.Find("spec", required) == nil {
			return nil, diag.List{invalid(set, "this ApplicationSet has no spec.%s", required).Fix("add it")}
		}
	}
	x := &expansion{Expander: e, set: set, renderer: r, variables: secret.Variables{}}
	var apps []Application
	named := map[string]bool{}
	for _, generator := range set.ItemsAt("spec", "generators") {
		sets, err := x.generate(ctx, generator, 0)
		x.problems.Add(err)
		template := withDefaults(ownTemplate(generator), set.Find("spec", "template"))
		for _, p := range sets {
			app, err := x.application(template, p.parameters)
			app.Inputs, app.Pins = p.inputs, x.pins
			name := app.Object.Find("metadata", "name")
			switch {
			case err != nil:
				x.problems.Add(err)
			case name != nil && named[name.Text]:
				x.problems.Add(invalid(name, "two Applications get the name %s, which Argo CD refuses", name.Text).
					Fix("add a parameter to the name that tells them apart"))
			default:
				named[name.TextAt()] = true
				apps = append(apps, app)
			}
		}
	}
	return apps, x.problems
}

func (x *expansion) application(template *values.Node, p parameters) (Application, error) {
	f := filling{renderer: x.renderer, parameters: p}
	object := f.node(template, nil)
	if patch := x.set.Find("spec", "templatePatch"); patch.TextAt() != "" && f.err == nil {
		if text := f.node(patch, nil); f.err == nil {
			object, f.err = x.patched(object, text)
		}
	}
	if f.err != nil {
		return Application{}, f.err
	}
	if namespace := x.set.Find("metadata", "namespace"); namespace != nil {
		object = object.With(values.Path{"metadata", "namespace"}, namespace)
	}
	object.Origin = template.Origin // With has moved it, in a node of our own
	object.Origin.Via = diag.ViaTemplate
	return Application{Object: object, Findings: f.findings, Secrets: x.variables.In(p)}, nil
}

func invalid(at *values.Node, format string, args ...any) *diag.Finding {
	return diag.Errorf(at.Origin, format, args...).Under(RuleInvalid, "")
}

// NotExpanded says that Applications may be missing, through no fault of the repository.
func NotExpanded(at *values.Node, format string, args ...any) *diag.Finding {
	return diag.Infof(at.Origin, format, args...).Under(RuleNotExpanded, "").
		Fix("pipe the Applications in with --from -, for example from argocd appset generate")
}
