package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/importer"
	"kustz-valtrace/kubectl-kustz/internal/feature/scaffold"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

type importOptions struct {
	importer.Options
	app        *cli.App
	connection connection
	files      []string
	dir        string
	format     cli.Format
}

// parseWorkload reads KIND/NAME, with the kind spelt in any of kubectl's ways.
func parseWorkload(argument string) (kind, name string, ok bool) {
	spelling, name, _ := strings.Cut(argument, "/")
	spelling = strings.TrimSuffix(strings.ToLower(spelling), ".apps")
	for short, kind := range map[string]string{"deploy": "Deployment", "sts": "StatefulSet", "ds": "DaemonSet"} {
		if spelling == short || strings.TrimSuffix(spelling, "s") == strings.ToLower(kind) {
			return kind, name, grammar.ObjectName(name) == nil
		}
	}
	return "", "", false
}

func newImport(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [KIND/NAME]",
		Short: "Write a kustz.yml for an app that exists already",
		Long: `Write a kustz.yml and its data files for a live Deployment, StatefulSet or
DaemonSet, with its workers, jobs, Service, routes and config, or for the objects
in files. What the format cannot say becomes a patch or a resource. Passwords go
into secrets/, which git ignores. No file is overwritten.

Files with several workloads, of which none stands out, give one app for each.`,
		Example: `  kubectl kustz import deployment/shop -n shop-prod
  helm template shop ./chart | kubectl kustz import -f - --output-dir shop`,
		Args: cli.Args(0, 1),
	}
	o := &importOptions{app: app, connection: addConnection(app, cmd)}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "read objects from this `file` or folder, or - for stdin")
	flags.StringVar(&o.dir, "output-dir", ".", "write into this `folder`")
	flags.BoolVar(&o.WithSecrets, "with-secrets", false, "also write the Secrets' data, into secrets/")
	cli.Complete(cmd, "output-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	cli.OutputFlag[importer.Report](cmd, &o.format)
	cmd.ValidArgsFunction = o.completeWorkload
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if kind, name, ok := parseWorkload(strings.Join(args, "")); ok {
			o.Kind, o.Name = kind, name
		} else if len(args) > 0 || o.files == nil {
			return diag.Errorf(diag.Origin{}, "import takes a Deployment, a StatefulSet, a DaemonSet, or files").
				Fix("run it as %[1]s deployment/NAME, or %[1]s -f FILE", cmd.CommandPath())
		}
		return o.run(cluster.WithRequestLimit(cmd.Context()))
	}
	return cmd
}

func (o *importOptions) run(ctx context.Context) error {
	stop := o.app.Progress("Importing")
	defer stop()
	objects, findings := o.read(ctx)
	if err := findings.Err(); err != nil {
		return err
	}
	o.AppName = scaffold.FolderName(o.dir)
	result, err := importer.ImportAll(ctx, objects, o.Options, &o.app.Secrets)
	if err != nil {
		return err
	}
	report := result.MoveTo(o.dir)
	o.app.Finish(func() { err = scaffold.Create(result.Files) })
	if err != nil {
		return err
	}
	stop()
	o.app.Warn(append(findings, result.Warnings...)...)
	return cli.Print(o.app, o.format, report)
}

func (o *importOptions) read(ctx context.Context) ([]manifest.Object, diag.List) {
	if o.files != nil {
		o.Namespace = *o.connection.flags.Namespace
		return importer.ReadFiles(ctx, workspaceOf(o.app), o.files, o.app.Stdin())
	}
	client, err := o.connection.connect()
	if err != nil {
		return nil, diag.From(err)
	}
	objects, applied, err := client.Fetch(ctx, o.Kind, o.Name, o.WithSecrets)
	o.Applied = applied
	return objects, append(client.Warnings(), diag.From(err)...)
}

func (o *importOptions) completeWorkload(
	cmd *cobra.Command, args []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	var names []string
	if client, err := o.connection.connect(); err == nil && len(args) == 0 && o.files == nil {
		ctx, cancel := context.WithTimeout(cmd.Context(), cli.CompletionTime)
		defer cancel()
		for _, kind := range cluster.ServiceKinds() {
			for _, name := range client.Workloads(ctx, kind) {
				names = append(names, strings.ToLower(kind)+"/"+name)
			}
		}
	}
	return offer(typed, names)
}
