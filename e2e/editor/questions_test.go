package editor_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestHover(t *testing.T) {
	e := start(t, newRepository(t))
	e.open("values/common.yaml")
	equal(t, e.hover("values/common.yaml", 0, 3), "**`replicas`**\n\n```text\nHow many pods run.\n```\n\n"+
		"The default is `1`, at `charts/shop/values.yaml:2`.\n\n"+
		"- In `staging` this line **wins**. It decides:\n  - `Deployment/staging spec.replicas`\n"+
		"- In `prod` this line **loses** to `values/prod.yaml:1`. The value is `5`.\n")
	contains(t, e.hover("values/common.yaml", 1, 0), "In `prod`, `staging` this map is **merged**")
	equal(t, e.hover("values/common.yaml", 3, 0), "")
	equal(t, e.hover("not/open.yaml", 0, 0), "")

	e.Check("values/prod.yaml", `image: {tag: "😀😀😀", pullPolicy: Never}`)
	contains(t, e.hover("values/prod.yaml", 0, 22), "`image.tag`")
	contains(t, e.hover("values/prod.yaml", 0, 23), "`image.pullPolicy`")

	for _, c := range []struct {
		name string
		line int
		want string
	}{
		{"apps/staging.yaml", 11, "The tag of the image."},
		{"flux/base/release.yaml", 6, "**loses** to `flux/edge/patch.yaml:6`"},
		{"flux/edge/patch.yaml", 5, "`Deployment/edge spec.replicas`"},
		{"web/base/web.yaml", 5, "**loses** to `web/live/patch.yaml:6`. The value is `7`."},
		{"web/base/web.yaml", 10, "**changed** by `web/live/kustomization.yaml:3`"},
		{"web/live/patch.yaml", 5, "`Deployment/live-web spec.replicas`"},
		{"own/kustz.prod.yml", 1, "`Deployment/own spec.replicas`"},
		{"own/kustz.yml", 3, "**loses** to `own/kustz.prod.yml:2`"},
		{"charts/shop/values.yaml", 1, "**loses** to `values/common.yaml:1`"},
	} {
		e.open(c.name)
		contains(t, e.hover(c.name, c.line, 12), c.want)
	}
}

func TestDefinitionAndReferences(t *testing.T) {
	e := start(t, newRepository(t))
	for _, name := range []string{"values/prod.yaml", "values/common.yaml", "flux/edge/patch.yaml", "web/live/patch.yaml"} {
		e.open(name)
	}
	expect(t, e.places("definition", "values/prod.yaml", 2, 3), "values/common.yaml:3")
	expect(t, e.places("definition", "values/common.yaml", 2, 3), "charts/shop/values.yaml:5")
	expect(t, e.places("definition", "values/common.yaml", 1, 3), "charts/shop/values.yaml:3")
	expect(t, e.places("definition", "flux/edge/patch.yaml", 5, 5), "flux/base/release.yaml:7")
	expect(t, e.places("definition", "web/live/patch.yaml", 5, 3), "web/base/web.yaml:6")
	expect(t, e.places("references", "values/common.yaml", 2, 3),
		"values/prod.yaml:3", "charts/shop/values.yaml:5", "apps/staging.yaml:12")
}

func TestDefinitionInAPackedChart(t *testing.T) {
	s := newRepository(t)
	s.Write("charts/shop/values.yaml", "apiKey: Kq7xw93hfPz2\n"+testenv.ReadFile(t, s.Dir, "charts/shop/values.yaml"))
	s.Write("outer/Chart.yaml", "apiVersion: v2\nname: outer\nversion: 1.0.0\ndependencies: [{name: shop, version: 1.0.0}]\n")
	s.Run("helm", "package", "charts/shop", "-d", "outer/charts")
	s.Write("apps/prod.yaml", strings.Replace(testenv.ReadFile(t, s.Dir, "apps/prod.yaml"), "charts/shop", "outer", 1))
	e := start(t, s)
	e.Check("values/prod.yaml", "shop:\n  replicas: 5\n")
	contains(t, e.hover("values/prod.yaml", 1, 3), "How many pods run.", "shop-1.0.0.tgz!shop/values.yaml:3")

	found := e.places("definition", "values/prod.yaml", 1, 3)
	copied, isOnLine := strings.CutSuffix(strings.TrimPrefix(strings.Join(found, " "), "file://"), ":3")
	if !isOnLine || !strings.HasPrefix(copied, s.Getenv("HELM_CACHE_HOME")) || filepath.Base(copied) != "values.yaml" {
		t.Fatalf("the definition is %q", found)
	}
	lines := strings.Split(testenv.ReadFile(t, copied), "\n")
	info, err := os.Stat(copied)
	testenv.Check(t, err)
	if lines[2] != "replicas: 1" || strings.Contains(lines[0], "Kq7") || info.Mode() != 0o400 {
		t.Errorf("the copy has the mode %v and the lines %q", info.Mode(), lines)
	}
}

func TestCompletion(t *testing.T) {
	e := start(t, newRepository(t))
	release := e.saved("flux/base/release.yaml")
	for _, c := range []struct{ name, text, want string }{
		{"values/prod.yaml", "‸", "db hosts image replicas"},
		{"values/prod.yaml", "replicas: 5\nim‸", "db hosts image"},
		{"values/prod.yaml", "image:\n  ‸\n", "pullPolicy registry tag"}, // only a template has the registry
		{"values/prod.yaml", "hosts:\n  - name: a\n    ‸\n", "path"},
		{"values/prod.yaml", "hosts:\n- ‸\n", "name path"},
		{"values/prod.yaml", "replicas: ‸\n", ""},
		{"values/prod.yaml", "replicas: 5\n  ‸\n", ""},
		{"values/prod.yaml", "# ‸\n", ""},
		{"apps/staging.yaml", e.saved("apps/staging.yaml") + "          pu‸\n", "pullPolicy registry"},
		{"flux/edge/patch.yaml", e.saved("flux/edge/patch.yaml") + "    db:\n      ‸\n", "password"},
		{"flux/base/release.yaml", strings.Replace(release, "replicas: 3", "‸", 1), "db hosts image replicas"},
		{"flux/base/release.yaml", release + "  ‸\n", ""},
	} {
		before, after, _ := strings.Cut(c.text, "‸")
		e.Type(c.name, before+after)
		lines := strings.Split(before, "\n")
		if got := strings.Join(e.offers(c.name, len(lines)-1, len(lines[len(lines)-1])), " "); got != c.want {
			t.Errorf("%q in %s: got %q, want %q", c.text, c.name, got, c.want)
		}
	}
}

func TestCompletionFromASchemaWithItsComment(t *testing.T) {
	s := newRepository(t)
	s.Write("charts/shop/values.schema.json", `{"properties": {"image": {"properties": {"digest": {"type": "string"}}}}}`)
	e := start(t, s)
	e.Check("values/prod.yaml", "image:\n  ta\n")
	expect(t, e.offers("values/prod.yaml", 1, 4), "digest", "pullPolicy", "registry", "tag")
	var resolved string
	for _, item := range testenv.Decode[[]json.RawMessage](t, e.Ask("textDocument/completion", e.At("values/prod.yaml", 1, 4))) {
		resolved += e.Ask("completionItem/resolve", item)
	}
	contains(t, resolved, "The tag of the image.", "The schema asks for",
		`{"newText":"tag: ","range":{"end":{"character":4,"line":1},"start":{"character":2,"line":1}}}`)
}
