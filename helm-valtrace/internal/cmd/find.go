package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/find"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

func (p *plugin) findCommand() *cobra.Command {
	in, q, value := &input{plugin: p, asCloned: true}, find.Question{}, ""
	cmd := &cobra.Command{
		Use:   "find (--image GLOB | --key GLOB)",
		Short: "Find the apps that run an image or set a key, and the line to edit",
		Long: "Find the apps that run an image or set a key, and the line to edit.\n\n" +
			"It searches what is computed, so a chart's defaults and patches count. For an app\n" +
			"that has no chart, a key is a field, such as spec.replicas.",
		Example: `  helm valtrace find --from . --image 'nginx*'
  helm valtrace find --from . --key ingress.className
  helm valtrace find --from clusters/prod --key '*.pullPolicy' --value Always`,
		Args: cobra.MatchAll(cli.Args(0, 0), func(cmd *cobra.Command, _ []string) error {
			switch {
			case (q.Image == "") == (len(q.Keys) == 0):
				return misuse(cmd, "find takes either --image or --key")
			case givenAny(cmd, "value") && q.Image != "":
				return misuse(cmd, "--value goes with --key; for an image, put the tag into the glob, as in 'nginx:1.2*'")
			case givenAny(cmd, "value"):
				q.Value = &value
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := in.findApps(cmd.Context())
			if err == nil {
				_, err = found.Some()
			}
			if err != nil {
				return err
			}
			report, err := q.AskAll(cmd.Context(), found.session, found.Apps)
			if p.printLog(found.session); err == nil {
				err = cli.Print(p.App, in.format, report)
			}
			if p.Warn(report.Findings...); err != nil || report.Findings.Err() == nil {
				return err
			}
			what := "a part of the repository"
			if report.Incomplete > 0 {
				what = output.Count(report.Incomplete, "app")
			}
			return diag.Errorf(diag.Origin{}, "%s could not be searched in full", what).Fix("see the errors above")
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&q.Image, "image", "", "find the images that match this `GLOB`, with or without registry and tag")
	flags.StringArrayVar(&q.Keys, "key", nil, "find the keys that match this `GLOB`, and those below them")
	flags.StringVar(&value, "value", "", "only the keys whose value matches this `GLOB`; a masked one never does")
	cli.OutputFlag[find.Report](cmd, &in.format)
	in.addRenderFlags(cmd)
	in.addRepositoryFlags(cmd)
	return cmd
}
