package session

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/fetch"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// chartCopy is a folder or an archive that holds a remote chart.
type chartCopy struct {
	name    string
	version *semver.Version
}

// atHand returns the wanted chart from --charts, from the cache if it is offline, or else from download.
// Only where all of those fail does --any-chart-version let another version stand in.
func (f *chartFinder) atHand(wanted target.Chart, download func() (*engine.Chart, error)) (*engine.Chart, error) {
	copies, err := f.copiesOf(baseName(wanted.Reference))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(copies, func(c chartCopy) bool { return isWanted(wanted, c.version) }); i >= 0 {
		return f.loadCopy(wanted, copies[i])
	}
	chart, err := f.fetched(wanted, download)
	switch {
	case err == nil:
		f.uses = append(f.uses, chartUse{wanted: wanted})
	case len(copies) > 0 && f.AnyChartVersion:
		return f.loadCopy(wanted, copies[0])
	case len(copies) > 0:
		finding := *diag.From(err)[0]
		finding.Message += fmt.Sprintf("; %s is version %s", copies[0].name, copies[0].version.Original())
		return nil, finding.Fix("%s\nor accept another version with --any-chart-version", f.howToGet(wanted))
	}
	return chart, err
}

// fetched returns a chart that is known to come from the wanted repository.
func (f *chartFinder) fetched(wanted target.Chart, download func() (*engine.Chart, error)) (*engine.Chart, error) {
	var cached []fetch.Archive
	if wanted.Unreachable == "" {
		if f.Workspace.Journal.Abandon(); !f.Offline {
			return download()
		}
		cached = f.client(f.engine).Cached(wanted.Reference, wanted.RepoURL)
	}
	// An address with a tag, a digest or a file name has only one chart, whatever its version.
	if name := path.Base(wanted.Reference); name == baseName(name) {
		ranged := wanted
		ranged.Version = cmp.Or(wanted.Version, map[bool]string{false: "*", true: ">0.0.0-0"}[f.Fetch.Devel])
		cached = slices.DeleteFunc(cached, func(a fetch.Archive) bool { return !isWanted(ranged, a.Version) })
	}
	if len(cached) > 0 {
		newest := slices.MaxFunc(cached, func(a, b fetch.Archive) int { return a.Version.Compare(b.Version) })
		return f.load(f.Workspace.Unconfined(), newest.Path)
	}
	refusal := "--offline downloads nothing"
	if f.AddedRepositories && wanted.Unreachable == "" {
		if f.client(f.engine).IsAdded(wanted.Reference, wanted.RepoURL) {
			return download()
		}
		refusal = "only the repositories of helm repo add are asked"
	}
	reason := strings.TrimSuffix(cmp.Or(wanted.Unreachable, refusal), ".")
	return nil, diag.Errorf(diag.Origin{}, "there is no copy of the chart %s, and %s", label(wanted), reason).
		Under(RuleNoChart, "").
		Fix("%s", f.howToGet(wanted))
}

func (f *chartFinder) loadCopy(wanted target.Chart, found chartCopy) (*engine.Chart, error) {
	version := found.version.Original()
	use := chartUse{wanted: wanted, copied: found.name, standsIn: !isWanted(wanted, found.version)}
	f.uses = append(f.uses, use)
	switch {
	case use.standsIn:
		const note = "The chart %s is wanted, and version %s from %s is used in its place."
		f.notes = append(f.notes, fmt.Sprintf(note, label(wanted), version, found.name))
	case wanted.Unreachable != "" && wanted.Version == "":
		const note = "The revision of the chart %s cannot be checked, because %s. Version %s from %s is used."
		f.notes = append(f.notes, fmt.Sprintf(note, label(wanted), wanted.Unreachable, version, found.name))
	}
	return f.load(f.holderOf(found.name), found.name)
}

// holderOf lets only the user name a folder outside the repository, which then has an absolute name.
func (s *Session) holderOf(name string) *workspace.Workspace {
	if filepath.IsAbs(name) {
		return s.Workspace.Unconfined()
	}
	return s.Workspace.WithPrivate()
}

// copiesOf finds NAME-VERSION.tgz, NAME.tgz and the folder NAME in --charts, newest first. Chart.yaml has the say.
func (f *chartFinder) copiesOf(name string) ([]chartCopy, error) {
	var copies []chartCopy
	for _, dir := range f.ChartDirs {
		w := f.holderOf(dir)
		entries, err := w.ReadDir(dir)
		if err != nil {
			return nil, diag.Errorf(diag.InFile(dir), "cannot read the folder of charts: %v", err).Fix("check --charts")
		}
		for _, entry := range entries {
			found := chartCopy{name: path.Join(dir, entry.Name())}
			if f.Workspace.Hides(found.name) && entry.Type()&fs.ModeSymlink != 0 && !f.Workspace.Hides(dir) {
				continue // a change can add such a link
			}
			// What cannot be read has no version.
			if entry.Name() == name {
				data, _ := w.Bytes(path.Join(found.name, "Chart.yaml"))
				found.version = fetch.VersionIn(data)
			} else if IsArchiveOf(name, entry.Name()) {
				data, _ := w.Bytes(found.name)
				found.version = fetch.VersionOf(data)
			}
			if found.version != nil {
				copies = append(copies, found)
			}
		}
	}
	slices.SortStableFunc(copies, func(a, b chartCopy) int { return b.version.Compare(a.version) })
	return copies, nil
}

// IsArchiveOf reports whether a file is named as a copy of a chart.
func IsArchiveOf(chart, file string) bool {
	stem, isArchive := strings.CutSuffix(file, ".tgz")
	version, isNamed := strings.CutPrefix(stem, chart+"-")
	_, err := semver.NewVersion(version) // or it is another chart's name
	return isArchive && (stem == chart || isNamed && err == nil)
}

// versionOf takes the digest or the tag from an address that has one. No copy can show that it has a digest.
func versionOf(wanted target.Chart) string {
	name, digest, _ := strings.Cut(path.Base(wanted.Reference), "@")
	_, tag, _ := strings.Cut(name, ":")
	// A registry spells a plus as an underscore, and chart-releaser tags a commit as NAME-VERSION.
	return cmp.Or(digest, strings.ReplaceAll(tag, "_", "+"), strings.TrimPrefix(wanted.Version, name+"-"))
}

func label(wanted target.Chart) string {
	return strings.TrimSpace(baseName(wanted.Reference) + " " + versionOf(wanted))
}

func isWanted(wanted target.Chart, found *semver.Version) bool {
	version := versionOf(wanted)
	return inRange(version, found.Original()) && (target.IsVersion(version) || wanted.Tags.Allows(found.Original()))
}

// inRange tells two builds of one version apart, which a range of semver does not.
func inRange(wanted, version string) bool {
	if strings.Contains(wanted, "+") && !strings.ContainsAny(wanted, "<>=^~ ") {
		return strings.TrimPrefix(wanted, "v") == strings.TrimPrefix(version, "v")
	}
	return wanted == "" || wanted == version || chartutil.IsCompatibleRange(wanted, version)
}
