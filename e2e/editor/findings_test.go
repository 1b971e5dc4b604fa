package editor_test

import (
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestFindingsFollowUnsavedText(t *testing.T) {
	e := start(t, newRepository(t))
	for _, c := range []struct{ name, old, now, want string }{
		{"values/prod.yaml", "replicas", "replcias", "unknown-key 0:0-0:8"},
		{"values/prod.yaml", "\n  tag: \"1.2\"", ` {tag: "😀é", pullPolcy: Always}`, "unknown-key 1:20-1:29"},
		{"apps/staging.yaml", "tag:", "tga:", "unknown-key 11:10-11:13"},
		{"flux/edge/patch.yaml", "replicas", "replica", "unknown-key 5:4-5:11"},
		{"web/live/patch.yaml", "replicas", "replica", "kubernetes-field 5:2-5:9"},
		{"web/base/web.yaml", "  replicas: 1", "  pasued: true", "kubernetes-field 5:2-5:8"},
		{"own/kustz.prod.yml", "replicas", "replcas", "unknown-field 1:2-1:9"},
	} {
		saved := e.saved(c.name)
		expect(t, brief(e.Check(c.name, strings.Replace(saved, c.old, c.now, 1))), c.want)
		if again := brief(e.Check(c.name, saved)); strings.Contains(strings.Join(again, "\n"), c.want) {
			t.Errorf("%s keeps %q once it is mended", c.name, again)
		}
	}
}

func TestALineThatLosesEverywhereIsUnused(t *testing.T) {
	e := start(t, newRepository(t))
	found := e.open("values/common.yaml") // its replicas win in staging
	expect(t, brief(found), "shadowed 2:2-2:12")
	equal(t, found[0].Tags, []int{1})
	expect(t, brief(e.open("charts/shop/values.yaml")))
	expect(t, brief(e.open("flux/base/release.yaml")), "shadowed 6:4-6:15")
	// The name and the image are changed too, and the result depends on them.
	expect(t, brief(e.open("web/base/web.yaml")), "shadowed 5:2-5:13")

	e.Check("values/prod.yaml", "replicas: 5\n")
	expect(t, brief(e.Findings("values/common.yaml")))
}

func TestTextThatDoesNotParse(t *testing.T) {
	e := start(t, newRepository(t))
	const name = "values/prod.yaml"
	found := e.Check(name, "replicas: 5\nimage:\n  tag: \"1.2\"\n  pullP\nhots: []\n")
	if len(found) != 2 {
		t.Fatalf("got %q, want the broken line and the misspelt key", brief(found))
	}
	contains(t, strings.Join(brief(found), "\n"), "syntax ", "unknown-key 4:0-4:4")
	contains(t, e.hover(name, 0, 1), "In `prod` this line **wins**")
	expect(t, e.offers(name, 3, 7), "pullPolicy", "registry")

	e.Check("apps/staging.yaml", strings.Replace(e.saved("apps/staging.yaml"), "  source:", "  project: [\n  source:", 1))
	contains(t, e.hover("apps/staging.yaml", 12, 11), "In `staging` this line **wins**")

	found = e.Check("apps/staging.yaml", e.saved("apps/staging.yaml")+"        half\n        replicas: 4\n")
	contains(t, strings.Join(brief(found), "\n"), "syntax 1")
	contains(t, e.hover("apps/staging.yaml", 13, 9), "`Deployment/staging spec.replicas`")
}

func TestTheSettingsOfLintHold(t *testing.T) {
	s := newRepository(t)
	s.Write(".valtrace.yaml", "apiVersion: valtrace/v1\nlint: {disable: [unknown-key]}\n")
	e := start(t, s)
	expect(t, brief(e.Check("values/common.yaml", "replcias: 2\nimage:\n  tag: a # valtrace:ignore shadowed\n")))
}

func TestAnEditOfTheChartCounts(t *testing.T) {
	e := start(t, newRepository(t))
	expect(t, brief(e.Check("values/prod.yaml", "colour: red\n")), "unknown-key 0:0-0:6")
	e.Check("charts/shop/values.yaml", e.saved("charts/shop/values.yaml")+"colour: blue\n")
	expect(t, brief(e.Findings("values/prod.yaml")))
}

func TestAnEditOfValuesThatMakeAppsCounts(t *testing.T) {
	s := newRepository(t)
	prod := testenv.ReadFile(t, s.Dir, "apps/prod.yaml")
	s.Write("parent/Chart.yaml", "apiVersion: v2\nname: parent\nversion: 1.0.0\n")
	s.Write("parent/values.yaml", "child: none\n")
	s.Write("parent/templates/app.yaml", strings.Replace(prod, "{name: prod}", "{name: {{ .Values.child }} }", 1))
	s.Write("values/parent.yaml", "child: first\n")
	s.Write("apps/prod.yaml", strings.NewReplacer("name: prod", "name: parent", "charts/shop", "parent",
		"/values/common.yaml, /values/prod.yaml", "/values/parent.yaml").Replace(prod))
	e := start(t, s)
	e.open("values/prod.yaml")
	for _, child := range []string{"first", "second", "third"} {
		e.Check("values/parent.yaml", "child: "+child+"\n")
		contains(t, e.hover("values/prod.yaml", 0, 0), child+"` this line **wins**")
	}
}

func TestQuickFixes(t *testing.T) {
	e := start(t, newRepository(t))
	staging, patch := e.saved("apps/staging.yaml"), e.saved("web/live/patch.yaml")
	for _, c := range []struct {
		name, text  string
		line        int
		title, want string
	}{
		{"values/prod.yaml", "replcias: 5 # five\n", 0, "Rename the key to replicas", "replicas: 5 # five\n"},
		{"values/prod.yaml", "image: {tga: a}\n", 0, "Rename the key to tag", "image: {tag: a}\n"},
		{
			"values/prod.yaml", "pullPolicy: Never\nimage:\n  tag: a\nreplicas: 5", 0,
			"Move the key to image.pullPolicy", "image:\n  tag: a\n  pullPolicy: Never\nreplicas: 5",
		},
		{"values/prod.yaml", "image:\r\n  replicas: 5\r\n", 1, "Move the key to replicas", "replicas: 5\r\n"},
		{"values/prod.yaml", "image.tag: a\n", 0, "Nest the key", "image:\n  tag: a\n"},
		{"values/prod.yaml", "zebra:\n  - a\nreplicas: 5\n", 0, "Remove the key", "replicas: 5\n"},
		{
			"apps/staging.yaml", staging + "        pullPolicy: Never\n", 12,
			"Move the key to image.pullPolicy", staging + "          pullPolicy: Never\n",
		},
		{"web/live/patch.yaml", strings.Replace(patch, "replicas", "replica", 1), 5, "Rename the key to replicas", patch},
		{"own/kustz.prod.yml", "replicas: 6\n", 0, "Move the key to service.replicas", "service:\n  replicas: 6\n"},
	} {
		equal(t, e.fixed(c.name, c.text, c.line), map[string]string{c.title: c.want})
	}

	// An image with nothing under it would delete its defaults.
	e.open("values/prod.yaml")
	equal(t, e.fixed("values/common.yaml", e.saved("values/common.yaml"), 2), map[string]string{"Remove the key": "replicas: 2\n"})
	// The edit would have to hold the secret.
	const secret = "password: Kq7xw93hfPz2\n"
	contains(t, e.Check("values/prod.yaml", secret)[0].Message, "move it to db.password")
	equal(t, e.fixed("values/prod.yaml", secret, 0), map[string]string{})
}
