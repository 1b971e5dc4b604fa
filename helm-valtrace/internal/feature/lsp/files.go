package lsp

import (
	"context"
	"slices"
	"sync"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/view"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

const (
	// pollTime is how soon a change on disk is noticed with an editor that reports none.
	pollTime = 2 * time.Second
	// pauseTime tells a pause from the gap between two keys. In a pause, hover is prepared.
	pauseTime = 200 * time.Millisecond
)

// document is an open file of the repository.
type document struct {
	uri     protocol.DocumentUri
	name    string
	version protocol.Integer
	text    *buffer.Buffer
}

// state is the open files at one time. It is never changed.
type state struct {
	// documents are in the order of their last edits.
	documents []document
	view      *view.View
	// ended is the error of a view that another has replaced.
	ended func() error
	// checked is the last view whose findings were published, or nil. It has its answers ready.
	checked *view.View
}

// files follows the open files and the disk, and publishes the findings after each change.
type files struct {
	ctx     context.Context
	open    func() *view.Project
	publish func(protocol.PublishDiagnosticsParams)
	// changed wakes the checker, which takes only the latest of many changes.
	changed chan struct{}

	mu      sync.Mutex
	project *view.Project
	now     state
	end     context.CancelFunc
}

// watch works until ctx ends.
func watch(
	ctx context.Context, root string, newSession func() *session.Session, publish func(protocol.PublishDiagnosticsParams),
) *files {
	f := &files{ctx: ctx, publish: publish, changed: make(chan struct{}, 1), end: func() {}}
	f.open = func() *view.Project { return view.Open(ctx, root, newSession()) }
	f.project = f.open()
	f.replace(nil)
	go f.work()
	return f
}

func (f *files) work() {
	var pause <-chan time.Time
	for poll := time.Tick(pollTime); ; {
		select {
		case <-f.ctx.Done():
			return
		case <-f.changed:
			f.check(f.state())
			pause = time.After(pauseTime)
		case <-pause:
			if now := f.state(); len(now.documents) > 0 && now.checked == now.view {
				last := now.documents[len(now.documents)-1]
				_ = workers.Recover(func() error { now.view.Prepare(last.name); return nil }) // a hover reports it
			}
		case <-poll:
			f.refresh()
		}
	}
}

func (f *files) state() state {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now
}

// replace ends the view, and starts one of these documents. The caller holds the lock.
func (f *files) replace(documents []document) {
	f.end()
	open := map[string]*buffer.Buffer{}
	for _, d := range documents {
		open[d.name] = d.text
	}
	ctx, end := context.WithCancel(f.ctx)
	f.now.documents, f.now.view, f.now.ended, f.end = documents, f.project.View(ctx, open), ctx.Err, end
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (now state) without(uri protocol.DocumentUri) []document {
	return slices.DeleteFunc(slices.Clone(now.documents), func(d document) bool { return d.uri == uri })
}

// set passes over a file outside the repository.
func (f *files) set(uri protocol.DocumentUri, version protocol.Integer, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	path, isFile := pathOf(uri)
	if name, isInside := f.project.Name(path); isFile && isInside {
		f.replace(append(f.now.without(uri), document{uri, name, version, buffer.New(text)}))
	}
}

func (f *files) close(uri protocol.DocumentUri) {
	f.mu.Lock()
	f.replace(f.now.without(uri))
	f.publish(protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}})
	f.mu.Unlock()
	f.refresh() // it may have been saved since the disk was read
}

// refresh reads the repository anew if it has changed on disk.
func (f *files) refresh() {
	f.mu.Lock()
	project, open := f.project, f.now.view.Open
	f.mu.Unlock()
	if !project.IsStale(open) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.project == project {
		f.project, f.now.checked = f.open(), nil
		f.replace(f.now.documents)
	}
}

// check starts with the file that was edited last, and gives up once the view has ended.
func (f *files) check(now state) {
	for _, d := range slices.Backward(now.documents) {
		found := []protocol.Diagnostic{}
		err := workers.Recover(func() error {
			findings, err := now.view.Findings(d.name)
			for _, finding := range findings {
				found = append(found, diagnostic(now.view, finding))
			}
			return err
		})
		if err != nil { // its text has passed no redactor
			fault := diag.Errorf(diag.InFile(d.name), "internal fault").Fix("helm valtrace lint --from . may say more")
			found = []protocol.Diagnostic{diagnostic(now.view, fault)}
		}
		if !f.publishFor(now, d, found) {
			return
		}
	}
}

// publishFor holds the lock, so that no findings follow a later change or the closing of their file.
func (f *files) publishFor(now state, d document, found []protocol.Diagnostic) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.ended() != nil {
		return false
	}
	f.now.checked = now.view
	version := protocol.UInteger(d.version)
	f.publish(protocol.PublishDiagnosticsParams{URI: d.uri, Version: &version, Diagnostics: found})
	return true
}
