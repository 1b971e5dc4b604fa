package kustz

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

// withSops gives a sandbox the real sops, and an age key that nothing else has.
func withSops(t *testing.T, s *testenv.Sandbox) *testenv.Sandbox {
	t.Helper()
	s.Link("sops", testenv.Tool(t, "sops"))
	s.Link("age-keygen", testenv.Tool(t, "age-keygen"))
	key := filepath.Join(t.TempDir(), "key.txt")
	s.Run("age-keygen", "-o", key)
	s.Setenv("SOPS_AGE_KEY_FILE", key)
	s.Setenv("SOPS_AGE_RECIPIENTS", strings.TrimSpace(s.Run("age-keygen", "-y", key)))
	return s
}

func TestSopsScripts(t *testing.T) {
	withSops(t, newSandbox(t)).Scripts(t, "testdata/sops")
}

func TestDocsSops(t *testing.T) {
	t.Parallel()
	s := withSops(t, newSandbox(t))
	s.Docs(t, testenv.Path("docs", "guides", "sops.md"), s.Dir)
}

func encryptedSecretsAreApplied(t *testing.T, s *testenv.Sandbox) {
	withSops(t, s).Write("kustz.yml", "name: shop\nnamespace: sops\nservice: {image: \"shop:1\"}\n"+
		"secrets: {envs: [{name: db, files: [db.env]}]}\nresources: [api.yaml]")
	encrypt := func(password string) {
		s.Write("db.env", "A="+password)
		s.Write("api.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: api}\nstringData: {A: "+password+"-api}")
		s.Run("sops", "encrypt", "-i", "db.env")
		s.Run("sops", "encrypt", "-i", "--encrypted-regex", "^stringData$", "api.yaml")
	}
	encrypt("planted")
	discreet(t, s, 0, "apply")
	live := s.Run("kubectl", "get", "secrets", "-n", "sops", "--field-selector", "type=Opaque",
		"-o", "go-template={{range .items}}{{base64decode .data.A}} {{end}}")
	same(t, "the live values", "planted-api planted ", live)
	encrypt("planted") // other ciphertext for the same values
	discreet(t, s, 0, "diff")
	encrypt("planted-anew")
	discreet(t, s, 1, "diff")
	discreet(t, s, 0, "apply")
	discreet(t, s, 0, "rollback --dry-run")
}

const plainText = "made-up-7Qx"

// Each app is built from plain files, from the same files encrypted, and from its rendered folder as Flux does it.
// All three must give the same objects, with the same hashes in their names.
func TestEncryptedAppsBuildLikePlainOnes(t *testing.T) {
	const (
		env      = "# a note\nUSER=shop\nPASSWORD=" + plainText + "=x\\ny\nEMPTY=\n"
		flat     = "# a note\nUSER: shop\nPASSWORD: ' " + plainText + " #\"'\nPORT: 5432\nTLS: true\nEMPTY: \"\"\n"
		tree     = "db:\n    password: " + plainText + "\n"
		resource = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {key: \"" + plainText + "\\nb\"}\n"
		onlyData = "--encrypted-regex=^(data|stringData)$"
	)
	as := func(format string) string { return "--input-type=" + format + " --output-type=" + format }
	type file struct{ name, content, flags string }
	for name, test := range map[string]struct {
		config    string
		encrypted []file
		plain     []file
	}{
		"env":        {config: "secrets: {envs: [{name: db, files: [db.env]}]}", encrypted: []file{{"db.env", env, ""}}},
		"hidden env": {config: "secrets: {envs: [{name: db, files: [.env]}]}", encrypted: []file{{".env", env, ""}}},
		"env under another extension": {
			config: "secrets: {envs: [{name: db, files: [db.yaml]}]}", encrypted: []file{{"db.yaml", env, as("dotenv")}},
		},
		"yaml": {config: "secrets: {literals: [{name: db, files: [db.yaml]}]}", encrypted: []file{{"db.yaml", flat, ""}}},
		"json": {
			config:    "secrets: {literals: [{name: db, files: [db.json]}]}",
			encrypted: []file{{"db.json", `{"B": "` + plainText + `", "A": "1"}`, ""}},
		},
		"layers": {
			config:    "secrets: {literals: [{name: db, files: [a.yaml, b.yaml], pairs: {TLS: null}}]}",
			encrypted: []file{{"a.yaml", flat, ""}, {"b.yaml", "USER: other\n", ""}},
		},
		"whole files": {
			config: "secrets: {files: [{name: db, files: [token, key=key.enc, app.yaml, app.ini]}]}",
			encrypted: []file{
				{"token", plainText, ""}, {"key.enc", "\x00\xff" + plainText + "\n", ""}, {"app.yaml", tree, ""},
				{"app.ini", "[db]\npassword = " + plainText + "\n", ""},
			},
		},
		"keys that hide the format": {
			config: "secrets: {files: [{name: db, files: [app.yaml=app.yaml.enc, config=tree.yaml, a.json=a.bin]}]}",
			encrypted: []file{
				{"app.yaml.enc", "# kept\na:   " + plainText, ""}, {"tree.yaml", tree, ""}, {"a.bin", `{"a":1}`, ""},
			},
		},
		"resource": {config: "resources: [db.yaml]", encrypted: []file{{"db.yaml", resource, onlyData}}},
		"patch": {
			config:    "resources: [empty.yaml]\npatches: [{path: db.yaml}]",
			encrypted: []file{{"db.yaml", resource, onlyData}},
			plain:     []file{{"empty.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}}", ""}},
		},
		"folder": {
			config:    "resources: [base]",
			encrypted: []file{{"base/db.yaml", resource, onlyData}, {"base/a.env", env, ""}, {"base/token", "t", ""}},
			plain: []file{{
				"base/kustomization.yml",
				"resources: [db.yaml]\nsecretGenerator: [{name: more, envs: [a.env], files: [token]}]", "",
			}},
		},
		"component": {
			config:    "components: [part]",
			encrypted: []file{{"part/db.yaml", resource, onlyData}, {"part/a.env", env, ""}, {"part/token", "t", ""}},
			plain: []file{{
				"part/kustomization.yml",
				"kind: Component\nresources: [db.yaml]\nsecretGenerator: [{name: more, envs: [a.env], files: [token]}]", "",
			}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withSops(t, newSandbox(t))
			testenv.WriteFile(t, filepath.Join(s.Dir, "kustz.yml"), "name: shop\nnamespace: shop\nlabels: {team: a}\n"+
				"generatorOptions: {hashSuffix: true}\nservice: {image: \"shop:1\", envs: {secrets: [db]}}\n"+test.config)
			for _, f := range append(test.plain, test.encrypted...) {
				testenv.WriteFile(t, filepath.Join(s.Dir, f.name), f.content)
			}
			want := parse(t, s.Run(plugin, "build"))
			for _, f := range test.encrypted {
				s.Run("sops", append(strings.Fields("encrypt -i "+f.flags), f.name)...)
			}
			same(t, "the build", want, parse(t, s.Run(plugin, "build")))

			withKey := s.Env
			s.Setenv("SOPS_AGE_KEY_FILE", os.DevNull)
			refused(t, s.Try(plugin, "build"), "sops has no key")
			s.Run(plugin, "validate")
			if strings.Contains(test.config, "literals") {
				refused(t, s.Try(plugin, "render", "--output-dir", "out"), "its values were not checked")
				s.Env = withKey
			}
			s.Run(plugin, "render", "--output-dir", "out")
			s.Env = withKey
			s.Run(plugin, "render", "--output-dir", "out", "--check")
			s.Run(plugin, "render", "--output-dir", "out")
			holdsNoPlainText(t, s.Dir)
			same(t, "what Flux builds", want, buildAsFlux(t, in(s, "out")))
		})
	}
}

func holdsNoPlainText(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(testenv.ReadFile(t, path), plainText) {
			t.Errorf("%s holds plain text", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// buildAsFlux takes the steps of Flux's kustomize-controller with the real sops and kustomize, because the flux
// command decrypts nothing. The controller decrypts the sources in place, builds, and then decrypts the objects.
func buildAsFlux(t *testing.T, s *testenv.Sandbox) []manifest.Object {
	t.Helper()
	decryptSources(t, s)
	objects := parse(t, s.Run("kustomize", "build"))
	for i, object := range objects {
		if object.Text("sops", "mac") != "" {
			text, err := json.Marshal(object)
			if err != nil {
				t.Fatal(err)
			}
			testenv.WriteFile(t, filepath.Join(s.Dir, "object.json"), string(text))
			objects[i] = parse(t, s.Run("sops", "decrypt", "--ignore-mac", "object.json"))[0]
		}
		for key, value := range objects[i].Map("data") {
			if data, _ := base64.StdEncoding.DecodeString(value.(string)); bytes.Contains(data, []byte("ENC[")) {
				t.Errorf("%s is still encrypted", key)
			}
		}
	}
	return objects
}

func decryptSources(t *testing.T, s *testenv.Sandbox) {
	t.Helper()
	formats := map[string]string{".env": "dotenv", ".yaml": "yaml", ".yml": "yaml", ".json": "json", ".ini": "ini"}
	markers := map[string]string{
		"binary": `"mac": "ENC[`, "json": `"mac": "ENC[`, "dotenv": "sops_mac=ENC[", "yaml": "mac: ENC[", "ini": "[sops]",
	}
	decrypt := func(path, name, otherwise string) {
		format := cmp.Or(formats[filepath.Ext(name)], otherwise)
		if strings.Contains(testenv.ReadFile(t, s.Dir, path), markers[format]) {
			s.Run("sops", "decrypt", "-i", "--ignore-mac", "--input-type", format, "--output-type", format, path)
		}
	}
	var k types.Kustomization
	if err := yaml.Unmarshal([]byte(testenv.ReadFile(t, s.Dir, "kustomization.yml")), &k); err != nil {
		t.Fatal(err)
	}
	for _, generator := range k.SecretGenerator {
		for _, file := range generator.FileSources {
			key, path, _ := strings.Cut(file, "=")
			decrypt(cmp.Or(path, key), key, "binary")
		}
		for _, path := range generator.EnvSources {
			decrypt(path, path, "dotenv")
		}
	}
	for _, patch := range k.Patches {
		if patch.Path != "" {
			decrypt(patch.Path, patch.Path, "binary")
		}
	}
	for _, path := range append(k.Resources, k.Components...) {
		if info, err := os.Stat(filepath.Join(s.Dir, path)); err == nil && info.IsDir() {
			decryptSources(t, in(s, path))
		}
	}
}
