package change

import (
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
)

// dependenciesToLend lists the archives in today's charts/, and the files of the folders there that git ignores,
// where they are the versions that a chart of the base asks for. above holds the charts on the way.
func (c *Change) dependenciesToLend(chart string, above []string) (names []string) {
	if slices.Contains(above, chart) {
		return nil
	}
	folder, today := path.Join(chart, "charts"), c.After.Workspace.WithPrivate()
	for _, d := range dependenciesOf(c.Before.Workspace, chart) {
		if source, isLocal := sourceOf(chart, d); isLocal {
			names = append(names, c.dependenciesToLend(source, append(slices.Clip(above), chart))...)
			// Its archive may hold today's edits under the old version.
			if !c.readChart(target.Chart{Reference: source, Local: true}).isSame {
				continue
			}
		}
		isOwnCopy := func(name string) bool {
			return (name == d.Name || isArchiveOf(d, name)) && c.inBase(path.Join(folder, name))
		}
		if slices.ContainsFunc(c.Before.Workspace.List(folder), isOwnCopy) {
			continue
		}
		for _, name := range today.List(folder) {
			if copied := path.Join(folder, name); isArchiveOf(d, name) {
				names = append(names, copied)
			} else if name == d.Name && c.isIgnoredCopy(d, copied) {
				files, _ := today.Walk(copied, nil) // the loader reports what is missing
				names = append(names, files...)
			}
		}
	}
	return names
}

func isArchiveOf(d dependency, name string) bool {
	version, isNamed := strings.CutPrefix(name, d.Name+"-")
	version, isArchive := strings.CutSuffix(version, ".tgz")
	return isNamed && isArchive && chartutil.IsCompatibleRange(d.Version, version)
}

// isIgnoredCopy is false for a folder that may be committed: the change may have vendored it in order to edit it.
func (c *Change) isIgnoredCopy(d dependency, folder string) bool {
	var metadata engine.Metadata
	name := path.Join(folder, "Chart.yaml")
	file, err := c.After.Workspace.WithPrivate().Read(name)
	return err == nil && yaml.Unmarshal(file.Data, &metadata) == nil &&
		chartutil.IsCompatibleRange(d.Version, metadata.Version) && c.After.Workspace.Ignores(name)
}
