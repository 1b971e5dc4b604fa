package fetch

import "strings"

// IsAdded reports whether a chart lies in a repository of helm repo add that Helm reads without a getter plugin.
func (c *Client) IsAdded(reference, repoURL string) bool {
	repoURL, name := c.resolve(reference, repoURL)
	scheme, _, _ := strings.Cut(repoURL, "://")
	isAddress := strings.Contains(name, ":") // which Helm would ask in place of the repository
	return !isAddress && !isPlugin(scheme) && c.Repository(repoURL) != nil
}
