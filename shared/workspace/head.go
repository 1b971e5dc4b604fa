package workspace

import "context"

// GitHead returns the id of the commit that is checked out in a repository, or "" if it has none yet.
func GitHead(ctx context.Context, root string) string {
	id, _ := git(ctx, root, nil, "rev-parse", "--verify", "--quiet", "HEAD") // which prints nothing when it fails
	return id
}
