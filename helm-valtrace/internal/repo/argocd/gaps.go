package argocd

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// leave records a gap at the lines of real files.
func (f *finder) leave(gap target.Gap) {
	if f.in.Gaps != nil && gap.Declared != nil {
		gap.Declared = values.WithOrigins(gap.Declared, f.places.Resolve)
	}
	f.in.Leave(gap)
}

// leaveUndeployed covers what an Application or an ApplicationSet says beside its sources, if no app deploys it.
func (f *finder) leaveUndeployed(visited []declaration) {
	for _, d := range visited {
		_, isDeployed := f.deployed.Load(cmp.Or(d.maker, d.object))
		declared := provider.Without(d.object, "spec.source", "spec.sources", "spec.destination.namespace",
			"spec.template", "spec.templatePatch", "spec.generators")
		switch isDeployed = isDeployed || d.parent != ""; {
		case d.maker != nil:
			declared = withParameters(declared, d, isDeployed)
		case isDeployed:
			continue
		}
		f.leave(target.Gap{
			App:      cmp.Or(d.ownID, d.prefix+d.object.TextAt("metadata", "name")),
			Reason:   "the " + kindOf(d.object) + " itself changes, and no app in the repository deploys it",
			Declared: declared, OnlyEdits: true,
		})
	}
}

// withParameters returns the parameters in a set's Application that stand in other files than the set. The rest of it
// counts too unless the set is deployed, and so is reviewed as an object.
func withParameters(object *values.Node, d declaration, isDeployed bool) *values.Node {
	taken := &values.Node{Kind: values.Map, Origin: d.maker.Origin, Fields: map[string]*values.Node{}}
	if !isDeployed {
		taken.Fields[""] = object
	}
	for _, input := range d.inputs {
		input.Walk(func(key values.Path, parameter *values.Node) bool {
			holdsIt := func(n *values.Node) bool { return n.Kind == values.Scalar && n.Text == parameter.Text }
			if input.Origin.Source != d.maker.Origin.Source && parameter.Text != "" && object.Contains(holdsIt) {
				taken.Fields[key.String()] = parameter
			}
			return true
		})
	}
	return taken
}

// namespaceGaps covers a move of the custom resources that take their namespace from the destination. Only the cluster
// knows which of their kinds have one.
func (a *application) namespaceGaps(id string, objects []kustomize.Object) []target.Gap {
	mayMove := func(o kustomize.Object) bool {
		id := o.ID()
		return id.Namespace == "" && strings.Contains(id.Group, ".") && !strings.HasSuffix(id.Group, ".k8s.io")
	}
	if !slices.ContainsFunc(objects, mayMove) {
		return nil
	}
	at := cmp.Or(a.object.Find("spec", "destination", "namespace"), a.object)
	return []target.Gap{{
		App: id, Reason: "its destination moves to another namespace, and its custom resources may move with it",
		Declared: values.FromPlain(a.destination(), a.places.Resolve(at.Origin)), OnlyEdits: true,
	}}
}

// leaveSource covers what a release does not show of one source.
func (a *application) leaveSource(s appSource) {
	gap := target.Gap{App: a.id(), Declared: a.withNamespace(s.Node)}
	isHere := s.dir != "" || s.TextAt("ref") != "" && a.in.IsHere(s.TextAt("repoURL"))
	if isHere {
		a.leaveAddresses(target.Gap{App: gap.App}, s.Node, s.TextAt("repoURL"))
	}
	switch {
	case s.tool == helmTool:
		gap.Reason, gap.Declared, gap.Paths = "only a Helm plugin reads the file", nil, pluginFiles(s)
	case s.tool == pluginTool:
		gap.Reason, gap.Paths = s.whyNotComputed(), append(namedToPlugin(s), provider.Literal(s.dir))
	case isHere:
		return
	default:
		gap.Reason = s.whyNotComputed()
	}
	a.leave(gap)
}

// withNamespace adds the destination's to a source, whose objects may take it.
func (a *application) withNamespace(source *values.Node) *values.Node {
	declared := &values.Node{Kind: values.Map, Origin: a.object.Origin, Fields: map[string]*values.Node{}}
	return declared.WithField("source", source).WithField("namespace", a.object.Find("spec", "destination", "namespace"))
}

// leaveFailed covers a source that cannot be computed, since it has no layers that could show an edit.
func (a *application) leaveFailed(s appSource) {
	gap := target.Gap{
		App: a.id(), Reason: "its release cannot be computed, and helm valtrace apps says why",
		Declared: a.withNamespace(s.Node), OnlyEdits: true, BesideReleases: true,
	}
	for _, name := range provider.TextsUnder(s.Find("helm"), "valueFiles", "path") {
		gap.Paths = append(gap.Paths, inRepository(cmp.Or(s.dir, s.TextAt("path")), name))
	}
	a.leave(gap)
}

// leaveAddresses covers a move to another repository, where every URL is taken to mean this one.
func (f *finder) leaveAddresses(gap target.Gap, at *values.Node, urls ...string) {
	if len(f.in.Repository.URLs) > 0 || len(urls) == 0 {
		return
	}
	names := lists.Unique(lists.Map(urls, provider.RepositoryName))
	gap.Reason = "its repoURL changes, and no git remote or repoURLs says which repository this is"
	gap.Declared, gap.OnlyEdits = values.FromPlain(strings.Join(names, " "), at.Origin), true
	f.leave(gap)
}

// pathWord matches what may be a path in a command line.
var pathWord = regexp.MustCompile(`[^\s"'=,;:]+`)

// namedToPlugin returns globs of the paths in a plugin's env and parameters, from its folder and from the root.
func namedToPlugin(s appSource) (paths []string) {
	if s.dir == "" {
		return nil
	}
	values.Rewrite(s.Find(pluginTool), func(leaf *values.Node) {
		for _, word := range pathWord.FindAllString(provider.GlobOf(leaf.Text), -1) {
			word = shellVariable.ReplaceAllString(word, "*")
			if !strings.ContainsAny(word, "./") || strings.Trim(word, "./*") == "" {
				continue
			}
			paths = append(paths, path.Join(s.dir, word), path.Join(".", word))
		}
	})
	return paths
}

var shellVariable = regexp.MustCompile(`\$\w+`)

// pluginFiles lists the files of addresses such as secrets://prod.yaml.
func pluginFiles(s appSource) (paths []string) {
	for _, address := range provider.TextsUnder(s.Find("helm"), "valueFiles", "path") {
		if scheme, name, isURL := strings.Cut(address, "://"); isURL && !strings.HasPrefix(scheme, "http") {
			paths = append(paths, inRepository(s.dir, name[strings.LastIndexByte(name, '?')+1:]))
		}
	}
	return paths
}

// inRepository resolves a values file's path, which may start at the root or at a ref.
func inRepository(dir, name string) string {
	if first, rest, _ := strings.Cut(name, "/"); first == "" || looksLikeRef.MatchString(first) {
		return path.Clean(rest)
	}
	return path.Join(dir, name)
}

// leaveUnexpanded covers the Applications that a set would make, where the repository does not show them all.
func (f *finder) leaveUnexpanded(set declaration, made int, problems diag.List) {
	name, spec := set.object.TextAt("metadata", "name"), set.object.Find("spec")
	urls := provider.TextsUnder(spec.Find("generators"), "repoURL")
	f.leaveAddresses(target.Gap{App: set.prefix + name, HidesApps: true}, spec, urls...)
	if revisions := provider.TextsUnder(spec.Find("generators"), "revision"); len(revisions) > 0 {
		revisions = slices.Sorted(slices.Values(slices.DeleteFunc(revisions, func(revision string) bool {
			pin, _ := f.in.Pin(name, values.FromPlain(revision, spec.Origin), provider.AnyRef)
			return !pin.IsUnread
		})))
		f.leave(target.Gap{
			App: set.prefix + name, Reason: "its generator moves to a revision that this clone does not show",
			Declared: values.FromPlain(strings.Join(revisions, " "), spec.Origin), OnlyEdits: true, HidesApps: true,
		})
	}
	gap := target.Gap{App: set.prefix + name, HidesApps: true, Declared: spec, Paths: f.pathsOfSet(spec)}
	switch {
	case len(problems) > 0:
		gap.Reason = "the ApplicationSet is not expanded: " + problems[0].Message
		gap.BesideReleases = made > 0 && problems[0].Rule == appset.RuleNotExpanded && !f.expander.HasProposedCluster()
	case made == 0 && strings.Contains(fmt.Sprint(spec.Find("generators").Plain()), "clusters:"):
		gap.Reason = "the ApplicationSet matches no cluster in the repository, and Argo CD may know others"
	default:
		return
	}
	f.leave(gap)
}

// pathsOfSet returns globs of all that the set's Applications could read in this repository.
func (f *finder) pathsOfSet(spec *values.Node) []string {
	generated := provider.TextsUnder(spec.Find("generators"), "path")
	paths := slices.Clone(generated)
	template := spec.Find("template", "spec")
	for _, source := range append([]*values.Node{template.Find("source")}, template.ItemsAt("sources")...) {
		url, dir := source.TextAt("repoURL"), provider.GlobOf(source.TextAt("path"))
		isHere := f.in.IsHere(url) || provider.GlobOf(url) != url
		var dirs []string
		switch {
		case !isHere || dir == "":
		case strings.HasPrefix(dir, "*") && len(generated) > 0:
			dirs = foldersOf(generated)
		default:
			dirs = lists.Map(withValues(source.TextAt("path"), spec.Find("generators")), path.Clean)
		}
		paths = append(paths, dirs...)
		for _, lib := range provider.TextsUnder(source.Find("directory"), "libs") {
			paths = append(paths, provider.GlobOf(lib))
		}
		files := slices.Concat(provider.TextsUnder(source.Find("helm"), "valueFiles", "path"),
			provider.TextsUnder(source.Find(kustomizeTool), "components", "path"),
			valuesFileWord.FindAllString(provider.GlobOf(spec.TextAt("templatePatch")), -1))
		for _, file := range files {
			if _, name, isURL := strings.Cut(file, "://"); isURL {
				file = name
			}
			if file = provider.GlobOf(file); strings.HasPrefix(file, "$") {
				paths = append(paths, inRepository("", file))
			}
			for _, dir := range dirs {
				paths = append(paths, inRepository(dir, file))
			}
		}
	}
	return paths
}

// valuesFileWord matches what may be a values file in a templatePatch, which is only text.
var valuesFileWord = regexp.MustCompile(`[\w$*./-]+\.(?:ya?ml|json)\b`)

var valuesTag = regexp.MustCompile(`\{\{\s*\.?values\.(\w+)\s*\}\}`)

// withValues returns globs of a path, with each choice of the values that the generators spell out.
func withValues(template string, generators *values.Node) []string {
	const maxChoices = 1000
	bringsValues := func(n *values.Node) bool {
		return cmp.Or(n.Find("files"), n.Find("plugin"), n.Find("elementsYaml")) != nil
	}
	choices := []string{template}
	for _, tag := range valuesTag.FindAllStringSubmatch(template, -1) {
		texts := lists.Unique(provider.TextsUnder(generators, tag[1], "values."+tag[1]))
		if len(texts) == 0 || len(texts)*len(choices) > maxChoices || generators.Contains(bringsValues) {
			continue
		}
		var filled []string
		for _, choice := range choices {
			filled = append(filled, lists.Map(texts, func(text string) string {
				return strings.ReplaceAll(choice, tag[0], text)
			})...)
		}
		choices = filled
	}
	return lists.Map(choices, provider.GlobOf)
}

// foldersOf returns the folders that a git generator's patterns find, or that hold the files which they find.
func foldersOf(patterns []string) (dirs []string) {
	for _, pattern := range patterns {
		if path.Ext(pattern) != "" {
			pattern = path.Dir(pattern)
		}
		dirs = append(dirs, pattern)
	}
	return dirs
}

// leaveHiddenApps covers a chart whose Applications are not known. They may deploy any part of the repository.
func (f *finder) leaveHiddenApps(app, dir string) {
	const reason = "a chart makes Applications that are not known, and one of them may read the file"
	f.leave(target.Gap{App: app, HidesApps: true, Reason: reason, Paths: []string{dir, "**"}, BesideReleases: true})
}

// leaveUnusedCharts covers what a chart that makes Applications would deploy with values other than the known ones.
func (f *finder) leaveUnusedCharts(dir string) {
	if f.in.Gaps == nil {
		return
	}
	gap := target.Gap{
		App: dir, HidesApps: true, BesideReleases: true,
		Reason: "no known app reads it, and with other values the chart " + dir + " may make one that does",
	}
	for _, dirs := range f.chartsByName() {
		for _, chart := range dirs {
			gap.Paths = append(gap.Paths, provider.Literal(chart))
		}
	}
	f.leave(gap)
}
