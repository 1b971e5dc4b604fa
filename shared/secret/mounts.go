package secret

import (
	"slices"
	"strings"
)

// isMountList spots the Secrets that an operator mounts, as in prometheusSpec: {secrets: [etcd-client]}.
func (at place) isMountList() bool {
	last := len(at.path) - 1
	return last > 0 && at.path[last] == "secrets" && hasSuffixOf(at.path[last-1], "spec Spec")
}

var mountListLines = lazily(`(?m)[sS]pec:\n +secrets:((?:\n +- [a-z\d-]+$)+)`)

// withoutMounts drops the spans that lie in such a list of names, in a text as toYaml prints it.
func withoutMounts(text string, spans []span) []span {
	if len(spans) == 0 || !strings.Contains(text, " secrets:\n") {
		return spans
	}
	for _, at := range mountListLines().FindAllStringSubmatchIndex(text, -1) {
		spans = slices.DeleteFunc(spans, func(s span) bool {
			return at[2] <= s.start && s.end <= at[3] && isObjectName(text[s.start:s.end])
		})
	}
	return spans
}
