package helmfile

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// project is one helmfile, with those that it includes.
type project struct {
	*provider.Input
	// Workspace has the files that git ignores too, as helmfile sees them.
	Workspace *workspace.Workspace
	// dir holds the files on disk, where helmfile can read them.
	dir, file string
	states    []*state
	// secrets are the environment's secret values, which a template may put anywhere.
	secrets []string
	// embedded holds the builds with --embed-values, by their selectors. A failed one is nil.
	embedded map[string][]*state
	builder  *kustomize.Builder
}

// state is one file as helmfile build prints it. Its origins mean nothing; those of template do.
type state struct {
	*values.Node
	file     string
	template *template
}

func (s *state) resolve(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(path.Dir(s.file), name)
}

func load(ctx context.Context, in *provider.Input, dir, name string) (*project, error) {
	p := &project{Input: in, Workspace: in.Workspace.WithPrivate(), dir: dir, file: name, embedded: map[string][]*state{}}
	p.builder = kustomize.Fetching(p.Workspace, in.Remotes)
	var err error
	if p.states, err = p.build(ctx); err != nil {
		return nil, err
	}
	for _, s := range p.states {
		s.template = readTemplate(in.Workspace, s.file)
		p.secrets = append(p.secrets, p.environmentSecrets(s)...)
	}
	return p, nil
}

const sourceComment = "---\n#  Source: "

func (p *project) build(ctx context.Context, flags ...string) ([]*state, error) {
	if err := p.Workspace.Check(p.file); err != nil {
		return nil, err
	}
	p.Workspace.Bypass()
	onDisk := filepath.Join(p.dir, p.file)
	cmd := exec.CommandContext(ctx, "helmfile", append([]string{"build", "--file", onDisk}, flags...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, os.Environ(), time.Second
	if p.Offline {
		// The first keeps it from pulling charts, and the second from remote files and the commands of templates.
		cmd.Args = append(cmd.Args, "--chart", "offline/offline")
		cmd.Env = append(cmd.Env, "HELMFILE_DISABLE_INSECURE_FEATURES=true")
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, p.explain(err)
	}
	var states []*state
	for _, part := range strings.Split("\n"+string(output), "\n"+sourceComment)[1:] {
		file, text, _ := strings.Cut(part, "\n")
		root, err := provider.ReadYAML(source.Span{Data: []byte(text + "\n")})
		if err != nil {
			return nil, diag.Errorf(diag.InFile(p.file), "what helmfile build prints cannot be read").
				Under(ruleFailed, "")
		}
		states = append(states, &state{Node: root, file: p.Workspace.Name(strings.Replace(file, p.dir, p.Workspace.Dir, 1))})
	}
	return states, nil
}

// safeCause finds the messages of helmfile's that hold no value. Its others quote rendered text.
var safeCause = regexp.MustCompile("required env var `\\w+` is not set|no releases found that matches|" +
	`environment "[\w.-]+" is not defined|map has no entry for key "[\w.-]+"|field \w+ not found|` +
	`HELMFILE_DISABLE_INSECURE_FEATURES is active|remote sources are disabled`)

func (p *project) explain(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return diag.Errorf(diag.InFile(p.file), "cannot run helmfile: %v", err).
			Under(ruleFailed, "").
			Fix("install helmfile on the PATH")
	}
	finding := diag.Errorf(diag.InFile(p.file), "helmfile build fails").
		Under(ruleFailed, "").
		Fix("run helmfile build --file %s for its whole message; HELMFILE_ENVIRONMENT chooses the environment", p.file)
	if cause := safeCause.Find(exit.Stderr); cause != nil {
		finding.Message += ": " + string(cause)
	}
	if strings.Contains(finding.Message, "INSECURE") || strings.Contains(finding.Message, "remote sources") {
		finding.Fix("--offline switches off helmfile's remote files, exec, readFile and readDir; run without it")
	}
	return finding
}

// rendered returns a release with the content of its values files in place of their names, or nil.
// One broken release fails the whole build, so then it is built alone.
func (p *project) rendered(ctx context.Context, s *state, release *values.Node) *values.Node {
	for _, selector := range []string{"", "name=" + release.TextAt("name")} {
		states, isKnown := p.embedded[selector]
		if !isKnown {
			flags := []string{"--embed-values"}
			if selector != "" {
				flags = append(flags, "--selector", selector)
			}
			if !p.Offline || !p.usesBackends(selector) {
				states, _ = p.build(ctx, flags...) // the caller says that the layer cannot be read
			}
			p.embedded[selector] = states
		}
		for _, other := range states {
			for _, candidate := range other.ItemsAt("releases") {
				if other.file == s.file && identity(candidate) == identity(release) {
					return candidate
				}
			}
		}
	}
	return nil
}

func identity(release *values.Node) string {
	return path.Join(release.TextAt("kubeContext"), release.TextAt("namespace"), release.TextAt("name"))
}
