package release

import (
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// learnSecrets records the release's values, and the Secrets that they were rendered into.
func (r *Release) learnSecrets(secrets *secret.Collector) {
	secrets.Publish(r.Name, r.Namespace, r.Chart.Metadata.Name)
	// After --reuse-values the stored defaults repeat the user's values, which are not public for that.
	defaults := r.Chart.Values
	values.Walk(r.User, func(path values.Path, value any) {
		if stored, _ := values.Lookup(defaults, path); r.Revision > 1 && stored != nil && values.Equal(stored, value) {
			defaults = values.Without(defaults, path)
		}
	})
	secrets.PublishDefaults(defaults)
	for _, template := range r.Chart.Templates {
		secrets.PublishFile(template.Data)
	}
	secrets.Learn(nil, r.User)
	secrets.Learn(nil, r.Chart.Values)
	secrets.LearnManifests(append([]string{r.Manifest}, r.Hooks...), r.User)
}
