package host

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"

	"kustz-valtrace/shared/diag"
)

// chartPath matches the line in which Helm 3 or Helm 4 logs where it has found a chart.
var chartPath = regexp.MustCompile(`(?m)(?:\[debug\] CHART PATH: |msg="Chart path" path=)(.*?)\r?$`)

// locate has the binary find a chart, given the chart flags in args, and returns its path. dir is for scratch.
// helm pull would not do: it follows other rules than helm template.
func (h Helm) locate(ctx context.Context, reference string, args []string, dir string) (string, error) {
	// A file that is missing stops Helm right after it has found the chart, before it renders or reads a schema.
	stop := "--set-file=stop=" + filepath.ToSlash(filepath.Join(dir, "missing"))
	args = append(append([]string{"template", "--debug", stop}, args...), "--", "valtrace", reference)
	log, err := h.command(ctx, args...).CombinedOutput()
	if path := loggedPath(log); path != "" {
		return path, nil
	}
	if err == nil {
		return "", diag.Errorf(diag.Origin{}, "helm template does not say where it finds the chart").
			Fix("check that HELM_BIN names Helm itself")
	}
	return "", failure(ctx, err, log)
}

func loggedPath(log []byte) string {
	match := chartPath.FindSubmatch(log)
	if match == nil {
		return ""
	}
	if path, err := strconv.Unquote(string(match[1])); err == nil {
		return path
	}
	return string(match[1])
}
