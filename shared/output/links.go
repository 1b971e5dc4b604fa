package output

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// colorOrPlace finds a colour code, which is passed over, or a FILE:LINE.
var colorOrPlace = regexp.MustCompile(`\x1b\[[\d;]*m|([^\s\x1b():,"'\[\]]+):(\d+)`)

// hasLinks reports whether the terminal is one that is known to show OSC 8 links. No query can tell.
func hasLinks(getenv func(string) string) bool {
	if forced := getenv("FORCE_HYPERLINK"); forced != "" {
		return forced != "0"
	}
	const firstVTE = 5001
	vte, _ := strconv.Atoi(getenv("VTE_VERSION"))
	return vte >= firstVTE || getenv("WT_SESSION") != "" || getenv("KONSOLE_VERSION") != "" ||
		slices.Contains([]string{"iTerm.app", "WezTerm", "vscode", "ghostty"}, getenv("TERM_PROGRAM")) ||
		slices.Contains([]string{"xterm-kitty", "xterm-ghostty", "alacritty", "foot"}, getenv("TERM"))
}

// linker makes a link of each FILE:LINE whose file is on disk.
type linker struct {
	dir, host string
	urls      map[string]string
}

func newLinker(dir string) *linker {
	host, _ := os.Hostname() // it keeps a terminal from opening a local file for a path behind ssh
	return &linker{dir: dir, host: host, urls: map[string]string{}}
}

func (l *linker) link(text string) string {
	return colorOrPlace.ReplaceAllStringFunc(text, func(place string) string {
		name, line, isPlace := strings.Cut(place, ":")
		if !isPlace {
			return place
		}
		if _, known := l.urls[name]; !known {
			l.urls[name] = l.urlOf(name)
		}
		if l.urls[name] == "" {
			return place
		}
		return "\x1b]8;;" + l.urls[name] + "#" + line + "\x1b\\" + place + "\x1b]8;;\x1b\\"
	})
}

func (l *linker) urlOf(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.dir, name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return (&url.URL{Scheme: "file", Host: l.host, Path: filepath.ToSlash(path)}).String()
}
