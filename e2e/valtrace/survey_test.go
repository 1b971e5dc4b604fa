package valtrace_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/internal/testenv"
)

// An edit to .gitignore makes a review find the apps on both sides. Like one to notes.txt, it feeds no app.
func TestFindingTheAppsOnceChangesNoReport(t *testing.T) {
	t.Parallel()
	overlays := func(t *testing.T, s *testenv.Sandbox) {
		t.Helper()
		for _, file := range txtar.Parse([]byte(testenv.ReadFile(t, "testdata", "overlays.txtar"))).Files {
			s.Write(file.Name, string(file.Data))
		}
	}
	flux := func(_ *testing.T, s *testenv.Sandbox) {
		s.CopyIn(testenv.Path("examples", "flux"), ".")
		s.Run("touch", ".gitignore", "notes.txt")
	}
	for seed, write := range []func(*testing.T, *testenv.Sandbox){overlays, overlays, overlays, flux} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, random, changed := testenv.NewHelmUser(t, 4), rand.New(rand.NewPCG(uint64(seed), 3)), 0
			write(t, s)
			s.CommitAll()
			s.Run("git", "tag", "start")
			files := strings.Fields(s.Run("git", "ls-files", ":!.gitignore", ":!notes.txt"))
			const rounds = 40
			for range rounds {
				step := editAtRandom(files, random)
				if random.IntN(2) == 0 {
					step += "; " + takeBack
				}
				review := func(touched string) testenv.Result {
					s.Run("sh", "-ec", "git reset -q --hard start; git clean -qfd; "+step+"; echo '# x' >>"+touched)
					return s.Try("helm-valtrace", "review", "--from", ".", "--base", "HEAD", "--offline", "--no-cache", "-o", "json")
				}
				once := review("notes.txt")
				equal(t, "the review of "+step, review(".gitignore"), once)
				equal(t, "whether a secret is shown after "+step, false, strings.Contains(once.Stdout, "made-up"))
				if strings.Contains(once.Stdout, `"fields"`) {
					changed++
				}
			}
			if changed < rounds/5 {
				t.Errorf("only %d edits change a field", changed)
			}
		})
	}
}

// takeBack makes an edit the base's, so that the change undoes it.
const takeBack = "git add -A; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m x; " +
	"git restore --source start --staged --worktree ."

func editAtRandom(files []string, random *rand.Rand) string {
	const app = `\n---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: new},` +
		` spec: {project: default, destination: {}, source: {repoURL: "https://git.example.com/r.git", path: alone}}}\n`
	lastDigit := fmt.Sprintf(`sed -E '/apiVersion/! s/[0-9]([^0-9]*)$/%d\1/' $f >.git/edited; cp .git/edited $f`, 6+random.IntN(3))
	steps := []string{
		lastDigit, lastDigit, lastDigit, lastDigit, lastDigit, lastDigit,
		`printf '\ncommonAnnotations: {team: a}\n' >>$f`,
		`printf '\nhelmCharts: [{name: none}]\n' >>$f`,
		`printf '\n: [broken\n' >>$f`,
		`printf '` + app + `' >>$f`,
		`sed '$d' $f >.git/edited; cp .git/edited $f`,
		`rm $f`,
		`echo text >$(dirname $f)/new.md`,
	}
	return "f=" + files[random.IntN(len(files))] + "; " + steps[random.IntN(len(steps))]
}
