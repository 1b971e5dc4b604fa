package review_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/review"
)

func TestNewFindings(t *testing.T) {
	// A finding is spelt FILE/KEY/MESSAGE. Its line differs between the sides.
	list := func(text string, line int) (findings diag.List) {
		for i, word := range strings.Fields(text) {
			part := strings.Split(word, "/")
			findings.Add(diag.Errorf(diag.InFile(part[0]).At(line+i, 1), "%s", part[2]).Under("rule", part[1]))
		}
		return findings
	}
	spell := func(findings diag.List) (text string) {
		for _, f := range findings {
			text += " " + f.Origin.Source + "/" + f.Key + "/" + f.Message
		}
		return strings.TrimSpace(text)
	}
	for _, test := range []struct{ name, before, after, findings, problems string }{
		{"a line has moved", "a/k/m", "a/k/m", "", ""},
		{"another key", "a/k/m", "a/j/m", "a/j/m", "a/j/m"},
		{"another value at the key", "a/k/m", "a/k/n", "", "a/k/n"},
		{"another message without a key", "a//m", "a//n", "a//n", "a//n"},
		{"another file", "a/k/m", "b/k/m", "", "b/k/m"},
		{"one more of the same", "b/k/m", "a/k/m b/k/m", "a/k/m", "a/k/m"},
	} {
		before, after := list(test.before, 1), list(test.after, 10)
		findings, problems := spell(review.NewFindings(before, after)), spell(review.NewProblems(before, after))
		if findings != test.findings || problems != test.problems {
			t.Errorf("%s: new findings %q, new problems %q", test.name, findings, problems)
		}
	}
}
