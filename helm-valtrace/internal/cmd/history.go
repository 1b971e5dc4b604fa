package cmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

type historyReport struct {
	Revisions []release.Revision `json:"revisions"`
	Masked    []string           `json:"masked"`
}

func (p *plugin) historyCommand() *cobra.Command {
	var format cli.Format
	cmd := &cobra.Command{
		Use:   "history RELEASE [KEY]",
		Short: "Show which revision changed each value, and why",
		Long: "Show which revision changed each value, and why.\n\n" +
			"An upgrade is compared with the revision that it started from, which passes over\nfailed ones. KEY may be a subtree or a glob.",
		Example: `  helm valtrace history plat -n prod
  helm valtrace history plat image.tag`,
		Args:              cli.Args(1, 2),
		ValidArgsFunction: p.completeReleaseAndKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.runHistory(cmd.Context(), format, args[0], args[1:])
		},
	}
	cli.Output(cmd, &format, cli.Table, cli.JSON)
	return cmd
}

func (p *plugin) runHistory(ctx context.Context, format cli.Format, name string, keys []string) error {
	history, err := p.history(ctx, name)
	if err != nil {
		return err
	}
	stop := p.Stderr().Progress("Reading " + render.Count(len(history.Refs), "revision"))
	revisions, err := history.Timeline(ctx)
	if stop(); err != nil {
		return err
	}
	out := p.Stdout()
	mask, glob := out.Redaction(), values.NewGlob(keys...)
	for i, revision := range revisions {
		revisions[i].Changes, revisions[i].Error = narrowChanges(revision.Changes, glob), p.Secrets.Text(revision.Error)
		if format == cli.JSON {
			revisions[i].Changes = maskChanges(mask, revisions[i].Changes)
			continue
		}
		if i > 0 {
			out.Blank()
		}
		printRevision(out, revisions[i])
	}
	if format == cli.JSON {
		render.JSON(out, historyReport{Revisions: revisions, Masked: mask.Masked()})
	}
	if len(keys) > 0 && !slices.ContainsFunc(revisions, func(r release.Revision) bool { return len(r.Changes) > 0 || r.Has(glob) }) {
		p.Stderr().Findings(diag.List{diag.Warnf(diag.Origin{}, "no revision has the key %s", keys[0]).Fix("helm valtrace diff %s lists the keys", name)})
	}
	return out.Err()
}

func printRevision(out *render.Printer, r release.Revision) {
	if r.Error != "" {
		out.Linef(render.Red, "Revision %d, %s: %s", r.Revision, r.Status, r.Error)
		return
	}
	head := fmt.Sprintf("Revision %d, %s, chart %s, %s", r.Revision, r.Status, r.Chart, r.Updated.Format(time.RFC3339))
	switch {
	case r.RollbackTo > 0:
		head += fmt.Sprintf(", rollback to %d", r.RollbackTo)
	case r.Base > 0 && r.Base != r.Revision-1:
		head += fmt.Sprintf(", compared with %d", r.Base)
	}
	out.Linef(render.Bold, "%s", head)
	if r.Base == 0 && r.Revision > 1 {
		out.Linef(render.Faint, "The earlier revisions are gone, so its changes are not known.")
		return
	}
	printChanges(out, r.Changes)
}
