package flux

import (
	"path"
	"regexp"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
)

var (
	takesInputs = regexp.MustCompile(`\b(?:values|substitute)From\b`)
	givenName   = regexp.MustCompile(`\bname["']?: *["']?([\w.-]+)`)
)

// leaveNamedInputs covers the ConfigMaps and Secrets from which the unknown objects of a build may take values or
// variables. A release that is in the cluster already follows them, even while its Kustomization fails.
func (c *cluster) leaveNamedInputs(b *build) {
	var names []string
	for _, name := range c.filesOf(b) {
		if file, err := c.Workspace.ReadRaw(name); err == nil && takesInputs.Match(file.Data) {
			for _, match := range givenName.FindAllStringSubmatch(file.Text(), -1) {
				names = append(names, match[1])
			}
		}
	}
	for _, name := range lists.Unique(names) {
		for _, kind := range []string{kindConfigMap, kindSecret} {
			for _, o := range c.objects.named(kind, name) {
				c.Leave(target.Gap{
					App: c.appOf(b), Reason: kind + "/" + name + " may give values to an object that is not known",
					Declared: provider.Only(sops.Content(o.Node), "data", "stringData"), OnlyEdits: true, HidesApps: true,
				})
			}
		}
	}
}

// filesOf lists those in which the objects of a build are written, without building it.
func (c *cluster) filesOf(b *build) []string {
	if b.isSet() {
		return []string{b.of.Origin.Source}
	}
	files := kustomize.Inputs(c.Workspace, b.request.Dir)
	for _, item := range b.request.Overlay.ItemsAt("resources") { // of a folder without a kustomization
		name := path.Join(b.request.Dir, item.Text)
		files = append(append(files, name), kustomize.Inputs(c.Workspace, name)...)
	}
	return files
}
