package cmd

import (
	"maps"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/klog/v2"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

// connection is kubectl's flags for choosing a cluster.
type connection struct {
	flags *genericclioptions.ConfigFlags
	app   *cli.App
}

func addConnection(app *cli.App, cmd *cobra.Command) connection {
	c := connection{genericclioptions.NewConfigFlags(true), app}
	kubectl := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	*c.flags.Timeout = "" // so that cluster.Connect can tell a given 0 from no flag
	c.flags.AddFlags(kubectl)
	kubectl.Lookup("request-timeout").Usage = "give up on a request after this `time`; 0 is never (default " +
		cluster.DefaultTimeout.String() + ")"
	// All of them work, but the rare ones would bury the command's own in its help.
	kubectl.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "request-timeout"}, flag.Name)
	})
	cli.Group(cmd, "Cluster Flags", func() { cmd.Flags().AddFlagSet(kubectl) })
	cmd.Long += "\n\nIt takes all the connection flags that kubectl options lists."
	cli.Complete(cmd, "context", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		config, _ := c.flags.ToRawKubeConfigLoader().RawConfig() // a broken one has no contexts to offer
		return offer(typed, slices.Collect(maps.Keys(config.Contexts)))
	})
	return c
}

// connect first makes sure that each of the apps may reach the chosen context.
func (c connection) connect(apps ...*spec.Spec) (*cluster.Client, error) {
	var refusals diag.List
	for _, app := range apps {
		refusals.Add(cluster.CheckContext(c.flags, app.Context))
	}
	if err := refusals.Sorted().Err(); err != nil {
		return nil, err
	}
	klog.SetLogger(logr.Discard()) // client-go would log errors unmasked, and then return them too
	c.app.Secrets.Add(*c.flags.BearerToken)
	return cluster.Connect(c.flags)
}
