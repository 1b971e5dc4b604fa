package cluster

import (
	"cmp"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

const ruleContext = "wrong-context"

// CheckContext refuses a command that is aimed at another context than the app's. It reads only the kubeconfig.
func CheckContext(flags *genericclioptions.ConfigFlags, wanted spec.Text) error {
	if !wanted.Given() {
		return nil
	}
	config, err := flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return unusableConfig(err)
	}
	own := config.Contexts[wanted.Value]
	refuse := func(instead string) *diag.Finding {
		return wanted.Errorf(ruleContext, "this app may reach only the context %s, and %s", wanted.Value, instead)
	}
	switch chosen := cmp.Or(*flags.Context, config.CurrentContext); {
	case own == nil:
		return refuse("your kubeconfig does not have it").Fix("kubectl config get-contexts lists the contexts")
	case chosen != wanted.Value:
		return refuse("the command is aimed at "+cmp.Or(chosen, "none")).
			Fix("check --env; if it is right, add --context %s", wanted.Value)
	case *flags.ClusterName != "" && *flags.ClusterName != own.Cluster:
		return refuse("--cluster names another cluster").Fix("leave out --cluster")
	case *flags.APIServer != "":
		if cluster := config.Clusters[own.Cluster]; cluster == nil || cluster.Server != *flags.APIServer {
			return refuse("--server names another cluster").Fix("leave out --server")
		}
	}
	return nil
}
