package provider

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Timeline says what holds for the versions of a tool, by the first version for which it does.
type Timeline[T any] map[string]T

// pinned matches a version, or a range that stays within one minor version.
var pinned = regexp.MustCompile(`^([v~]?)(\d+\.\d+)(\.\d+)?(?:\.[x*])?(?:[-+@].*)?$`)

// At returns what holds for a version, or for the newest patch if that is left open. A wider range gives zero.
func (t Timeline[T]) At(text string) T {
	var found T
	parts := pinned.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return found
	}
	if parts[3] == "" || parts[1] == "~" {
		parts[3] = ".999"
	}
	version, err := semver.NewVersion(parts[2] + parts[3])
	newest := &semver.Version{}
	for text, value := range t {
		if first := semver.MustParse(text); err == nil && !version.LessThan(first) && !first.LessThan(newest) {
			newest, found = first, value
		}
	}
	return found
}
