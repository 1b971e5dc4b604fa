package kustz

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/internal/testenv"
)

var (
	plantedSecret = regexp.MustCompile(`planted[a-z-]*`)
	base64Run     = regexp.MustCompile(`[A-Za-z0-9+/]{12,}`)
)

// secretsIn lists the planted secrets in a text, in the clear or in base64.
func secretsIn(text string) []string {
	for _, run := range base64Run.FindAllString(text, -1) {
		plain, _ := base64.RawStdEncoding.DecodeString(run)
		text += "\n" + string(plain)
	}
	return slices.Compact(slices.Sorted(slices.Values(plantedSecret.FindAllString(text, -1))))
}

// unpack writes the files of an archive in testdata, each as save leaves it.
func unpack(t testing.TB, s *testenv.Sandbox, name string, save func(string) string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		s.Write(file.Name, save(string(file.Data)))
	}
	return archive.Files
}

func asItIs(text string) string { return text }

// rotated gives every secret another value, so that each is part of a diff.
func rotated(text string) string {
	return strings.ReplaceAll(plantedSecret.ReplaceAllString(text, "$0-new"), "cGxhbnRlZC1lbmNvZGVk", "cGxhbnRlZC1yb3RhdGVk")
}

// discreet runs a command line in both formats, and wants an exit code and no secret.
func discreet(t *testing.T, s *testenv.Sandbox, code int, line string) {
	t.Helper()
	for _, format := range []string{"", " -o json"} {
		result := s.Try(plugin, strings.Fields(line+format)...)
		if leaked := secretsIn(result.Stdout + result.Stderr); len(leaked) > 0 || result.Code != code {
			t.Errorf("%s%s: exit %d, want %d; it shows %v:\n%s%s", line, format, result.Code, code, leaked, result.Stdout, result.Stderr)
		}
	}
}

func TestNoReportShowsASecret(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	unpack(t, s, "planted", asItIs)
	s.Write("built.yaml", s.Run(plugin, "build"))
	same(t, "how many secrets a build holds", 28, len(secretsIn(s.Run("cat", "built.yaml"))))

	discreet(t, s, 0, "validate")
	discreet(t, s, 0, "trace --all")
	discreet(t, s, 0, "trace --all --env prod --set secrets.literals.literal.pairs.one=planted-set --set service.envs.pairs.DB_PASSWORD=planted-set-pair")
	discreet(t, s, 0, "trace --set secrets=null --set service.envs=null --set service.args=null --set patches=null --set sidecars=null --set configmaps=null")
	discreet(t, s, 1, "diff --against-env prod")
	discreet(t, s, 2, "render --env prod")
	discreet(t, s, 0, "render --output-dir out --include-secrets")
	discreet(t, s, 2, "apply --token planted-login")
	for _, mistake := range []string{
		"secrets.literals.a.pairs={planted-set", "secrets.literals.a.pairs.b:planted-set", "secrets.literals.a.pairs=planted-set", "service.envs.refs.PASSWORD=planted-set",
		"secrets.literals.a.pairs.b=planted-one planted-two", "secrets.envs.a.files=KEY=planted-set", "secrets.literals.a.pairs={b:planted-set}",
	} {
		discreet(t, s, 2, "trace --set "+mistake)
	}
	for n, flags := range []string{"", "--with-secrets"} {
		result := s.Try(plugin, strings.Fields(fmt.Sprintf("import -f built.yaml --output-dir %d %s", n, flags))...)
		same(t, "import: "+result.Stderr, 0, result.Code+len(secretsIn(result.Stdout+result.Stderr)))
	}
	for _, flag := range []string{"--set", "--key"} {
		same(t, "completion", 0, len(secretsIn(s.Run(plugin, "__complete", "trace", flag, ""))))
	}

	unpack(t, s, "planted", rotated)
	discreet(t, s, 1, "render --output-dir out --include-secrets --check")
	discreet(t, s, 1, "render --output-dir out --check --set secrets=null --set patches=null --set resources=null")
}

// TestNoErrorShowsASecret makes each of the usual slips on each line that holds a secret.
func TestNoErrorShowsASecret(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	before := func(sign string) func(string) string {
		return func(line string) string { return strings.Replace(line, "planted", sign+"planted", 1) }
	}
	slips := []func(line string) string{
		before(`"`), before("["), before("{"), before("*"), before("!"), before("@"), before("a: "), before("\x01"), before("\u0085"), before("\n"),
		func(line string) string { return line + "\n" + line },
		func(line string) string { return "\t" + line },
		func(line string) string { return "  " + line },
		func(line string) string { return strings.TrimPrefix(line, "  ") },
		func(line string) string {
			return strings.NewReplacer(": planted", ":planted", "=planted", " planted").Replace(line)
		},
		func(line string) string { return plantedSecret.ReplaceAllString(line, "[$0]") },
	}
	refusals := 0
	for _, file := range unpack(t, s, "planted", asItIs) {
		lines := strings.Split(string(file.Data), "\n")
		for n, line := range lines {
			for _, slip := range slips {
				if !strings.Contains(line, "planted") || slip(line) == line {
					continue
				}
				s.Write(file.Name, strings.Join(slices.Replace(slices.Clone(lines), n, n+1, slip(line)), "\n"))
				result := s.Try(plugin, "validate", "--env", "prod")
				if refusals += min(result.Code, 1); len(secretsIn(result.Stdout+result.Stderr)) > 0 {
					t.Errorf("%s with %q:\n%s%s", file.Name, slip(line), result.Stdout, result.Stderr)
				}
			}
		}
		s.Write(file.Name, string(file.Data))
	}
	if refusals < 200 {
		t.Errorf("only %d slips were refused, which proves too little", refusals)
	}
}

func noClusterReportShowsASecret(t *testing.T, s *testenv.Sandbox) {
	unpack(t, s, "planted", asItIs)
	discreet(t, s, 1, "diff")
	same(t, "what --show-secrets shows", secretsIn(s.Run(plugin, "build")), secretsIn(s.Try(plugin, "diff", "--show-secrets").Stdout))

	// kubectl repeats each object in an annotation.
	s.Run(plugin, "render", "--output-dir", "out", "--include-secrets")
	s.Run("sh", "-c", "kubectl create namespace secrets && kubectl apply -k out")
	unpack(t, s, "planted", rotated)
	discreet(t, s, 1, "diff")
	discreet(t, s, 0, "apply --yes")
	discreet(t, s, 1, "diff --set secrets=null --set service.envs=null --set service.args=null --set patches=null --set resources=null --set configmaps=null")

	// A rollback has no files from which to learn what is secret, in either direction.
	unpack(t, s, "planted", asItIs)
	discreet(t, s, 0, "apply")
	discreet(t, in(s, "out"), 0, "rollback app -n secrets --dry-run")
	discreet(t, in(s, "out"), 0, "rollback app -n secrets --yes")
	discreet(t, in(s, "out"), 0, "history app -n secrets")
	same(t, "what the inventory shows", 0, len(secretsIn(s.Run("kubectl", "get", "configmap", "kustz.app", "-n", "secrets", "-o", "yaml"))))

	// The server quotes what it refuses.
	s.Write("refused.yml", `[{"op": "add", "path": "/spec/template/spec/containers/0/env/0/valueFrom", "value": {"fieldRef": {"fieldPath": "metadata.name"}}}]`)
	s.Write("mistyped.yml", `{apiVersion: v1, kind: Secret, metadata: {name: mistyped}, stringData: {a: [planted-list]}, data: {b: planted-not-base64}}`)
	discreet(t, s, 2, "apply --set patches=[{\"path\":\"refused.yml\",\"target\":{\"kind\":\"Deployment\"}}]")
	discreet(t, s, 2, "apply --set resources=mistyped.yml --set patches=null")
	discreet(t, s, 2, "diff --set selector.app=other")

	for n, flags := range []string{"", "--with-secrets"} {
		result := s.Try(plugin, strings.Fields(fmt.Sprintf("import deployment/app -n secrets --output-dir %d %s", n, flags))...)
		same(t, "import: "+result.Stderr, 0, result.Code+len(secretsIn(result.Stdout+result.Stderr)))
	}
}
