// Package cmd holds the commands of helm valtrace, one to a file. A command parses its flags, asks a question
// and prints the report.
package cmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/plan"
	"kustz-valtrace/helm-valtrace/internal/feature/review"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/cache"
	"kustz-valtrace/shared/output"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// plugin is what all commands share.
type plugin struct {
	*cli.App
	settings *helmcli.EnvSettings
	log      *host.Log
	major    string
	noCache  bool
	// cache and journal are nil unless the command uses the cache.
	cache   *cache.Store
	journal *workspace.Journal
	// manyRenders is for the session.
	manyRenders func() (done func())
}

// New returns the top command. log is where Helm's code logs to.
func New(app *cli.App, log *host.Log, version string, manyRenders func() (done func())) *cobra.Command {
	p := &plugin{App: app, settings: helmcli.New(), log: log, manyRenders: manyRenders}
	root := app.Root("helm", "valtrace", "Show which file and line won for every Helm value")
	root.Example = `  helm valtrace trace ./chart -f base.yaml -f prod.yaml
  helm valtrace diff my-release -n prod
  helm valtrace apps --from .`
	cli.Choice(root, root.PersistentFlags(), &p.major, "helm-major", "",
		"compute as this major version of Helm (default: the one that runs the plugin, or else 4)", "", "3", "4")
	root.PersistentFlags().BoolVar(&p.noCache, "no-cache", false, "compute everything anew, and keep no result")
	p.addHelmFlags(root.PersistentFlags())
	cli.AddCommands(root, "Follow a value",
		p.traceCommand(), p.explainCommand(), p.blameCommand(), p.whereCommand(), p.compareCommand())
	cli.AddCommands(root, "Check a change", p.reviewCommand(), p.lintCommand(), p.tidyCommand())
	cli.AddCommands(root, "Work with a repository",
		p.initCommand(), p.appsCommand(), p.findCommand(), p.buildCommand(), p.lspCommand())
	cli.AddCommands(root, "Work with a deployed release", p.diffCommand(), p.historyCommand(), p.planCommand())
	p.cached(root, version, "trace", "explain", "blame", "where", "compare", "review", "lint", "apps", "find")
	app.AddHelp(root, lint.AllRules(), lint.FailureRules(), review.Rules(), report.FindingRules(), plan.Dangers())
	app.Page("trace", "explain", "lint", "compare", "blame", "where", "tidy", "review", "apps")
	app.Page("diff", "history", "plan", "find")
	// Helm takes this flag off the command line.
	app.Carry("kube-context", p.settings.KubeContext)
	app.AddVersion(root, version, engine.New(3).Module(), engine.New(4).Module())
	return root
}

// addHelmFlags takes over Helm's global flags. Helm strips them, so they count when the binary is run directly.
func (p *plugin) addHelmFlags(flags *pflag.FlagSet) {
	helmFlags := pflag.NewFlagSet("helm", pflag.ContinueOnError)
	p.settings.AddFlags(helmFlags)
	helmFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "color" || flag.Name == "colour" {
			return
		}
		// The defaults come from the environment, and --help would print the token.
		if flag.Value.Type() == "string" {
			flag.DefValue = ""
		}
		flag.Hidden = flag.Name != "namespace" && flag.Name != "kube-context" && flag.Name != "kubeconfig"
		flags.AddFlag(flag)
	})
}

// newSession returns a session for the working folder.
func (p *plugin) newSession(options session.Options) *session.Session {
	options.HelmMajor, _ = strconv.Atoi(p.major) // "" is 0
	options.ShowSecrets = p.Secrets.Show
	s := &session.Session{
		Options: options, Workspace: p.journal.Current(), Helm: host.Launcher(), Settings: p.settings, Cache: p.cache,
		Stdin: typedInput{p.Stdin(), p.journal}, Progress: p.ChangingProgress, ManyRenders: p.manyRenders,
	}
	if p.settings.Debug {
		s.AllSecrets = &secret.Collector{Show: options.ShowSecrets}
		p.log.Start()
	}
	return s
}

// printLog prints what Helm's code has logged under --debug, once the secrets of all targets are known.
func (p *plugin) printLog(s *session.Session) {
	for _, line := range p.log.Lines() {
		p.Sayf(output.Faint, "debug: %s", s.AllSecrets.Freeze().Data(line))
	}
}

// ask puts a question to one target, and prints the warnings and the report. It returns the report as it was printed.
func ask[R cli.Report[R]](
	ctx context.Context, p *plugin, s *session.Session, t target.Target, format cli.Format, question session.Question[R],
) (R, error) {
	answer := session.Ask(ctx, s, t, question)
	p.printLog(s)
	p.Warn(answer.Warnings...)
	if answer.Err != nil {
		return answer.Report.Report(), answer.Err
	}
	return answer.Report.Report(), cli.Write(p.App, format, answer.Report)
}
