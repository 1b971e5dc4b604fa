package kustz

import (
	"context"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/kubectl-kustz/app"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// folder is a rendered one, with the app that it is rendered from.
type folder struct {
	dir string
	*source
}

// leadBack extends the apps that build a rendered folder, and returns the configs that are deployed that way.
// The folder stays the source of the objects, because it is what the controller reads.
func (f *finder) leadBack(ctx context.Context, apps []target.Target) map[app.Config]bool {
	deployed := map[app.Config]bool{}
	everywhere := sync.OnceValue(func() []app.Config { return app.Find(f.Workspace, ".") })
	var records workers.Memo[string, bool]
	isRendered := func(dir string) bool {
		return records.Get(dir, func() bool {
			_, found := app.RenderedFrom(f.Workspace, dir)
			return found
		})
	}
	rendered := make([][]string, len(apps))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, apps, func(i int, t target.Target) { rendered[i] = lists.Filter(f.KustomizedBy(t), isRendered) })
	for i, t := range apps {
		var folders []folder
		for _, dir := range rendered[i] {
			name, _ := app.RenderedFrom(f.Workspace, dir)
			// In doubt each of them can make the folder stale, and stays an app of its own.
			configs := f.sourcesOf(ctx, dir, name, t.ID, everywhere())
			for _, config := range configs {
				folders = append(folders, folder{dir, f.load(ctx, config)})
				deployed[config] = deployed[config] || len(configs) == 1
			}
		}
		if folders != nil {
			apps[i].Manifests = withFolders(*t.Manifests, folders)
		}
	}
	return deployed
}

// sourcesOf finds the app that a folder is rendered from, since a record has no environment. That is the one whose
// default folder it is, or else one of the recorded name. It returns all of those that cannot be told apart.
func (f *finder) sourcesOf(ctx context.Context, dir, name, deployer string, configs []app.Config) []app.Config {
	configs = slices.Clone(configs)
	for _, config := range configs {
		if plain := (app.Config{ID: config.File, File: config.File}); config.Env != "" && !slices.Contains(configs, plain) {
			configs = append(configs, plain)
		}
	}
	if i := slices.IndexFunc(configs, func(c app.Config) bool { return c.DefaultFolder() == dir }); i >= 0 {
		return configs[i : i+1]
	}
	configs = slices.DeleteFunc(configs, func(c app.Config) bool { return name != "" && f.load(ctx, c).Name != name })
	words := "-" + strings.NewReplacer("/", "-", "_", "-").Replace(dir+"/"+deployer) + "-"
	for _, fits := range []func(app.Config) bool{
		func(c app.Config) bool { return slices.Contains(strings.Split(dir, "/"), c.Env) },
		func(c app.Config) bool {
			stale, err := folder{dir, f.load(ctx, c)}.stale(ctx)
			return err == nil && len(stale) == 0
		},
		func(c app.Config) bool { return c.Env != "" && strings.Contains(words, "-"+c.Env+"-") },
		func(c app.Config) bool { return c.Env != "" },
	} {
		if len(configs) < 2 {
			break
		}
		if slices.ContainsFunc(configs, fits) {
			configs = slices.DeleteFunc(configs, func(c app.Config) bool { return !fits(c) })
		}
	}
	return configs
}

func (r folder) stale(ctx context.Context) ([]string, error) {
	if err := r.build(ctx).Err; err != nil {
		return nil, err
	}
	return r.Stale(r.dir)
}

func withFolders(m target.Manifests, folders []folder) *target.Manifests {
	for _, r := range folders {
		m.Reads = slices.Concat(m.Reads, r.reads())
	}
	build := m.Build
	m.BuildBase = nil // the folders are today's
	m.Build = func(ctx context.Context) target.Built {
		built := build(ctx)
		built.Objects, built.Findings = slices.Clone(built.Objects), slices.Clone(built.Findings)
		for _, r := range folders {
			r.lend(ctx, &built)
		}
		return built
	}
	return &m
}

// lend gives the objects the lines of kustz.yml, unless the folder is stale.
func (r folder) lend(ctx context.Context, built *target.Built) {
	stale, err := r.stale(ctx)
	built.Learned = append(slices.Clip(built.Learned), r.Secrets)
	finding := diag.Warnf(diag.InFile(r.File), "%s is stale: it is deployed, and is not what %s now builds", r.dir, r.ID).
		Under(RuleStale, "").
		Fix("run kubectl kustz render, and commit the folder")
	if problems := diag.From(err); len(problems) > 0 {
		finding.See(problems[0].Origin, problems[0].Message).Fix("repair the app; kubectl kustz validate lists its errors")
	}
	if err != nil || len(stale) > 0 {
		built.Findings.Add(finding)
		return
	}
	for i, object := range built.Objects {
		isSame := func(own kustomize.Object) bool {
			return own.ID().Kind == object.ID().Kind && own.DeclaredName == object.DeclaredName
		}
		if j := slices.IndexFunc(r.built.Objects, isSame); j >= 0 && r.holds(object.Origin) {
			built.Objects[i].Node = r.withLines(object.Node, nil, r.built.Objects[j])
		}
	}
}

func (r folder) holds(origin diag.Origin) bool { return workspace.Contains(r.dir, origin.Source) }

// withLines copies a tree. What a later step has written, such as the controller's patch, keeps its line.
func (r folder) withLines(node *values.Node, field manifest.Field, own kustomize.Object) *values.Node {
	copied := *node
	copied.Items = nil
	copied.Replaced = lists.Map(node.Replaced, func(n *values.Node) *values.Node { return r.withLines(n, field, own) })
	if written, _ := own.At(field); r.holds(node.Origin) {
		copied.Origin, copied.ValueAt, copied.Replaced = written.Origin, written.ValueAt, written.Replaced
	}
	if node.Fields != nil {
		copied.Fields = make(map[string]*values.Node, len(node.Fields))
	}
	for name, below := range node.Fields {
		copied.Fields[name] = r.withLines(below, field.Key(name), own)
	}
	for i, item := range node.Items {
		step := manifest.Step{Index: i, Name: manifest.ItemName(item.Plain())}
		copied.Items = append(copied.Items, r.withLines(item, append(slices.Clip(field), step), own))
	}
	return &copied
}
