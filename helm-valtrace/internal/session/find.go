package session

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// RuleNoChart marks the error of a chart that is not at hand.
const RuleNoChart = "no-chart"

// maxDependencyDepth ends a chain of file:// dependencies that leads back to its start.
const maxDependencyDepth = 10

// chartFinder finds one chart and its dependencies.
type chartFinder struct {
	*Session
	engine engine.Engine
	notes  []string
	uses   []chartUse
	// leftOut is that of the chart that is wanted.
	leftOut []string
	// isCloned says that no local chart that git ignores is there for the tool.
	isCloned bool
}

// typed finds a chart of the command line as Helm would, unless --charts or --offline says otherwise.
func (f *chartFinder) typed(wanted target.Chart) (*engine.Chart, error) {
	options := f.Fetch
	options.Version, options.RepoURL = wanted.Version, wanted.RepoURL
	get := func() (*engine.Chart, error) {
		return f.client(f.engine).Chart(wanted.Reference, options, f.Workspace)
	}
	if !f.Offline && len(f.ChartDirs) == 0 {
		return get()
	}
	options.DependencyUpdate = false // they are added in memory
	if _, err := os.Stat(wanted.Reference); err != nil || wanted.RepoURL != "" {
		return f.atHand(wanted, get)
	}
	chart, err := get()
	if err != nil || !f.Fetch.DependencyUpdate {
		return chart, err
	}
	return f.withDependencies(chart, 0)
}

// declared finds a chart that a repository names. Its tool builds the dependencies, so they are added here, in memory.
func (f *chartFinder) declared(wanted target.Chart) (*engine.Chart, error) { return f.find(wanted, 0) }

func (f *chartFinder) find(wanted target.Chart, depth int) (*engine.Chart, error) {
	if !wanted.Local {
		return f.remote(wanted, depth)
	}
	w := f.Workspace
	holdsIt := func(dir string) bool { return workspace.Contains(dir, wanted.Reference) }
	// Trust is asked for last, because it may take a look at all apps of the base.
	if !f.isCloned && engine.IsHidden(w, wanted.Reference) && f.trusts(wanted.Address()) ||
		depth > 0 && slices.ContainsFunc(f.ChartDirs, holdsIt) {
		w = w.WithPrivate()
	}
	if w.Hides(wanted.Reference) {
		return nil, workspace.NotCloned(wanted.Reference)
	}
	chart, err := f.load(w, wanted.Reference)
	if err != nil {
		return nil, err
	}
	if version := chart.Metadata.Version; depth > 0 && !inRange(wanted.Version, version) {
		const message = "the chart %s is wanted, and %s is version %s, so helm dependency build fails"
		return nil, diag.Errorf(diag.Origin{}, message, label(wanted), wanted.Reference, version).
			Fix("ask for that version, and run helm dependency update")
	}
	return f.withDependencies(f.withoutLeftovers(chart), depth)
}

// withoutLeftovers drops what an earlier helm dependency build has left in charts/ and the chart no longer wants.
// Git ignores it, so the tool that deploys the chart never sees it.
func (f *chartFinder) withoutLeftovers(chart *engine.Chart) *engine.Chart {
	clean := *chart
	clean.Subcharts = slices.DeleteFunc(slices.Clone(chart.Subcharts), func(sub *engine.Chart) bool {
		builds := func(d *engine.Dependency) bool { return d.Name == sub.Metadata.Name && d.Repository != "" }
		wants := func(d *engine.Dependency) bool {
			return d.Name == sub.Metadata.Name && inRange(dependencyOf(chart, d).Version, sub.Metadata.Version)
		}
		file, _, _ := strings.Cut(sub.Prefix+"Chart.yaml", "!") // an archive's name ends there
		declared := chart.Metadata.Dependencies
		return slices.ContainsFunc(declared, builds) && !slices.ContainsFunc(declared, wants) && f.Workspace.Ignores(file)
	})
	return &clean
}

// load parses each folder or archive once, however many charts depend on it.
func (f *chartFinder) load(w *workspace.Workspace, name string) (*engine.Chart, error) {
	return f.files.Get(fmt.Sprint(f.engine.Module(), " ", name, f.leftOut), func() (*engine.Chart, error) {
		isLeftOut := func(file string) bool { return slices.Contains(f.leftOut, file) }
		return engine.LoadIn(f.engine, w.Without(isLeftOut), name, name)
	})
}

func (f *chartFinder) remote(wanted target.Chart, depth int) (*engine.Chart, error) {
	chart, err := f.atHand(wanted, func() (*engine.Chart, error) { return f.downloaded(wanted) })
	if err != nil || f.uses[len(f.uses)-1].copied == "" {
		return chart, err
	}
	return f.withDependencies(chart, depth) // a copy of a chart's source may lack them
}

func (f *chartFinder) downloaded(wanted target.Chart) (*engine.Chart, error) {
	name := strings.TrimPrefix(layer.Redact(wanted.RepoURL)+"/"+layer.Redact(wanted.Reference), "/")
	name = strings.TrimSuffix(name+"@"+wanted.Version, "@")
	return f.files.Get(fmt.Sprint(f.engine.Module(), " ", name, wanted.Tags), func() (*engine.Chart, error) {
		location, err := f.download(wanted)
		if err != nil {
			hint := "check the name, the version and Helm's credentials"
			if !f.trusts(wanted.Address()) {
				hint = "only the change names this chart, so it is asked for without credentials; check the name and the version"
			}
			return nil, diag.Errorf(diag.Origin{}, "cannot get the chart %s: %v", name, err).
				Under(RuleNoChart, "").
				Fix("%s, or put a copy into --charts", hint)
		}
		return engine.Load(f.engine, location, name, f.Workspace.Files)
	})
}

// download takes the credentials that Helm has for the repository. It uses Helm 4's code for both majors, because
// Helm 3's would take a folder of the same name in place of the chart, which no GitOps tool does.
func (f *chartFinder) download(wanted target.Chart) (string, error) {
	options := f.Fetch
	options.Version, options.RepoURL, options.Tags = wanted.Version, wanted.RepoURL, wanted.Tags
	client := cmp.Or(f.first, f.Session).client(engine.New(4))
	options.Anonymous = !f.trusts(wanted.Address())
	if entry := client.Repository(wanted.RepoURL); entry != nil {
		options.Username, options.Password = entry.Username, entry.Password
		options.CaFile, options.CertFile, options.KeyFile = entry.CAFile, entry.CertFile, entry.KeyFile
		options.PassCredentialsAll, options.InsecureSkipTLSVerify = entry.PassCredentialsAll, entry.InsecureSkipTLSVerify
	}
	isPath := strings.HasPrefix(wanted.Reference, ".") || path.IsAbs(wanted.Reference)
	if _, err := os.Stat(wanted.Reference); isPath || err == nil && wanted.RepoURL == "" {
		return "", fmt.Errorf("%s is a path, and no chart in a repository", wanted.Reference)
	}
	return client.Locate(wanted.Reference, options)
}

// withDependencies returns the chart with those that are not in its charts/, as helm dependency build would leave it.
func (f *chartFinder) withDependencies(chart *engine.Chart, depth int) (*engine.Chart, error) {
	built := *chart
	var problems diag.List
	for _, dependency := range chart.Metadata.Dependencies {
		isSame := func(sub *engine.Chart) bool { return sub.Metadata.Name == dependency.Name }
		isVendored := slices.ContainsFunc(chart.Subcharts, isSame)
		if isVendored || built.Resolve(dependency) != nil || dependency.Repository == "" {
			continue
		}
		declared := chart.DependencyOrigin(dependency, "name")
		if depth == maxDependencyDepth {
			return nil, diag.Errorf(declared, "the dependencies go over the limit of %d levels", maxDependencyDepth).
				Under("limit", "").Fix("look for a chart that depends on itself")
		}
		sub, err := f.find(dependencyOf(chart, dependency), depth+1)
		if err != nil && depth > 0 {
			return nil, diag.NamedAt(declared, err)
		} else if err != nil {
			problems.Add(diag.NamedAt(declared, err))
			continue
		}
		built.Subcharts = append(slices.Clip(built.Subcharts), asVersionOf(dependency, sub))
	}
	return &built, problems.Err()
}

func dependencyOf(chart *engine.Chart, dependency *engine.Dependency) target.Chart {
	wanted := DependencyChart(chart.Prefix, dependency)
	if chart.Lock != nil {
		for _, locked := range chart.Lock.Dependencies {
			if locked != nil && locked.Name == dependency.Name && inRange(dependency.Version, locked.Version) {
				wanted.Version = locked.Version
			}
		}
	}
	return wanted
}

// DependencyChart says where a dependency of the chart in a folder is.
func DependencyChart(dir string, dependency *engine.Dependency) target.Chart {
	wanted := target.Chart{Reference: dependency.Name, Version: dependency.Version}
	alias := strings.TrimPrefix(strings.TrimPrefix(dependency.Repository, "@"), "alias:")
	switch folder, isLocal := strings.CutPrefix(dependency.Repository, "file://"); {
	case isLocal && path.IsAbs(folder):
		wanted.Reference, wanted.Local = folder, true
	case isLocal:
		wanted.Reference, wanted.Local = path.Join(dir, folder), true
	case strings.HasPrefix(dependency.Repository, "oci://") || alias != dependency.Repository:
		wanted.Reference = strings.TrimSuffix(alias, "/") + "/" + dependency.Name
	default:
		wanted.RepoURL = dependency.Repository
	}
	return wanted
}

// asVersionOf lets a copy of another version stand in. Helm would ignore the alias of one that is out of range.
func asVersionOf(dependency *engine.Dependency, sub *engine.Chart) *engine.Chart {
	if sub.Satisfies(dependency) {
		return sub
	}
	standIn := *sub
	standIn.Metadata = engine.CopyMetadata(sub.Metadata)
	standIn.Metadata.Version = strings.TrimLeft(strings.ReplaceAll(dependency.Version, "x", "0"), "^~>= ")
	if !standIn.Satisfies(dependency) {
		return sub
	}
	return &standIn
}
