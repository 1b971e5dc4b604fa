package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// History is the commits that have led to HEAD. At a merge it follows the first parent, which is what a controller
// that tracks the branch has seen. Call Close when done.
type History struct {
	// Head is the id of the newest commit.
	Head string

	today *Workspace
	env   []string
	store *objectCache
}

// LogEntry is one commit.
type LogEntry struct {
	// Parent is "" for the first commit, and for the one at which a shallow clone ends.
	ID, Parent      string
	Author, Subject string
	Date            time.Time
	Files           []LogFile
}

// LogFile is a file that a commit has changed. Status is git's letter, such as A, D or M.
type LogFile struct{ Status, Name string }

// OpenHistory takes a rooted view of the work tree. With offline, a partial clone fetches no file that it lacks.
func OpenHistory(ctx context.Context, today *Workspace, offline bool) (*History, error) {
	h := &History{today: today, env: offlineEnv(offline)}
	var err error
	if h.Head, err = git(ctx, today.Dir, h.env, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf(diag.Origin{}, "there is no history here, and git says: %v", err).
			Fix("run it in a clone that has a commit"))
	}
	h.store = &objectCache{objects: newObjects(ctx, today.Dir, h.env), idBytes: len(h.Head) / 2}
	return h, nil
}

// Close ends the process that reads git's objects.
func (h *History) Close() { h.store.objects.close() }

// At returns the files of a commit. Where it lacks one of the lent files and folders, today's stand in.
func (h *History) At(commit string, lent ...string) *Workspace {
	view := *h.today
	view.inside = &snapshot{cache: h.store, root: commit + ":./", today: h.today.checkout, lent: lent}
	view.Files = &source.Set{}
	return &view
}

// IsCutOff reports whether a commit has a parent that this clone lacks.
func (h *History) IsCutOff(entry LogEntry) bool {
	if entry.Parent != "" {
		return false
	}
	text, _ := h.store.objects.object(entry.ID, "commit") // git has just listed it
	header, _, _ := bytes.Cut(text, []byte("\n\n"))
	return bytes.Contains(header, []byte("\nparent "))
}

// Renames returns the earlier name of each file that a commit has moved.
func (h *History) Renames(ctx context.Context, entry LogEntry) map[string]string {
	return renamesIn(ctx, h.today.Dir, h.env, "diff-tree", "-r", entry.Parent, entry.ID)
}

// Log lists the commits from the newest to the oldest, and reads no further than it is asked to.
func (h *History) Log(ctx context.Context) iter.Seq2[LogEntry, error] {
	return func(yield func(LogEntry, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		cmd := gitCommand(ctx, h.today.Dir, h.env,
			"-c", "log.showRoot=true", "-c", "log.diffMerges=first-parent", "-c", "log.showSignature=false",
			"log", "--first-parent", "-m", "--no-renames", "--relative", "--name-status", "-z", "--encoding=UTF-8",
			"--ignore-submodules=none", "--format=%x01%H%x00%P%x00%aN%x00%aI%x00%s", h.Head, "--")
		var complaint strings.Builder
		cmd.Stderr = &complaint
		out, err := cmd.StdoutPipe()
		if err = cmp.Or(err, cmd.Start()); err != nil {
			yield(LogEntry{}, err)
			return
		}
		if !readLog(bufio.NewReader(out), yield) {
			stop()
			_ = cmd.Wait() // it has been stopped
		} else if cmd.Wait() != nil {
			yield(LogEntry{}, cmp.Or[error](ctx.Err(),
				diag.Errorf(diag.Origin{}, "git cannot list the commits: %s", strings.TrimSpace(complaint.String())).
					Fix("if this is a partial clone, let git fetch what it lacks")))
		}
	}
}

// readLog returns false if yield has asked it to stop.
func readLog(log *bufio.Reader, yield func(LogEntry, error) bool) bool {
	next := func() string {
		field, _ := log.ReadString(0) // at the end it is empty, and git's exit code tells why
		return strings.TrimSuffix(field, "\x00")
	}
	for field := next(); strings.HasPrefix(field, "\x01"); {
		entry := LogEntry{ID: field[1:]}
		entry.Parent, _, _ = strings.Cut(next(), " ")
		entry.Author = next()
		entry.Date, _ = time.Parse(time.RFC3339, next()) // git takes dates that no calendar has
		entry.Subject = next()
		for field = next(); field != "" && field[0] != '\x01'; field = next() {
			entry.Files = append(entry.Files, LogFile{Status: strings.TrimSpace(field), Name: next()})
		}
		if !yield(entry, nil) {
			return false
		}
	}
	return true
}

// Touches reports whether the commit has changed a file.
func (e LogEntry) Touches(name string) bool {
	return slices.ContainsFunc(e.Files, func(file LogFile) bool { return file.Name == name })
}

// renamesIn runs one of git's diff commands, and returns the old name of each file that was moved.
func renamesIn(ctx context.Context, dir string, env []string, command string, args ...string) map[string]string {
	options := []string{command, "--relative", "--find-renames", "--diff-filter=R", "--name-status", "-z"}
	out, _ := git(ctx, dir, env, slices.Concat(options, args, []string{"--"})...) // without an answer, a file is new
	old := map[string]string{}
	for rename := range slices.Chunk(records(out), 3) {
		if len(rename) == 3 {
			old[rename[2]] = rename[1]
		}
	}
	return old
}
