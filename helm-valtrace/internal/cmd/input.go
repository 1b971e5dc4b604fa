package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
)

// input is the flags that say what a command is about: a chart and its values as helm template takes them,
// or the apps of a repository.
type input struct {
	// asCloned keeps the files that git ignores from the apps of a repository.
	asCloned bool
	*plugin
	format     cli.Format
	options    session.Options
	values     target.Flags
	repository repository.Flags
	// inRepository is set when the arguments are checked.
	inRepository bool
	// onlyReleases is for a command that has no answer without a chart.
	onlyReleases bool
}

// addInputFlags adds the values flags, the chart flags and the repository flags to a command.
func (in *input) addInputFlags(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cli.Group(cmd, "Values Flags", func() { in.addValuesFlags(cmd.Flags()) })
	cli.Group(cmd, "Chart Flags", func() { in.addChartFlags(cmd.Flags()) })
	in.addRepositoryFlags(cmd)
	in.addCompletions(cmd)
}

func (in *input) addValuesFlags(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&in.values.Files, "values", "f", nil,
		"values `file`, URL, or - for standard input; later ones win")
	flags.StringArrayVar(&in.values.Set, "set", nil, "set values: `KEY=VALUE`[,KEY=VALUE]")
	flags.StringArrayVar(&in.values.SetString, "set-string", nil, "set values as text: `KEY=TEXT`")
	flags.StringArrayVar(&in.values.SetJSON, "set-json", nil, "set values from JSON: `KEY=JSON`")
	flags.StringArrayVar(&in.values.SetFile, "set-file", nil, "set values to the content of files: `KEY=PATH`")
	flags.StringArrayVar(&in.values.SetLiteral, "set-literal", nil, "set one value to text, with no escapes: `KEY=TEXT`")
}

func (in *input) addChartFlags(flags *pflag.FlagSet) {
	chart := &in.options.Fetch
	flags.StringVar(&chart.Version, "version", "", "version or range of a chart in a repository")
	flags.StringVar(&chart.RepoURL, "repo", "", "`URL` of the chart's repository")
	flags.BoolVar(&chart.Devel, "devel", false, "take pre-release versions too")
	flags.BoolVar(&chart.DependencyUpdate, "dependency-update", false, "update the chart's dependencies if one is missing")
	flags.BoolVar(&chart.Verify, "verify", false, "check the chart's signature")
	flags.StringVar(&chart.Keyring, "keyring", "", "public keys for --verify (default: GnuPG's keyring)")
	flags.StringVar(&chart.Username, "username", "", "user name for the repository")
	flags.StringVar(&chart.Password, "password", "", "password for the repository")
	flags.BoolVar(&chart.PassCredentialsAll, "pass-credentials", false, "send these credentials to all domains")
	flags.StringVar(&chart.CaFile, "ca-file", "", "CA bundle for the repository's certificate")
	flags.StringVar(&chart.CertFile, "cert-file", "", "client certificate for the repository")
	flags.StringVar(&chart.KeyFile, "key-file", "", "key of that certificate")
	flags.BoolVar(&chart.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false,
		"do not check the repository's certificate")
	flags.BoolVar(&chart.PlainHTTP, "plain-http", false, "reach a registry over HTTP")
}

// addRenderFlags adds the flags of the commands that run templates.
func (in *input) addRenderFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	cli.Group(cmd, "Template Flags", func() {
		flags.StringVar(&in.options.KubeVersion, "kube-version", "", "the Kubernetes version that templates see")
		flags.StringSliceVar(&in.options.APIVersions, "api-versions", nil, "more API versions for templates to see")
	})
}

func addKeyFlag(cmd *cobra.Command, keys *[]string) {
	cmd.Flags().StringArrayVar(keys, "key", nil, "only the keys that match this `GLOB`, and those below them")
}

func addEnvFlag(cmd *cobra.Command, environments *[]string) {
	const usage = "an environment, whose files go over those of -f: `NAME=FILE[,FILE]`"
	cmd.Flags().StringArrayVar(environments, "env", nil, usage)
}

// typed returns the target of the arguments [NAME] CHART.
func (in *input) typed(args []string) target.Target {
	chart := target.Chart{
		Reference: args[len(args)-1],
		RepoURL:   in.options.Fetch.RepoURL,
		Version:   in.options.Fetch.Version,
	}
	t := target.Target{Chart: chart, Layers: in.values.Layers()}
	if len(args) > 1 {
		t.Name = args[0]
	}
	return t
}

// one returns the target of the arguments [NAME] CHART, or else the one app that the repository flags choose.
func (in *input) one(ctx context.Context, args []string) (*session.Session, target.Target, error) {
	if !in.inRepository {
		return in.newSession(in.options), in.typed(args), nil
	}
	found, err := in.findApps(ctx)
	if err != nil {
		return nil, target.Target{}, err
	}
	app, err := found.One()
	if err != nil {
		return nil, app, found.masked(err)
	}
	return found.session, app, nil
}

// askApp is askOne with another question for an app that has no chart. The report is then empty.
func askApp[R cli.Report[R]](
	ctx context.Context, in *input, args []string, ofRelease session.Question[R], ofOther fields.Question,
) (none R, err error) {
	s, t, err := in.one(ctx, args)
	switch {
	case err != nil:
		return none, err
	case t.IsRelease():
		return ask(ctx, in.plugin, s, t, in.format, ofRelease)
	}
	ofOther.Annotate = in.format == "yaml"
	_, err = ask(ctx, in.plugin, s, t, in.format, ofOther.Ask)
	return none, err
}

// askOne is ask for the target that one returns.
func askOne[R cli.Report[R]](ctx context.Context, in *input, args []string, question session.Question[R]) (R, error) {
	r, t, err := in.one(ctx, args)
	if err != nil {
		var none R
		return none, err
	}
	return ask(ctx, in.plugin, r, t, in.format, question)
}
