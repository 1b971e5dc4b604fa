// Package project runs the stages from kustz.yml to built objects: merge, read, generate, lay out, build.
package project

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// Project is one app in one environment.
type Project struct {
	Env    string
	Spec   *spec.Spec
	Inputs *inputs.Inputs
	App    *generate.App
	// Findings holds all that is wrong so far.
	Findings diag.List
	// Layers lists the files that were merged, weakest first. It is nil unless one of them has extends.
	Layers []string
	// Unlisted is the reason why the app may be looked at in its environment, but not applied there. It may be nil.
	Unlisted *diag.Finding
	// KeepEncrypted lets Build leave the files of SOPS as they are, for the commands that must work without the key.
	KeepEncrypted bool

	secrets *secret.Collector
	// built is the bundle of the last build. trace goes through it when a line is first asked for.
	built *bundle.Bundle
	trace func() *kustomize.Trace
}

// Load does all but the build. Its error is for a config that cannot be read at all.
func Load(
	ctx context.Context, layers spec.Layers, files *workspace.Workspace, secrets *secret.Collector,
) (*Project, error) {
	config, err := spec.Load(layers, files, secrets)
	if err != nil {
		return nil, err
	}
	secrets.Publish(config.Spec.Name.Value, config.Spec.Namespace.Value)
	p := &Project{Env: layers.Env, Spec: &config.Spec, secrets: secrets}
	p.trace = sync.OnceValue(func() *kustomize.Trace { return p.newTrace(ctx, files.Files) })
	if config.Extended {
		p.Layers = config.Files
	}
	if p.Unlisted = config.Unlisted; p.Unlisted != nil {
		warning := *p.Unlisted
		warning.Severity = diag.Warning
		config.Findings.Add(&warning)
	}
	var read, generated diag.List
	p.Inputs, read = inputs.Read(ctx, p.Spec, files, secrets)
	p.App, generated = generate.Generate(p.Spec, p.Inputs)
	generated = slices.DeleteFunc(generated, func(f *diag.Finding) bool { return config.Refused(f.Key) })
	p.Findings = slices.Concat(config.Findings, read, generated).Sorted()
	return p, nil
}

// Secrets returns the collector that knows the app's secrets, for a stage that meets more of them.
func (p *Project) Secrets() *secret.Collector { return p.secrets }

// Bundle lays the app out for a folder. It lacks the corrections until the app has been built.
func (p *Project) Bundle(dir string) (*bundle.Bundle, error) {
	if err := p.Findings.Err(); err != nil {
		return nil, err
	}
	return bundle.New(p.Spec, p.Inputs, p.App, dir)
}

// Build returns what kustomize build prints for the rendered folder.
func (p *Project) Build(ctx context.Context) ([]byte, error) {
	if p.Inputs.Encrypted != nil && !p.KeepEncrypted {
		return p.buildDecrypted(ctx)
	}
	return p.buildCorrected(ctx)
}

func (p *Project) buildOnce(ctx context.Context) ([]byte, error) {
	b, err := p.Bundle("")
	if err != nil {
		return nil, err
	}
	p.built = b
	yaml, err := b.Build(ctx, 0)
	if err == nil {
		return yaml, nil
	}
	// kustomize's errors have no place, so the patches and components are taken back until the build passes.
	for i, step := range p.stepsFromLast() {
		_, without := b.Build(ctx, i+1)
		if without == nil {
			return nil, append(p.Findings,
				step.Errorf("kustomize", "kustomize cannot apply this %s: %s", step.noun, p.explain(err, step.secret)).
					Fix("compare its target and its fields with what kubectl kustz build prints without it"))
		}
		err = without
	}
	return nil, append(p.Findings, p.resourceError(err))
}

// step is a patch or a component.
type step struct {
	spec.Place
	noun   string
	secret bool
}

func (p *Project) stepsFromLast() []step {
	var steps []step
	for _, resource := range p.Inputs.Resources {
		if resource.Component {
			steps = append(steps, step{resource.Entry.Place, "component", resource.Secret})
		}
	}
	for _, patch := range p.Inputs.Patches {
		steps = append(steps, step{patch.Place, "patch", patch.Secret})
	}
	slices.Reverse(steps)
	return steps
}

// resourceError points at the resource that an error of kustomize's names, or else at them all.
func (p *Project) resourceError(err error) *diag.Finding {
	at, holdsSecret := p.Spec.Below("resources"), false
	for _, resource := range p.Inputs.Resources {
		holdsSecret = holdsSecret || resource.Secret
		if !resource.Component && strings.Contains(err.Error(), resource.Sources[0].Name) {
			at = resource.Entry.Place
		}
	}
	return at.Errorf("kustomize", "kustomize cannot build the app: %s", p.explain(err, holdsSecret)).
		Fix("check that each object is well formed, and that no two have the same kind and name")
}

// What kustomize wraps around a cause.
var noise = regexp.MustCompile(
	`(?s)^(?:accumulating resources: |accumulation err='|` +
		`accumulating components: |accumulateDirectory: "|recursed accumulation of path '[^']*': |` +
		`merging from generator &\{.*\}: |` +
		`trouble configuring builtin \w+ with config: \x60.*\x60: )+` +
		`|': must build at directory.*`)

// explain withholds an error that may quote a Secret in a spelling that is not known.
func (p *Project) explain(err error, holdsSecret bool) string {
	if holdsSecret && !p.secrets.Show {
		return "its message may quote a Secret, and --show-secrets prints it"
	}
	message := noise.ReplaceAllString(err.Error(), "")
	if unquoted, err := strconv.Unquote(`"` + message); err == nil { // a component's error comes in quotes
		return unquoted
	}
	return message
}

// Parse returns the objects of a build as the API server would read them.
func Parse(yaml []byte) ([]manifest.Object, error) {
	objects, err := manifest.Parse(yaml)
	for _, object := range objects {
		unfoldBase64(object)
	}
	return objects, err
}

// unfoldBase64 takes out the line breaks that kustomize puts into base64, as the API server does.
func unfoldBase64(object manifest.Object) {
	field := map[string]string{inputs.Secret: "data", inputs.ConfigMap: "binaryData"}[object.Text("kind")]
	data := object.Map(field)
	for key, value := range data {
		if text, ok := value.(string); ok {
			data[key] = strings.ReplaceAll(text, "\n", "")
		}
	}
}
