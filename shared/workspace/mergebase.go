package workspace

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
)

// MergeBase returns the commit at which HEAD branched off from ref, in the repository that holds dir.
// Its error names the command that fetches what is missing.
func MergeBase(ctx context.Context, dir, ref string) (string, error) {
	if !strings.HasPrefix(ref, "-") {
		if commit, err := git(ctx, dir, nil, "merge-base", "HEAD", ref); err == nil {
			return commit, nil
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", explainNoMergeBase(ctx, dir, ref)
}

// DefaultBranch returns the remote's default branch as this clone knows it, such as origin/main, or "".
// It connects to nothing. A clone that was made by fetching has no record of it, so there only one of main and master
// may exist.
func DefaultBranch(ctx context.Context, dir string) string {
	remote, _ := splitRemote(ctx, dir, "")
	if head, err := git(ctx, dir, nil, "symbolic-ref", "--quiet", "refs/remotes/"+remote+"/HEAD"); err == nil {
		return strings.TrimPrefix(head, "refs/remotes/")
	}
	usual := slices.DeleteFunc([]string{remote + "/main", remote + "/master"}, func(ref string) bool {
		return !hasCommit(ctx, dir, "refs/remotes/"+ref)
	})
	if len(usual) != 1 {
		return ""
	}
	return usual[0]
}

func explainNoMergeBase(ctx context.Context, dir, ref string) error {
	shallow, err := git(ctx, dir, nil, "rev-parse", "--is-shallow-repository")
	isShallow := shallow == "true"
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return diag.Errorf(diag.Origin{}, "--base needs git, which is not on the PATH").Fix("install git")
	case err != nil:
		return diag.Errorf(diag.Origin{}, "--base needs a git repository, and git says: %v", err).
			Fix("run it on files that are in a clone")
	case !hasCommit(ctx, dir, "HEAD"):
		return diag.Errorf(diag.Origin{}, "this branch has no commit yet, so it has no base").Fix("commit the files first")
	case !hasCommit(ctx, dir, ref):
		return explainMissingRef(ctx, dir, ref, isShallow)
	case isShallow:
		remote, _ := splitRemote(ctx, dir, ref)
		return diag.Errorf(diag.Origin{}, "this clone is shallow, and ends before HEAD branches off from %s", ref).
			Fix("run: git fetch --unshallow %s\n%s", remote, fullClone)
	}
	return diag.Errorf(diag.Origin{}, "HEAD and %s have no commit in common", ref).
		Fix("name the branch that this one started from")
}

const fullClone = "in CI, set fetch-depth: 0 on GitHub, or GIT_DEPTH: 0 on GitLab"

var (
	// branchName holds nothing that a shell or a refspec would take for its own.
	branchName = regexp.MustCompile(`^\w[\w./-]*$`)
	commitID   = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
)

func explainMissingRef(ctx context.Context, dir, ref string, isShallow bool) error {
	finding := diag.Errorf(diag.Origin{}, "git has no branch, tag or commit %s", ref)
	remote, branch := splitRemote(ctx, dir, ref)
	tracking := remote + "/" + branch
	fetch := "git fetch " + remote
	if isShallow {
		fetch = "git fetch --unshallow " + remote
	}
	names, _ := git(ctx, dir, nil, "for-each-ref", "--format=%(refname:short)") // without them there is no suggestion
	near, isNear := diag.Nearest(ref, strings.Fields(names))
	switch {
	case hasCommit(ctx, dir, tracking):
		return finding.Fix("write --base %s", tracking)
	case commitID.MatchString(ref):
		return finding.Fix("run: %s %s", fetch, ref)
	case !branchName.MatchString(ref) && isShallow:
		return finding.Fix("this clone is shallow, so run: %s\n%s", fetch, fullClone)
	case !branchName.MatchString(ref):
		return finding.Fix("check its name")
	case isNear && !isShallow:
		return finding.Fix("did you mean %s?", near)
	case ref == tracking:
		return finding.Fix("run: %s %s:refs/remotes/%s", fetch, branch, tracking)
	}
	return finding.Fix("run: %s %s:%[2]s", fetch, branch)
}

func hasCommit(ctx context.Context, dir, ref string) bool {
	_, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	return err == nil
}

// splitRemote returns the remote that a ref would come from, and its name there.
func splitRemote(ctx context.Context, dir, ref string) (remote, branch string) {
	listed, _ := git(ctx, dir, nil, "remote") // a repository may have none
	remotes := strings.Fields(listed)
	if remote, branch, ok := strings.Cut(ref, "/"); ok && slices.Contains(remotes, remote) {
		return remote, branch
	}
	if len(remotes) == 0 || slices.Contains(remotes, "origin") {
		return "origin", ref
	}
	return remotes[0], ref
}
