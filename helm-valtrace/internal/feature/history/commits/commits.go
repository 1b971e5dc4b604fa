// Package commits tells which commits changed what an app gets, whichever files they edited.
package commits

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/workspace"
)

// Question asks for the history of the one app that a repository's flags choose.
type Question struct {
	Repository *repository.Repository
	// Options are the user's own, without those of .valtrace.yaml.
	Options session.Options
	Keys    []string
	// Max is how many of the newest commits are wanted, or 0 for all.
	Max int
}

// walk goes back from HEAD. It computes the app only before each commit that touches what the app reads, and finds
// the apps anew only where that may be the app's declaration.
//
// An earlier version of the app may read files that a later one does not, so the commits that were passed over are
// judged again whenever the apps have been found. If one of them now counts for more, the walk returns to where it
// last found them.
type walk struct {
	Question
	job     *session.Job
	history *workspace.History
	reads   reads
	// charts has loaded the app's chart, which no commit since has touched.
	charts *chartSession
	// rootCharts and generated go from one survey to the next, and surveys counts those.
	rootCharts session.RootCharts
	generated  *provider.Generated
	surveys    int
	// progress is that of now, and checked that of the last time at which the apps were found.
	progress
	checked progress
	// since holds the commits after checked, with what was done about each.
	since []judged
}

// progress is how far a walk has come.
type progress struct {
	// newer is the oldest version that could be computed so far.
	newer *version
	// mender is the commit that ended a time in which the app could not be computed, while the walk is in that time.
	mender  *workspace.LogEntry
	commits []Commit
	notes   []string
	// end is set once the walk is over.
	end End
}

type judged struct {
	workspace.LogEntry
	reach reach
}

// Ask is a session.Question. The job needs no target, and learns the secrets of every version.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	history, err := workspace.OpenHistory(ctx, q.Repository.Workspace, job.Offline)
	if err != nil {
		return Report{}, err
	}
	defer history.Close()
	var seen atomic.Int64
	if job.Progress != nil {
		defer job.Progress(func() string {
			return fmt.Sprintf("Going back through %s; --max ends sooner", output.Count(int(seen.Load()), "commit"))
		})()
	}
	w := &walk{Question: q, job: job, history: history}
	if w.newer, err = w.head(ctx); err != nil {
		return Report{}, err
	}
	r := Report{App: w.newer.app.ID, Notes: job.Notes()}
	if len(q.Keys) > 0 && !w.newer.has(q.Keys) {
		job.Warn(diag.Warnf(diag.Origin{}, "at HEAD, %s has no key %s", r.App, q.Keys[0]).Fix("trace --all lists its keys"))
	}
	w.checked = w.progress
	for entry, err := range history.Log(ctx) {
		if err != nil {
			return Report{}, err
		}
		seen.Add(1)
		if w.take(ctx, entry); w.end.Reason != "" || ctx.Err() != nil {
			break
		}
	}
	r.Commits, r.End, r.Notes = append([]Commit{}, w.commits...), w.end, append(r.Notes, w.notes...)
	slices.Reverse(r.Commits)
	r.mask(job.Secrets.Freeze())
	return r, ctx.Err()
}

// take goes back over one commit, and again over those that turn out to have been judged too lightly.
func (w *walk) take(ctx context.Context, entry workspace.LogEntry) {
	for queue := []workspace.LogEntry{entry}; len(queue) > 0 && w.end.Reason == "" && ctx.Err() == nil; {
		next := queue[0]
		queue = queue[1:]
		done := w.step(ctx, next)
		if w.since = append(w.since, judged{next, done}); done != reachesDeclaration {
			continue
		}
		if slices.ContainsFunc(w.since, func(j judged) bool { return w.reads.reach(j.LogEntry) > j.reach }) {
			for _, again := range slices.Backward(w.since) {
				queue = append([]workspace.LogEntry{again.LogEntry}, queue...)
			}
			w.progress, w.charts = w.checked, nil
		}
		w.checked, w.since = w.progress, nil
	}
}

// step compares the app before a commit with the app after it, and returns how far it has looked.
func (w *walk) step(ctx context.Context, entry workspace.LogEntry) reach {
	reach := w.reads.reach(entry)
	if reach == reachesNothing && entry.Parent != "" {
		return reach
	}
	if w.history.IsCutOff(entry) {
		w.find(ctx, entry.ID, entry) // to learn what it reads there
		w.end = End{Reason: Shallow, Commit: entry.ID}
		return reachesDeclaration
	}
	if w.reads.touchesChart(entry) {
		w.charts = nil
	}
	older := &version{}
	switch isLast := len(w.commits)+1 == w.Max; {
	case entry.Parent == "":
		reach = reachesDeclaration
	case reach == reachesValues && w.mender == nil && !isLast:
		older = w.again(ctx, entry.Parent)
	default:
		older, reach = w.find(ctx, entry.Parent, entry), reachesDeclaration
	}
	if older.err != nil {
		if w.mender == nil {
			w.mender = &entry
			const note = "Before %.12s the app cannot be computed for a time, so that commit stands for all of it."
			w.notes = append(slices.Clip(w.notes), fmt.Sprintf(note, entry.ID))
		}
		return reach
	}
	if older.app == nil {
		if len(w.since) > 0 {
			w.charts = nil
			w.find(ctx, entry.ID, entry) // to learn what it first read
		}
		w.end = End{Reason: Created, Commit: entry.ID}
	}
	w.record(entry, older)
	return reach
}

func (w *walk) record(entry workspace.LogEntry, older *version) {
	if w.mender != nil {
		entry, w.mender = *w.mender, nil
	}
	if commit := compare(entry, older, w.newer, w.Keys); !commit.isEmpty() {
		w.commits = append(slices.Clip(w.commits), commit)
	}
	if note := lacksChartNote; older.LacksChart && !slices.Contains(w.notes, note) {
		w.notes = append(slices.Clip(w.notes), note)
	}
	if w.newer = older; w.end.Reason == "" && w.Max > 0 && len(w.commits) == w.Max {
		w.end = End{Reason: Limit, Commit: entry.ID}
	}
}

const lacksChartNote = "Where the chart is not at hand, only the values in the repository are compared."
