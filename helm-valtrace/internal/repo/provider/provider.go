// Package provider holds what every reader of a repository is given, and what it returns.
// Each tool has a package below this one, and package discover lists them.
package provider

import (
	"context"
	"io"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Provider finds the apps that one tool would deploy.
type Provider struct {
	// Name is the Tool of its targets.
	Name string
	// Rules are the rules of its findings.
	Rules []diag.Rule
	// Find returns plain data, and no message of it quotes a value. The list is for problems that belong to no
	// target. An ID need only be stable, because package discover tells equal ones apart.
	Find func(ctx context.Context, in *Input) ([]target.Target, diag.List)
	// Complete stands in for Find where the apps depend on those of the other providers. It returns all of them.
	Complete func(ctx context.Context, in *Input, found []target.Target) []target.Target
}

// Input is a repository, and the part of it that the user asked about. It is safe for concurrent use.
type Input struct {
	// Workspace is rooted at the repository. Every origin and path is a name in it.
	Workspace *workspace.Workspace
	// From holds folders and files as Workspace.Name returns them, and "-" for Stdin.
	From  []string
	Stdin io.Reader
	// Named are paths beneath From that the settings name. A kustomization there is an app, as one in From is.
	Named []string
	// Exclude holds the paths that a search for apps passes over.
	Exclude config.Exclusions
	// Clusters are those of Argo CD that the settings list.
	Clusters []config.Cluster
	// Vars are the substitutions that the repository does not hold.
	Vars map[string]string
	// Offline forbids any connection.
	Offline bool
	// Remotes fetches the remote bases of kustomizations. Without it they are left out.
	Remotes *kustomize.Remotes
	// Helmfile lets helmfile run on a file that the user has not named.
	Helmfile bool
	// Repository tells this repository from others.
	Repository Repository
	// Gaps, if set, gathers what is left out.
	Gaps *Gaps
	// Render runs helm template, for a chart that generates releases. It may be nil.
	Render func(ctx context.Context, t target.Target) ([]RenderedFile, error)
	// Generated may be nil.
	Generated *Generated
	// Base, if set, is the other side of a change.
	Base *Input

	builder  workers.Memo[struct{}, *kustomize.Builder]
	listings workers.Results[string, []string]
	kinds    workers.Memo[string, []string]
	ownURLs  workers.Memo[string, bool]
	groups   workers.Memo[[2]string, bool]
	scans    workers.Memo[string, scan]
}

// RenderedFile is the output of one template.
type RenderedFile struct {
	// Template is named as in the "# Source:" comment of helm template, such as shop/templates/app.yaml.
	Template string
	Text     string
}

// Kustomize returns the builder that all providers share.
func (in *Input) Kustomize() *kustomize.Builder {
	return in.builder.Get(struct{}{}, func() *kustomize.Builder { return kustomize.Fetching(in.Workspace, in.Remotes) })
}

// Bind gives an app its builds. build must read through the input that it is given, and through no other.
func (in *Input) Bind(m *target.Manifests, build func(context.Context, *Input) target.Built) {
	m.Build = func(ctx context.Context) target.Built { return build(ctx, in) }
	if in.Base != nil {
		m.BuildBase = func(ctx context.Context) target.Built { return build(ctx, in.Base) }
	}
}

// Covers reports whether a name is one of From, or lies beneath one.
func (in *Input) Covers(name string) bool {
	return slices.ContainsFunc(in.From, func(from string) bool {
		return from == "." || from == name || strings.HasPrefix(name, from+"/")
	})
}
