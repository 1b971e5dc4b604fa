package kustz

import (
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

// withProduct puts the example product into a sandbox, with a password that the sandbox can decrypt.
func withProduct(t *testing.T, s *testenv.Sandbox) *testenv.Sandbox {
	t.Helper()
	withSops(t, s).CopyIn(testenv.Path("examples", "kustz", "tickets"), ".")
	// The file as it is committed, whose key nobody has.
	s.Run(plugin, "validate", "-c", "app/kustz.yml")
	s.Write("secrets.env", "DB_PASSWORD=planted-password\n")
	s.Run("sops", "encrypt", "-i", "secrets.env")
	return s
}

func TestDocsWorkloads(t *testing.T) {
	t.Parallel()
	s := withProduct(t, newSandbox(t))
	s.Link("flux", testenv.Tool(t, "flux"))
	s.Setenv("KUBECONFIG", testenv.StartCluster(t).Kubeconfig)
	withControllers(t, s)
	s.Docs(t, testenv.Path("docs", "guides", "workloads.md"), s.Dir)
}

// sameEvents takes stages, because the workloads of one stage finish in any order.
func sameEvents(t *testing.T, what string, got []string, stages ...string) {
	t.Helper()
	var want []string
	for _, stage := range stages {
		events := strings.Split(stage, ", ")
		slices.Sort(events)
		slices.Sort(got[min(len(want), len(got)):min(len(want)+len(events), len(got))])
		want = append(want, events...)
	}
	same(t, what, want, got)
}

func productIsDeployedTwice(t *testing.T, s *testenv.Sandbox) {
	cluster := withControllers(t, withProduct(t, s))
	const app = "-c app/kustz.yml"
	try := func(line string) testenv.Result { return s.Try(plugin, strings.Fields(line)...) }
	deploy := func(flags string) []string {
		s.Run(plugin, strings.Fields("apply --prune "+flags)...)
		return cluster.takeEvents()
	}
	const (
		migration = "write jobs/tickets-migrate, complete jobs/tickets-migrate"
		workloads = "write deployments/tickets, write deployments/tickets-mailer"
		rollout   = "ready deployments/tickets, ready deployments/tickets-mailer"
		followUp  = "write jobs/tickets-announce, complete jobs/tickets-announce"
	)
	sameEvents(t, "the database", deploy("-c db/kustz.yml --wait"),
		"write secrets/tickets-db", "write services/tickets-db, write services/tickets-db-headless, "+
			"write statefulsets/tickets-db, write networkpolicies/tickets-db", "ready statefulsets/tickets-db")
	sameEvents(t, "the first deploy", deploy(app),
		"write serviceaccounts/tickets, write configmaps/tickets, write secrets/tickets", migration,
		workloads+", write services/tickets, write horizontalpodautoscalers/tickets, write poddisruptionbudgets/tickets-mailer",
		rollout, followUp)
	password := s.Run("kubectl", "get", "secrets", "-n", "tickets", "--field-selector", "type=Opaque",
		"-o", "go-template={{range .items}}{{base64decode .data.DB_PASSWORD}} {{end}}")
	same(t, "the live passwords", "planted-password planted-password ", password)

	sameEvents(t, "the same deploy again", deploy(app))
	sameEvents(t, "the database again", deploy("-c db/kustz.yml"))
	discreet(t, s, 0, "diff "+app)

	preview := try("diff --tag 1.1 " + app)
	if preview.Code != 1 || !strings.Contains(preview.Stderr, "apply will replace Job/tickets-migrate") ||
		strings.Count(preview.Stdout, "+ registry.example.com/tickets:1.1") != 4 || strings.Contains(preview.Stdout, "dry-run-") {
		t.Errorf("the diff of a new version: %+v", preview)
	}
	sameEvents(t, "a dry run", deploy(app+" --tag 1.1 --dry-run"))
	sameEvents(t, "the second deploy", deploy(app+" --tag 1.1"), migration, workloads, rollout, followUp)

	// A migration that fails is tried anew each time, and the workloads stay as they are.
	for range 2 {
		failed := try("apply --prune --tag broken " + app)
		refused(t, failed, "Job/tickets-migrate has failed: BackoffLimitExceeded")
		refused(t, failed, `ERROR: column "seat" exists already`)
		same(t, "the secrets in the log", nil, secretsIn(failed.Stdout+failed.Stderr))
		sameEvents(t, "a failed migration", cluster.takeEvents(), "write jobs/tickets-migrate", "failed jobs/tickets-migrate")
	}
	sameEvents(t, "going back", deploy(app+" --tag 1.1"), migration)

	// One that is still running is neither passed nor cut short.
	refused(t, try("apply --timeout 1s --tag endless "+app), "Job/tickets-migrate is not done in time")
	for range 2 { // on a slow machine the plugin has not looked twice
		s.Run("kubectl", "get", "job/tickets-migrate", "-n", "tickets")
	}
	refused(t, try("apply --timeout 1s --tag 1.2 "+app), "the last run of Job/tickets-migrate is still going")
	images := s.Run("kubectl", "get", "deployments,jobs", "-n", "tickets", "-o", "jsonpath={..image}")
	same(t, "the live tags", "1.1 1.1 1.1 endless", strings.ReplaceAll(images, "registry.example.com/tickets:", ""))
}

// Together the recipe's Kustomizations must apply each object once, as kustomize builds it.
func TestFluxRecipeSplitsTheFolder(t *testing.T) {
	t.Parallel()
	s := withProduct(t, newSandbox(t))
	s.Link("flux", testenv.Tool(t, "flux"))
	s.Run(plugin, "render", "-c", "app/kustz.yml", "--output-dir", "rendered/app")
	whole := map[manifest.ID]manifest.Object{}
	for _, object := range parse(t, s.Run("kustomize", "build", "rendered/app")) {
		whole[object.ID()] = object
	}
	for name, want := range map[string]string{
		"tickets-before": "ConfigMap Job/migrate Secret ServiceAccount",
		"tickets":        "Deployment Deployment HorizontalPodAutoscaler PodDisruptionBudget Service",
		"tickets-after":  "Job/announce",
	} {
		var kinds []string
		built := s.Run("flux", "build", "kustomization", name, "--dry-run", "--path", "rendered/app", "--kustomization-file", "flux.yaml")
		for _, object := range parse(t, built) {
			id := object.ID()
			same(t, id.String(), whole[id]["spec"], object["spec"])
			delete(whole, id)
			if id.Kind == "Job" {
				id.Kind += "/" + strings.TrimPrefix(id.Name, "tickets-")
			}
			kinds = append(kinds, id.Kind)
		}
		slices.Sort(kinds)
		same(t, name, want, strings.Join(kinds, " "))
	}
	same(t, "how many objects no Kustomization applies", 0, len(whole))
}
