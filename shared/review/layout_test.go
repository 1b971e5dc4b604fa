package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/workspace"
)

var forPeople = []string{"text", "markdown", "html"}

// fleet has twelve apps that get one image and one warning alike, and one of them scales too.
func fleet() review.Report {
	report := review.Report{Base: "main", Plugin: "helm valtrace"}
	for i := range 12 {
		id := fmt.Sprintf("app%02d", i)
		side := func(tag string, replicas int) manifest.Object {
			containers := []any{map[string]any{"name": id, "image": "web:" + tag}}
			pod := map[string]any{"spec": map[string]any{"containers": containers}}
			side := object("Deployment", id, map[string]any{"replicas": replicas, "template": pod})
			side["apiVersion"] = "apps/v1"
			return side
		}
		pairs := []manifest.Pair{{From: side("1", 1), To: side("2", 1+i/11)}}
		app := review.NewApp(true, true)
		app.ID, app.Objects = id, objectdiff.Compare(pairs, byKey("name", line(1)))
		app.Findings = risk.Judge(risk.Change{Pairs: pairs, Objects: app.Objects}).Risks
		app.Findings.Add(diag.Warnf(diag.InFile(id+".yaml").At(3, 1), "Deployment/%s is odd", id).Under("odd", ""))
		report.Apps = append(report.Apps, app)
	}
	return report
}

func TestWhatAppsShareIsToldOnce(t *testing.T) {
	want := `12 objects change in 12 apps, with 12 warnings.
12 workloads restart their pods.

app00.yaml:3:1: warning: Deployment/app00 is odd; likewise Deployment/app01, Deployment/app02, Deployment/app03 and 8 more [odd]
  also at: app01.yaml:3, app02.yaml:3, app03.yaml:3 and 8 more
  in: app00, app01, app02, app03 and 8 more apps

Images:
  web:1 → web:2  in app00, app01, app02 and 9 more

app00, app01, app02 and 9 more  have in common
  Deployment/app00 and 11 more  spec.template.spec.containers[*].image  web:1 → web:2  name  base.yaml:1

app11  1 object changes, partly as in other apps
  Deployment/app11  spec.replicas  1 → 2  name  base.yaml:1

helm valtrace help RULE explains a rule.
`
	if diff := cmp.Diff(want, printed(t, "text", fleet())); diff != "" {
		t.Error(diff)
	}
	for _, format := range forPeople {
		report := fleet()
		got := printed(t, format, report)
		if strings.Count(got, "web:1 → web:2") != 2 || strings.Count(got, "is odd") != 1 || strings.Contains(got, "pods-restart") {
			t.Errorf("the %s repeats itself:\n%s", format, got)
		}
		order := []int{strings.Index(got, "12 objects"), strings.Index(got, "is odd"), strings.Index(got, "Images"), strings.Index(got, "in common")}
		if order[0] < 0 || !slices.IsSorted(order) {
			t.Errorf("the %s has its parts at %v", format, order)
		}
		report.All = true
		got = printed(t, format, report)
		for _, text := range []string{"web:1 → web:2", "is odd", "pods-restart"} {
			if n := strings.Count(got, text); n < 12 {
				t.Errorf("with --all, the %s has %q %d times", format, text, n)
			}
		}
	}
}

func TestTwoRisksOfOneAppStayTwo(t *testing.T) {
	app := scaled("shop")
	for _, name := range []string{"orders", "users"} {
		app.Findings.Add(diag.Warnf(line(1), "PersistentVolumeClaim/%s is removed", name).Under(risk.ClaimRemoved, ""))
	}
	for _, apps := range [][]review.App{{app}, {app, scaled("other")}} {
		if got := printed(t, "text", review.Report{Apps: apps}); strings.Count(got, "[claim-removed]") != 2 {
			t.Error(got)
		}
	}
}

func TestOnlyLargeChangesAreFolded(t *testing.T) {
	if got := printed(t, "markdown", shop()); strings.Contains(got, "<details") || !strings.Contains(got, "`2 → 3`") {
		t.Error(got)
	}
	to := map[string]any{}
	for i := range 30 {
		to[fmt.Sprint("field", i)] = i
	}
	got := printed(t, "markdown", review.Report{Apps: []review.App{changed("large", map[string]any{}, to), scaled("small")}})
	if _, after, _ := strings.Cut(got, "</details>"); strings.Count(got, "<details") != 1 || !strings.Contains(after, "`2 → 3`") {
		t.Error(got)
	}
}

func TestWhatGoesStandsOut(t *testing.T) {
	report := shop()
	report.Apps[0].Objects[0].Outcome, report.Apps[0].Objects[1].Outcome = deploy.Pending, deploy.Deleted
	report.Apps = slices.Insert(report.Apps, 0, changed("calm", map[string]any{"a": 1}, map[string]any{"a": 2}))
	for _, format := range forPeople {
		got := printed(t, format, report)
		head, _, _ := strings.Cut(got, "ConfigMap/audit")
		if !strings.Contains(head, "1 object is deleted.") || !strings.Contains(head, "1 object is not deployed yet.") ||
			strings.Contains(head, "calm") {
			t.Error(got)
		}
	}
}

func TestThousandsOfUncheckedFilesTakeAFewLines(t *testing.T) {
	var files []review.Unchecked
	for file := range 2000 {
		for app := range 30 {
			reason := fmt.Sprintf("the set %d asks a server", file%50)
			files = append(files, review.Unchecked{File: fmt.Sprint(file, ".yaml"), App: fmt.Sprint("app", app), Reason: reason})
		}
	}
	var report review.Report
	report.Unchecked, report.Findings = review.NotChecked(files, nil)
	for format, most := range map[string]int{"text": 35, "markdown": 10, "github": 45} {
		got, _, _ := strings.Cut(printed(t, format, report), "<details>")
		if strings.Count(got, "\n") > most || !strings.Contains(got, "2000 changed files are not checked.") {
			t.Errorf("the %s has %d lines:\n%.3000s", format, strings.Count(got, "\n"), got)
		}
	}
}

func TestPlacesAreLinksAndNeverLocalPaths(t *testing.T) {
	report := shop()
	report.Pages = map[string]workspace.Permalink{"base.yaml": {URL: "https://example.com/blob/c1/base.yaml", Line: "#L"}}
	for i, name := range []string{"/home/ci/v1/db/values.yaml", "/home/ci/v2/db/templates/a.yaml", "/home/ci/db-1.tgz!db/values.yaml"} {
		at := diag.Origin{Kind: diag.Chart, Source: name, Line: 7}
		report.Apps[0].Findings.Add(diag.Warnf(at, "slip %d is overridden at %s", i, at))
	}
	for _, format := range forPeople {
		got := strings.ReplaceAll(printed(t, format, report), "<wbr>", "")
		for _, want := range []string{"…/v1/db/values.yaml:7", "…/v2/db/templates/a.yaml:7", "…/db-1.tgz!db/values.yaml:7"} {
			if strings.Contains(got, "/home") || !strings.Contains(got, want) {
				t.Errorf("want %s:\n%s", want, got)
			}
		}
		if strings.Contains(got, "https://example.com/blob/c1/base.yaml#L4") != (format != "text") || strings.Contains(got, "#L9\"") {
			t.Errorf("the links of the %s:\n%s", format, got)
		}
	}
}

func TestHTMLBreaksANameBetweenItsParts(t *testing.T) {
	if got := printed(t, "html", fleet()); !strings.Contains(got, "<td>Deployment/app00") {
		t.Error(got)
	}
	app := changed("shop", map[string]any{}, map[string]any{"revisionHistoryLimit": 1})
	if got := printed(t, "html", review.Report{Apps: []review.App{app}}); !strings.Contains(got, "spec.<wbr>revisionHistoryLimit<") {
		t.Error(got)
	}
}
