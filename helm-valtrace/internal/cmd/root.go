// Package cmd holds the commands of helm valtrace, one to a file: flags in, a report out.
package cmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/host"
	"kustz-valtrace/internal/cli"
)

// plugin is what all commands share.
type plugin struct {
	*cli.App
	settings *helmcli.EnvSettings
	helm     host.Helm
	major    string
}

// New returns the top command.
func New(app *cli.App, version string) *cobra.Command {
	p := &plugin{App: app, settings: helmcli.New(), helm: host.Launcher()}
	root := app.Root("helm", "valtrace", "Show which file and line won for every Helm value")
	root.Example = `  helm valtrace trace ./chart -f base.yaml -f prod.yaml
  helm valtrace diff my-release -n prod`
	cli.Choice(root, root.PersistentFlags(), &p.major, "helm-major", "",
		"compute as this major version of Helm (default: the one that runs the plugin, or else 4)", "", "3", "4")
	p.addHelmFlags(root.PersistentFlags())
	root.AddCommand(p.traceCommand(), p.explainCommand(), p.lintCommand(), p.compareCommand(), p.blameCommand(), p.tidyCommand(),
		p.diffCommand(), p.historyCommand(), p.planCommand())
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

// engine returns the Helm to compute with.
func (p *plugin) engine(ctx context.Context) engine.Engine {
	if major, err := strconv.Atoi(p.major); err == nil {
		return engine.New(major)
	}
	return engine.New(p.helm.Major(ctx))
}

// helmReport names the Helm that computed a report.
type helmReport struct {
	Major   int    `json:"major"`
	Version string `json:"version"`
}

func describe(e engine.Engine) helmReport {
	return helmReport{Major: e.Major(), Version: cli.LinkedVersion(e.Module())}
}
