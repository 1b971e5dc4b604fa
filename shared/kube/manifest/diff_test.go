package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
)

func parse(t *testing.T, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func spell(changes []manifest.FieldChange) string {
	var lines []string
	for _, change := range changes {
		line := fmt.Sprint(change.Change, " ", change.Path().Named())
		if change.Change == manifest.Reordered {
			line += fmt.Sprint(" ", change.To)
		}
		lines = append(lines, line)
	}
	return strings.NewReplacer("spec.template.spec.containers[a].", "", "spec.", "").Replace(strings.Join(lines, "; "))
}

const (
	container = "{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: a, %s}]}}}}"
	pod       = "{apiVersion: v1, kind: Pod, spec: {%s}}"
	custom    = "{apiVersion: example.com/v1, kind: Pod, spec: {%s}}"
)

func TestDiffFields(t *testing.T) {
	for _, test := range []struct{ name, object, from, to, want string }{
		{"equal numbers", pod, "priority: 2", "priority: 2.0", ""},
		{"keys", pod, "a: 1, b: 1", "b: 2, c: 1", "changed b; added c; removed a"},
		{"another shape", pod, "a: [1]", "a: {b: 1}", "changed a"},
		{"a new variable", container, "env: [{name: B}]", "env: [{name: A}, {name: B}]", "added env[A]"},
		{"a renamed variable", container, "env: [{name: A}]", "env: [{name: B}]", "added env[B]; removed env[A]"},
		{"order", container, "env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]", "reordered env [B A]"},
		{"a variable given twice", container,
			"env: [{name: A}, {name: B}, {name: A, value: x}]", "env: [{name: B}, {name: A, value: x}]",
			"removed env[0]"},
		{"a renamed port", container,
			"ports: [{name: x, containerPort: 1}]", "ports: [{name: z, containerPort: 1}]", "changed ports[z].name"},
		{"a renumbered port", container,
			"ports: [{name: x, containerPort: 1}]", "ports: [{name: x, containerPort: 2}]",
			"changed ports[x].containerPort"},
		{"one number for two protocols", container,
			"ports: [{name: tcp, containerPort: 53}, {name: udp, containerPort: 53}]",
			"ports: [{name: udp, containerPort: 53}]", "removed ports[tcp]"},
		{"one volume mounted twice", container,
			"volumeMounts: [{name: v, mountPath: /b}]",
			"volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]",
			"added volumeMounts[/a]"},
		{"a merge key that is no name", pod,
			"hostAliases: [{ip: a, hostnames: [x]}, {ip: b}]", "hostAliases: [{ip: b}, {ip: a, hostnames: [z]}]",
			"changed hostAliases[1].hostnames[0]; reordered hostAliases [b a]"},
		{"a custom resource has no merge keys", custom,
			"hostAliases: [{ip: a}, {ip: b}]", "hostAliases: [{ip: b}, {ip: a}]",
			"changed hostAliases[0].ip; changed hostAliases[1].ip"},
		{"a custom resource has names", custom,
			"rules: [{name: b, x: 1}]", "rules: [{name: a}, {name: b, x: 2}]", "added rules[a]; changed rules[b].x"},
		{"an argument put in", container, "args: [a, c, d]", "args: [a, b, c, d]", "added args[1]"},
		{"an argument repeated", container, "args: [a]", "args: [a, a]", "added args[1]"},
		{"arguments swapped", container, "args: [a, b]", "args: [b, a]", "changed args[0]; changed args[1]"},
		{"a list where the type has none", pod, "hostname: [[a]]", "hostname: [[b]]", "changed hostname[0][0]"},
		{"a map where the type has a list", pod, "volumes: {a: [1]}", "volumes: {a: [2]}", "changed volumes.a[0]"},
	} {
		from := parse(t, fmt.Sprintf(test.object, test.from))[0]
		to := parse(t, fmt.Sprintf(test.object, test.to))[0]
		if got := spell(manifest.DiffFields(from, to)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestDiffRenamed(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"env: [{name: A}, {name: B}]", "env: [{name: A}, {name: C}]", "changed env[C].name"},
		{"env: [{name: A}, {name: B}]", "env: [{name: C}]", "added env[C]; removed env[A]; removed env[B]"},
		{"args: [a, b, c]", "args: [c]", "removed args[0]; removed args[1]"},
		{"ports: [{containerPort: 1}]", "ports: [{containerPort: 2}, {containerPort: 1, hostPort: 1}]",
			"added ports[0]; added ports[1].hostPort"},
	} {
		from := parse(t, fmt.Sprintf(container, test.from))[0]
		to := parse(t, fmt.Sprintf(container, test.to))[0]
		if got := spell(manifest.DiffRenamed(from, to)); got != test.want {
			t.Errorf("%s to %s: got %q, want %q", test.from, test.to, got, test.want)
		}
	}
}

func TestPairObjects(t *testing.T) {
	named := func(names ...string) (objects []manifest.Object) {
		for _, name := range names {
			objects = append(objects, manifest.Object{"metadata": map[string]any{"name": name}})
		}
		return objects
	}
	sameLetter := func(a, b manifest.ID) bool { return a.Name[0] == b.Name[0] }
	got := ""
	for _, pair := range manifest.PairObjects(named("gone", "a1", "a2"), named("a2", "new", "a3"), sameLetter) {
		got += pair.From.ID().Name + ">" + pair.To.ID().Name + " "
	}
	if want := "a2>a2 >new a1>a3 gone> "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCausesOf(t *testing.T) {
	var causes manifest.Causes
	env := manifest.Field{}.Key("env")
	item := func(name string, index int) manifest.Field {
		return manifest.Field{env[0], {Name: name, Index: index}}
	}
	causes.Own = []manifest.Cause{{Key: "object"}}
	causes.In("env", "A").Own = []manifest.Cause{{Key: "by name"}}
	causes.In("env", "A", "value").Own = []manifest.Cause{{Key: "deeper"}}
	causes.At(env.Item(1)).Own = []manifest.Cause{{Key: "by position"}}
	for _, test := range []struct {
		field manifest.Field
		want  string
	}{
		{nil, "object"},
		{env, "object"},
		{item("B", 0), "object"},
		{item("A", 0).Key("name"), "by name"},
		{item("A", 1), "by position"},
		{item("A", 1).Key("value"), "deeper"},
	} {
		if got := causes.Of(test.field); len(got) != 1 || got[0].Key != test.want {
			t.Errorf("%s: got %v, want %s", test.field.Named(), got, test.want)
		}
	}
}
