package output

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/secret"
)

const (
	// quietTime is how long a command may print nothing before the user is told what it is doing.
	quietTime = time.Second
	// redrawTime keeps a count moving.
	redrawTime = quietTime / 4
	wipeLine   = "\r\x1b[K"
)

// Activity says what is taking long. It is asked anew each time the line is drawn.
type Activity = func() secret.Redacted[string]

// StatusLine is the last line of a terminal. It shows the newest of the activities that are under way, and how long
// the command has run. A nil StatusLine shows nothing. Any number of goroutines may share one.
type StatusLine struct {
	mu         sync.Mutex
	page       *Page
	start      time.Time
	timer      *time.Timer
	activities []*Activity
	// hiders counts those who are using the terminal.
	hiders int
	// drawn is what the line holds now.
	drawn string
}

// NewStatusLine returns nil unless the stream is a terminal that can wipe a line.
func NewStatusLine(s Stream) *StatusLine {
	if !s.IsTerminal() || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &StatusLine{page: s.page(), start: time.Now()}
}

// Show adds an activity, until stop is called.
func (l *StatusLine) Show(activity Activity) (stop func()) {
	if l == nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.activities = append(l.activities, &activity)
	if len(l.activities) == 1 {
		l.drawAfter(quietTime)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.activities = slices.DeleteFunc(l.activities, func(other *Activity) bool { return other == &activity })
		if len(l.activities) == 0 {
			l.replace("")
		}
	}
}

// Hide wipes the line, and keeps it away until resume is called and the terminal has been quiet again.
func (l *StatusLine) Hide() (resume func()) {
	if l == nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hiders++
	l.replace("")
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.hiders--
		l.drawAfter(quietTime)
	}
}

func (l *StatusLine) drawAfter(wait time.Duration) {
	if l.timer == nil {
		l.timer = time.AfterFunc(wait, l.draw)
	} else {
		l.timer.Reset(wait)
	}
}

func (l *StatusLine) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hiders > 0 || len(l.activities) == 0 {
		return
	}
	newest := *l.activities[len(l.activities)-1]
	text := fmt.Sprintf("%s… %s", Escape(newest().Report()), time.Since(l.start).Truncate(time.Second))
	l.replace(runewidth.Truncate(text, l.page.width-1, "…"))
	l.drawAfter(redrawTime)
}

func (l *StatusLine) replace(text string) {
	if text != l.drawn {
		l.drawn = text
		l.page.write(wipeLine + text)
	}
}
