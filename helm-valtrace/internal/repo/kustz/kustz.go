// Package kustz finds the apps of kustz.yml, and leads the folders that are rendered from them back there.
package kustz

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/kubectl-kustz/app"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
)

// RuleStale is for a rendered folder that is not what its kustz.yml describes.
const RuleStale = "stale-folder"

// Provider finds each app in each of its environments.
func Provider() provider.Provider {
	return provider.Provider{Name: "kustz", Complete: complete, Rules: []diag.Rule{
		{Name: RuleStale, Finds: "A deployed folder that is older than the kustz.yml that it is rendered from"},
	}}
}

type finder struct {
	*provider.Input
	sources workers.Memo[app.Config, *source]
}

// source is an app that is read once, and built once for all who ask.
type source struct {
	*app.App
	once  sync.Once
	built target.Built
}

func (f *finder) load(ctx context.Context, config app.Config) *source {
	return f.sources.Get(config, func() *source { return &source{App: app.Load(ctx, f.Workspace, config)} })
}

func (s *source) build(ctx context.Context) target.Built {
	s.once.Do(func() {
		s.built.Objects, s.built.Patches, s.built.Err = s.Build(ctx)
		s.built.Learned = []*secret.Collector{s.Secrets}
	})
	return s.built
}

func complete(ctx context.Context, in *provider.Input, apps []target.Target) []target.Target {
	f := &finder{Input: in}
	deployed := f.leadBack(ctx, apps)
	configs := slices.DeleteFunc(f.named(), func(config app.Config) bool { return deployed[config] })
	own := make([]target.Target, len(configs))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, configs, func(i int, config app.Config) { own[i] = f.load(ctx, config).target() })
	return append(apps, own...)
}

// named lists the apps that have a file of their own in From.
func (f *finder) named() (configs []app.Config) {
	for _, from := range f.From {
		files, _ := f.Search(from) // package discover reports a path that cannot be read
		if !slices.ContainsFunc(files, func(name string) bool { return path.Base(name) == app.File }) {
			continue
		}
		if !f.Workspace.IsDir(from) {
			from = path.Dir(from)
		}
		for _, config := range app.Find(f.Workspace, from) {
			if slices.Contains(files, config.File) {
				configs = lists.AppendNew(configs, config)
			}
		}
	}
	return configs
}

func (s *source) reads() []string {
	globs := lists.Map(s.Files, provider.Literal)
	if !s.IsRead() {
		globs = append(globs, provider.Literal(path.Dir(s.File)))
	}
	return globs
}

func (s *source) target() target.Target {
	build := func(ctx context.Context) target.Built {
		built := s.build(ctx)
		if built.Gaps = provider.EncryptedGaps(s.ID, built.Objects); s.IsEncrypted {
			built.Gaps = append(built.Gaps, target.Gap{App: s.ID, Reason: "its encrypted files are not decrypted"})
		}
		return built
	}
	return target.Target{
		ID: s.ID, Name: s.Name, Namespace: s.Namespace, Origin: diag.InFile(s.File), Cluster: cmp.Or(s.Context, s.Env),
		Deploy:    &deploy.App{Tool: deploy.Kustz, Home: "kustz " + cmp.Or(s.Context, s.Env), Keeps: s.Keeps},
		Manifests: &target.Manifests{Source: target.FromKustz, Path: s.File, Reads: s.reads(), Build: build},
	}
}
