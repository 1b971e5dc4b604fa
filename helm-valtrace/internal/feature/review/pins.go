package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// maxWithheldKeys is how many edited keys of a file are listed one by one.
const maxWithheldKeys = 5

// askPinned is ask with what the pins of an app mean: a move is the change, and an edit behind one is none.
func (q Question) askPinned(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, gaps *change.BuiltGaps,
) (app report.App, err error) {
	unread, isComparable := c.UnreadMove(pair)
	if app = report.NewApp(true, true); isComparable {
		app, err = q.ask(ctx, job, c, pair, gaps)
	}
	moved := pair.MovedPins()
	if unread != nil {
		const reason = "the revision of %s changes, and %s is no tag or commit of this clone"
		app.Unchecked = append(app.Unchecked, report.Unchecked{
			File:   unread.Origin.Source,
			Reason: fmt.Sprintf(reason, unread.Source, unread.Revision),
			Fix:    "if it is one, fetch it first, as with git fetch --tags; else check it by hand",
		})
	} else if len(moved) > 0 {
		blamePin(&app, c, pair, moved[0])
	}
	for _, behind := range c.Withheld(pair) {
		app.Ineffective = append(app.Ineffective, withheldEdits(c, behind)...)
	}
	return app, err
}

// blamePin moves the causes that lie in another revision to the line that has brought them in.
func blamePin(app *report.App, c *change.Change, pair change.Pair, pin target.Pin) {
	line := pin.Origin
	if !slices.Contains(pair.To.Pins, pin) {
		line = c.InBase(line)
	}
	moved := map[diag.Origin]bool{}
	move := func(causes []manifest.Cause) {
		for i, cause := range causes {
			if cause.Origin != line && !c.Sides().IsEdited(cause.Origin) || workspace.PinOf(cause.Origin.Source) != "" {
				moved[cause.Origin], causes[i].Origin = true, line
			}
		}
	}
	for _, object := range app.Objects {
		move(object.Causes)
		for _, field := range object.Fields {
			move(field.Causes)
		}
	}
	for _, finding := range app.Findings {
		if moved[finding.Origin] {
			finding.Origin, finding.Excerpt = line, nil
		}
	}
	// What differs between two revisions is no edit of this change.
	app.Ineffective = slices.DeleteFunc(app.Ineffective, func(edit report.Ineffective) bool {
		return !c.Sides().IsEdited(edit.Origin) || workspace.PinOf(edit.Origin.Source) != ""
	})
}

// withheldEdits lists the edited keys of a file, or else the file.
func withheldEdits(c *change.Change, behind change.Withheld) (edits []report.Ineffective) {
	sides, pin := c.Sides(), behind.Pin
	reason := fmt.Sprintf("is not deployed until the pin %s at %s moves", pin.Revision, pin.Origin)
	written, deleted := sides.EditedLines(behind.File)
	if slices.ContainsFunc(written, func(at diag.Origin) bool { return at.String() == pin.Origin.String() }) {
		return nil // the file holds the pin itself
	}
	if file, err := sides.After.Read(behind.File); err == nil {
		documents, _, _ := values.Parse(file.Span()) // a template has no keys
		for _, document := range documents {
			document.Walk(func(key values.Path, node *values.Node) bool {
				if !node.IsLeaf() {
					return true
				}
				if lines := report.EditedOrigins(node, sides.IsWritten); len(lines) > 0 {
					edits = append(edits, report.Ineffective{Key: key.String(), Origin: lines[0], Reason: reason, IsUnread: true})
				}
				return true
			})
		}
	}
	if len(edits) > 0 && len(edits) <= maxWithheldKeys {
		return edits
	}
	at := cmp.Or(written...)
	if len(written) == 0 {
		at = c.InBase(cmp.Or(append(deleted, diag.InFile(behind.File))...))
	}
	return []report.Ineffective{{Key: path.Base(behind.File), Origin: at, Reason: reason, IsUnread: true}}
}
