package release

import (
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Objects returns those of the release's manifest, which holds no hooks.
func (r *Release) Objects() ([]manifest.Object, error) {
	objects, err := manifest.Parse([]byte(r.Manifest))
	if err != nil {
		// The parser's message may quote the manifest.
		return nil, diag.Errorf(diag.Origin{}, "the manifest of revision %d of %s is not valid YAML", r.Revision, r.Name).
			Fix("helm get manifest shows it")
	}
	return objects, nil
}
