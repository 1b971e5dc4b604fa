package output

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kustz-valtrace/shared/secret"
)

func doing(text string) Activity {
	return func() secret.Redacted[string] { return secret.Redact(new(secret.Collector).Freeze(), text) }
}

func TestStatusLine(t *testing.T) {
	const beat = quietTime + redrawTime/2
	say := Format[string]{Print: func(text string, p *Page) { p.Linef(Plain, "%s", text) }}
	for name, test := range map[string]struct {
		width int
		term  string
		work  func(Stream)
		// want has a | for each wipe of the line.
		want string
	}{
		"quick work":      {80, "xterm", func(Stream) { time.Sleep(quietTime - 1) }, ""},
		"slow work":       {80, "xterm", func(Stream) { time.Sleep(2*quietTime + 1) }, "|Working… 1s|Working… 2s|"},
		"a pipe":          {0, "xterm", func(Stream) { time.Sleep(beat) }, ""},
		"a dumb terminal": {80, "dumb", func(Stream) { time.Sleep(beat) }, ""},
		"a narrow one":    {6, "xterm", func(Stream) { time.Sleep(beat) }, "|Work…|"},
		"a step within": {80, "xterm", func(s Stream) {
			stop := s.Status.Show(doing("Reading \x1b[2J"))
			time.Sleep(beat)
			stop()
			stop()
			time.Sleep(redrawTime)
		}, `|Reading \x1b[2J… 1s|Working… 1s|`},
		"output between": {80, "xterm", func(s Stream) {
			time.Sleep(beat)
			_ = Write(s, say, doing("news")())
			time.Sleep(quietTime - 1)
			_ = s.Product("more\n")
			time.Sleep(beat)
		}, "|Working… 1s|news\nmore\n|Working… 3s|"},
		"a wait for the user": {80, "xterm", func(s Stream) {
			defer s.Status.Hide()()
			_ = Write(s, say, doing("well?")())
			time.Sleep(5 * beat)
		}, "well?\n"},
	} {
		t.Setenv("TERM", test.term)
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			stream := Stream{out: &out, width: test.width}
			stream.Status = NewStatusLine(stream)
			stop := stream.Status.Show(doing("Working"))
			test.work(stream)
			stop()
			time.Sleep(5 * beat)
			if got := strings.ReplaceAll(out.String(), wipeLine, "|"); got != test.want {
				t.Errorf("%s: got %q, want %q", name, got, test.want)
			}
		})
	}
}
