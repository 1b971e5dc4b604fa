package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

const baseFile = "name: shop\nlogLevel: info\npassword: hunter2-hunter2\nreplicaCount: 3\n"

func line(n int) diag.Origin { return diag.InFile("base.yaml").At(n, 1) }

func object(kind, name string, spec map[string]any) manifest.Object {
	return manifest.Object{"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": name}, "spec": spec}
}

func byKey(key string, at diag.Origin) objectdiff.CauseFinder {
	return func(manifest.ID, manifest.Field) []manifest.Cause {
		return []manifest.Cause{{Kind: manifest.ByValue, Key: key, Origin: at}}
	}
}

// changed is an app with one object, whose spec changes because of line 4.
func changed(id string, from, to map[string]any) review.App {
	pair := manifest.Pair{From: object("Deployment", id, from), To: object("Deployment", id, to)}
	objects := objectdiff.Compare([]manifest.Pair{pair}, byKey("replicaCount", line(4)))
	return review.App{ID: id, Change: values.Changed, Objects: objects}
}

func scaled(id string) review.App {
	return changed(id, map[string]any{"replicas": 2}, map[string]any{"replicas": 3})
}

func shop() review.Report {
	app := scaled("shop")
	gone := []manifest.Pair{{From: object("ConfigMap", "audit", nil)}}
	app.Objects = append(app.Objects, objectdiff.Compare(gone, byKey("audit.enabled", diag.InFile("main:base.yaml").At(9, 1)))...)
	app.Ineffective = []review.Ineffective{{Key: "logLevel", Origin: line(2), Reason: "is overridden at prod.yaml:7"}}
	return review.Report{Base: "main", Apps: []review.App{app}, Untouched: 2}
}

func printed(t *testing.T, format string, report review.Report) string {
	t.Helper()
	var files source.Set
	files.Add("base.yaml", []byte(baseFile))
	secrets := secret.Collector{Files: &files}
	formats := report.Formats()
	at := slices.IndexFunc(formats, func(f output.Format[review.Report]) bool { return f.Name == format })
	var out strings.Builder
	if err := output.Write(output.NewStream(&out, output.ColorNever), formats[at], secret.Redact(secrets.Freeze(), report)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestText(t *testing.T) {
	want := `2 objects change in 1 app. 2 apps are not touched.

shop  2 objects change
  Deployment/shop  spec.replicas  2 → 3  replicaCount  base.yaml:4
  ConfigMap/audit  removed               audit.enabled  main:base.yaml:9
  no effect here: logLevel (base.yaml:2) is overridden at prod.yaml:7
`
	if diff := cmp.Diff(want, printed(t, "text", shop())); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsStandAtTheEditedLines(t *testing.T) {
	want := `::notice file=base.yaml,line=2,col=1,title=no-effect::No effect in shop: logLevel is overridden at prod.yaml:7
::notice file=base.yaml,title=changes::main:base.yaml:9: This line changes 1 app:%0Ashop: ConfigMap/audit  removed
::notice file=base.yaml,line=4,col=1,title=changes::This line changes 1 app:%0Ashop: Deployment/shop  spec.replicas  2 → 3
2 objects change in 1 app. 2 apps are not touched.
`
	got := slices.Sorted(strings.Lines(printed(t, "github", shop())))
	if diff := cmp.Diff(slices.Sorted(strings.Lines(want)), got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUpgradeFoldsItsNoise(t *testing.T) {
	side := func(version string, replicas int) manifest.Object {
		side := object("Deployment", "shop", map[string]any{"replicas": replicas, "paused": version == "2"})
		side.Map("metadata")["labels"] = map[string]any{"helm.sh/chart": "shop-" + version}
		side.Map("metadata")["annotations"] = map[string]any{"checksum/config": "sum" + version}
		return side
	}
	causes := func(_ manifest.ID, field manifest.Field) []manifest.Cause {
		if field.String() != "spec.replicas" {
			return []manifest.Cause{{Kind: manifest.ByChart}}
		}
		return []manifest.Cause{{Kind: manifest.ByValue, Key: "replicas", Origin: diag.Origin{Kind: diag.Chart, Source: "values.yaml", Line: 1}}}
	}
	report := review.Report{Apps: []review.App{{
		ID: "shop", Change: values.Changed, Upgrade: &review.Upgrade{From: "shop-1", To: "shop-2"},
		Objects: objectdiff.Compare([]manifest.Pair{{From: side("1", 1), To: side("2", 2)}}, causes),
		Changes: []review.Value{
			{Change: values.Change{Key: "replicas", Change: values.Changed, From: 1, To: 2}, Cause: review.ByDefault},
			{Change: values.Change{Key: "idle", Change: values.Added, To: true}, Cause: review.ByDefault},
		},
	}}}
	want := `1 object changes in 1 app.

shop  1 object changes, shop-1 → shop-2
  Deployment/shop  spec.replicas  1 → 2  replicas  values.yaml:1

Also 1 field changed by the chart's templates, 2 changes of version labels and checksums and 1 changed default with no effect here. --all lists them.
`
	if diff := cmp.Diff(want, printed(t, "text", report)); diff != "" {
		t.Error(diff)
	}
	report.All = true
	for _, folded := range []string{"spec.paused", `helm\.sh/chart  shop-1 → shop-2`, "sum1 → sum2", "idle  (none) → true"} {
		if all := printed(t, "text", report); !strings.Contains(all, folded) {
			t.Errorf("--all lacks %q:\n%s", folded, all)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	var report review.Report
	for i := range 200 {
		from, to := map[string]any{"text": "a\nb\n"}, map[string]any{"text": strings.Repeat(fmt.Sprintf("##[line] %d\n", i), 60)}
		for j := range 10 {
			to[fmt.Sprint("field", j)] = i
		}
		app := changed(fmt.Sprint("app", i), from, to)
		app.Findings.Add(diag.Warnf(line(1), "finding %d %s", i, strings.Repeat("x.y ", 100)))
		report.Apps = append(report.Apps, app)
	}
	got := printed(t, "markdown", report)
	if len(got) > 65000 || len(got) < 55000 {
		t.Errorf("the comment has %d bytes", len(got))
	}
	if opened, closed := strings.Count(got, "<details>"), strings.Count(got, "</details>"); opened != closed {
		t.Errorf("%d parts are opened, and %d closed", opened, closed)
	}
	findings, changes := strings.Count(got, "- **warning**"), strings.Count(got, "| `Deployment/")
	if want := fmt.Sprintf("Left out to fit a comment: %d findings and %d changes.", 200-findings, 2200-changes); !strings.Contains(got, want) {
		t.Errorf("want %q at the end:\n%s", want, got[len(got)-300:])
	}
}

func TestAnUpgradeShowsTheImageThatFollowsItsAppVersion(t *testing.T) {
	side := func(image string) manifest.Object { return object("Pod", "shop", map[string]any{"image": image}) }
	byChart := func(manifest.ID, manifest.Field) []manifest.Cause { return []manifest.Cause{{Kind: manifest.ByChart}} }
	report := review.Report{Apps: []review.App{{
		ID: "shop", Change: values.Changed, Upgrade: &review.Upgrade{From: "shop-1", To: "shop-2"},
		Objects: objectdiff.Compare([]manifest.Pair{{From: side("shop:v2"), To: side("shop:v3")}}, byChart),
	}}}
	if got := printed(t, "text", report); !strings.Contains(got, "shop:v2 → shop:v3") {
		t.Error(got)
	}
}
