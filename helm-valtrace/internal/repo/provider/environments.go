package provider

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

var (
	// environmentFile matches the usual names of an environment's values, from the chart's folder.
	environmentFile = regexp.MustCompile(`^(?:values[-._]([\w.-]+)|([\w.-]+)[-._]values|` +
		`(?:values|envs?|environments|clusters)/(?:values[-._])?([\w.-]+?)(?:[-._/]values)?)\.ya?ml$`)
	noEnvironment    = regexp.MustCompile(`(?i)(^|[-._])(examples?|samples?|template|schema|secrets?|enc|sops)($|[-._])`)
	notInReleaseName = regexp.MustCompile(`[^a-z0-9]+`)
)

// GuessReleases returns the releases that the files in a chart's folder suggest. There is one for each values file
// that is named after an environment, with that ID. Without any there is one, which has no ID.
func (in *Input) GuessReleases(dir string) (releases []target.Target) {
	own := target.Target{Origin: diag.InFile(path.Join(dir, "Chart.yaml")), Name: "chart"}
	own.Chart = target.Chart{Reference: dir, Local: true, Origin: own.Origin}
	if file, err := in.Peek(own.Origin.Source); err == nil {
		metadata, _ := ReadYAML(file.Span()) // whoever loads the chart reports it
		name := notInReleaseName.ReplaceAllString(strings.ToLower(metadata.TextAt("name")), "-")
		own.Name = cmp.Or(strings.Trim(name, "-"), own.Name)
	}
	var shared []target.Layer
	files, _ := in.Search(dir) // package discover reports a path that cannot be read
	for _, name := range files {
		match := environmentFile.FindStringSubmatch(strings.TrimPrefix(name, dir+"/"))
		if match == nil {
			continue
		}
		environment := cmp.Or(match[1:]...)
		layer := target.Layer{Kind: diag.File, Name: name, File: name, Origin: diag.InFile(name)}
		if slices.Contains([]string{"common", "shared", "global", "default", "defaults"}, environment) {
			shared = append(shared, layer)
		} else if !noEnvironment.MatchString(environment) {
			t := own
			t.ID, t.Origin, t.Layers = environment, layer.Origin, []target.Layer{layer}
			releases = append(releases, t)
		}
	}
	if releases == nil {
		releases = []target.Target{own}
	}
	for i := range releases {
		releases[i].Layers = slices.Concat(shared, releases[i].Layers)
	}
	return releases
}

// Charts lists the folders of the charts beneath From, without their subcharts.
func (in *Input) Charts() (dirs []string) {
	files, _ := in.Files() // package discover reports a path that cannot be read
	for _, name := range files {
		dir := path.Dir(name)
		if path.Base(name) == "Chart.yaml" &&
			(path.Base(path.Dir(dir)) != "charts" || !in.Workspace.Exists(path.Join(dir, "../../Chart.yaml"))) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
