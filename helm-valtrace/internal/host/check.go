package host

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/shared/diag"
)

// probe prints the values in base64, which Helm's handling of manifests cannot disturb.
const probe = "values: {{ toJson .Values | b64enc | quote }}\n"

// Refusal is the binary's error on input that valtrace accepts.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Values asks the binary what it hands to the root chart's templates, given the values flags in args.
// It works on a copy of the chart in dir with no templates and no schemas, so that broken values can be checked too.
func (h Helm) Values(ctx context.Context, chart *engine.Chart, args []string, dir string) (map[string]any, error) {
	dir = filepath.Join(dir, "chart")
	if err := errors.Join(writeBare(chart, dir), write(filepath.Join(dir, "templates", "values.yaml"), []byte(probe))); err != nil {
		return nil, fmt.Errorf("copying the chart for --check-helm: %w", err)
	}
	out, err := h.command(ctx, append([]string{"template", "valtrace", dir}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		// Only the error: the warnings before it quote values.
		_, message, _ := bytes.Cut(exit.Stderr, []byte("Error: "))
		message, _, _ = bytes.Cut(message, []byte("\n"))
		return nil, &Refusal{Message: string(message)}
	}
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot run Helm for --check-helm: %v", err).Fix("put helm on the PATH, or name it in HELM_BIN")
	}
	var document struct{ Values string }
	var tree map[string]any
	err = yaml.Unmarshal(out, &document)
	text, decodeErr := base64.StdEncoding.DecodeString(document.Values)
	if errors.Join(err, decodeErr, json.Unmarshal(text, &tree)) != nil {
		return nil, diag.Errorf(diag.Origin{}, "the output of helm template does not hold the values").Fix("check that HELM_BIN names Helm itself")
	}
	return tree, nil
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
