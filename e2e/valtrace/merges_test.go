package valtrace_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/internal/testenv"
)

type mergedObject struct{ Object, Change, Outcome string }

type mergeReport struct {
	Apps []struct {
		ID       string
		Objects  []mergedObject
		Findings []struct{ Rule, Severity string }
	}
}

// TestOutcomesAgreeWithTheControllers reviews changes that were merged under the real Flux and Argo CD.
//
// A case lays its folders over its tool's first repository, where an empty file is deleted: v1 and v2 are tags, before
// is the base and after is the change. Its file "observed" is what the cluster showed, at its worst where controllers
// race, and must never be edited to fit. "reviewed" holds the outcomes and the warnings, which tell apart what looks
// the same in a cluster. A case with a file "foreseen" says why the review tells that in place of "observed".
func TestOutcomesAgreeWithTheControllers(t *testing.T) {
	plugin := testenv.Plugin(t, "helm-valtrace")
	names, _ := filepath.Glob("testdata/merges/*/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(name, "testdata/merges/"), ".txtar"), func(t *testing.T) {
			t.Parallel()
			base := testenv.ReadFile(t, filepath.Dir(name)+".txtar")
			s, merge := testenv.NewSandbox(t), txtar.Parse([]byte(testenv.ReadFile(t, name)))
			layOut(t, s, txtar.Parse([]byte(base)), merge)
			result := s.Try(plugin, "review", "--from", ".", "--base", "HEAD", "--offline", "-o", "json")
			if result.Code > 1 {
				t.Fatalf("%+v", result)
			}
			found := testenv.Decode[mergeReport](t, result.Stdout)
			facts := cmp.Or(fileIn(merge, "foreseen"), fileIn(merge, "observed"))
			equal(t, "the cluster", byName(string(facts.Data)), found.facts())
			reviewed := fileIn(merge, "reviewed")
			if os.Getenv("UPDATE") != "" {
				reviewed.Data = []byte(found.outcomes())
				testenv.WriteFile(t, name, string(txtar.Format(merge)))
			}
			equal(t, "the review", string(reviewed.Data), found.outcomes())
		})
	}
}

func fileIn(archive *txtar.Archive, name string) *txtar.File {
	if i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return &archive.Files[i]
	}
	return nil
}

// layOut commits all but the change.
func layOut(t *testing.T, s *testenv.Sandbox, base, merge *txtar.Archive) {
	t.Helper()
	write := func(archive *txtar.Archive, folder string) {
		for _, file := range archive.Files {
			switch name, isIn := strings.CutPrefix(file.Name, folder); {
			case isIn && len(file.Data) > 0:
				s.Write(name, string(file.Data))
			case isIn:
				s.Run("rm", name)
			}
		}
	}
	commit := func(folder, then string) {
		write(merge, folder)
		s.Run("sh", "-ec", "git add -A; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m x;"+then)
	}
	write(base, "")
	s.Run("git", "init", "-q", "-b", "main")
	commit("v1/", "git tag v1")
	commit("v2/", "git tag v2; git reset -q --hard v1")
	commit("before/", "")
	write(merge, "after/")
}

// facts spells what a look at the cluster would show. Of the controllers' own objects it shows only which come and go.
func (r mergeReport) facts() string {
	var lines []string
	for _, app := range r.Apps {
		for _, object := range app.Objects {
			kind, _, _ := strings.Cut(object.Object, "/")
			name := object.Object
			switch {
			case object.Outcome == "refused":
				lines = append(lines, "an update is refused")
			case object.Outcome == "deleted":
				lines = append(lines, name+": gone")
			case object.Outcome == "recreated":
				lines = append(lines, name+": made anew")
			case object.Outcome == "left" && object.Change == "changed": // the app has another one elsewhere
				lines = append(lines, name+": made")
			case object.Outcome != "applied":
			case object.Change == "added":
				lines = append(lines, name+": made")
			case !slices.Contains(strings.Fields("GitRepository HelmRelease Kustomization Application ApplicationSet"), kind):
				lines = append(lines, name+": changed")
			}
		}
	}
	return byName(sortedLines(lines))
}

// byName leaves out the namespaces, which a chart need not spell. An object that moves to another is then made anew.
func byName(facts string) string {
	lines := strings.FieldsFunc(regexp.MustCompile(` in \S+:`).ReplaceAllString(facts, ":"), func(r rune) bool { return r == '\n' })
	for _, line := range slices.Clone(lines) {
		name, isGone := strings.CutSuffix(line, ": gone")
		if made := slices.Index(lines, name+": made"); isGone && made >= 0 {
			lines[made] += " anew"
			lines = slices.DeleteFunc(lines, func(other string) bool { return other == line })
		}
	}
	return sortedLines(lines)
}

func (r mergeReport) outcomes() string {
	var lines []string
	for _, app := range r.Apps {
		for _, object := range app.Objects {
			lines = append(lines, strings.Join([]string{app.ID, object.Object, object.Change, object.Outcome}, " "))
		}
		for _, finding := range app.Findings {
			if finding.Severity != "info" {
				lines = append(lines, strings.Join([]string{app.ID, finding.Severity, finding.Rule}, " "))
			}
		}
	}
	return sortedLines(lines)
}

func sortedLines(lines []string) (text string) {
	for _, line := range slices.Sorted(slices.Values(lines)) {
		text += line + "\n"
	}
	return text
}
