package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// addRecursive adds -R to a command that has the config flags.
func (c *config) addRecursive(cmd *cobra.Command) {
	cli.Group(cmd, "Monorepo Flags", func() {
		cmd.Flags().StringArrayVarP(&c.roots, "recursive", "R", nil, "work on every kustz.yml beneath this `folder`")
	})
	cli.Complete(cmd, "recursive", c.completeRoot)
}

func (c *config) addAllEnvs(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.allEnvs, "all-envs", false, "work on every environment that has a file")
}

// checkScope refuses the flags that contradict each other.
func (c *config) checkScope(cmd *cobra.Command) error {
	refuse := func(message, fix string) error { return diag.Errorf(diag.Origin{}, "%s", message).Fix("%s", fix) }
	switch {
	case c.allEnvs && c.Env != "":
		return refuse("--env chooses one environment, and --all-envs all of them", "leave one of the two out")
	case c.roots == nil:
	case len(c.roots) > 1:
		return refuse("-R takes one folder", "name a folder that holds them all")
	case c.roots[0] == "":
		return refuse("-R is empty", "write -R . for the current folder; a shell variable may be unset")
	case cmd.Flags().Changed("config"):
		return refuse("-c names one app, and -R finds many", "for shared defaults, put extends into each kustz.yml")
	case c.Image != "":
		return refuse("--image would give every app the same image", "leave it out, or name one app with -c")
	}
	return nil
}

// isMany reports whether the flags may choose more than one app or environment.
func (c *config) isMany() bool { return c.roots != nil || c.allEnvs }

func (c *config) scope() monorepo.Scope {
	scope := monorepo.Scope{Layers: c.Layers, AllEnvs: c.allEnvs}
	if c.roots != nil {
		scope.Root = c.roots[0] // a completion parses the flags twice, and so has it twice
	}
	return scope
}

func (c *config) selection() (*monorepo.Selection, error) {
	return monorepo.Select(workspaceOf(c.app), c.scope())
}

func (c *config) loadAll(ctx context.Context, targets []monorepo.Target) (monorepo.Apps, error) {
	defer c.app.Progress("Reading " + output.Count(len(targets), "app"))()
	return monorepo.Load(ctx, targets, workspaceOf(c.app), &c.app.Secrets)
}

// builtAll builds the selected apps. What is wrong with one is among its findings.
func (c *config) builtAll(ctx context.Context) (*monorepo.Selection, monorepo.Apps, error) {
	s, apps, err := c.loadSelected(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer c.app.Progress("Building")()
	return s, apps, apps.Each(ctx, func(_ int, app *monorepo.App) error { return app.Build(ctx) })
}

func (c *config) loadSelected(ctx context.Context) (*monorepo.Selection, monorepo.Apps, error) {
	s, err := c.selection()
	if err != nil {
		return nil, nil, err
	}
	apps, err := c.loadAll(ctx, s.Targets)
	return s, apps, err
}

// warnOrStop prints findings. If one is an error, it returns the state of things, to be the last line that is printed.
func (c *config) warnOrStop(findings diag.List, state string) error {
	c.app.Warn(findings...)
	if findings.Err() != nil {
		return diag.Errorf(diag.Origin{}, "%s", state)
	}
	return nil
}

// fail prints the causes itself, so that the state of the cluster is the last thing that the user reads.
// Without any it returns nil.
func (c *config) fail(causes error, state string) error {
	if causes == nil {
		return nil
	}
	c.app.Warn(diag.From(causes)...)
	return diag.Errorf(diag.Origin{}, "%s", state)
}
