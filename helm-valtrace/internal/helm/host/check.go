package host

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// probe prints the values in base64, which Helm's handling of manifests cannot disturb.
const probe = "values: {{ toJson .Values | b64enc | quote }}\n"

// Refusal is the binary's error on input that valtrace accepts.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Question is a command line of helm template.
type Question struct {
	Chart                 string
	ChartArgs, ValuesArgs []string
	// Engine opens the chart that the binary finds.
	Engine engine.Engine
	// Loaded stands for Chart if no command line can name it, as for a chart whose dependencies were added in memory.
	Loaded *engine.Chart
}

func (h Helm) chartOf(ctx context.Context, q Question, dir string) (*engine.Chart, error) {
	if q.Loaded != nil {
		return q.Loaded, nil
	}
	location, err := h.locate(ctx, q.Chart, q.ChartArgs, dir)
	if err != nil {
		return nil, err
	}
	return engine.Load(q.Engine, location, location, &source.Set{})
}

// Values asks the binary what it hands to the root chart's templates. It works on a copy, in dir, of the chart that
// the binary finds. The copy has no templates and no schemas, so that broken values can be checked too.
func (h Helm) Values(ctx context.Context, q Question, dir string) (map[string]any, error) {
	chart, err := h.chartOf(ctx, q, dir)
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "chart")
	err = errors.Join(writeBare(chart, dir), write(filepath.Join(dir, "templates", "values.yaml"), []byte(probe)))
	if err != nil {
		return nil, fmt.Errorf("copying the chart for --check-helm: %w", err)
	}
	out, err := h.command(ctx, append([]string{"template", "valtrace", dir}, q.ValuesArgs...)...).CombinedOutput()
	if err != nil {
		return nil, failure(ctx, err, out)
	}
	var tree map[string]any
	if match := probed.FindSubmatch(out); match != nil {
		text, err := base64.StdEncoding.DecodeString(string(match[1]))
		if err == nil && json.Unmarshal(text, &tree) == nil {
			return tree, nil
		}
	}
	return nil, diag.Errorf(diag.Origin{}, "the output of helm template does not hold the values").
		Fix("check that HELM_BIN names Helm itself")
}

var (
	// probed finds the probe among warnings, which Helm 3 also prints to standard output.
	probed = regexp.MustCompile(`(?m)^values: "([A-Za-z0-9+/=]+)"`)
	// errorLine leaves out the warnings before it, which quote values.
	errorLine = regexp.MustCompile(`(?m)^Error: (.*)`)
	anyURL    = regexp.MustCompile(`[a-z][a-z0-9+.-]*://[^\s"]+`)
)

// failure words a run of the binary that did not succeed.
func failure(ctx context.Context, err error, output []byte) error {
	match := errorLine.FindSubmatch(output)
	if match == nil || ctx.Err() != nil {
		return diag.Errorf(diag.Origin{}, "cannot run Helm for --check-helm: %v", err).
			Fix("put helm on the PATH, or name it in HELM_BIN")
	}
	return &Refusal{Message: anyURL.ReplaceAllStringFunc(string(match[1]), layer.Redact)}
}

// writeBare writes the files that decide values, byte for byte, so that the binary's own readers are checked too.
func writeBare(chart *engine.Chart, dir string) error {
	var problems []error
	for _, name := range []string{"Chart.yaml", "requirements.yaml", "values.yaml"} {
		data := chart.File(name)
		if name == "Chart.yaml" && chart.Metadata.KubeVersion != "" {
			var fields map[string]json.RawMessage
			problems = append(problems, yaml.Unmarshal(data, &fields))
			delete(fields, "kubeVersion")
			data, _ = json.Marshal(fields) // it was JSON a moment ago
		}
		if data != nil {
			problems = append(problems, write(filepath.Join(dir, name), data))
		}
	}
	for i, sub := range chart.Subcharts {
		problems = append(problems, writeBare(sub, filepath.Join(dir, "charts", strconv.Itoa(i))))
	}
	return errors.Join(problems...)
}

func write(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

// AsJSON passes values through JSON, as the binary's answer has been: text that is not UTF-8 changes on the way.
func AsJSON(tree map[string]any) map[string]any {
	var passed map[string]any
	if data, err := json.Marshal(tree); err != nil || json.Unmarshal(data, &passed) != nil {
		return tree
	}
	return passed
}
