package session

import (
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
)

// learnUse finds the values that go only into a Secret, so that a command masks them whether it renders or not.
// The other templates run only if there is such a value to look for in them.
func (j *Job) learnUse(chart *provenance.Chart, user *layer.Stack) {
	if chart == nil || j.Secrets.Show {
		return
	}
	options := j.ownOptions()
	options.Lenient = true
	manifests, isWhole := engine.RenderSecrets(chart.Engine, chart.Chart, user.Values, options)
	if isWhole && !j.Secrets.MayLearn(manifests, user.Values) {
		return
	}
	if all, err := engine.RenderPinned(chart.Engine, chart.Chart, user.Values, options, engine.FirstSeed); err == nil {
		manifests = slices.Collect(maps.Values(all.Files))
	} else if !isWhole {
		for _, one := range user.Layers {
			j.Secrets.Suspect(one.Root.Tree())
		}
	}
	j.Secrets.LearnManifests(manifests, user.Values)
}
