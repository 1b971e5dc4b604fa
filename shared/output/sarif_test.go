package output_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// written prints a report as a command does.
func written[Report any](t *testing.T, report Report, write func(Report, *output.Page)) string {
	t.Helper()
	var out strings.Builder
	stream, redacted := output.NewStream(&out, output.ColorNever), secret.Redact(new(secret.Collector).Freeze(), report)
	if err := output.Write(stream, output.Format[Report]{Print: write}, redacted); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEverySARIFResultHasAFileAndALine(t *testing.T) {
	chart := func(name string) diag.Origin { return diag.Origin{Kind: diag.Chart, Source: name, Line: 7} }
	remote, local := chart("repo/app!app/Chart.yaml"), diag.InFile("app/Chart.yaml")
	for _, test := range []struct {
		origin, fallback diag.Origin
		uri              string
		line             int
	}{
		{diag.InFile("./v.yaml").At(3, 0), local, "v.yaml", 3},
		{diag.InFile("v.yaml"), local, "v.yaml", 1},
		{chart("app/charts/db.tgz!db/values.yaml"), local, "app/charts/db.tgz", 1},
		{diag.InFile("secrets+age-import://env/prod.yaml").At(3, 1), local, "env/prod.yaml", 1},
		{diag.InFile("secrets://https://host/v.yaml"), local, "app/Chart.yaml", 1},
		{diag.Origin{Kind: diag.Set, Source: "--set a"}, local, "app/Chart.yaml", 1},
		{diag.InFile("https://host/v.yaml").At(3, 1), local, "app/Chart.yaml", 1},
		{diag.InFile("<stdin>").At(3, 1), local, "app/Chart.yaml", 1},
		{diag.InFile("/dev/fd/63").At(3, 1), local, "app/Chart.yaml", 1},
		{chart("repo/app!app/charts/db.tgz!db/values.yaml"), local, "app/Chart.yaml", 1},
		{diag.Origin{}, remote, "command-line", 1},
	} {
		log := written(t, diag.List{diag.Errorf(test.origin, "wrong")}, func(findings diag.List, p *output.Page) {
			p.SARIF("tool", nil, findings, remote, test.fallback)
		})
		want := fmt.Sprintf(`{"uri":%q},"region":{"startLine":%d}`, test.uri, test.line)
		if !strings.Contains(strings.Join(strings.Fields(log), ""), want) {
			t.Errorf("%s: no %s in %s", test.origin, want, log)
		}
	}
}
