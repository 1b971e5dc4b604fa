package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/workspace"
)

// config is the flags that say which app a command is about.
type config struct {
	spec.Layers
	app *cli.App
	// roots holds the folder of -R, and allEnvs is --all-envs.
	roots   []string
	allEnvs bool
	// quiet leaves out the warnings.
	quiet bool
	// keepEncrypted builds without the keys of SOPS.
	keepEncrypted bool
}

// addConfig adds the flags that choose an app's files, and those that override them.
func addConfig(app *cli.App, cmd *cobra.Command) *config {
	c := addLayers(app, cmd)
	flags := cmd.Flags()
	cli.Group(cmd, "Override Flags", func() {
		flags.StringVar(&c.Image, "image", "", "set service.image to this `image`")
		flags.StringArrayVar(&c.Tags, "tag", nil, "retag the service's image, or the image NAME: `[NAME=]TAG`")
		flags.StringVar(&c.Replicas, "replicas", "", "set service.replicas to this `number`")
	})
	return c
}

// addLayers adds the flags that decide an app's name, namespace and context.
func addLayers(app *cli.App, cmd *cobra.Command) *config {
	c := &config{app: app}
	flags := cmd.Flags()
	cli.Group(cmd, "Config Flags", func() {
		flags.StringArrayVarP(&c.Files, "config", "c", []string{spec.DefaultFile}, "lay each `file` over the last")
		flags.StringVar(&c.Env, "env", "", "lay kustz.`NAME`.yml over the config")
		flags.StringArrayVar(&c.Sets, "set", nil, "set one field, as `PATH=VALUE`; null deletes it")
	})
	cli.Complete(cmd, "config", cobra.FixedCompletions([]string{"yml", "yaml"}, cobra.ShellCompDirectiveFilterFileExt))
	cli.Complete(cmd, "env", c.completeEnv)
	cli.Complete(cmd, "set", c.completeSet)
	cmd.Args = cli.Args(0, 0)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	// An unset shell variable must not deploy the base file, or its image, in silence.
	cmd.PreRunE = func(*cobra.Command, []string) error {
		var findings diag.List
		for _, name := range []string{"env", "against-env", "base", "image", "replicas"} {
			if flag := flags.Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
				findings.Add(diag.Errorf(diag.Origin{}, "--%s is empty", name).
					Fix("give it a value, or leave it out; a shell variable may be unset"))
			}
		}
		findings.Add(c.checkScope(cmd))
		return findings.Err()
	}
	return c
}

// workspaceOf is the working folder. Findings quote their lines from the files that are read through it.
func workspaceOf(app *cli.App) *workspace.Workspace {
	w := workspace.Current()
	w.Files = &app.Files
	return w
}

func (c *config) load(ctx context.Context) (*project.Project, error) {
	return project.Load(ctx, c.Layers, workspaceOf(c.app), &c.app.Secrets)
}

// built loads and builds the app, and prints its warnings.
func (c *config) built(ctx context.Context) (*project.Project, []byte, error) {
	stop := c.app.Progress("Building")
	defer stop()
	p, err := c.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	p.KeepEncrypted = c.keepEncrypted
	yaml, err := p.Build(ctx)
	stop()
	if err == nil && !c.quiet {
		c.app.Warn(p.Findings...)
	}
	return p, yaml, err
}

func (c *config) objects(ctx context.Context) (*project.Project, []manifest.Object, error) {
	p, yaml, err := c.built(ctx)
	if err != nil {
		return nil, nil, err
	}
	objects, err := project.Parse(yaml)
	return p, objects, err
}
