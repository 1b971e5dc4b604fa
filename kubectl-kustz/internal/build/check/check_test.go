package check_test

import (
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
)

// Each case adds to these three lines, so its own text starts at line 4.
const app = `name: app
generatorOptions: {hashSuffix: true}
secrets: {literals: [{name: login, pairs: {user: made-up}}]}
`

const service = "service: {image: \"app:1\", ports: [\"80:8080\"]}\n"

// patched has the given text on line 9.
func patched(spec string) string {
	return service + "patches:\n  - patch: |\n      kind: Deployment\n      metadata: {name: app}\n" +
		"      spec: " + spec + "\n      apiVersion: apps/v1\n"
}

func targeted(target, operation string) string {
	return service + "patches:\n  - target: " + target + "\n    patch: |\n      - " + operation + "\n"
}

func TestFindings(t *testing.T) {
	const (
		resource = service + "resources: [r.yml]\n"
		pause    = "{op: add, path: /spec/paused, value: true}"
		monitor  = "apiVersion: example.com/v1\nkind: Monitor\nmetadata: {name: m}\n"
	)
	for name, test := range map[string]struct{ config, resource, want, hint string }{
		"a sound patch": {config: patched("{template: {spec: {containers: [{name: app, tty: true}]}}}")},
		"a misspelt field": {config: patched("{template: {spec: {hostNetwrok: true}}}"),
			want: "error unknown-field kustz.yml:9", hint: "did you mean hostNetwork?"},
		"a number for text": {config: patched("{template: {spec: {nodeName: 7}}}"),
			want: "error wrong-type kustz.yml:9", hint: "put it in quotes"},
		"a variable of Flux": {config: patched("{minReadySeconds: '${WAIT}'}"),
			want: "warning wrong-type kustz.yml:9", hint: "unless Flux"},
		"a field inside a JSON patch": {
			config: targeted("{kind: Deployment}", "op: add\n        path: /spec/strategy\n        value:\n          tpye: Recreate"),
			want:   "error unknown-field kustz.yml:11"},
		"a misspelt container": {config: patched("{template: {spec: {containers: [{name: web, tty: true}]}}}"),
			want: "error no-image kustz.yml:9", hint: "so use app"},
		"a mount without a volume": {
			config: patched("{template: {spec: {containers: [{name: app, volumeMounts: [{name: tmp, mountPath: /t}]}]}}}"),
			want:   "error no-volume kustz.yml:9"},
		"pods that are not selected": {config: patched("{template: {metadata: {labels: {app: other}}}}"),
			want: "error selector kustz.yml:9"},

		"a target that matches": {config: targeted("{kind: Deployment, name: 'ap.*'}", pause)},
		"a misspelt target": {config: targeted("{kind: Deployment, name: apps}", pause),
			want: "warning idle-patch kustz.yml:6", hint: "did you mean name: app?"},
		"a generator as the target": {config: targeted("{kind: Secret, name: login}", "{op: add, path: /immutable, value: true}")},

		"a probe on the Service's port": {
			config: "service: {image: a, ports: [\"80:8080\"], probes: {readiness: {action: \"tcp://:80\"}}}\n",
			want:   "warning probe-port kustz.yml:4", hint: "use port 8080"},
		"a probe on an undeclared port": {
			config: "service: {image: a, ports: [\"80:8080\"], probes: {readiness: {action: \"tcp://:9090\"}}}\n"},
		"a path as a probe": {config: "service: {image: a, probes: {liveness: {action: /healthz}}}\n",
			want: "warning probe kustz.yml:4"},
		"a program as a probe": {config: "service: {image: a, probes: {liveness: {action: /grpc_health_probe}}}\n"},

		"a budget of all pods": {config: "service: {image: a, replicas: 3, disruption: {minAvailable: 70%}}\n",
			want: "warning blocked-drain kustz.yml:4"},
		"a budget with room": {config: "service: {image: a, replicas: 3, disruption: {minAvailable: 60%}}\n"},

		"a misspelt kind": {config: resource, resource: "apiVersion: v1\nkind: ConfigMaps\nmetadata: {name: c}\n",
			want: "error unknown-kind r.yml:2", hint: "did you mean ConfigMap?"},
		"a kind in another version": {config: resource, resource: "apiVersion: v1\nkind: Role\nmetadata: {name: r}\n",
			want: "error unknown-kind r.yml:1", hint: "rbac.authorization.k8s.io/v1"},
		"a custom kind": {config: resource, resource: monitor + "spec: {anything: goes}\n"},

		"a reference without the hash": {config: resource, resource: monitor + "spec: {auth: [{user: {name: login, key: user}}]}\n",
			want: "warning unhashed-reference r.yml:4", hint: "{kind: Monitor, path: spec/auth/user/name, to: Secret}"},
		"a namesake that is no reference": {config: resource, resource: monitor + "spec: {job: login, storeRef: {name: login}}\n"},
		"a reference to another namespace": {config: resource + "namespace: own\n",
			resource: monitor + "spec: {secretRef: {name: login, namespace: other}}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := apptest.Load(t, apptest.Files{"kustz.yml": app + test.config, "r.yml": test.resource})
			findings := p.Validate(t.Context()).Findings
			if got := apptest.Summary(findings); got != test.want {
				t.Fatalf("got %q, want %q\n%v", got, test.want, findings)
			}
			if test.hint != "" && !strings.Contains(findings[0].Hint, test.hint) {
				t.Errorf("the hint %q lacks %q", findings[0].Hint, test.hint)
			}
		})
	}
}
