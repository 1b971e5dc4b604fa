package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// ForReview returns the settings under which a change is reviewed. A change may add apps and rules to those of its
// base, and can take none away. All that decides a render is the base's. refused names what the change tries to alter.
func ForReview(base, change *Config) (settings *Config, refused []string) {
	merged := *change
	refuse := func(field string, items []string) {
		if len(items) > 0 {
			refused = append(refused, field+" "+strings.Join(items, ", "))
		}
	}
	merged.From = either(base.From, change.From)
	if len(change.From) > 0 {
		refuse("leaves out the paths", slices.DeleteFunc(orAll(base.From, "."), func(old string) bool {
			return slices.ContainsFunc(change.From, func(now string) bool { return workspace.Contains(now, old) })
		}))
	}
	merged.Apps = either(base.Apps, change.Apps)
	if len(change.Apps) > 0 {
		refuse("leaves out the apps", without(orAll(base.Apps, "*"), change.Apps))
	}
	excluded := without(change.Exclude, base.Exclude)
	merged.Exclude = without(change.Exclude, excluded)
	refuse("excludes", excluded)
	clusters, lost := clustersForReview(base.Clusters, change.Clusters)
	merged.Clusters = clusters
	refuse("alters or removes the clusters", lost)
	merged.Lint.DenySources = union(base.Lint.DenySources, change.Lint.DenySources)
	refuse("no longer denies", without(base.Lint.DenySources, change.Lint.DenySources))

	disabled := without(change.Lint.Disable, base.Lint.Disable)
	merged.Lint.Disable = without(change.Lint.Disable, disabled)
	refuse("disables", disabled)
	allowed := without(change.AllowUnchecked, base.AllowUnchecked)
	merged.AllowUnchecked = without(change.AllowUnchecked, allowed)
	refuse("allows unchecked", allowed)
	if leniency(change.Lint.FailOn) > leniency(base.Lint.FailOn) {
		merged.Lint.FailOn = base.Lint.FailOn
		refuse("sets failOn to", []string{cmp.Or(change.Lint.FailOn, string(diag.Warning))})
	}
	refuse("alters", merged.renderAs(base))
	return &merged, refused
}

// renderAs takes the settings that decide what is rendered and how, and returns the fields in which they differed.
func (c *Config) renderAs(base *Config) (altered []string) {
	for field, isSame := range map[string]bool{
		"charts":      slices.Equal(c.Charts, base.Charts),
		"offline":     c.Offline == base.Offline,
		"vars":        maps.Equal(c.Vars, base.Vars),
		"repoURLs":    slices.Equal(c.RepoURLs, base.RepoURLs),
		"helmMajor":   c.HelmMajor == base.HelmMajor,
		"kubeVersion": c.KubeVersion == base.KubeVersion,
		"apiVersions": slices.Equal(c.APIVersions, base.APIVersions),
	} {
		if !isSame {
			altered = append(altered, field)
		}
	}
	c.Charts, c.Offline, c.Vars, c.RepoURLs = base.Charts, base.Offline, base.Vars, base.RepoURLs
	c.HelmMajor, c.KubeVersion, c.APIVersions = base.HelmMajor, base.KubeVersion, base.APIVersions
	slices.Sort(altered)
	return altered
}

func leniency(failOn string) int {
	order := []diag.Severity{diag.Info, diag.Warning, diag.Error, diag.Never}
	return slices.Index(order, cmp.Or(diag.Severity(failOn), diag.Warning))
}

// either is union for two lists in which an empty one stands for everything.
func either(a, b []string) []string {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	return union(a, b)
}

func orAll(list []string, all string) []string {
	if len(list) == 0 {
		return []string{all}
	}
	return slices.Clone(list)
}

func union(a, b []string) []string { return slices.Concat(a, without(b, a)) }

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}
