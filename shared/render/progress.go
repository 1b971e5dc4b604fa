package render

import (
	"fmt"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
)

// quietTime is how long work may take before the user is told about it.
const quietTime = 2 * time.Second

// Progress shows on a terminal what is taking long. The function that it returns wipes the line again;
// call it before printing anything else.
func (p *Printer) Progress(activity string) (stop func()) {
	if p.Width == 0 {
		return func() {}
	}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		start, wait, wipe := time.Now(), quietTime, ""
		for {
			select {
			case <-done:
				p.write(wipe)
				return
			case <-time.After(wait):
				wait, wipe = time.Second, "\r\x1b[K"
				line := fmt.Sprintf("%s… %s", Escape(p.Secrets.Text(activity)), time.Since(start).Round(time.Second))
				p.write(wipe + runewidth.Truncate(line, p.Width-1, "…"))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		running.Wait()
	})
}
