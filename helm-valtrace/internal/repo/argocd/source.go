package argocd

import (
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// The tools that can render a source, each named as its field.
const (
	helmTool      = "helm"
	kustomizeTool = "kustomize"
	directoryTool = "directory"
	pluginTool    = "plugin"
)

// appSource is one source of an Application, with the repository's overrides.
type appSource struct {
	*values.Node
	// tool is "" for a source that only lends its files, and for one that cannot be seen.
	tool string
	// dir is its folder in the workspace, or "" if it has none there.
	dir      string
	findings diag.List
	// err keeps a chart from being rendered.
	err error
}

// onlyLends reports whether the source is there just for its ref.
func (s appSource) onlyLends() bool {
	return s.TextAt("ref") != "" && s.TextAt("path")+s.TextAt("chart") == "" &&
		!strings.HasPrefix(s.TextAt("repoURL"), "oci://")
}

// isComputed is for a source that is no chart.
func (s appSource) isComputed() bool { return s.dir != "" && s.tool != pluginTool }

func (s appSource) whyNotComputed() string {
	if s.tool == pluginTool {
		return "a plugin renders it"
	}
	return "one of its sources is not in this repository"
}

// withoutEmptyTools drops what the controller drops, so that the folder's files choose the tool.
func withoutEmptyTools(source *values.Node) *values.Node {
	// These switches alone do not keep the field.
	switches := []string{
		"forceCommonLabels", "forceCommonAnnotations", "commonAnnotationsEnvsubst", "labelWithoutSelector",
		"labelIncludeTemplates",
	}
	for _, tool := range []string{helmTool, kustomizeTool, directoryTool} {
		field := source.Find(tool)
		hasPairs := slices.ContainsFunc([]string{"valuesObject", "commonLabels", "commonAnnotations"},
			func(name string) bool { return hasFields(field.Find(name)) })
		if field != nil && !hasPairs && isZero(provider.Without(field, switches...)) {
			source = source.WithField(tool, nil)
		}
	}
	return source
}

// isZero reports whether a field says no more than its absence would.
func isZero(node *values.Node) bool {
	return node == nil || !node.Contains(func(n *values.Node) bool {
		return len(n.Items) > 0 || n.Kind == values.Scalar && n.Value != false && n.Value != ""
	})
}

// classify finds where a source lies and which tool renders it. A chart's error stays with the chart.
func (a *application) classify(node *values.Node) (appSource, error) {
	s := appSource{Node: node}
	if node.Kind != values.Map {
		return s, invalid(node, "a source is a map, and this is %s", node.Kind).Fix("check the indentation")
	}
	if s.onlyLends() {
		return s, nil
	}
	isChart, isOCI := node.TextAt("chart") != "", strings.HasPrefix(node.TextAt("repoURL"), "oci://")
	s.Node = withoutEmptyTools(node)
	isLocal := !isChart && !isOCI && a.in.IsHere(node.TextAt("repoURL"))
	if isLocal {
		s.err = a.open(&s)
	}
	tools := slices.DeleteFunc([]string{helmTool, kustomizeTool, directoryTool, pluginTool}, func(tool string) bool {
		return s.Find(tool) == nil || s.Find(tool).Kind == values.Null
	})
	switch {
	case len(tools) > 1:
		return s, invalid(s.Find(tools[1]), "a source takes one tool, and this has %s", strings.Join(tools, " and ")).
			Fix("remove all but one")
	case len(tools) == 1:
		s.tool = tools[0]
		s.findings.Add(a.checkDirectory(s))
	case isChart, s.dir == "" && node.Find(helmTool) != nil: // where the folder is not seen, helm: {} is a hint
		s.tool = helmTool
	case s.dir != "":
		s.tool = a.detectTool(s.dir)
	case !isLocal:
		s.findings.Add(appset.NotExpanded(node, "this source lies elsewhere and has no helm field, so it is left out").
			Fix("add helm: {} if it is a chart; if it means this repository, add its URL to repoURLs in .valtrace.yaml"))
	}
	switch {
	case s.tool == helmTool:
		return s, nil
	case s.tool == pluginTool:
		s.findings.Add(appset.NotExpanded(s.Find(pluginTool), "a plugin renders this source, so it is left out").
			Fix("if it runs Helm, list the release in .valtrace.yaml"))
	case s.err != nil && s.dir == "":
		// Nothing says that it holds a release, and it may be another repository's.
		s.findings.Add(appset.NotExpanded(node, "this source is left out: %s", diag.From(s.err)[0].Message).
			Fix("%s", diag.From(s.err)[0].Hint))
	default:
		return s, s.err
	}
	return s, nil
}

// open finds a source's folder in this repository, and applies the overrides in it.
func (a *application) open(s *appSource) error {
	at := s.Node
	if field := s.Find("path"); field != nil {
		at = field
	}
	dir := path.Clean(s.TextAt("path"))
	if path.IsAbs(dir) {
		return invalid(at, "Argo CD refuses a path that starts with a slash").Fix("remove the slash")
	}
	dir = workspace.InRevisionOf(a.revisionOf(s.Node), dir)
	if err := a.in.Workspace.Check(dir); err != nil {
		return movedTo(at, err)
	}
	if info := a.in.Stat(dir); info == nil || !info.IsDir() {
		return invalid(at, "the repository has no folder %s", dir).Fix("%s", a.orElsewhere("check the path"))
	}
	s.dir = dir
	return a.override(s)
}

// orElsewhere adds to a hint that the source may be another repository, if this one's URL is not known.
func (f *finder) orElsewhere(hint string) string {
	if len(f.in.Repository.URLs) > 0 {
		return hint
	}
	return hint + "; if it lies in another repository, name this one under repoURLs in .valtrace.yaml"
}

func (f *finder) detectTool(dir string) string {
	switch {
	case f.kustomize.FileIn(dir) != "":
		return kustomizeTool
	case f.in.Stat(path.Join(dir, "Chart.yaml")) != nil:
		return helmTool
	}
	return directoryTool
}

// movedTo puts an error of the workspace at the line that names the path.
func movedTo(at *values.Node, err error) error {
	finding := *diag.From(err)[0]
	finding.Origin = at.Origin
	return &finding
}

func hasFields(node *values.Node) bool { return node != nil && len(node.Fields) > 0 }
