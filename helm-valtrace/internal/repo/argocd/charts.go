package argocd

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

const pipeHint = "pipe them in: helm template ... | helm valtrace apps --from -"

// generatedBy renders a release's chart, if it lies in this repository and has a template that makes Applications.
func (f *finder) generatedBy(ctx context.Context, t target.Target) (children []declaration, problems diag.List) {
	dir := t.Chart.Reference
	if !t.Chart.Local && path.Base(dir) == "argocd-apps" {
		at := &values.Node{Origin: t.Chart.Origin}
		problems.Add(appset.NotExpanded(at, "a remote chart makes these Applications, so they are left out").
			Fix(pipeHint))
		f.leaveHiddenApps(t.ID, "")
	}
	if !t.Chart.Local || f.in.Render == nil || !f.makesApplications(dir) {
		return nil, problems
	}
	f.markRendered(dir)
	if t.Err != nil {
		f.leaveHiddenApps(t.ID, dir)
		return nil, nil
	}
	children, problems, err := f.render(ctx, t)
	if err != nil {
		f.leaveHiddenApps(t.ID, dir)
		return nil, diag.List{notRendered(t)}
	}
	return children, problems
}

// notRendered leaves out Helm's own message, which may quote a value.
func notRendered(t target.Target) *diag.Finding {
	return diag.Errorf(t.Chart.Origin, "this chart makes Applications, and cannot be rendered").
		Under(appset.RuleNotExpanded, "").
		Fix("lint --render --app %s says why", t.ID)
}

func (f *finder) markRendered(dir string) {
	if _, isKnown := f.rendered.Swap(workspace.Unpinned(dir), true); !isKnown {
		f.leaveUnusedCharts(workspace.Unpinned(dir))
	}
}

// isUnused reports whether a chart makes Applications, and no release has used it yet.
func (f *finder) isUnused(dir string) bool {
	_, isUsed := f.rendered.Load(dir)
	return !isUsed && f.makesApplications(dir)
}

// render returns the Applications of a local chart's release, and records nothing.
func (f *finder) render(ctx context.Context, t target.Target) (children []declaration, problems diag.List, err error) {
	files, err := f.in.Render(ctx, t)
	for _, file := range files {
		objects, found := f.outputs.Objects(f.output(file, t.Chart.Reference, t.Chart.Origin), kinds...)
		children = append(children, declare(objects, t.ID+"/")...)
		problems = append(problems, found...)
	}
	for i := range children {
		children[i].isMade, children[i].parent = true, t.ID
	}
	return children, problems, err
}

// unrendered names the charts beneath the user's paths that make Applications, and that no release uses.
func (f *finder) unrendered() (problems diag.List) {
	files, _ := f.in.Files() // package discover reports a path that cannot be read
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != "Chart.yaml" }) {
		if dir := path.Dir(name); f.isUnused(dir) {
			at := &values.Node{Origin: diag.InFile(name)}
			f.leaveHiddenApps(dir, dir)
			problems.Add(appset.NotExpanded(at, "this chart makes Applications, and nothing here gives it its values").
				Fix("list it under releases in .valtrace.yaml, or %s", pipeHint))
		}
	}
	return problems
}

// makesApplications looks for the kind in the chart's templates, so that no other chart need be rendered.
func (f *finder) makesApplications(dir string) bool {
	return f.generating.Get(dir, func() bool { return f.templatesMatch(dir, applicationLine) })
}

func (f *finder) templatesMatch(dir string, pattern *regexp.Regexp) (found bool) {
	_ = fs.WalkDir(f.in.Workspace.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		isTemplate := strings.Contains("/"+strings.TrimPrefix(name, dir+"/"), "/templates/")
		if err == nil && !found && entry.Type().IsRegular() && isTemplate {
			data, _ := f.in.Workspace.Bytes(name) // whoever renders the chart reports it
			found = pattern.Match(data)
		}
		return nil
	})
	return found
}

var applicationLine = regexp.MustCompile(`(?m)^kind: *["']?Application(Set)?["']?\s*(#.*)?$`)

// output ties a template's output to its file. That of a packed subchart stands at the fallback.
func (f *finder) output(file provider.RenderedFile, dir string, fallback diag.Origin) source.Span {
	_, below, _ := strings.Cut(file.Template, "/")
	template, err := f.in.Workspace.Read(path.Join(dir, below))
	if err != nil {
		return f.places.Add(file.Text, source.Span{Origin: fallback, Fixed: true})
	}
	return f.places.Add(file.Text, template.Span())
}
