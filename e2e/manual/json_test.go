package manual_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// addFields adds the names of a report's fields, and not those of the user's data in it.
func addFields(names map[string]bool, report any) {
	switch report := report.(type) {
	case []any:
		for _, item := range report {
			addFields(names, item)
		}
	case map[string]any:
		for name, below := range report {
			tree, _ := below.(map[string]any)
			isData := slices.Contains([]string{"value", "values", "default", "user", "all", "rendered", "from", "to", "libraries"}, name)
			items, _ := below.([]any)
			isData = isData || slices.ContainsFunc(items, isManifest)
			if names[name] = true; !isData || tree["NAME"] != nil {
				addFields(names, below)
			}
		}
	}
}

func isManifest(item any) bool {
	tree, _ := item.(map[string]any)
	return tree["apiVersion"] != nil
}

// listedFields returns the fields with which the lines of a section start, and whether each is always there.
func listedFields(page, heading string) map[string]bool {
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	fields := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^- ((?:`[^`]*`(?:, )?)+)").FindAllStringSubmatch(section, -1) {
		for _, field := range regexp.MustCompile(`(\w+)(?:\[\])?(\??)`).FindAllStringSubmatch(row[1], -1) {
			fields[field[1]] = field[2] == ""
		}
	}
	return fields
}

// Scripts rely on these fields, so none may go missing, and none may come without a word on the page.
func TestDocsListEveryJSONField(t *testing.T) {
	s := newUser(t)
	s.Link("kubectl", testenv.Tool(t, "kubectl"))
	s.Setenv("KUBECONFIG", testenv.StartCluster(t).Kubeconfig)
	s.CopyLab()
	s.CopyIn(testenv.Path("examples", "kustz", "shop"), ".")
	s.CopyIn(testenv.Path("examples", "argocd"), "argocd")
	s.CopyIn(testenv.Path("examples", "argocd"), "unconfigured")
	s.Run("rm", "unconfigured/.valtrace.yaml")
	s.CopyIn(testenv.Path("examples", "kustz", "monorepo"), "monorepo")
	in := "git -C monorepo -c user.name=a -c user.email=a@example.com "
	s.Run("sh", "-c", in+"init -q && "+in+"add -A && "+in+"commit -qm base")
	s.Write("monorepo/shared/defaults.prod.yml", "namespace: store-prod\nservice: {replicas: 4}\n")
	s.Write("monorepo/apps/web/kustz.staging.yml", "service: {image: registry.example.com/web:2.0}\n")
	s.Write("mine.yaml", "replicaCount: 2\n")
	s.CommitAll()
	s.Write("mine.yaml", "replicaCount: 1\nnobodyReadsThis: 1\n")
	s.Run("helm", "install", "plat", "./platform", "-f", "values/prod.yaml")
	s.Run("helm", "upgrade", "plat", "./platform", "-f", "values/base.yaml")

	page := testenv.ReadFile(t, testenv.Path("docs", "reference", "json.md"))
	commands := []struct{ heading, arguments string }{
		{"helm valtrace trace", "./platform -f values/prod.yaml"},
		{"helm valtrace explain", "cache ./platform -f values/base.yaml"},
		{"helm valtrace lint", "./platform -f mine.yaml"},
		{"helm valtrace compare", "./platform --env NAME=values/base.yaml --env other=values/prod.yaml"},
		{"helm valtrace blame", "./platform -f mine.yaml"},
		{"helm valtrace where", "env ./platform"},
		{"helm valtrace tidy", "./platform -f mine.yaml"},
		{"helm valtrace diff", "plat --chart ./platform -f values/prod.yaml --live"},
		{"helm valtrace diff --to", "2 --revision 1 plat"},
		{"helm valtrace diff -A", ""},
		{"helm valtrace history", "plat"},
		{"helm valtrace history --from", "argocd --root argocd --app shop-prod"},
		{"helm valtrace find", "--from argocd --root argocd --key image.tag"},
		{"helm valtrace init", "--root unconfigured --dry-run"},
		{"helm valtrace plan", "plat ./platform -f mine.yaml --fail-on never"},
		{"helm valtrace review", "./platform --base HEAD -f mine.yaml --fail-on never"},
		{"helm valtrace apps", "--from argocd --root argocd"},
		{"helm valtrace build", "--from argocd --root argocd"},
		{"kubectl kustz validate", "--set service.ports=http"},
		{"kubectl kustz trace", "--env prod"},
		{"kubectl kustz render", "--env prod"},
		{"kubectl kustz diff", "--env prod"},
		{"kubectl kustz apply", "--env prod"},
		{"kubectl kustz list", "-n shop-prod"},
		{"kubectl kustz status", "--env prod"},
		{"kubectl kustz history", "--env prod"},
		{"kubectl kustz rollback", "--env prod --to 1 --dry-run"},
		{"kubectl kustz delete", "--env prod --dry-run"},
		{"kubectl kustz validate -R", "monorepo --env prod --set service.ports=http"},
		{"kubectl kustz render -R", "monorepo --env prod"},
		{"kubectl kustz diff -R", "monorepo --env prod"},
		{"kubectl kustz apply -R", "monorepo --env prod"},
		{"kubectl kustz status -R", "monorepo --env prod"},
		{"kubectl kustz delete -R", "monorepo --env prod --dry-run"},
		{"kubectl kustz diff --base", "HEAD -R monorepo"},
		{"kubectl kustz promote", "-R monorepo --from-env staging --env prod"},
		{"kubectl kustz import", "deployment/shop -n shop-prod --output-dir imported"},
		{"kubectl kustz version", ""},
	}
	exitCodes := map[string]int{
		"helm valtrace lint":     1,
		"helm valtrace diff":     1,
		"kubectl kustz validate": 1,
		"kubectl kustz diff":     1,
		"kubectl kustz status":   1,

		"kubectl kustz validate -R": 1,
		"kubectl kustz diff -R":     1,
		"kubectl kustz status -R":   1,
		"kubectl kustz diff --base": 1,
	}
	if sections := strings.Count(page, "\n## "); sections != len(commands)+1 {
		t.Errorf("the page has %d sections, for %d commands and the common shapes", sections, len(commands))
	}
	for _, command := range commands {
		words, printed := strings.Fields(command.heading+" "+command.arguments+" -o json"), map[string]bool{}
		result := s.Try(words[0], words[1:]...)
		if want := exitCodes[command.heading]; result.Code != want {
			t.Fatalf("%s: want exit code %d: %+v", words, want, result)
		}
		addFields(printed, testenv.Decode[map[string]any](t, result.Stdout))
		delete(printed, "other")
		own, known := listedFields(page, command.heading), listedFields(page, "Common shapes")
		maps.Copy(known, own)
		for name, always := range own {
			if always && !printed[name] {
				t.Errorf("%s prints no %s", command.heading, name)
			}
		}
		for name := range printed {
			if _, ok := known[name]; !ok {
				t.Errorf("the page lacks %s of %s", name, command.heading)
			}
		}
	}
}
