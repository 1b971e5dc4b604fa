// Package setup proposes a repository's first .valtrace.yaml, and its CI step.
package setup

import (
	"context"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/integrations"
	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/workspace"
)

// The values of --ci.
const (
	GitHub = "github"
	GitLab = "gitlab"
)

// placeholder stands for the address of the Action, as in the manual.
const placeholder = "OWNER/kustz-valtrace@v0.1.0"

// Question asks for the files that a repository lacks.
type Question struct {
	// CI is GitHub, GitLab or "".
	CI     string
	DryRun bool
}

// Run writes those files, and never over one that exists. It fails if there is nothing left to write.
func (q Question) Run(ctx context.Context, s *session.Session, repo *repository.Repository) (Report, error) {
	r, w := Report{DryRun: q.DryRun, Files: []File{}, Found: []string{}, Unknown: []string{}}, repo.Workspace
	var kept diag.List
	add := func(name string, text func() (string, error)) error {
		if err := w.Check(name); err != nil {
			return err
		}
		// A listing has a link that leads nowhere, too.
		if slices.Contains(w.List(path.Dir(name)), path.Base(name)) {
			kept.Add(diag.Errorf(diag.InFile(name), "this file exists, and init overwrites nothing").
				Fix("edit it, or move it away and run init again"))
			r.Found = append(r.Found, name+" exists, and stays as it is.")
			return nil
		}
		made, err := text()
		r.Files = append(r.Files, File{Path: name, Text: made})
		return err
	}
	if err := add(config.FileName, func() (string, error) { return r.propose(ctx, s, repo) }); err != nil {
		return r, err
	}
	if name, text, unknown := q.step(w); name != "" {
		err := add(name, func() (string, error) {
			r.Unknown = append(r.Unknown, unknown)
			return text, nil
		})
		if err != nil {
			return r, err
		}
	}
	if len(r.Files) == 0 {
		return r, kept
	}
	return r, r.write(ctx, w)
}

// step returns the file for CI, and what its user has still to do.
func (q Question) step(w *workspace.Workspace) (name, text, unknown string) {
	const variables = "give the project the CI/CD variables VALTRACE_URL and VALTRACE_TOKEN."
	switch {
	case q.CI == GitHub:
		name = ".github/workflows/valtrace.yml"
		return name, integrations.GitHub, "Where your copy of the Action is. In " + name + ", replace " + placeholder + "."
	case q.CI == GitLab && w.Exists(".gitlab-ci.yml"):
		name = ".gitlab/valtrace.yml"
		return name, integrations.GitLab,
			"How your pipeline is laid out. Add " + name + " to include in .gitlab-ci.yml, and " + variables
	case q.CI == GitLab:
		return ".gitlab-ci.yml", integrations.GitLab, "Where your copy of valtrace is. So " + variables
	}
	return "", "", ""
}

func (r *Report) write(ctx context.Context, w *workspace.Workspace) error {
	var files []atomicfile.File
	for i, file := range r.Files {
		r.Files[i].Document = output.NewDocument(strings.TrimSuffix(file.Text, "\n"), nil)
		files = append(files, atomicfile.File{Path: w.OnDisk(file.Path), Data: []byte(file.Text)})
	}
	if r.DryRun {
		return nil
	}
	return atomicfile.WriteContext(ctx, files...)
}
