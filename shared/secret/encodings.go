package secret

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

const (
	// maxEncodings allows for a password in base64, in a config file, in a Secret's base64.
	maxEncodings = 3
	// A line of base64 that is at least foldedWidth long may go on in the next.
	foldedWidth = 60
)

// findEncoded returns the runs of base64, base32 and hex that hold a secret anywhere in them.
func (d dictionary) findEncoded(text string, depth int) (spans []span) {
	for start := 0; depth > 0 && start < len(text); start++ {
		run, end := encodedRun(text, start)
		if len(run) >= wordLength && d.holdsSecret(run, depth) {
			spans = append(spans, span{start, len(text) - len(strings.TrimLeft(text[end:], "="))})
		}
		start = end
	}
	return spans
}

// encodedRun returns the letters of base64 from start on, across folded lines, and where they end.
func encodedRun(text string, start int) (run string, end int) {
	var lines []string
	for {
		end = runEnd(text, start, "+/")
		line := text[start:end]
		if len(line) >= foldedWidth && strings.HasPrefix(text[end:], "\n") {
			next := strings.TrimLeft(text[end+1:], " ")
			if runEnd(next, 0, "+/") > 0 {
				lines, start = append(lines, line), len(text)-len(next)
				continue
			}
		}
		return strings.Join(lines, "") + line, end
	}
}

// holdsSecret decodes a run as far as each encoding takes it.
func (d dictionary) holdsSecret(run string, depth int) bool {
	holds := func(plain []byte, _ error) bool {
		if len(plain) < minLength {
			return false
		}
		if !utf8.Valid(plain) {
			return len(d.spellings.find(string(plain))) > 0
		}
		return len(d.findNested(string(plain), depth-1)) > 0
	}
	return holds(base64.RawStdEncoding.DecodeString(run)) ||
		holds(hex.DecodeString(run)) ||
		run == strings.ToUpper(run) && holds(base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(run))
}
