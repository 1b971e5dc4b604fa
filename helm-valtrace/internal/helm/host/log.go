package host

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"unicode/utf8"
)

// maxLogLines bounds a Log: Helm repeats its warnings for each of thousands of merges.
const maxLogLines = 200

// Log keeps what Helm's code logs. The lines quote values, so they wait here until all secrets are known.
// It is a slog.Handler, and so takes Helm 3's log package too.
type Log struct {
	mu    sync.Mutex
	on    bool
	lines []string
}

// Start begins to keep lines. Until then all are dropped.
func (l *Log) Start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.on = true
}

// Lines returns each line once, unmasked.
func (l *Log) Lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

// Enabled is part of slog.Handler.
func (l *Log) Enabled(context.Context, slog.Level) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.on && len(l.lines) < maxLogLines
}

// Handle is part of slog.Handler.
func (l *Log) Handle(_ context.Context, record slog.Record) error {
	line := record.Message
	record.Attrs(func(attr slog.Attr) bool {
		line += fmt.Sprintf(" %s=%v", attr.Key, attr.Value)
		return true
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	// Only the merge that traces origins has keys that are not UTF-8.
	if utf8.ValidString(line) && !slices.Contains(l.lines, line) {
		l.lines = append(l.lines, line)
	}
	return nil
}

// WithAttrs is part of slog.Handler.
func (l *Log) WithAttrs([]slog.Attr) slog.Handler { return l }

// WithGroup is part of slog.Handler.
func (l *Log) WithGroup(string) slog.Handler { return l }
