package argocd

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// valueFiles adds the files in their order. A file that is named outright stands there, and not at a glob's place.
func (r *release) valueFiles() {
	entries := r.helm.ItemsAt("valueFiles")
	locations := make([]location, len(entries))
	named := map[location]bool{}
	for i, entry := range entries {
		var err error
		locations[i], err = r.locate(entry)
		r.findings.Add(err)
		named[locations[i]] = true
	}
	added := map[location]bool{{}: true} // the zero location is that of an error
	for i, entry := range entries {
		files := locations[i : i+1]
		isGlob := r.installation.hasGlobs() && strings.ContainsAny(locations[i].local, "*?[")
		if isGlob {
			files = r.glob(locations[i].local, entry)
		}
		for _, file := range files {
			switch {
			case isGlob && named[file]:
			case !added[file], file != location{} && !r.installation.hasGlobs():
				added[file] = true
				r.valueFile(file, entry)
			case file != location{} && !isGlob && r.installation.mayLackGlobs:
				r.note("a file that is listed twice counts at its first place, but before Argo CD 3.4 at its last")
			}
		}
	}
}

func (r *release) ignoresMissing() bool { return isTrue(r.helm.Find("ignoreMissingValueFiles")) }

func (r *release) valueFile(file location, at *values.Node) {
	layer := target.Layer{Kind: diag.File, Origin: at.Origin, Optional: r.ignoresMissing()}
	switch {
	case file.url != "":
		layer.Name, layer.File, layer.Optional = target.URLName(file.url), file.url, false
	case file.unreadable != "":
		layer.Name, layer.Unreadable = file.shown, file.unreadable
	case strings.ContainsAny(file.inChart, "*?["):
		layer.Name, layer.Unreadable = file.inChart, "it is a glob inside a remote chart"
	case file.inChart != "":
		layer.Name, layer.ChartFile = file.inChart, file.inChart
		r.checkInChart(at)
	default:
		layer.Name, layer.File = file.local, asPath(file.local)
		if r.in.Stat(file.local) == nil {
			r.findings.Add(r.missingValues(at, file.local))
		}
	}
	r.add(layer)
}

// checkInChart leaves out an Application that also reads the file of that name through a ref.
func (r *release) checkInChart(entry *values.Node) {
	isOwn := func(other *values.Node) bool {
		return strings.HasPrefix(other.Text, "$") && path.Base(other.Text) == path.Base(entry.Text)
	}
	if !slices.ContainsFunc(r.helm.ItemsAt("valueFiles"), isOwn) {
		const fix = "add this repository as a source with ref: values, and write $values/ and the path from its root"
		r.findings.Add(provider.ValuesFileInChart(r.in.Workspace, entry, fix))
	}
}

// missingValues is an error unless missing files are ignored. Then only a likely slip is worth a warning.
func (r *release) missingValues(at *values.Node, name string) error {
	if !r.ignoresMissing() {
		return r.missing(at, name)
	}
	if twin := r.twin(name); twin != "" {
		return diag.Warnf(at.Origin, "there is no %s, so Argo CD skips it without a word", name).
			Under(ruleMissingFile, "").
			Fix("did you mean %s?", twin)
	}
	return nil
}

func (r *release) missing(at *values.Node, name string) error {
	finding := diag.Errorf(at.Origin, "the repository has no file %s", name).Under(ruleMissingFile, "")
	if twin := r.twin(name); twin != "" {
		return finding.Fix("did you mean %s?", twin)
	}
	return finding.Fix("%s", r.orElsewhere("add the file, or correct the path"))
}

// twin finds a file whose name differs only in letter case or in .yml for .yaml, and that is not listed too.
func (r *release) twin(name string) string {
	fold := func(name string) string { return strings.Replace(strings.ToLower(path.Base(name)), ".yml", ".yaml", 1) }
	for _, other := range r.in.Workspace.List(path.Dir(name)) {
		isListed := func(listed *values.Node) bool { return path.Base(listed.Text) == other }
		if fold(other) == fold(name) && !slices.ContainsFunc(r.helm.ItemsAt("valueFiles"), isListed) {
			return other
		}
	}
	return ""
}

// glob matches with Argo CD's library, whose order decides which file wins.
func (r *release) glob(pattern string, at *values.Node) []location {
	var options []doublestar.GlobOption
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // links may form a cycle
	}
	matches, err := doublestar.Glob(r.in.Workspace.FS(), pattern, options...)
	switch {
	case err != nil:
		r.findings.Add(invalid(at, "this is not a valid glob").Fix("close the [ or the {"))
	case len(matches) == 0 && !r.ignoresMissing():
		r.findings.Add(diag.Errorf(at.Origin, "no file matches %s", pattern).
			Under(ruleMissingFile, "").
			Fix("%s", r.orElsewhere("correct the glob")))
	}
	var files []location
	for _, match := range matches {
		file, err := r.locateHere(match, at)
		r.findings.Add(err)
		files = append(files, file)
	}
	return files
}
