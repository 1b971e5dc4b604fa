package cmd

import (
	"context"
	"fmt"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

type revisionsReport struct {
	From    releaseReport    `json:"from"`
	To      releaseReport    `json:"to"`
	Changes []release.Change `json:"changes"`
	Masked  []string         `json:"masked"`
}

// runRevisions is diff --revision A --to B.
func (o *diffOptions) runRevisions(ctx context.Context, history *release.History, from *release.Release) error {
	to, err := history.Get(ctx, o.to)
	if err != nil {
		return err
	}
	glob, out := values.NewGlob(o.keys...), o.Stdout()
	report := revisionsReport{From: describeRelease(from), To: describeRelease(to), Changes: narrowChanges(release.Changes(from, to), glob)}
	switch o.format {
	case cli.JSON:
		mask := out.Redaction()
		report.Changes = maskChanges(mask, report.Changes)
		report.Masked = mask.Masked()
		render.JSON(out, report)
	case cli.Diff:
		out.UnifiedDiff(fmt.Sprintf("revision %d", from.Revision), fmt.Sprintf("revision %d", to.Revision),
			glob.Select(from.Rendered()), glob.Select(to.Rendered()))
	default:
		out.Linef(render.Bold, "Release %s, from %s, to %s", from.Name, report.From, report.To)
		printChanges(out, report.Changes)
	}
	return out.Err()
}
