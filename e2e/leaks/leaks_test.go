// Package leaks_test plants random secrets in each kind of place, and runs every command of both plugins in every
// format. It asks the plugins for their commands and formats, so a new one fails the test until it has a line here.
package leaks_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

const (
	// product stands for the arguments of a command whose output is its product, or that reads no input.
	product = "(not run)"
	// freshFolder stands for another folder in each run.
	freshFolder = "FRESH"
)

func TestNoCommandShowsASecret(t *testing.T) {
	cluster := testenv.StartCluster(t)
	seeds, _ := strconv.ParseUint(os.Getenv("LEAK_SEEDS"), 10, 64) // more than the one that is quick
	for seed := range max(1, seeds) {
		for plugin, plant := range map[string]func(*testing.T, *testenv.Sandbox, planter) map[string][]string{
			"helm-valtrace": plantForValtrace, "kubectl-kustz": plantForKustz,
		} {
			t.Run(fmt.Sprint(plugin, "/", seed), func(t *testing.T) {
				t.Parallel()
				s := testenv.NewHelmUser(t, 4-int(seed%2))
				s.Link("kubectl-kustz", testenv.Plugin(t, "kubectl-kustz"))
				s.Setenv("KUBECONFIG", cluster.Kubeconfig)
				s.Setenv("HELM_NAMESPACE", fmt.Sprint("seed", seed))
				p := planter{rand.New(rand.NewPCG(seed, 1)), map[string]string{}}
				runEveryCommand(t, s, plugin, p, plant(t, s, p))
			})
		}
	}
}

// offered asks the plugin's tab completion.
func offered(s *testenv.Sandbox, plugin string, words ...string) (names []string) {
	for line := range strings.Lines(s.Run(plugin, slices.Concat([]string{"__complete"}, words, []string{""})...)) {
		if name := strings.Fields(line)[0]; name[0] != ':' {
			names = append(names, name)
		}
	}
	return names
}

// takesFormat leaves out the formats that a command has only with some of its flags.
func takesFormat(plugin string, args []string, format string) bool {
	if plugin == "kubectl-kustz" && args[0] == "diff" {
		return format == "text" || format == "json" || slices.Contains(args, "--base")
	}
	return format != "diff" || !slices.Contains(args, "-A") && !slices.Contains(args, "--live")
}

func runEveryCommand(t *testing.T, s *testenv.Sandbox, plugin string, p planter, lines map[string][]string) {
	revealed := map[string]bool{}
	run := func(args []string) testenv.Result {
		if i := slices.Index(args, freshFolder); i >= 0 {
			args = slices.Replace(slices.Clone(args), i, i+1, t.TempDir())
		}
		return s.Try(plugin, args...)
	}
	for _, command := range offered(s, plugin) {
		if command == "help" || command == "completion" || slices.Equal(lines[command], []string{product}) {
			continue
		}
		if command == "lsp" {
			askAboutEveryLine(t, s, p, lines[command])
			continue
		}
		formats := offered(s, plugin, command, "-o")
		if len(lines[command]) == 0 || len(formats) == 0 {
			t.Errorf("%s %s has no arguments in this test, or no formats", plugin, command)
			continue
		}
		for _, line := range lines[command] {
			line, mustFail := strings.CutPrefix(line, "! ")
			args := append([]string{command}, strings.Fields(line)...)
			for _, format := range formats {
				if !takesFormat(plugin, args, format) {
					continue
				}
				result := run(append(args, "-o", format))
				shown := p.shownIn(result.Stdout + result.Stderr)
				if len(shown) > 0 || result.Code < 0 || result.Code == 2 && !mustFail || result.Code == 0 && mustFail {
					t.Errorf("%s -o %s: exit %d, and it shows %q:\n%s%s", args, format, result.Code, shown, result.Stdout, result.Stderr)
				}
			}
			for _, format := range []string{formats[0], "json"} {
				result := run(append(args, "--show-secrets", "-o", format))
				for _, place := range p.shownIn(result.Stdout + result.Stderr) {
					revealed[place] = true
				}
			}
		}
	}
	// A secret that no command would print proves nothing.
	for _, place := range slices.Compact(slices.Sorted(maps.Values(p.places))) {
		if !revealed[place] {
			t.Errorf("not even --show-secrets shows %s", place)
		}
	}
}

const templates = `{{ if .Values.fail }}{{ tpl (print (toYaml .Values.app) "{{ $broken }}") . }}{{ end -}}
{{ if .Values.ask }}{{ fail (toJson .Values.app) }}{{ end -}}
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {login: "me:{{ .Values.used }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  yaml: {{ toYaml .Values.app | quote }}
  json: {{ toJson .Values.app | toJson }}
{{- with .Values.app.password }}
  url: {{ urlquery . | quote }}
  html: {{ html . | quote }}
  upper: {{ upper . | quote }}
  base64: {{ print "me:" . | toJson | b64enc }}
  base32: {{ print "me:" . | b32enc }}
  hex: {{ printf "%x" . | quote }}
{{- end }}
`

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: argo}
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://git.example.com/deploy.git
    path: app
    helm:
      valueFiles: [../base.yaml]
      parameters: [{name: dbPassword, value: §}]
      values: |
        other: {token: §}
`

const helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: flux, namespace: shop}
spec:
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: Secret, name: extra}]
---
apiVersion: v1
kind: Secret
metadata: {name: extra, namespace: shop}
stringData:
  values.yaml: |
    greeting: §
`

// plantForValtrace returns the arguments to run each command with. A ! marks those that must fail.
func plantForValtrace(t *testing.T, s *testenv.Sandbox, p planter) map[string][]string {
	s.Write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	s.Write("app/values.yaml", p.text("a chart's default", "app: {token: §}\nused: ''\nuser: me\n"))
	s.Write("app/templates/all.yaml", templates)
	s.Write("base.yaml", p.file(p.values()))
	s.Write("prod.yaml", p.file(p.values()))
	s.Write("broken.yaml", p.text("a broken file", "db:\n  password: \"§\n"))
	s.Write("clash.yaml", p.text("Helm's log", "app: {token: {password: §}}\n"))
	s.Write("apps/argo.yaml", p.text("an Application", application))
	s.Write("apps/flux.yaml", p.text("a Secret in a repository", helmRelease))
	plantManifests(s, p)
	s.Write("sealed.yaml", p.text("a decrypted file", "motto: §\n"))
	getter := filepath.Join(s.Getenv("HELM_PLUGINS"), "unseal")
	testenv.WriteFile(t, filepath.Join(getter, "plugin.yaml"),
		"name: unseal\nversion: 1.0.0\ncommand: get.sh\ndownloaders: [{command: get.sh, protocols: [unseal]}]\n")
	if err := os.WriteFile(filepath.Join(getter, "get.sh"), []byte("#!/bin/sh\ncat \"${4#*://}\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}

	deployed := "-f base.yaml -f prod.yaml --set dbPassword=" + p.token("--set")
	used := " --set used=" + p.token("a value that is put into a Secret")
	s.Run("helm", strings.Fields("install r ./app --create-namespace -f base.yaml")...)
	s.Run("helm", strings.Fields("upgrade r ./app "+deployed+used)...)
	byHand := p.text("a live Secret", `{"stringData": {"login": "§"}}`)
	s.Run(testenv.Tool(t, "kubectl"), "patch", "secret", "r", "-n", s.Getenv("HELM_NAMESPACE"), "-p", byHand)
	given := deployed + " -f unseal://sealed.yaml" + p.text("a --set that a comma splits", " --set token=§,§=§")
	const repository = "--from apps --offline"
	const manifests = "--from overlay --from own --offline"
	plantChange(s, p)
	plantManifests(s, p)
	return map[string][]string{
		"trace": {
			"./app --all " + given, "! ./app -f broken.yaml", "./app -f clash.yaml --debug",
			repository + " --app argo", repository + " --app flux", manifests + " --app overlay",
			manifests + " --app own",
		},
		"build": {repository, manifests},
		"explain": {
			"** " + manifests + " --app overlay", "** " + manifests + " --app own",
			"app ./app " + given, "used ./app" + used, "user ./app " + given, "app ./app --set fail=1 " + given,
		},
		"lint": {
			manifests, "./app --render " + given + used, "! ./app --render --set fail=1 " + given, "! ./app -f broken.yaml", repository,
		},
		"compare": {"./app --env a=base.yaml --env b=prod.yaml,unseal://sealed.yaml", repository},
		"blame":   {"./app --all " + given + used, "! ./app --set fail=1 " + given, manifests + " --app overlay"},
		"where": {
			"data.yaml ./app " + given + used, "login ./app " + given + used, "data.url ./app --set ask=1 " + given,
			"! data ./app --set fail=1 " + given, "data.json " + repository + " --app flux",
		},
		"tidy":    {"./app -f base.yaml --env a=prod.yaml,unseal://sealed.yaml"},
		"diff":    {"r", "r --chart ./app " + given, "r --revision 1 --to 2", "-A -l name=r --key *", "r --live"},
		"history": {"r", "r --chart ./app " + given, repository + " --app argo"},
		"plan":    {"r ./app -f base.yaml", "r ./app --reuse-values --live " + given, "new ./app -i --all " + given + used},
		"apps":    {repository},
		"find":    {"--key ** " + repository, "--key ** " + manifests, "--image * " + manifests},
		"init":    {"--dry-run --offline"},
		"lsp": { // the files that an editor opens
			"base.yaml", "app/values.yaml", "apps/argo.yaml", "apps/flux.yaml", "overlay/secret.yaml", "overlay/patch.yaml",
			"overlay/pod.yaml", "own/kustz.yml",
		},
		"review": {
			"./app --base HEAD --all " + given + used, "./app --base HEAD -f base.yaml --env a=gone.yaml --env b=mended.yaml",
			"./app --base-chart ./old --all " + given + used, "--base HEAD --all " + repository, "--base HEAD " + manifests,
			"! ./app --base HEAD -f broken.yaml", "! ./app --base HEAD --set fail=1 " + given,
		},
		"version": {""},
	}
}

// plantManifests writes two apps that have no chart.
func plantManifests(s *testenv.Sandbox, p planter) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {plain: §}}\n"
	s.Write("overlay/secret.yaml", p.text("a Secret that a patch overrides", secret))
	s.Write("overlay/patch.yaml", p.text("a patch of a Secret", secret))
	s.Write("overlay/pod.yaml", p.text("a plain manifest", "{apiVersion: v1, kind: Pod, metadata: {name: a}, "+
		"spec: {containers: [{name: a, image: a, env: [{name: DB_PASSWORD, value: §}]}]}}\n"))
	s.Write("overlay/kustomization.yaml", "resources: [secret.yaml, pod.yaml]\npatches: [{path: patch.yaml}]\n")
	s.Write("own/secret.env", p.text("a plain manifest", "PLAIN=§\n"))
	s.Write("own/kustz.yml", p.text("a kustz.yml", "name: own\nservice: {image: 'a:1', envs: {pairs: {DB_PASSWORD: §}}}\n"+
		"secrets: {envs: [{name: own, files: [secret.env]}]}\n"))
}

// plantChange commits other secrets in every file, so that each secret is one side of a change.
func plantChange(s *testenv.Sandbox, p planter) {
	s.CopyIn(filepath.Join(s.Dir, "app"), "old")
	s.Write("old/values.yaml", p.text("an old chart's default", "app: {token: §}\nused: ''\nuser: you\n"))
	old := map[string]string{
		"base.yaml":       p.file(p.values()),
		"prod.yaml":       p.file(p.values()),
		"app/values.yaml": p.text("a default in the base", "app: {token: §}\nused: ''\nuser: me\n"),
		"apps/argo.yaml":  p.text("an Application in the base", application),
		"apps/flux.yaml":  p.text("a Secret in the base", helmRelease),
		"sealed.yaml":     p.text("a decrypted file in the base", "motto: §\n"),
		"gone.yaml":       p.text("a file that only the base has", "app: {apiKey: §}\n"),
		"mended.yaml":     p.text("a broken file", "db:\n  password: \"§\n"),
	}
	today := map[string][]byte{}
	for name, text := range old {
		today[name], _ = os.ReadFile(filepath.Join(s.Dir, name)) // two of them are new
		s.Write(name, text)
	}
	s.CommitAll()
	for name, data := range today {
		s.Write(name, string(data))
	}
}

func plantForKustz(_ *testing.T, s *testenv.Sandbox, p planter) map[string][]string {
	namespace := "kustz-" + s.Getenv("HELM_NAMESPACE")
	plant := func() {
		s.Write("db.password", p.token("a file whose name says so"))
		s.Write("secret.env", p.text("a Secret's env file", "PLAIN=§\n"))
		s.Write("kustz.yml", asYAML(tree{
			"name": "app", "namespace": namespace,
			"service": tree{
				"image": "app:1", "args": []any{"--password", p.token("an argument")},
				"envs": tree{"pairs": p.settings(), "configmaps": []any{"config"}},
			},
			"configmaps": tree{
				"literals": []any{tree{"name": "config", "pairs": p.settings()}},
				"files":    []any{tree{"name": "files", "files": []any{"db.password"}}},
			},
		}))
		s.Write("kustz.prod.yml", asYAML(tree{"secrets": tree{
			"literals": []any{tree{"name": "literal", "pairs": tree{"plain": p.password("a Secret's pair")}}},
			"envs":     []any{tree{"name": "from-file", "files": []any{"secret.env"}}},
		}}))
	}
	plant()
	for _, app := range []string{"a", "b"} {
		s.Write("apps/"+app+"/kustz.yml", "extends: [../../kustz.yml]\nname: "+app+"\n")
		s.Write("apps/"+app+"/kustz.prod.yml", "")
		s.Write("clash/"+app+"/kustz.yml", p.text("a Secret that two apps have",
			"{secrets: {literals: [{name: s, pairs: {plain: §}}]}, name: "+app+", service: {image: 'a:1'}}\n"))
	}
	// No flag shows the fields of a removed app, so its secret has a place that other commands reveal.
	s.Write("apps/gone/kustz.yml", p.text("a Secret's pair",
		"{secrets: {literals: [{name: gone, pairs: {plain: §}}]}, name: gone, service: {image: 'a:1'}}\n"))
	s.Write("apps/mended/kustz.yml", p.text("a file that is broken in the base", "service:\n  envs: {pairs: {PASSWORD: \"§}}\n"))
	s.Run("sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm base")
	s.Run("rm", "-r", "apps/gone", "apps/mended")
	s.Write("apps/mended/kustz.yml", "{name: mended, service: {image: 'a:1'}}\n")
	s.Run("kubectl-kustz", "render", "-R", "apps", "--output-dir", "all")
	s.Run("kubectl-kustz", "apply", "--env", "prod")
	s.Run("kubectl-kustz", "render", "--output-dir", "out")
	s.Write("built.yaml", s.Run("kubectl-kustz", "build", "--env", "prod"))
	plant()
	s.Run("kubectl-kustz", "apply", "--env", "prod")
	plant() // so that every secret is part of a diff
	s.Write("kustz.staging.yml", "service: {image: 'app:2'}\n")
	s.Write("broken.yml", p.text("a broken file", "service:\n  envs: {pairs: {PASSWORD: \"§}}\n"))
	return map[string][]string{
		"validate": {"--env prod", "! -c broken.yml", "-R apps --all-envs", "! -R clash"},
		"trace":    {"--all --env prod --set secrets.literals.literal.pairs.more=" + p.token("--set")},
		"render":   {"--output-dir out --check", "-R apps --output-dir all --check"},
		"diff": {
			"--env prod", "--against-env prod", "-R apps --env prod", "-R apps --against-env prod", "! -R clash",
			"--base HEAD -R apps --all",
		},
		"apply":    {"--env prod --dry-run", "-R apps --env prod --dry-run", "! -R clash"},
		"import":   {"-f built.yaml --output-dir " + freshFolder, "deployment/app -n " + namespace + " --output-dir " + freshFolder},
		"list":     {"-n " + namespace},
		"status":   {"--env prod"},
		"delete":   {"--env prod --dry-run"},
		"history":  {"--env prod"},
		"rollback": {"--env prod --dry-run"},
		"promote":  {"--from-env prod --env staging --dry-run"},
		"build":    {product},
		"init":     {product},
		"default":  {product},
		"schema":   {product},
		"version":  {""},
	}
}
