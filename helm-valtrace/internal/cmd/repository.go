package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
)

func (in *input) addRepositoryFlags(cmd *cobra.Command) {
	cli.Group(cmd, "Repository Flags", func() { in.defineRepositoryFlags(cmd.Flags()) })
	cli.Complete(cmd, "app", in.completeApp)
}

func (in *input) defineRepositoryFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&in.repository.From, "from", nil,
		"take the apps from this `PATH` of a repository: a folder, a file, or -")
	flags.StringArrayVar(&in.repository.Apps, "app", nil, "only the apps whose id or name matches this `GLOB`")
	flags.StringVar(&in.repository.Root, "root", "", "the repository's root `DIR` (default: git's top level)")
	flags.StringArrayVar(&in.repository.Vars, "var", nil, "a substitution that the repository does not hold: `NAME=VALUE`")
	flags.BoolVar(&in.repository.Helmfile, "helmfile", false, "run helmfile on each helmfile found; it can run commands")
	flags.StringArrayVar(&in.options.ChartDirs, "charts", nil, "look for remote charts in this `DIR` first")
	flags.BoolVar(&in.options.AnyChartVersion, "any-chart-version", false,
		"take another version from --charts if the wanted one cannot be had")
	flags.BoolVar(&in.options.Offline, "offline", false, "download no chart, values file, schema or remote base")
}

// args accepts fixed arguments, and after them between least and most that name a chart. A repository stands for those.
func (in *input) args(fixed, least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		in.inRepository = givenAny(cmd, "from", "app", "root") ||
			least > 0 && len(args) == fixed && in.repository.IsConfigured(cmd.Context())
		switch {
		case !in.inRepository && givenAny(cmd, "var", "helmfile"):
			return misuse(cmd, "--var and --helmfile need --from")
		case !in.inRepository:
			return cli.Args(fixed+least, fixed+most)(cmd, args)
		case len(args) > fixed:
			return misuse(cmd, "the repository names the release and the chart, so leave them out, and choose with --app")
		case givenAny(cmd, "username", "password", "pass-credentials", "repo"):
			// Any pull request could name a server to send them to.
			return misuse(cmd, "--from takes credentials only from helm repo add and helm registry login, and no --repo")
		case givenAny(cmd, "env"):
			return misuse(cmd, "with --from the apps are the environments, so choose them with --app in place of --env")
		}
		return cli.Args(fixed, fixed)(cmd, args)
	}
}

func givenAny(cmd *cobra.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, cmd.Flags().Changed)
}

func misuse(cmd *cobra.Command, message string) error {
	return diag.Errorf(diag.Origin{}, "%s", message).Fix("see %s --help", cmd.CommandPath())
}

// foundApps is an open repository, and its apps with the user's own values flags on top.
type foundApps struct {
	repository.Apps
	repository *repository.Repository
	session    *session.Session
}

func (in *input) findApps(ctx context.Context) (foundApps, error) {
	found := foundApps{session: in.newSession(in.options)}
	var err error
	if found.repository, err = repository.Open(ctx, in.repository, found.session); err == nil {
		in.LinkFrom(found.repository.Workspace.Dir)
		if in.asCloned {
			found.repository.AsCloned(found.session, in.format == "github" || in.format == "sarif")
		}
		found.Apps, err = found.repository.Find(ctx, found.session)
	}
	if err == nil && in.onlyReleases {
		found.Apps, err = found.Releases()
	}
	if err == nil {
		found.Apps, err = found.WithFlags(in.values, in.options.Fetch.Version)
	}
	found.Problems = diag.From(found.masked(found.Problems))
	return found, found.masked(err)
}

// masked gives findings that belong to no app their source lines, which only the repository's workspace has.
func (f foundApps) masked(err error) error {
	return f.session.Masked(slices.Concat(f.Chosen, f.Others), err)
}
