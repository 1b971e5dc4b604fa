package lint

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

const (
	staleRule = "stale-dependency"
	update    = "run helm dependency update"
)

// dependencies applies stale-dependency and lock, which need no values.
func (l *linter) dependencies() {
	if !l.Deployed {
		l.findings = staleDependencies(cmp.Or(l.Workspace, workspace.Current()), l.Chart)
	}
}

func inArchive(chart *provenance.Chart) bool { return strings.Contains(chart.Prefix, "!") }

func staleDependencies(w *workspace.Workspace, chart *provenance.Chart) diag.List {
	findings := chart.Missing()
	for _, parent := range chart.All() {
		findings = append(findings, copies(parent)...)
	}
	// In an archive there is no source to compare with, and no lock to repair.
	if inArchive(chart) {
		return findings
	}
	for _, dependency := range chart.Metadata.Dependencies {
		findings = append(findings, againstSource(w, chart, dependency)...)
	}
	return append(findings, lock(chart.Chart)...)
}

func named(parent *engine.Chart, name string) []*engine.Chart {
	return slices.DeleteFunc(slices.Clone(parent.Subcharts), func(sub *engine.Chart) bool {
		return sub.Metadata.Name != name
	})
}

// copies checks the versions in charts/ against those that Chart.yaml asks for.
func copies(parent *engine.Chart) diag.List {
	var findings diag.List
	wanted := parent.Metadata.Dependencies
	for _, dependency := range wanted {
		have := named(parent, dependency.Name)
		versionMatters := dependency.Version != "" || dependency.Alias != ""
		if len(have) > 0 && parent.Resolve(dependency) == nil && versionMatters {
			findings.Add(diag.Warnf(parent.DependencyOrigin(dependency, "version"),
				"charts/ holds %s, which is not in the range %q; Helm renders it all the same, without any alias",
				have[0].Label(), dependency.Version).Under(staleRule, "").Fix(update))
		}
	}
	for _, sub := range parent.Subcharts {
		have := named(parent, sub.Metadata.Name)
		taken := func(c *engine.Chart) bool {
			return slices.ContainsFunc(wanted, func(d *engine.Dependency) bool { return parent.Resolve(d) == c })
		}
		if len(have) < 2 || taken(sub) || sub == have[0] && !slices.ContainsFunc(have, taken) {
			continue
		}
		other := have[max(0, slices.IndexFunc(have, taken))]
		findings.Add(diag.Warnf(sub.Origin("Chart.yaml"),
			"charts/ holds %s beside %s, and Helm may use either one's defaults and templates", sub.Label(), other.Label()).
			Under(staleRule, "").See(other.Origin("Chart.yaml"), "the other copy").
			Fix("delete the one that is left over"))
	}
	return findings
}

// againstSource compares a copy in charts/ with the folder that it was packaged from.
func againstSource(w *workspace.Workspace, chart *provenance.Chart, dependency *engine.Dependency) diag.List {
	dir, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	have := named(chart.Chart, dependency.Name)
	if !isLocal || len(have) == 0 {
		return nil
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(chart.Prefix, dir)
	}
	at := chart.DependencyOrigin(dependency, "repository")
	original, err := engine.LoadIn(chart.Engine, w, dir, dir)
	if err != nil {
		finding := diag.Warnf(at, "there is no chart that loads at %s, so charts/ cannot be compared with it", dir).
			Under(staleRule, "").Fix("check the path")
		finding.Severity = diag.Info
		return diag.List{finding}
	}
	copied := have[max(0, slices.Index(have, chart.Resolve(dependency)))]
	if changed := changedFiles(original, copied); len(changed) > 0 {
		return diag.List{diag.Warnf(at, "Helm uses the copy of %s in charts/, and the folder %s has changed: %s",
			dependency.Name, dir, some(changed)).Under(staleRule, "").Fix(update)}
	}
	return nil
}

// changedFiles compares what decides a render. helm package rewrites Chart.yaml, and unpacks the subcharts.
func changedFiles(a, b *engine.Chart) []string {
	contents := func(chart *engine.Chart) map[string][]byte {
		files := map[string][]byte{}
		for _, part := range chart.All() {
			prefix := ""
			if part != chart {
				prefix = "charts/" + part.Metadata.Name + "/"
			}
			files[prefix+"Chart.yaml"], _ = json.Marshal(part.Metadata) // it came from YAML
			files[prefix+"values.yaml"] = part.File("values.yaml")
			files[prefix+"values.schema.json"] = part.Schema
			for _, file := range slices.Concat(part.Templates, part.Files) {
				files[prefix+file.Name] = file.Data
			}
		}
		return files
	}
	first, second := contents(a), contents(b)
	all := maps.Clone(first)
	maps.Copy(all, second)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return bytes.Equal(first[name], second[name])
	})
}

func lock(chart *engine.Chart) diag.List {
	wanted := chart.Metadata.Dependencies
	i := slices.IndexFunc(wanted, func(d *engine.Dependency) bool { return d.Repository != "" })
	if chart.Lock == nil && i >= 0 {
		at := chart.DependencyOrigin(wanted[i], "version")
		return diag.List{diag.Warnf(at, "there is no Chart.lock, so the next build may take other versions").
			Under("lock", "").Fix(update + ", and commit Chart.lock")}
	}
	if chart.Lock == nil {
		return nil
	}
	var findings diag.List
	for _, dependency := range wanted {
		at := chart.DependencyOrigin(dependency, "version")
		have := named(chart, dependency.Name)
		locked := lockedFor(dependency, chart.Lock.Dependencies)
		if locked == nil {
			findings.Add(diag.Warnf(at, "Chart.lock has no version of %s in the range %q",
				dependency.Name, dependency.Version).Under("lock", "").Fix(update))
			continue
		}
		isLocked := func(sub *engine.Chart) bool { return sub.Satisfies(locked) }
		if len(have) > 0 && locked.Version != "" && !slices.ContainsFunc(have, isLocked) {
			findings.Add(diag.Warnf(at, "Chart.lock has %s %s, and charts/ holds %s",
				dependency.Name, locked.Version, have[0].Metadata.Version).
				Under("lock", "").Fix("run helm dependency build to follow the lock, or helm dependency update to move it"))
		}
	}
	if len(findings) == 0 && !digestHolds(chart) {
		findings.Add(diag.Warnf(chart.Origin("Chart.lock"),
			"the dependencies in Chart.yaml have changed since this was written, so helm dependency build refuses it").
			Under("lock", "").Fix(update))
	}
	return findings
}

// lockedFor returns the entry of Chart.lock that answers a dependency, or nil.
func lockedFor(dependency *engine.Dependency, locks []*engine.Dependency) *engine.Dependency {
	wanted := dependency.Version
	for _, locked := range locks {
		if locked == nil || locked.Name != dependency.Name {
			continue
		}
		if wanted == "" || wanted == locked.Version || chartutil.IsCompatibleRange(wanted, locked.Version) {
			return locked
		}
	}
	return nil
}

// digestHolds repeats the check of helm dependency build, which is not in the SDK. It passes what only Helm can check:
// old charts, and repositories that are named by an alias.
func digestHolds(chart *engine.Chart) bool {
	aliased := func(d *engine.Dependency) bool {
		return strings.HasPrefix(d.Repository, "@") || strings.HasPrefix(d.Repository, "alias:")
	}
	if chart.Metadata.APIVersion == "v1" || slices.ContainsFunc(chart.Metadata.Dependencies, aliased) {
		return true
	}
	data, err := json.Marshal([2][]*engine.Dependency{chart.Metadata.Dependencies, chart.Lock.Dependencies})
	return err == nil && chart.Lock.Digest == fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
