package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/dump"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// The parts of a chart that have one shape in both majors.
type (
	// Metadata is Chart.yaml.
	Metadata = chartv2.Metadata
	// Dependency is one of its dependencies.
	Dependency = chartv2.Dependency
	// File is a file in a chart.
	File = common.File
)

// Chart is a loaded chart. Helm rewrites the charts that it works on, so each run gets a fresh copy of this.
type Chart struct {
	Metadata  *Metadata
	Lock      *chartv2.Lock
	Values    map[string]any
	Schema    []byte
	Templates []*File
	// Files are those that templates read through .Files.
	Files []*File
	// Raw is every file, the subcharts' included.
	Raw       []*File
	Subcharts []*Chart
	// Prefix goes before a file's name to make the path that the user would open.
	Prefix string

	// cache holds the parsed templates for all renders of the chart and its copies. It may be nil.
	cache *replay.Cache
	roles *workers.Memo[*File, role]
}

// Label is name-version, as Helm prints it.
func (c *Chart) Label() string { return c.Metadata.Name + "-" + c.Metadata.Version }

// Origin is the place of one of the chart's files.
func (c *Chart) Origin(name string) diag.Origin {
	return diag.Origin{Kind: diag.Chart, Source: c.Prefix + name}
}

// File returns the content of a file, or nil.
func (c *Chart) File(name string) []byte {
	if i := slices.IndexFunc(c.Raw, func(f *File) bool { return f.Name == name }); i >= 0 {
		return c.Raw[i].Data
	}
	return nil
}

// Syntax returns one of the chart's files as it is written. The trees are shared, and must not be changed.
func (c *Chart) Syntax(file *File) (replay.Trees, error) {
	return cmp.Or(c.cache, &replay.Cache{}).Syntax(file)
}

// All lists the chart and its subcharts at every depth, parents first.
func (c *Chart) All() []*Chart {
	return append([]*Chart{c}, lists.FlatMap(c.Subcharts, (*Chart).All)...)
}

// Digest sums up all that the templates can see of the chart and its subcharts.
func (c *Chart) Digest() string {
	sum := sha256.New()
	for _, part := range c.All() {
		_, _ = fmt.Fprintln(sum, dump.ForHash(part.Metadata), len(part.Raw), len(part.Subcharts)) // a hash takes all
		for _, file := range part.Raw {
			_, _ = fmt.Fprintf(sum, "%q %x\n", file.Name, sha256.Sum256(file.Data))
		}
	}
	return string(sum.Sum(nil))
}

// Map copies the tree of charts, and calls edit with each original and its copy.
func (c *Chart) Map(edit func(original, copied *Chart)) *Chart {
	copied := *c
	copied.Subcharts = lists.Map(c.Subcharts, func(sub *Chart) *Chart { return sub.Map(edit) })
	edit(c, &copied)
	return &copied
}

// Satisfies reports whether Helm takes this chart for a dependency.
func (c *Chart) Satisfies(dependency *Dependency) bool {
	return c.Metadata.Name == dependency.Name && chartutil.IsCompatibleRange(dependency.Version, c.Metadata.Version)
}

// Resolve returns the subchart that Helm takes for a dependency, or nil.
func (c *Chart) Resolve(dependency *Dependency) *Chart {
	return lists.Find(c.Subcharts, func(sub *Chart) bool { return sub.Satisfies(dependency) })
}

// KeyOf is the key under which a dependency's values go.
func KeyOf(dependency *Dependency) string { return cmp.Or(dependency.Alias, dependency.Name) }

// Conditions cuts a dependency's condition as Helm does, which trims the whole but not its parts.
func Conditions(dependency *Dependency) []values.Path {
	var paths []values.Path
	for condition := range strings.SplitSeq(strings.TrimSpace(dependency.Condition), ",") {
		if condition != "" {
			paths = append(paths, strings.Split(condition, "."))
		}
	}
	return paths
}

// CopyMetadata returns metadata that can be changed, down to its dependencies.
func CopyMetadata(metadata *Metadata) *Metadata {
	copied := *metadata
	copied.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range copied.Dependencies {
		copied.Dependencies[i] = new(*dependency)
	}
	return &copied
}
