// Package session asks a question of one target or of many.
//
// Each target gets a job of its own, with its own secrets. The session freezes those when the question is answered,
// so no report, warning or error leaves a job unmasked. All jobs share one cache of charts and one limit on workers,
// and a panic fails only its own target.
package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/fetch"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/cache"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// stopTime is how long an interrupted question gets to return. A template that is running cannot be stopped.
const stopTime = 250 * time.Millisecond

// Options are the user's choices. Those that a target also has win over its own.
type Options struct {
	// HelmMajor is 0 for that of the target's tool, or else of the Helm that launched the plugin.
	HelmMajor   int
	KubeVersion string
	APIVersions []string

	Fetch fetch.Options
	// ChartDirs are the folders in which remote charts are looked for first, as names in the workspace.
	ChartDirs []string
	// AnyChartVersion lets a copy of another version stand in for a chart that cannot be had.
	AnyChartVersion bool
	Offline         bool
	ShowSecrets     bool
	// AddedRepositories lets an offline session download a chart from a repository of helm repo add.
	AddedRepositories bool
}

// Session holds what the jobs of one run share.
type Session struct {
	Options
	Workspace *workspace.Workspace
	Helm      host.Helm
	Settings  *helmcli.EnvSettings
	Stdin     io.Reader
	// Progress shows what is taking long, until the function that it returns is called. It may be nil.
	Progress func(activity func() string) (stop func())
	// ManyRenders, if set, lets the program tune its memory for them, until the function that it returns is called.
	ManyRenders func() (done func())
	// Trusts, if set, knows the addresses that may get the user's credentials, and from which values may come.
	Trusts func(address string) bool
	// AllSecrets, if set, learns the secrets of every job, for output that belongs to none.
	AllSecrets *secret.Collector
	// Apps, if set, are all that were found in the repository. One may hold the values of another.
	Apps []target.Target
	// Charts, if set, loads the charts in place of this session. They must be the same in its workspace.
	Charts *Session
	// Cache and RootCharts may be nil.
	Cache      *cache.Store
	RootCharts *RootCharts

	// saved, if set, is the session of the same files without their unsaved text.
	saved *Session
	// first is the session that In has made this one from, or nil. It holds what no revision has a say in.
	first        *Session
	renders      workers.Results[cache.Key, []provider.RenderedFile]
	taken        workers.Results[[sha256.Size]byte, bool]
	launcher     workers.Memo[string, string]
	ownNamespace workers.Memo[string, string]
	clients      workers.Memo[string, *fetch.Client]
	stores       workers.Results[string, *release.Store]
	files        workers.Results[string, *engine.Chart]
	charts       workers.Results[string, *loadedChart]
	defined      workers.Results[string, []string]
	looks        secret.Looks
	steps        postrender.Runner
	schemas      *schema.Set
	setUp        sync.Once
}

// Question is asked of one target, and returns a report as plain data.
type Question[Report any] func(ctx context.Context, job *Job) (Report, error)

// Answer is what came of a question. All of it is masked.
type Answer[Report any] struct {
	Report   secret.Redacted[Report]
	Warnings diag.List
	// Err is a diag.List, or nil.
	Err error
}

// Ask puts a question to one target.
func Ask[Report any](ctx context.Context, s *Session, t target.Target, question Question[Report]) Answer[Report] {
	// The tasks of one job often wait for each other's results, such as the first render, and must not idle a core.
	ctx = workers.WithLimit(ctx, workers.NetworkLimit())
	return answer(ctx, s.newJob(t, s.Progress), question)
}

func answer[Report any](ctx context.Context, job *Job, question Question[Report]) Answer[Report] {
	var a Answer[Report]
	finished, failure := workers.Await(ctx, stopTime, func() error {
		report, err := question(ctx, job)
		if err == nil {
			a.Report = secret.RedactWith(ctx, job.Secrets.Freeze(), report)
		}
		return err
	})
	if errors.Is(failure, context.Canceled) {
		failure = fmt.Errorf("interrupted: %w", context.Cause(ctx))
	}
	if !finished {
		return Answer[Report]{Err: diag.From(failure)} // the question is still using the job
	}
	a.Warnings, a.Err = secret.Redact(job.Secrets.Freeze(), job.log.warnings).Report(), job.Masked(failure)
	if job.AllSecrets != nil {
		job.AllSecrets.Include(job.Secrets)
	}
	return a
}

// Engine returns the Helm that computes a target: its tool's, or else the one that launched the plugin.
// HelmMajor passes over those of the other major version, and falls back on the linked one.
func (s *Session) Engine(ctx context.Context, t target.Target) engine.Engine {
	fits := func(version string) bool {
		return version != "" && (s.HelmMajor == 0 || s.HelmMajor == engine.Of(version).Major())
	}
	if fits(t.HelmVersion) {
		return engine.Of(t.HelmVersion)
	}
	if version := s.launcher.Get("", func() string { return s.Helm.Version(ctx) }); fits(version) {
		return engine.Of(version)
	}
	return engine.New(s.HelmMajor)
}

// ExpectRenders calls ManyRenders, if that is set.
func (s *Session) ExpectRenders() (done func()) {
	if s.ManyRenders == nil {
		return func() {}
	}
	return s.ManyRenders()
}

func (s *Session) trusts(address string) bool { return s.Trusts == nil || s.Trusts(address) }

func (s *Session) client(e engine.Engine) *fetch.Client {
	return s.clients.Get(e.Module(), func() *fetch.Client { return fetch.New(e, s.Settings) })
}

// Schemas compiles each chart's schema once in a run.
func (s *Session) Schemas() *schema.Set {
	s.setUp.Do(func() {
		s.schemas = &schema.Set{Offline: s.Offline, Confined: s.Workspace.Confined, Journal: s.Workspace.Journal}
	})
	return s.schemas
}

// In returns a session with the same options for another workspace, such as another revision.
func (s *Session) In(w *workspace.Workspace) *Session {
	if w == s.Workspace {
		return s
	}
	return &Session{
		Options: s.Options, Workspace: w, Helm: s.Helm, Settings: s.Settings, Stdin: s.Stdin, AllSecrets: s.AllSecrets,
		ManyRenders: s.ManyRenders, Cache: s.Cache, first: cmp.Or(s.first, s),
	}
}
