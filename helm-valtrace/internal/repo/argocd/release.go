package argocd

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// rendering is one source on its way to the repo server.
type rendering struct {
	*application
	source appSource
	target target.Target
	// findings holds errors too, which become the target's Err.
	findings diag.List
}

// release is one run of helm template, while its arguments are put together.
type release struct {
	rendering
	helm *values.Node
}

func (a *application) release(s appSource) target.Target {
	r := &release{rendering: rendering{application: a, source: s}, helm: s.Find("helm")}
	r.target = target.Target{
		Origin:      a.object.Origin,
		Name:        cmp.Or(r.helm.TextAt("releaseName"), a.name),
		Namespace:   cmp.Or(r.helm.TextAt("namespace"), a.destination()),
		Templated:   true,
		HelmVersion: a.installation.helmVersion,
		KubeVersion: r.helm.TextAt("kubeVersion"),
		APIVersions: r.helm.TextsAt("apiVersions"),
		SkipSchema:  isTrue(r.helm.Find("skipSchemaValidation")),
		After: target.After{
			SkipTests: isTrue(r.helm.Find("skipTests")), CRDs: target.CRDs{Upgrade: target.CRDsApplied},
			Options: provider.Only(r.helm, "skipCrds", "skipTests"),
		},
	}
	if isTrue(r.helm.Find("skipCrds")) {
		r.target.After.CRDs = target.CRDs{SkipInstall: true}
	}
	r.target.Notes = slices.Clone(a.notes)
	for _, finding := range a.findings {
		copied := *finding // the Application's other releases have it too
		r.findings.Add(&copied)
	}
	r.findings = slices.Concat(r.findings, s.findings, a.sourceShape().check("the source", s.Node))
	r.findings.Add(s.err)
	r.chart()
	if r.findings.Err() == nil {
		r.valueFiles()
		r.inline()
		r.parameters()
	}
	r.target.Findings, r.target.Err = partErrors(r.findings)
	return r.target
}

func partErrors(findings diag.List) (others diag.List, err error) {
	errs, others := lists.Partition(findings, func(f *diag.Finding) bool { return f.Severity == diag.Error })
	return others, errs.Err()
}

func isTrue(node *values.Node) bool { return node != nil && node.Value == true }

func (a *application) destination() string {
	return a.object.TextAt("spec", "destination", "namespace")
}

func (r *rendering) note(format string, args ...any) {
	r.target.Notes = lists.AppendNew(r.target.Notes, fmt.Sprintf(format, args...))
}

func (r *release) add(layer target.Layer) { r.target.Layers = append(r.target.Layers, layer) }

func (r *release) chart() {
	s := r.source
	url, name := strings.TrimSuffix(s.TextAt("repoURL"), "/"), s.TextAt("chart")
	at := cmp.Or(s.Find("chart"), s.Find("path"), s.Node)
	version := s.Find("targetRevision")
	chart := target.Chart{Version: version.TextAt(), VersionField: version, Origin: at.Origin}
	scheme, _, hasScheme := strings.Cut(url, "://")
	switch {
	case s.dir != "" || s.err != nil:
		chart = target.Chart{Reference: cmp.Or(s.dir, path.Clean(s.TextAt("path"))), Local: true, Origin: at.Origin}
	case url == "":
		r.findings.Add(invalid(s.Node, "this source has no repoURL").Fix("add it"))
	case scheme == "oci":
		chart = imageChart(url, chart) // Argo CD takes this for the whole address, whatever chart says
	case name == "":
		chart.Reference = likelyName(url, s.TextAt("path"))
		chart.Unreachable = "it lies in the git repository " + provider.RepositoryName(url) +
			", which is neither a remote of this one nor in repoURLs"
		if provider.IsTip(chart.Version) {
			chart.Version = ""
		}
	case !filepath.IsLocal(name):
		r.findings.Add(invalid(at, "this is not the name of a chart").Fix("use path for a chart in a git repository"))
	case !hasScheme:
		chart.Reference, chart.Tags.Reader = "oci://"+url+"/"+name, target.ArgoTags
	case scheme == "https" || scheme == "http":
		chart.Reference, chart.RepoURL = name, url
	default:
		chart.Reference, chart.Unreachable = name, "its repository needs a Helm plugin"
	}
	r.target.Chart = chart
}

// imageChart reads the revision of an OCI source, which is a digest, a version, a range or any other tag.
func imageChart(url string, chart target.Chart) target.Chart {
	chart.Reference, chart.Tags.Reader = url, target.ArgoTags
	switch version := strings.ReplaceAll(chart.Version, "_", "+"); {
	case strings.Contains(version, ":"):
		chart.Reference, chart.Version = url+"@"+chart.Version, ""
	case version == "" || target.IsRange(version):
		chart.Version = version
	default:
		chart.Reference, chart.Version = url+":"+chart.Version, ""
	}
	return chart
}

// likelyName names a chart in a git repository after its folder, or after the repository if that says nothing.
func likelyName(url, dir string) string {
	if name := path.Base(dir); !slices.Contains([]string{".", "..", "/", "chart", "helm"}, name) {
		return name
	}
	return strings.TrimSuffix(path.Base(url), ".git")
}

// inline adds the one block that stands in the Application.
func (r *release) inline() {
	text, object := r.helm.Find("values"), r.helm.Find("valuesObject")
	hasText := strings.TrimSpace(text.TextAt()) != ""
	switch {
	case object != nil && object.Kind == values.Map:
		r.add(target.Layer{Kind: diag.File, Name: "valuesObject", Origin: object.Origin, Values: provider.WithFloats(object)})
		if hasText {
			r.findings.Add(diag.Warnf(text.Origin, "Argo CD ignores this whole block, because there is a valuesObject").
				Under(ruleValuesDropped, "").
				See(object.Origin, "used in its place").
				Fix("move these values into valuesObject"))
		}
	case hasText:
		r.block(text)
	}
}

func (r *release) block(text *values.Node) {
	span := r.places.Embedded(text)
	layer := target.Layer{Kind: diag.File, Name: "values", Origin: text.Origin, Text: &span}
	if r.places.IsOutput(span.Origin) {
		layer.Place = r.places.Resolve
	}
	r.add(layer)
}
