package helmfile

import (
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
)

// Seen lists the files beneath From that --helmfile would run, whatever their names.
func Seen(in *provider.Input) []string {
	all := &provider.Input{Workspace: in.Workspace, From: in.From, Exclude: in.Exclude, Helmfile: true}
	allowed, _ := helmfiles(all)
	return allowed
}
