package argocd

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// shipped is what a version of Argo CD does with values. It is zero for one that is not known.
type shipped struct {
	helmVersion string
	// isBefore34 matters since 3.4 brought globs in valueFiles, and reads a file that is listed twice only once.
	isBefore34 bool
	// tracksByLabel is the default before 3.0.
	tracksByLabel bool
}

// installation is what the repository shows of the Argo CD that deploys it.
type installation struct {
	shipped
	mayLackGlobs, newGlobbing bool
	// restriction is the line of kustomize's build options, if the repository shows some and none lifts the load
	// restrictions.
	restriction *values.Node
	// setPolicy is that of the ApplicationSet controller. It wins over a set's own, unless allowsOwnPolicy.
	setPolicy       string
	allowsOwnPolicy bool
}

func (i installation) hasGlobs() bool { return !i.isBefore34 }

var (
	// imageOrManifest matches Argo CD's image, and the URL of its manifests, outside comments.
	imageOrManifest = regexp.MustCompile(
		`(?m)^[^#\n]*argoproj/(?:argocd:|argo-cd/(?:refs/tags/)?|argo-cd\S*[?&]ref=)v(\d+\.\d+)\.\d`)
	// setting matches a key of argocd-cm or argocd-cmd-params-cm with its value.
	setting = regexp.MustCompile(`(?m)^[^#\n]*\.(new\.git\.file\.globbing|policy|policy\.override|` +
		`resourceTrackingMethod)["']?[:=] *["']?(true|label|sync|create-[a-z]+)\b`)
	// buildOptions matches the key in argocd-cm, in the chart's values and in the operator's ArgoCD object.
	buildOptions = regexp.MustCompile(`(?m)^[^#\n]*kustomize(?:\.b|B)uildOptions[\w.]*["']?[:=](.*)`)
	lifted       = regexp.MustCompile(`(?m)^[^#\n]*(?:LoadRestrictionsNone|load_restrictor[ =]none)`)
)

// findInstallation reads the files that have argo in their path.
func findInstallation(ctx context.Context, in *provider.Input) installation {
	names, _ := in.Search(".") // what cannot be read shows nothing
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.Contains(strings.ToLower(name), "argo") || path.Ext(name) != ".yaml" && path.Ext(name) != ".yml"
	})
	shown := make([]traces, len(names))
	_ = workers.Each(ctx, names, func(i int, name string) { shown[i], _ = workspace.Skim(in.Workspace, name, tracesIn) })
	restrictions := lists.Map(shown, func(t traces) *values.Node { return t.restriction })
	if slices.ContainsFunc(shown, func(t traces) bool { return t.mayLift }) {
		restrictions = nil
	}
	all := lists.FlatMap(shown, func(t traces) []shipped { return t.versions })
	mayLackGlobs := func(s shipped) bool { return s.isBefore34 || s.helmVersion == "" }
	set := lists.Unique(lists.FlatMap(shown, func(t traces) []string { return t.settings }))
	found := installation{
		shipped:         agreed(all),
		mayLackGlobs:    len(all) == 0 || slices.ContainsFunc(all, mayLackGlobs),
		newGlobbing:     slices.Contains(set, "new.git.file.globbing=true"),
		restriction:     cmp.Or(restrictions...),
		allowsOwnPolicy: slices.Contains(set, "policy.override=true"),
	}
	found.tracksByLabel = found.tracksByLabel || slices.Contains(set, "resourceTrackingMethod=label")
	policies := lists.Filter(set, func(one string) bool { return strings.HasPrefix(one, "policy=") })
	if len(policies) == 1 {
		found.setPolicy = strings.TrimPrefix(policies[0], "policy=")
	} else if len(policies) > 1 {
		found.setPolicy = "sync" // the one that deletes most
	}
	return found
}

// traces are what one file shows of an installation.
type traces struct {
	versions    []shipped
	settings    []string
	restriction *values.Node
	mayLift     bool
}

func tracesIn(file *source.File) traces {
	text := file.Text()
	found := traces{versions: versionsIn(file, text), settings: settingsIn(text)}
	found.restriction, found.mayLift = restrictionIn(file.Name, text)
	return found
}

// settingsIn spells each as the end of its key, = and its value.
func settingsIn(text string) (settings []string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "applicationsetcontroller.") && !strings.Contains(line, "resourceTrackingMethod") {
			continue
		}
		if match := setting.FindStringSubmatch(line); match != nil {
			settings = append(settings, match[1]+"="+match[2])
		}
	}
	return settings
}

// restrictionIn finds kustomize's build options in a file. Those that a template fills in may lift the restrictions.
func restrictionIn(name, text string) (restriction *values.Node, mayLift bool) {
	if !strings.Contains(text, "uildOptions") {
		return nil, false
	}
	match := buildOptions.FindStringSubmatchIndex(text)
	if match == nil {
		return nil, false
	}
	at := diag.InFile(name).At(1+strings.Count(text[:match[0]], "\n"), 0)
	mayLift = lifted.MatchString(text) || strings.ContainsAny(text[match[2]:match[3]], "{$*")
	return values.FromPlain("LoadRestrictionsRootOnly", at), mayLift
}

func versionsIn(file *source.File, text string) []shipped {
	var versions []shipped
	if strings.Contains(text, "argoproj/argo") {
		for _, match := range imageOrManifest.FindAllStringSubmatch(text, -1) {
			versions = append(versions, byArgoCD.At(match[1]))
		}
	}
	if !strings.Contains(text, "argo-helm") {
		return versions
	}
	documents, _, _ := values.Parse(file.Span())
	for _, document := range documents {
		for _, version := range chartVersions(document) {
			versions = append(versions, byArgoCD.At(argoCDOfChart.At(version)))
		}
	}
	return versions
}

var (
	// byArgoCD follows hack/tool-versions.sh in Argo CD. A later version gets the newest Helm.
	byArgoCD = provider.Timeline[shipped]{
		"0":   shipped{helmVersion: "3.16.3", isBefore34: true, tracksByLabel: true},
		"3.0": shipped{helmVersion: "3.17.1", isBefore34: true},
		"3.1": shipped{helmVersion: "3.18.4", isBefore34: true},
		"3.3": shipped{helmVersion: "3.19.4", isBefore34: true},
		"3.4": shipped{helmVersion: "3.19.4"},
		"3.5": shipped{helmVersion: "4.2.1"},
		"3.6": shipped{helmVersion: "4"},
	}
	// argoCDOfChart is for the argo-cd chart, which moved to Argo CD 3.5 somewhere between 10.2.3 and 10.3.3.
	argoCDOfChart = provider.Timeline[string]{
		"0":      "2.14",
		"8.0":    "3.0",
		"8.3":    "3.1",
		"9.4":    "3.3",
		"9.5.12": "3.4",
		"10.2.3": "",
		"10.3.3": "3.5",
	}
)

// agreed returns what holds for all of some versions, such as those of several clusters.
func agreed(all []shipped) shipped {
	var common shipped
	for i, one := range all {
		if i == 0 {
			common = one
		}
		common.isBefore34 = common.isBefore34 && one.isBefore34
		common.tracksByLabel = common.tracksByLabel || one.tracksByLabel
		common.helmVersion = newerOfOneMajor(common.helmVersion, one.helmVersion)
	}
	return common
}

// newerOfOneMajor returns "" for two major versions. A major alone stands for its newest release.
func newerOfOneMajor(a, b string) string {
	first, errA := semver.NewVersion(a)
	second, errB := semver.NewVersion(b)
	switch {
	case errA != nil || errB != nil || first.Major() != second.Major():
		return ""
	case !strings.Contains(a, ".") || strings.Contains(b, ".") && first.GreaterThan(second):
		return a
	}
	return b
}

// chartVersions finds the argo-cd chart as an Application's source, a dependency or an item of helmCharts.
func chartVersions(node *values.Node) []string {
	versions := lists.FlatMap(node.Parts(), chartVersions)
	isArgoCD := node.TextAt("chart") == "argo-cd" || node.TextAt("name") == "argo-cd"
	isWrapper := node.Find("apiVersion") != nil // the top of a Chart.yaml, whose version is its own
	version := cmp.Or(node.TextAt("targetRevision"), node.TextAt("version"))
	if isArgoCD && !isWrapper && version != "" {
		return append([]string{version}, versions...)
	}
	return versions
}
