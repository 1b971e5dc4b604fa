package workers_test

import (
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/shared/workers"
)

func TestBisection(t *testing.T) {
	for _, test := range []struct {
		items, tried string
		few          int
	}{
		{"", "", 0},
		{"abcd", "abcd", 0},
		{"abcdeXgh", "abcdeXgh abcd eXgh eX e X gh", 0},
		{"abcdeXgh", "abcdeXgh abcd eXgh e X g h", 4},
	} {
		var tried []string
		workers.Bisection[rune]{Few: test.few, Settles: func(group []rune, _ int) bool {
			tried = append(tried, string(group))
			return !slices.Contains(group, 'X')
		}}.Run(t.Context(), []rune(test.items))
		if got := strings.Join(tried, " "); got != test.tried {
			t.Errorf("%+v: tried %s", test, got)
		}
	}
}
