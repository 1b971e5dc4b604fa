package secret_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

func TestRandomTextIsMaskedUnderAnyName(t *testing.T) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const alnum, tries = digits + lower + upper, 1000
	redactor, r := new(secret.Collector).Freeze(), rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		alphabet          string
		length, mostShown int
	}{
		{alnum, 12, 100}, {alnum, 16, 25}, {alnum, 20, 10}, {alnum, 32, 0}, {alnum + "+/", 44, 0}, {alnum + "-_", 20, 20},
		{alnum + "!@#$%^&*", 16, 50}, {alnum + "!@#$%^&*()-_=+[]{}<>:?", 24, 100},
		{digits + lower, 16, 50}, {digits + lower, 24, 10}, {upper + "234567", 32, 10}, {digits + "abcdef", 32, 0},
	} {
		shown := 0
		for range tries {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[r.IntN(len(c.alphabet))]
			}
			// Half of a secret that shows is as bad as the whole.
			if got := redactor.Data(string(token)); 2*len(strings.ReplaceAll(got, secret.Mask, "")) >= c.length {
				shown++
			}
		}
		if shown > c.mostShown {
			t.Errorf("%d of %s: %d of %d are shown", c.length, c.alphabet, shown, tries)
		}
	}
}

func TestWhatIsRandomByNatureStaysReadable(t *testing.T) {
	const hex, uuid = "9f86d081884c7d659a2feaa0c55ad015", "3f2b8c1e-7a4d-4e9b-a1c6-5d8e0f7b2a94"
	redactor := new(secret.Collector).Freeze()
	for key, texts := range map[string][]string{
		"any": {
			"echo " + hex + hex, hex + hex[:8], "app@sha256:" + hex + hex, "web-7d9f8b6c5d-x2k4p", "config-5f7d8c9b6k", "vol-0" + hex[:16],
			"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "AWSLoadBalancerControllerIAMPolicy", "Standard_D4ds_v5",
			"2024-01-02T10:00:00Z", "xxxxxxxxxxxxxxxxxxxxxxxx", "ssh-ed25519 AAAAC3Nza" + made + made, "ENC[AES256_GCM,data:" + made + "]",
			"-----BEGIN CERTIFICATE-----\n" + made + made + "\n-----END CERTIFICATE-----\n", "--tenant-id=" + uuid, `{"uid": "` + made + `"}`,
			"ops@example.com", "^[a-zA-Z0-9]+$", "a=1&b=2&c=3", "%Y-%m-%dT%H:%M:%S", "/var/lib/k8s/x509/ca.crt",
		},
		"clientId": {uuid, made}, "image.tag": {hex}, "digestAmd64": {hex + hex}, "annotations.checksum/secret": {hex}, "spec.encryptedData.db": {made + made},
	} {
		for _, text := range texts {
			if got, hidden := redactor.Value(values.ParsePath(key), text); hidden {
				t.Errorf("%s: %q gives %q", key, text, got)
			}
		}
	}
}

func TestAnIDStaysReadableUnderAnotherName(t *testing.T) {
	var collector secret.Collector
	collector.Learn(nil, tree{"copy": made, "tenantId": made})
	if got := collector.Freeze().Data(made); got != made {
		t.Error(got)
	}
	collector.Learn(nil, tree{"password": made})
	if got := collector.Freeze().Data(made); got != secret.Mask {
		t.Errorf("a password is shown because it is also an id: %s", got)
	}
}
