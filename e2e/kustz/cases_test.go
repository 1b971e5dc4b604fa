package kustz

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

func eachCase(t *testing.T, s *testenv.Sandbox, test func(*testenv.Sandbox)) {
	t.Helper()
	s.CopyIn("testdata/cases", ".")
	for _, name := range []string{"full-v1", "generators"} {
		t.Log(name)
		test(in(s, name))
	}
}

func TestCasesBuildToTheirObjects(t *testing.T) {
	eachCase(t, newSandbox(t), func(s *testenv.Sandbox) {
		built := s.Run("kubectl", "kustz", "build")
		s.Run("kubectl", "kustz", "render")
		same(t, "kustomize build", s.Run("kustomize", "build"), built)
		same(t, "kubectl kustomize", s.Run("kubectl", "kustomize"), built)

		objects := parse(t, built)
		var ports []manifest.Object
		for _, object := range objects {
			for _, container := range object.Items("spec", "template", "spec", "containers") {
				ports = append(ports, container.Items("ports")...)
				delete(container, "ports")
			}
		}
		same(t, "expected-ports.yaml", parse(t, s.Run("cat", "expected-ports.yaml")), ports)
		same(t, "expected.yaml", parse(t, s.Run("cat", "expected.yaml")), objects)
	})
}

func casesAreAccepted(t *testing.T, s *testenv.Sandbox) {
	eachCase(t, s, func(s *testenv.Sandbox) {
		s.Run("kubectl", "kustz", "apply")
		s.Run("kubectl", "kustz", "diff")
		// kubectl agrees that the cluster now holds what kustomize makes.
		s.Run("kubectl", "kustz", "render")
		s.Run("kubectl", "diff", "--server-side", "-k", ".")
	})
}

func TestCertificateMustMatchItsKey(t *testing.T) {
	s := newSandbox(t)
	for _, name := range []string{"a", "b"} {
		public, private, _ := ed25519.GenerateKey(nil)
		certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
		if err != nil {
			t.Fatal(err)
		}
		key, _ := x509.MarshalPKCS8PrivateKey(private)
		s.Write(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
		s.Write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	}
	s.Write("kustz.yml", smallest+"secrets: {files: [{name: tls, type: kubernetes.io/tls}]}\n")
	files := "--set=secrets.files.tls.files="
	same(t, "a pair", "No problems.\n", s.Run(plugin, "validate", files+"{tls.crt=a.crt,tls.key=a.key}"))
	refused(t, s.Try(plugin, "build", files+"{tls.crt=a.crt,tls.key=b.key}"), "the certificate of tls does not match its key")
	swapped := s.Run(plugin, "validate", files+"{tls.crt=a.key,tls.key=a.crt}")
	if !strings.Contains(swapped, "not swapped") || !strings.HasSuffix(swapped, "0 errors, 1 warning.\n") {
		t.Errorf("no warning of swapped files:\n%s", swapped)
	}
}

const smallest = "name: app\nservice: {image: \"app:1\"}\n"

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	s, url := newSandbox(t), server.URL+"/a.yml"
	s.Write("kustz.yml", smallest)
	refused(t, s.Try(plugin, "build", "--set", "resources="+url), "only local files")
	s.Write("base/plugin.yml", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: '"+url+"'}")
	for _, field := range []string{
		"resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]", "openapi: {path: URL}", "patches: [{path: URL}]",
		"patchesStrategicMerge: [URL]", "replacements: [{path: URL}]", "configMapGenerator: [{name: a, envs: [URL]}]", "transformers: [plugin.yml]",
		`transformers: ["apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: URL"]`,
		`transformers: ["apiVersion: builtin\nkind: ValueAddTransformer\nmetadata: {name: a}\ntargetFilePath: URL"]`,
	} {
		s.Write("base/kustomization.yaml", strings.ReplaceAll(field, "URL", "'"+url+"'"))
		refused(t, s.Try(plugin, "build", "--set", "resources=base"), url+" is no local file")
	}
}
