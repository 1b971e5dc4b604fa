package objectdiff_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

func causes(_ manifest.ID, field manifest.Field) []manifest.Cause {
	if field.String() != "spec.replicas" {
		return nil
	}
	value := manifest.Cause{Kind: manifest.ByValue, Key: "count", Origin: diag.InFile("a.yaml").At(4, 1)}
	return []manifest.Cause{value, {Kind: manifest.ByChart}}
}

func TestText(t *testing.T) {
	for _, test := range []struct {
		name, from, to string
		show           bool
		want           string
	}{
		{name: "no change", from: "kind: A", to: "kind: A"},
		{name: "removed", from: "kind: A", want: "- A/\n"},
		{name: "added", to: "{apiVersion: v1, kind: A, metadata: {name: a}, spec: {b: 1}}",
			want: "+ A/a\n  spec.b\n    + 1\n"},
		{name: "renamed", from: "{kind: A, metadata: {name: a}}", to: "{kind: A, metadata: {name: b}}",
			want: "~ A/b  replaces a\n"},
		{name: "causes", from: "{kind: A, spec: {replicas: 2}}", to: "{kind: A, spec: {replicas: 3}}",
			want: "~ A/\n  spec.replicas  count  a.yaml:4  chart\n    - 2\n    + 3\n"},
		{name: "secret by its neighbour",
			from: "{kind: A, env: [{name: PASSWORD, value: a}]}", to: "{kind: A, env: [{name: PASSWORD, value: b}]}",
			want: "~ A/\n  env[PASSWORD].value\n    - <masked>\n    + <masked>\n"},
		{name: "a Secret", from: "kind: Secret", to: "{kind: Secret, data: {a: aGk=}}",
			want: "~ Secret/\n  data.a\n    + <masked>\n"},
		{name: "a Secret shown", from: "kind: Secret", to: "{kind: Secret, data: {a: aGk=}}", show: true,
			want: "~ Secret/\n  data.a\n    + hi\n"},
		{name: "binary data", from: "kind: ConfigMap", to: "{kind: ConfigMap, binaryData: {a: AAE=}}",
			want: "~ ConfigMap/\n  binaryData.a\n    + 2 bytes\n"},
		{name: "lines", from: `{kind: A, f: "a\npassword=hunter2x\n"}`, to: `{kind: A, f: "b\npassword=hunter2x\n"}`,
			want: "~ A/\n  f\n    @@ -1,2 +1,2 @@\n    - a\n    + b\n      password=<masked>\n"},
	} {
		from, _ := manifest.Parse([]byte(test.from))
		to, _ := manifest.Parse([]byte(test.to))
		pairs := manifest.PairObjects(from, to, func(a, b manifest.ID) bool { return a.Kind == b.Kind })
		secrets := secret.Collector{Show: test.show}
		objectdiff.Learn(&secrets, pairs)

		var out strings.Builder
		text := output.Format[[]objectdiff.Object]{
			Print: func(objects []objectdiff.Object, p *output.Page) { objectdiff.Print(p, objects, false) },
		}
		report := secret.Redact(secrets.Freeze(), objectdiff.Compare(pairs, causes))
		if err := output.Write(output.NewStream(&out, output.ColorNever), text, report); err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimSuffix(out.String(), "\n"); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", test.name, got, test.want)
		}
	}
}

func TestAFieldWithoutItsObjectHoldsNoValues(t *testing.T) {
	to, _ := manifest.Parse([]byte("{kind: Secret, data: {a: aGk=}}"))
	fields := objectdiff.Compare(manifest.PairObjects(nil, to), causes)[0].Fields
	field := secret.Redact(new(secret.Collector).Freeze(), fields).Report()[0]
	if field.To != nil || field.Display.To != nil || field.Plain().To != nil {
		t.Errorf("%+v", field)
	}
}
