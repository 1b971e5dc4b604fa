// Command floor does only the work that is Helm's own, so that the benchmarks can tell it from ours.
//
// Each argument after the first is one release, as its chart and its values files with commas between them.
// With merge it computes their values, and with template it renders them, on all cores and loading each chart once.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli/values"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/ballast"
	"kustz-valtrace/shared/workers"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: floor merge|template CHART[,VALUES]...")
	}
	if err := run(os.Args[1] == "template", os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	ballast.Keep()
}

func run(renders bool, releases []string) error {
	defer ballast.ForManyRenders()()
	var charts workers.Results[string, *engine.Chart]
	helm, failures := engine.New(4), make([]error, len(releases))
	ctx := workers.WithLimit(context.Background(), workers.DefaultLimit())
	_ = workers.Each(ctx, releases, func(i int, release string) { // nothing cancels it
		paths := strings.Split(release, ",")
		chart, chartErr := charts.Get(paths[0], func() (*engine.Chart, error) { return load(paths[0]) })
		user, userErr := (&values.Options{ValueFiles: paths[1:]}).MergeValues(nil)
		switch failures[i] = errors.Join(chartErr, userErr); {
		case failures[i] != nil:
		case renders:
			_, failures[i] = helm.Template(chart, user, engine.RenderOptions{Name: "app", KubeVersion: "1.34.0"})
		default:
			_, failures[i] = helm.Compute(chart, user)
		}
	})
	return errors.Join(failures...)
}

func load(path string) (*engine.Chart, error) {
	chart, err := loader.Load(path)
	if err != nil {
		return nil, err
	}
	return engine.FromSDK(chart), nil
}
