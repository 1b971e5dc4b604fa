package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Release is one revision of a release.
type Release struct {
	Ref
	// Chart is the root chart alone. If it lists dependencies, its values include theirs.
	Chart *engine.Chart
	// User is what helm get values prints, and All what it prints with --all.
	User, All map[string]any
	Deployed  time.Time
	// Description is Helm's own, such as "Upgrade complete", or that of --description.
	Description string
	// Manifest is what helm get manifest prints, and Hooks what helm get hooks does.
	Manifest string
	Hooks    []string
	// ServerSide says that Helm 4 applied the revision on the server.
	ServerSide bool
	// RollbackTo is the revision that this one restored, or 0.
	RollbackTo int
	// Subcharts are those known to have been on, parents first.
	Subcharts []values.Path

	engine engine.Engine
	made   operation
}

func adopt(e engine.Engine, ref Ref, stored *releasev1.Release) (*Release, error) {
	if stored.Chart == nil || stored.Chart.Metadata == nil || stored.Info == nil ||
		slices.Contains(stored.Chart.Metadata.Dependencies, nil) {
		return nil, errors.New("it holds no chart")
	}
	ref.Status = stored.Info.Status.String()
	isNil := func(file *engine.File) bool { return file == nil }
	chart := &engine.Chart{
		Metadata: stored.Chart.Metadata, Values: stored.Chart.Values,
		Templates: slices.DeleteFunc(stored.Chart.Templates, isNil), Files: slices.DeleteFunc(stored.Chart.Files, isNil),
	}
	r := &Release{Ref: ref, Chart: chart, User: values.Clone(stored.Config), Deployed: stored.Info.LastDeployed, engine: e}
	r.made, r.RollbackTo = operationOf(stored.Info)
	r.Description, r.Manifest = stored.Info.Description, stored.Manifest
	r.ServerSide = stored.ApplyMethod == string(releasev1.ApplyMethodServerSideApply)
	for _, dependency := range chart.Metadata.Dependencies {
		r.Subcharts = append(r.Subcharts, values.Path{engine.KeyOf(dependency)})
	}
	// Nested and undeclared subcharts show only in the names of the templates that they rendered.
	for line := range strings.Lines(stored.Manifest) {
		if name, ok := strings.CutPrefix(line, "# Source: "); ok {
			r.Subcharts = append(r.Subcharts, subchartsOf(name)...)
		}
	}
	for _, hook := range stored.Hooks {
		if hook != nil {
			r.Subcharts = append(r.Subcharts, subchartsOf(hook.Path)...)
			r.Hooks = append(r.Hooks, hook.Manifest)
		}
	}
	r.Subcharts = inOrder(r.Subcharts)
	var err error
	r.All, err = e.Coalesce(chart, r.User)
	return r, err
}

// subchartsOf turns app/charts/a/charts/b/templates/x.yaml into a and a.b.
func subchartsOf(template string) []values.Path {
	var paths []values.Path
	var path values.Path
	for parts := strings.Split(template, "/")[1:]; len(parts) > 2 && parts[0] == "charts"; parts = parts[2:] {
		path = path.Child(parts[1])
		paths = append(paths, path)
	}
	return paths
}

func inOrder(paths []values.Path) []values.Path {
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// Origin is the place of a value that is known only from the release.
func (r *Release) Origin() diag.Origin {
	return diag.Origin{Kind: diag.Release, Source: fmt.Sprintf("revision %d", r.Revision)}
}

// stores reports whether the stored defaults include those of a subchart.
// Helm gives each one that it merges a global map.
func (r *Release) stores(subchart values.Path) bool {
	_, ok := values.Lookup(r.Chart.Values, subchart.Child("global"))
	return ok
}

func (r *Release) storedAmong(subcharts []values.Path) []values.Path {
	return lists.Filter(subcharts, r.stores)
}

// Unstored lists the subcharts that were on and whose own defaults the release does not hold.
func (r *Release) Unstored() []values.Path {
	return slices.DeleteFunc(slices.Clone(r.Subcharts), r.stores)
}

// Rendered returns what the templates were given, as far as the release can tell. It differs from All in the globals
// of subcharts: --all has no subcharts to hand them down to. more are subcharts that the caller knows from the chart.
func (r *Release) Rendered(more ...values.Path) map[string]any {
	paths := inOrder(slices.Concat(r.Subcharts, r.storedAmong(more)))
	root := *r.Chart
	charts := map[string]*engine.Chart{"": &root}
	for _, path := range paths {
		stored, _ := values.Lookup(r.Chart.Values, path)
		defaults, _ := stored.(map[string]any)
		if parent := charts[path[:len(path)-1].String()]; parent != nil {
			charts[path.String()] = &engine.Chart{Metadata: &engine.Metadata{Name: path[len(path)-1]}, Values: defaults}
			parent.Subcharts = append(parent.Subcharts, charts[path.String()])
		}
	}
	merged, err := r.engine.Coalesce(&root, r.User)
	if err != nil {
		return r.All // a dependency that was never in charts/, with something else under its name
	}
	rendered := r.All
	for _, path := range paths {
		if globals, ok := values.Lookup(merged, path.Child("global")); ok {
			rendered = values.Put(rendered, path.Child("global"), globals)
		}
	}
	return rendered
}

// Limits says what the release cannot tell about the values of its subcharts.
func (r *Release) Limits() []string {
	var notes []string
	for _, path := range r.Unstored() {
		const note = "The release does not store the defaults of subchart %s, so its other values are not known."
		notes = append(notes, fmt.Sprintf(note, path))
	}
	for _, path := range r.Subcharts {
		var nested []string
		stored, _ := values.Lookup(r.Chart.Values, path)
		defaults, _ := stored.(map[string]any)
		for name := range defaults {
			if below := path.Child(name); r.stores(below) && !slices.ContainsFunc(r.Subcharts, below.Equal) {
				nested = append(nested, below.String())
			}
		}
		slices.Sort(nested)
		if len(nested) > 0 && r.User["global"] != nil {
			const note = "The release does not store subcharts, " +
				"so it cannot tell whether %s is one and was given your globals."
			notes = append(notes, fmt.Sprintf(note, strings.Join(nested, " or ")))
		}
	}
	return notes
}

// Objects returns those of the release's manifest, which holds no hooks.
func (r *Release) Objects() ([]manifest.Object, error) {
	objects, err := manifest.Parse([]byte(r.Manifest))
	if err != nil {
		// The parser's message may quote the manifest.
		return nil, diag.Errorf(diag.Origin{}, "the manifest of revision %d of %s is not valid YAML", r.Revision, r.Name).
			Fix("helm get manifest shows it")
	}
	return objects, nil
}
