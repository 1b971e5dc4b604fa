package flux

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// artifact is the copy of the repository that source-controller makes. It lacks the files that its rules ignore.
type artifact struct {
	*workspace.Workspace
	whole *workspace.Workspace
	// revision is the folder of the pinned one that it is made from, or "".
	revision string
	builder  *kustomize.Builder
	// rules are in the order of their strength, weakest first.
	rules []rule
	// sparse lists the only folders that are checked out, or is nil.
	sparse *values.Node
}

// rule is a line of an ignore list. One of Flux's own has no origin.
type rule struct {
	gitignore.Pattern
	origin diag.Origin
}

// artifactOf is for a sourceRef that means this repository.
func (c *cluster) artifactOf(from *object, ref *values.Node) *artifact {
	found := c.source(from, ref)
	if found != nil && found.kind() == kindArtifacts && len(found.ItemsAt("spec", "sources")) > 0 {
		found = c.source(found, found.ItemsAt("spec", "sources")[0])
	}
	var ignore source.Span
	if found != nil && found.TextAt("spec", "ignore") != "" {
		ignore = found.Find("spec", "ignore").Embedded(c.Workspace.Files)
	}
	var sparse *values.Node
	key := fmt.Sprint(ignore)
	if found != nil && len(found.ItemsAt("spec", "sparseCheckout")) > 0 {
		sparse = found.Find("spec", "sparseCheckout")
		key += fmt.Sprint(sparse.Origin, sparse.Plain())
	}
	root := c.atPin(from, ref, ".")
	return c.copies.Get(root+key, func() *artifact { return c.newArtifact(root, ignore, sparse) })
}

func (r *repository) newArtifact(root string, ignore source.Span, sparse *values.Node) *artifact {
	files, _ := r.FilesIn(root) // a build reports a folder that it cannot read
	ignoreFiles := slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != sourceignore.IgnoreFile })
	slices.SortStableFunc(ignoreFiles, func(a, b string) int { return len(a) - len(b) })
	var written []rule
	for _, name := range ignoreFiles {
		if file, err := r.Workspace.Read(name); err == nil {
			steps := strings.Split(workspace.Unpinned(name), "/")
			written = append(written, readRules(file.Span(), steps[:len(steps)-1])...)
		}
	}
	written = append(written, readRules(ignore, nil)...)

	own := sourceignore.VCSPatterns(nil)
	if len(written) == 0 { // any rule, anywhere, switches the defaults off
		own = append(own, sourceignore.DefaultPatterns(nil)...)
	}
	a := &artifact{whole: r.Workspace, revision: workspace.PinOf(root), sparse: sparse}
	a.rules = append(lists.Map(own, func(pattern gitignore.Pattern) rule { return rule{Pattern: pattern} }), written...)
	a.Workspace = r.Workspace.Without(func(name string) bool {
		isLeftOut, _ := a.decide(name, false)
		return isLeftOut
	})
	a.builder = kustomize.Fetching(a.Workspace, r.Remotes)
	return a
}

func readRules(list source.Span, folder []string) (rules []rule) {
	for i, line := range strings.Split(string(list.Data), "\n") {
		for _, pattern := range sourceignore.ReadPatterns(strings.NewReader(line), folder) {
			rules = append(rules, rule{pattern, list.Place(i+1, 1)})
		}
	}
	return rules
}

// decide takes the last rule that matches.
func (a *artifact) decide(name string, isDir bool) (isLeftOut bool, by diag.Origin) {
	if workspace.PinOf(name) != a.revision {
		return false, diag.Origin{}
	}
	name = workspace.Unpinned(name)
	isCheckedOut := func(dir *values.Node) bool {
		return workspace.Contains(inSource(dir.Text), name) || isDir && workspace.Contains(name, inSource(dir.Text))
	}
	if a.sparse != nil && !slices.ContainsFunc(a.sparse.Items, isCheckedOut) {
		return true, a.sparse.Origin
	}
	steps := strings.Split(name, "/")
	for _, r := range slices.Backward(a.rules) {
		if result := r.Match(steps, isDir); result != gitignore.NoMatch {
			return result == gitignore.Exclude, r.origin
		}
	}
	return false, diag.Origin{}
}

// lacks reports whether a file or a folder of the repository is left out whole.
func (a *artifact) lacks(name string) bool {
	isDir := a.whole.IsDir(name)
	if isLeftOut, _ := a.decide(name, isDir); !isLeftOut || workspace.Unpinned(name) == "." || !a.whole.Exists(name) {
		return false
	}
	return !isDir || len(filesIn(a.Workspace, name)) == 0
}

func filesIn(w *workspace.Workspace, dir string) []string {
	files, _ := w.Walk(dir, nil) // whoever reads the folder reports it
	return files
}

// sift returns those of some files that are left out, and the user's rules that decide on any of them.
func (a *artifact) sift(files []string) (leftOut []string, rules map[string]diag.Origin) {
	rules = map[string]diag.Origin{}
	for _, name := range files {
		isLeftOut, by := a.decide(name, a.whole.IsDir(name))
		if isLeftOut {
			leftOut = append(leftOut, name)
		}
		if by.Source != "" {
			rules[name] = by
		}
	}
	return leftOut, rules
}

// missing is the error for a path that is needed and left out.
func (a *artifact) missing(name string, neededAt diag.Origin) *diag.Finding {
	finding := diag.Errorf(neededAt, "%s is left out of Flux's copy of the repository", name).Under(ruleCannotDeploy, "")
	if _, by := a.decide(name, a.whole.IsDir(name)); by.Source != "" {
		return finding.See(by, "this rule leaves it out").Fix("name it in sparseCheckout, or in a rule that starts with !")
	}
	return finding.Fix("Flux leaves such files out until a .sourceignore holds a rule; add one")
}

// explain rewords the errors about files that are there, and that a build does not get to see.
func (a *artifact) explain(err error, leftOut []string) (findings diag.List) {
	for _, finding := range diag.From(err) {
		i := slices.IndexFunc(leftOut, func(name string) bool {
			return strings.HasPrefix(finding.Message, name+": ") ||
				kustomize.IsFile(name) && strings.Contains(finding.Message, "folder "+path.Dir(name)+" has no")
		})
		if i >= 0 {
			finding = a.missing(leftOut[i], finding.Origin)
		}
		findings = append(findings, finding)
	}
	return findings
}

// trim takes from a chart of the repository what Flux does not get to see.
func (a *artifact) trim(chart *target.Chart) error {
	files := a.chartFiles(chart.Reference, map[string]bool{})
	chart.LeftOut, chart.Rules = a.sift(files)
	for _, name := range []string{chart.Reference, path.Join(chart.Reference, "Chart.yaml")} {
		if a.lacks(name) {
			return a.missing(name, chart.Origin)
		}
	}
	return nil
}

// chartFiles includes those of the dependencies in other folders.
func (a *artifact) chartFiles(name string, seen map[string]bool) []string {
	if seen[name] || !a.whole.IsDir(name) {
		return []string{name}
	}
	seen[name] = true
	files := filesIn(a.whole, name)
	for _, dependency := range engine.DependenciesIn(a.whole, name, "Chart.yaml") {
		if dir, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
			files = append(files, a.chartFiles(path.Join(name, dir), seen)...)
		}
	}
	return files
}
