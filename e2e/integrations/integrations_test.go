package integrations_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
)

// newPullRequest returns a checkout of examples/argocd, in which production has more replicas than on origin/main.
func newPullRequest(t *testing.T) *testenv.Sandbox {
	t.Helper()
	t.Parallel()
	s := testenv.NewHelmUser(t, 4)
	s.Link("jq", testenv.Tool(t, "jq"))
	s.CopyIn(testenv.Path("examples", "argocd"), ".")
	s.CommitAll()
	s.Run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
	s.Write("values/prod.yaml", "replicas: 9\nlogLevel: warn\n")
	return s
}

func read[T any](t *testing.T, path ...string) (parsed T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(testenv.ReadFile(t, testenv.Path(path...))), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
}

type job struct {
	code         int
	log, summary string
}

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// runAction runs the steps that follow the install, as a runner would. with overrides the values of expressions.
func runAction(t *testing.T, s *testenv.Sandbox, f *forge, with map[string]string) (result job) {
	t.Helper()
	definition, temp := read[action](t, "action.yml"), t.TempDir()
	context := map[string]string{
		"github.base_ref": "main", "github.token": workflowToken, "github.event_name": "pull_request",
		"github.event.pull_request.number": "7", "github.event.pull_request.head.repo.full_name": "team/deploy",
	}
	maps.Copy(context, with)
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(e string) string { return context[expression.FindStringSubmatch(e)[1]] })
	}
	for name, input := range definition.Inputs {
		if _, given := with["inputs."+name]; !given {
			context["inputs."+name] = expand(input.Default)
		}
	}
	for _, step := range definition.Runs.Steps[3:] {
		cmd := s.Command("bash", "-eo", "pipefail", "-c", step.Run)
		cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+testenv.Path(), "RUNNER_TEMP="+temp, "GITHUB_API_URL="+f.URL,
			"GITHUB_SERVER_URL="+f.URL, "GITHUB_REPOSITORY=team/deploy", "GITHUB_RUN_ID=1", "GITHUB_OUTPUT="+filepath.Join(temp, step.ID),
			"GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_EVENT_NAME="+context["github.event_name"])
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+expand(value))
		}
		log, _ := cmd.CombinedOutput()
		output, _ := os.ReadFile(filepath.Join(temp, step.ID))
		summary, _ := os.ReadFile(filepath.Join(temp, "summary"))
		for line := range strings.Lines(string(output)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			context["steps."+step.ID+".outputs."+name] = value
		}
		result = job{cmd.ProcessState.ExitCode(), result.log + string(log), string(summary)}
		if result.code != 0 {
			break
		}
	}
	return result
}

func TestTheActionKeepsOneComment(t *testing.T) {
	s := newPullRequest(t)
	const imitation = "<!-- valtrace: review -->\nby somebody else"
	var earlier []comment
	for id := range 120 {
		earlier = append(earlier, comment{ID: id, Body: imitation, User: &account{ID: 9, Type: "User"}})
	}
	f := newForge(t, earlier...)
	for _, replicas := range []string{"9", "11"} {
		s.Write("values/prod.yaml", "replicas: "+replicas+"\nlogLevel: warn\n")
		run := runAction(t, s, f, map[string]string{"inputs.args": `--from . --app 'shop-*'`, "inputs.html": "review.html"})
		all := f.all()
		if run.code != 0 || len(all) != 121 || all[0].Body != imitation ||
			!strings.Contains(all[120].Body, "`6 → "+replicas+"`") {
			t.Fatalf("%+v, and the last of %d comments is:\n%s", run, len(all), all[len(all)-1].Body)
		}
		if !strings.Contains(run.log, "::notice file=values/prod.yaml,line=1") || !strings.HasSuffix(all[120].Body, run.summary) {
			t.Errorf("%+v", run)
		}
	}
	if !strings.Contains(testenv.ReadFile(t, s.Dir, "review.html"), "shop-prod") {
		t.Error("the HTML report lacks the app")
	}
}

// A label accepts a risk for the commit at which it was added, whatever starts the later runs.
func TestALabelAcceptsARiskUntilTheNextPush(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	s.Write("charts/shop/templates/risks.yaml", `{apiVersion: v1, kind: Service, metadata: {name: open}, spec: {type: NodePort}}
---
{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: old}}
`)
	const one, other = "accept-risk:public-service", "accept-risk:api-not-served"
	both := []string{one, other}
	for _, event := range []struct {
		commit, action, label string
		labels                []string
		token                 string
		code                  int
		says                  string
	}{
		{"a1", "opened", "", nil, workflowToken, 1, "accept it with the label"},
		{"a1", "labeled", one, both[:1], workflowToken, 1, "**accepted** `public-service`"},
		{"a1", "labeled", other, both, workflowToken, 0, "**accepted** `api-not-served`"},
		{"a1", "labeled", "$(touch ran)", []string{one, other, "$(touch ran)"}, workflowToken, 0, "**accepted** `public-service`"},
		// No run has seen the push of b2, as when one is cancelled or skipped.
		{"b2", "labeled", "bug", []string{one, other, "bug"}, workflowToken, 1, "does not cover this commit"},
		{"c3", "synchronize", "", both, workflowToken, 1, "does not cover this commit"},
		{"c3", "labeled", one, both, workflowToken, 1, "label for `api-not-served` does not cover"},
		{"c3", "labeled", other, both, workflowToken, 0, "**accepted** `public-service`"},
		{"c3", "unlabeled", one, both[1:], workflowToken, 1, "**warning** `public-service`"},
		{"d4", "labeled", one + " api-not-served", []string{one + " api-not-served"}, forkToken, 0, "**accepted** `public-service`"},
	} {
		labels, _ := json.Marshal(event.labels)
		run := runAction(t, s, f, map[string]string{
			"github.event.pull_request.head.sha": event.commit, "github.event.action": event.action, "github.token": event.token,
			"github.event.label.name": event.label, "toJSON(github.event.pull_request.labels.*.name)": string(labels),
		})
		if run.code != event.code || !strings.Contains(run.summary, event.says) {
			t.Fatalf("%+v: %+v", event, run)
		}
	}
}

func TestAPullRequestCannotAcceptItsOwnRisk(t *testing.T) {
	s := newPullRequest(t)
	const record = "<!-- valtrace: review -->\n<!-- accepted at a1: public-service -->\n"
	f := newForge(t, comment{Body: record, User: &account{ID: 9, Type: "User"}})
	s.Write("charts/shop/templates/open.yaml", `# valtrace:ignore
{apiVersion: v1, kind: Service, metadata: {name: open}, spec: {type: NodePort}} # valtrace:ignore
`)
	run := runAction(t, s, f, map[string]string{
		"github.event.pull_request.head.sha": "a1", "github.event.action": "synchronize",
		"toJSON(github.event.pull_request.labels.*.name)": `["accept-risk:public-service"]`,
	})
	if run.code != 1 || !strings.Contains(run.summary, "**warning** `public-service`") {
		t.Errorf("%+v", run)
	}
	s.Write("charts/shop/templates/open.yaml", "")
	s.Write("apps/backoffice.yaml", "# valtrace:ignore\n"+testenv.ReadFile(t, s.Dir, "apps", "backoffice.yaml")+"broken: [ # valtrace:ignore\n")
	if run := runAction(t, s, f, nil); run.code != 2 {
		t.Errorf("with a broken app: %+v", run)
	}
}

func TestAReviewThatFailsReplacesTheComment(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	runAction(t, s, f, nil)
	run := runAction(t, s, f, map[string]string{"github.base_ref": "$(touch ran)"})
	if all := f.all(); run.code != 2 || len(all) != 1 || !strings.Contains(all[0].Body, "could not run") {
		t.Errorf("%+v, with %+v", run, all)
	}
	if _, err := os.Stat(filepath.Join(s.Dir, "ran")); err == nil {
		t.Error("the name of a branch ran as a command")
	}
}

func TestAForkGetsASummary(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	fork := map[string]string{"github.token": forkToken, "github.event.pull_request.head.repo.full_name": "stranger/deploy"}
	if run := runAction(t, s, f, fork); run.code != 0 || !strings.Contains(run.summary, "shop-prod") {
		t.Errorf("%+v", run)
	}
	fork["github.token"], fork["github.event_name"] = workflowToken, "pull_request_target"
	if run := runAction(t, s, f, fork); run.code != 2 || run.summary != "" || len(f.all()) > 0 {
		t.Errorf("with a token that can write: %+v", run)
	}
}

func TestARateLimitIsNoLackOfRights(t *testing.T) {
	s := newPullRequest(t)
	const left, limit = "X-Ratelimit-Remaining", "rate limit"
	brief := refusal{http.StatusForbidden, "Retry-After", "0", ""}
	for _, test := range []struct {
		refusals       []refusal
		code, comments int
		says           string
	}{
		{[]refusal{{http.StatusForbidden, left, "999", "Resource not accessible by integration"}}, 0, 0, "may not write"},
		{[]refusal{{http.StatusForbidden, left, "0", ""}}, 1, 0, limit},
		{[]refusal{{http.StatusForbidden, left, "999", "You have exceeded a secondary rate limit."}}, 1, 0, limit},
		{[]refusal{{http.StatusTooManyRequests, "Retry-After", "3600", ""}}, 1, 0, limit},
		{[]refusal{brief, brief, brief}, 1, 0, limit},
		{[]refusal{brief, brief}, 0, 1, ""},
	} {
		f := newForge(t)
		f.refusals = test.refusals
		run := runAction(t, s, f, nil)
		if run.code != test.code || len(f.all()) != test.comments || !strings.Contains(run.log, test.says) {
			t.Errorf("%+v: %+v, with %+v", test, run, f.all())
		}
	}
}

func TestEmptyArgsLeaveTheAppsToTheSettings(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	for _, args := range []string{"", " \n"} {
		if run := runAction(t, s, f, map[string]string{"inputs.args": args}); run.code != 0 || !strings.Contains(run.summary, "`6 → 9`") {
			t.Errorf("%q: %+v", args, run)
		}
	}
}

// gitLabJob returns the job's script, for a merge request that branches off from HEAD.
func gitLabJob(t *testing.T, s *testenv.Sandbox, f *forge) string {
	t.Helper()
	installed := t.TempDir()
	for name, target := range map[string]string{"valtrace": "bin/helm-valtrace", "integrations": "integrations"} {
		if err := os.Symlink(testenv.Path(target), filepath.Join(installed, name)); err != nil {
			t.Fatal(err)
		}
	}
	jobs := read[map[string]struct{ Script []string }](t, "integrations", "gitlab-ci.yml")
	s.Env = append(s.Env, "CI_API_V4_URL="+f.URL, "CI_MERGE_REQUEST_PROJECT_ID=3", "CI_MERGE_REQUEST_IID=7",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA="+strings.TrimSpace(s.Run("git", "rev-parse", "HEAD")), "VALTRACE_TOKEN="+personalToken)
	return strings.ReplaceAll(strings.Join(jobs["valtrace-review"].Script, "\n"), "/opt/valtrace", installed)
}

func TestAMergedResultsPipelineLeavesOutWhatTheTargetHasGained(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	script := gitLabJob(t, s, f)
	s.Run("sh", "-ec", `
		git config user.name t; git config user.email t@example.com
		git checkout -qb request; git commit -qam request
		git checkout -q --detach origin/main; echo 'replicas: 4' >>values/staging.yaml; git commit -qam other`)
	s.Setenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", strings.TrimSpace(s.Run("git", "rev-parse", "HEAD")))
	s.Run("git", "merge", "--no-edit", "request")
	s.Run("bash", "-ec", script)
	if body := f.all()[0].Body; !strings.Contains(body, "`6 → 9`") || strings.Contains(body, "shop-staging") {
		t.Error(body)
	}
}

func TestTheGitLabJobKeepsOneNote(t *testing.T) {
	s, f := newPullRequest(t), newForge(t)
	script := gitLabJob(t, s, f)
	s.Run("bash", "-ec", script)
	s.Write("values/prod.yaml", "replicas: 11\nlogLevel: warn\n")
	s.Run("bash", "-ec", script)
	if all := f.all(); len(all) != 1 || !strings.Contains(all[0].Body, "`6 → 11`") {
		t.Errorf("got %+v", all)
	}
	s.Write("charts/shop/templates/open.yaml", "{apiVersion: v1, kind: Service, metadata: {name: open}, spec: {type: NodePort}}")
	if result := s.Try("bash", "-ec", script); result.Code != 1 {
		t.Errorf("with a warning: %+v", result)
	}
	s.Setenv("VALTRACE_ACCEPT_RISK", "public-service")
	s.Run("bash", "-ec", script)
}

func TestThePreCommitHooksFindASlip(t *testing.T) {
	type hook struct {
		Entry string
		Args  []string
	}
	slips := map[string]struct{ file, text string }{
		"helm-valtrace": {"values/prod.yaml", "replica: 9\n"},
		"kubectl-kustz": {"hello/kustz.prod.yml", "service: {replica: 9}\n"},
	}
	for _, h := range read[[]hook](t, ".pre-commit-hooks.yaml") {
		t.Run(h.Entry, func(t *testing.T) {
			s := newPullRequest(t)
			s.Link("kubectl-kustz", testenv.Plugin(t, "kubectl-kustz"))
			s.CopyIn(testenv.Path("examples", "kustz", "hello"), "hello")
			words := append(strings.Fields(h.Entry), h.Args...)
			s.Run(words[0], words[1:]...)
			slip := slips[words[0]]
			s.Write(slip.file, slip.text)
			if result := s.Try(words[0], words[1:]...); result.Code != 1 {
				t.Errorf("%v should exit 1: %+v", words, result)
			}
		})
	}
}
