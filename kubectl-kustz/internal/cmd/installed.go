package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// installed is the argument and the flags that say which deployed app a command is about.
type installed struct {
	*config
	connection connection
	// anyEnv says that the app was named without an environment.
	anyEnv bool
}

func addInstalled(app *cli.App, cmd *cobra.Command) *installed {
	cmd.Long += "\n\nWithout APP it takes the app of kustz.yml. With APP or APP/ENV it needs no file."
	i := &installed{config: addLayers(app, cmd), connection: addConnection(app, cmd)}
	cmd.Args = cli.Args(0, 1)
	cmd.ValidArgsFunction = i.completeApp
	return i
}

// find connects, and returns the installation. Its error may be cluster.NotInstalled.
func (i *installed) find(ctx context.Context, args []string) (*cluster.Client, cluster.Installation, error) {
	described, err := i.describe(args)
	if err != nil {
		return nil, cluster.Installation{}, err
	}
	client, err := i.connection.connect(described)
	if err != nil {
		return nil, cluster.Installation{}, err
	}
	wanted := cluster.Installation{Name: described.Name.Value, Env: i.Env}
	if wanted.Namespace, err = client.NamespaceOf(described); err != nil {
		return nil, wanted, err
	}
	found, err := client.Find(ctx, wanted, i.anyEnv)
	if err == nil && found.Env != i.Env { // that environment's file may name a context
		i.Env = found.Env
		if described, err = i.describe([]string{found.String()}); err == nil {
			err = cluster.CheckContext(i.connection.flags, described.Context)
		}
	}
	return client, found, err
}

// require is find for a command that can do nothing without the app.
func (i *installed) require(ctx context.Context, args []string) (*cluster.Client, cluster.Installation, error) {
	client, found, err := i.find(ctx, args)
	if cluster.NotInstalled(err) {
		diag.From(err)[0].Severity = diag.Error
	}
	return client, found, err
}

// checkNamed keeps a command from changing a protected environment that it has only found. doing is like "delete it".
func (i *installed) checkNamed(app cluster.Installation, isProtected bool, doing string) error {
	if i.anyEnv && app.Env != "" && isProtected {
		return diag.Errorf(diag.Origin{}, "%s is protected, and you have not named its environment", app).
			Fix("to %s, name it as %s", doing, app)
	}
	return nil
}

// ask returns an error unless a person agrees to what the sentence says.
func (i *installed) ask(sentence string) error {
	if !i.app.CanAsk() {
		return diag.Errorf(diag.Origin{}, "there is no terminal on which to ask, so %s", unchanged).Fix("add --yes")
	}
	if !i.app.Confirm([]string{sentence}) {
		return diag.Errorf(diag.Origin{}, unchanged)
	}
	return nil
}

// describe returns the app's file. For an app that is named, the file counts only if it is about that app.
func (i *installed) describe(args []string) (*spec.Spec, error) {
	if len(args) == 0 {
		config, err := spec.Load(i.Layers, workspaceOf(i.app), &i.app.Secrets)
		if err != nil {
			return nil, err
		}
		if config.Spec.Name.Value == "" {
			config.Findings.Add(config.Spec.Name.Errorf("required", "name is missing").Fix("name the app as an argument"))
		}
		return &config.Spec, config.Findings.Err()
	}
	name, env, hasEnv := strings.Cut(args[0], "/")
	switch {
	case name == "":
		return nil, diag.Errorf(diag.Origin{}, "the app's name is empty").Fix("a shell variable may be unset")
	case hasEnv && i.Env != "" && env != i.Env:
		return nil, diag.Errorf(diag.Origin{}, "%s and --env %s disagree", args[0], i.Env).Fix("leave out --env")
	}
	i.Env = cmp.Or(env, i.Env)
	i.anyEnv = i.anyEnv || !hasEnv && i.Env == ""
	described := &spec.Spec{}
	if config, err := spec.Load(i.Layers, workspaceOf(i.app), &i.app.Secrets); err == nil {
		if config.Spec.Name.Value == name {
			described = &config.Spec
		}
	}
	described.Name.Value = name
	if *i.connection.flags.Namespace != "" {
		described.Namespace = spec.Text{}
	}
	return described, nil
}

func (i *installed) completeApp(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if client, err := i.connection.connect(); err == nil && len(args) == 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), cli.CompletionTime)
		defer cancel()
		all, _ := client.Installations(ctx, client.Namespace) // a completion has no place for an error
		names = lists.Map(all, cluster.Installation.String)
	}
	return offer(typed, names)
}
