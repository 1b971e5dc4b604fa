// Command floor does only the work that is Helm's own, so that the benchmarks can tell it from ours.
//
// Each argument after the first is one release, as its chart and its values files with commas between them. It works on
// all cores, and loads each chart once. With merge it computes the values, with secrets it also runs the templates
// that name the kind Secret, and with template it runs them all.
package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/cli/values"
	templates "helm.sh/helm/v4/pkg/engine"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/ballast"
	"kustz-valtrace/shared/workers"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: floor merge|secrets|template CHART[,VALUES]...")
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	ballast.Keep()
}

func run(work string, releases []string) error {
	if len(releases) > 1 {
		defer ballast.ForManyRenders()()
	}
	var charts workers.Results[string, *chartv2.Chart]
	failures := make([]error, len(releases))
	ctx := workers.WithLimit(context.Background(), workers.DefaultLimit())
	_ = workers.Each(ctx, releases, func(i int, release string) { // nothing cancels it
		paths := strings.Split(release, ",")
		chart, chartErr := charts.Get(paths[0], func() (*chartv2.Chart, error) { return loader.Load(paths[0]) })
		user, userErr := (&values.Options{ValueFiles: paths[1:]}).MergeValues(nil)
		if failures[i] = errors.Join(chartErr, userErr); failures[i] == nil {
			failures[i] = do(ctx, work, copyFor(work, chart), user)
		}
	})
	return errors.Join(failures...)
}

// copyFor makes a chart that Helm may rewrite.
func copyFor(work string, chart *chartv2.Chart) *chartv2.Chart {
	copied := &chartv2.Chart{
		Metadata: engine.CopyMetadata(chart.Metadata), Values: chart.Values, Files: chart.Files,
		Templates: slices.DeleteFunc(slices.Clone(chart.Templates), func(file *common.File) bool {
			return work == "secrets" && !strings.Contains(file.Name, "/_") && !bytes.Contains(file.Data, []byte("kind: Secret"))
		}),
	}
	for _, sub := range chart.Dependencies() {
		copied.AddDependency(copyFor(work, sub))
	}
	return copied
}

func do(ctx context.Context, work string, chart *chartv2.Chart, user map[string]any) error {
	if err := chartutil.ProcessDependencies(chart, user); err != nil {
		return err
	}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(chart, user, common.ReleaseOptions{Name: "app"}, nil, true)
	if err == nil && work != "merge" {
		_, err = templates.Engine{}.RenderWithContext(ctx, chart, top)
	}
	return err
}
