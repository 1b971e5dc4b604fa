package generate

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
)

// hashLength is what kustomize adds to a name: a dash and ten characters.
const hashLength = 11

// generators checks the ConfigMaps and Secrets as the API server will. kustomize makes them.
func (g *generator) generators() {
	for _, generated := range g.inputs.Generators {
		name := generated.Name
		overflows := g.spec.GeneratorOptions.HashSuffix.Value &&
			len(name.Value)+hashLength > validation.DNS1123SubdomainMaxLength
		if g.ok(name.Place, "name", grammar.ObjectName(name.Value)) && overflows {
			g.findings.Add(name.Errorf("name", "the name leaves no room for a hash").Fix("shorten it"))
		}
		origins := g.originsOf(generated.Kind, name.Value).note(generated.Place)
		origins.note(generated.Type.Place, "type")
		origins.noteEach(generated.Labels, "metadata", "labels")
		origins.noteEach(generated.Annotations, "metadata", "annotations")
		g.labels(generated.Labels)
		g.annotations(generated.Annotations)
		for key, node := range generated.Entries {
			origins.in("data", key).set(node.Origin)
			origins.in("binaryData", key).set(node.Origin)
		}
		switch {
		case generated.Kind == inputs.ConfigMap && generated.Type.Value != "":
			g.findings.Add(generated.Type.Errorf("generator", "a ConfigMap has no type").
				Fix("remove it, or move the generator under secrets"))
		case generated.Kind == inputs.Secret && !generated.Partial:
			g.checkSecret(generated)
		}
	}
}

func (g *generator) checkSecret(secret *inputs.Generator) {
	lacks := func(key string) bool { return secret.Entries[key] == nil }
	text := func(key string) []byte { return []byte(secret.Entries[key].Text) }
	need := func(what string) {
		g.errorUnlessPatched(inputs.Secret, secret.Name.Value,
			secret.Type.Errorf("secret-type", "a Secret of this type needs %s", what).
				Fix("add that; under files, KEY=PATH gives a file its key"))
	}
	switch kind := corev1.SecretType(secret.Type.Value); kind {
	case corev1.SecretTypeTLS:
		if lacks(corev1.TLSCertKey) || lacks(corev1.TLSPrivateKeyKey) {
			need("the keys tls.crt and tls.key")
		} else if !secret.Sealed {
			g.checkCertificate(secret, text(corev1.TLSCertKey), text(corev1.TLSPrivateKeyKey))
		}
	case corev1.SecretTypeDockerConfigJson, corev1.SecretTypeDockercfg:
		key := "." + strings.TrimPrefix(string(kind), "kubernetes.io/")
		if lacks(key) || !secret.Sealed && json.Unmarshal(text(key), new(struct{})) != nil {
			need("a JSON object under the key " + key)
		}
	case corev1.SecretTypeBasicAuth:
		if lacks(corev1.BasicAuthUsernameKey) && lacks(corev1.BasicAuthPasswordKey) {
			need("the key username or password")
		}
	case corev1.SecretTypeSSHAuth:
		if lacks(corev1.SSHAuthPrivateKey) || len(text(corev1.SSHAuthPrivateKey)) == 0 {
			need("the key " + corev1.SSHAuthPrivateKey)
		}
	default:
		if slices.Contains([]string{"tls", "dockerconfigjson", "basic-auth", "ssh-auth"}, string(kind)) {
			g.findings.Add(secret.Type.Warnf("secret-type", "Kubernetes gives the type %s no meaning", kind).
				Fix("did you mean kubernetes.io/%s?", kind))
		}
	}
}

// checkCertificate only warns of what is no certificate at all: people commit placeholders on purpose.
func (g *generator) checkCertificate(secret *inputs.Generator, certificate, key []byte) {
	if _, err := tls.X509KeyPair(certificate, key); err == nil {
		return
	}
	block, _ := pem.Decode(certificate)
	if block != nil && strings.Contains(string(key), "PRIVATE KEY-----") {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			g.findings.Add(secret.Name.Errorf("certificate", "the certificate of %s does not match its key",
				secret.Name.Value).
				See(secret.Entries[corev1.TLSCertKey].Origin, "the certificate").
				See(secret.Entries[corev1.TLSPrivateKeyKey].Origin, "the key").
				Fix("use the unencrypted key that it was issued for, and put it first in a chain"))
			return
		}
	}
	g.findings.Add(secret.Name.Warnf("certificate", "tls.crt and tls.key of %s are not a PEM certificate and its key",
		secret.Name.Value).
		Fix("check the two files, and that they are not swapped"))
}
