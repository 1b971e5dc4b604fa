package leaks_test

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// A sampleSet is a folder in testdata, with its figures in docs/measurements.md.
type sampleSet struct {
	name          string
	shown, hidden int
	// heldBack samples are only counted. Nobody looks at which of them fail, so that no rule is fitted to them.
	heldBack bool
}

func TestMeasure(t *testing.T) {
	for _, set := range []sampleSet{
		{name: "tuning", shown: 0, hidden: 0},
		{name: "more-tuning", shown: 1, hidden: 6},
		{name: "held-back", shown: 1, hidden: 7, heldBack: true},
	} {
		t.Run(set.name, set.measure)
	}
}

func (set sampleSet) measure(t *testing.T) {
	t.Parallel()
	secrets, edits := readSamples(t, set.name, "secrets"), readSamples(t, set.name, "harmless")
	f := newFiller(1)
	for _, s := range secrets {
		f.rotate(s)
	}
	for _, s := range edits {
		f.edit(s)
	}
	s := testenv.NewHelmUser(t, 4)
	s.Link("kubectl-kustz", testenv.Plugin(t, "kubectl-kustz"))
	all := slices.Concat(secrets, edits)
	writeSamples(s, all, func(s *sample) string { return s.before })
	s.CommitAll()
	writeSamples(s, all, func(s *sample) string { return s.after })

	shown, hidden, planted := failures{}, failures{}, ""
	for _, command := range measuredCommands {
		words := strings.Fields(command)
		output := mustReport(t, s, words)
		for _, secret := range secrets {
			shown.add(secret, command, secret.isShownIn(html.UnescapeString(output)))
		}
		if !strings.HasSuffix(command, "-o json") {
			continue
		}
		planted += mustReport(t, s, append(words, "--show-secrets"))
		rows := changedRows(testenv.Decode[any](t, output), "")
		for _, edit := range edits {
			hidden.add(edit, command, edit.isHiddenIn(rows))
		}
	}
	rows := 0
	for _, sample := range all {
		if sample.isShownIn(planted) || sample.from != "" && strings.Contains(planted, sample.id) {
			rows++
		}
	}
	if rows != len(all) {
		t.Errorf("with --show-secrets, only %d of %d samples are in the reports", rows, len(all))
	}
	shown.check(t, "secrets shown", secrets, set.shown, set.heldBack)
	hidden.check(t, "harmless edits hidden", edits, set.hidden, set.heldBack)
}

const release = " ./chart -f values.yaml"

var measuredCommands = []string{
	"helm-valtrace trace" + release + " -f local.yaml",
	"helm-valtrace trace" + release + " -f local.yaml -o json",
	"helm-valtrace explain app" + release + " -f local.yaml",
	"helm-valtrace compare ./chart --env a= --env b=values.yaml,local.yaml",
	"helm-valtrace trace" + release + " -f local.yaml -o yaml",
	"helm-valtrace blame" + release + " -f local.yaml",
	"helm-valtrace review" + release + " --base main -o json",
	"helm-valtrace review" + release + " --base main -o html",
	"helm-valtrace review --from flux --offline --base main -o json",
	"helm-valtrace review --from flux --offline --base main -o html",
	"helm-valtrace trace --from flux --offline",
	"kubectl-kustz trace",
	"kubectl-kustz diff --base main -o json",
	"kubectl-kustz diff --base main -o html",
}

// mustReport keeps the output of a failed command to itself, since it may name held-back samples.
func mustReport(t *testing.T, s *testenv.Sandbox, words []string) string {
	t.Helper()
	result := s.Try(words[0], words[1:]...)
	if result.Code > 1 || result.Stdout == "" {
		t.Fatalf("%s: exit %d\n%.600s", words, result.Code, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

// failures holds the commands in which a sample failed.
type failures map[*sample][]string

func (f failures) add(s *sample, command string, failed bool) {
	if failed {
		f[s] = append(f[s], command)
	}
}

func (f failures) check(t *testing.T, what string, samples []*sample, most int, heldBack bool) {
	t.Helper()
	for _, s := range samples {
		if len(f[s]) > 0 && !heldBack {
			t.Logf("%s %s %q: in %d commands, such as %s", s.id, s.place, s.after, len(f[s]), f[s][0])
		}
	}
	t.Logf("%s: %d of %d", what, len(f), len(samples))
	if len(f) > most {
		t.Errorf("more %s than the %d in docs/measurements.md", what, most)
	}
}

// A row is a changed value or field of a JSON report.
type row struct{ name, from, to string }

func changedRows(node any, name string) (rows []row) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			rows = append(rows, changedRows(item, name)...)
		}
	case tree:
		name += fmt.Sprint(" ", node["object"], " ", node["field"], " ", node["key"])
		if node["change"] != nil && (node["from"] != nil || node["to"] != nil) {
			return []row{{name, fmt.Sprint(node["from"]), fmt.Sprint(node["to"])}}
		}
		for _, child := range node {
			rows = append(rows, changedRows(child, name)...)
		}
	}
	return rows
}

// isHiddenIn asks for both sides among the values, and again among the fields, but not of a Secret's data.
func (s *sample) isHiddenIn(rows []row) bool {
	sides := map[bool]row{}
	for _, r := range rows {
		isData := strings.Contains(r.name, " Secret/"+s.id) && !strings.Contains(r.name, "metadata")
		if !strings.Contains(r.name, s.id) || isData {
			continue
		}
		isField := strings.Contains(r.name, "/"+s.id) || strings.Contains(r.name, "Deployment/")
		sides[isField] = row{from: sides[isField].from + r.name + r.from, to: sides[isField].to + r.name + r.to}
	}
	for _, side := range sides {
		if !strings.Contains(side.from, s.from) || !strings.Contains(side.to, s.to) {
			return true
		}
	}
	return false
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(quoted.String())
}
