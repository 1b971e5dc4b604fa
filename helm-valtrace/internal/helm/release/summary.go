package release

import "fmt"

// Summary names a revision.
type Summary struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Status    string `json:"status"`
	Chart     string `json:"chart"`
}

func (r Summary) String() string {
	status := ""
	if r.Status != "deployed" {
		status = " (" + r.Status + ")"
	}
	return fmt.Sprintf("revision %d%s, chart %s", r.Revision, status, r.Chart)
}

// Summary is how a report names the release.
func (r *Release) Summary() Summary {
	return Summary{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, Status: r.Status, Chart: r.Chart.Label()}
}
