// Package compare is the report of diff: how two versions of an app's objects differ, and which line causes that.
package compare

import (
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/values"
)

// Report is how two sets of objects differ.
type Report struct {
	Objects []objectdiff.Object
	// From and To name the two environments. From is "" for the cluster, and To for the base file.
	From, To string `secret:"none"`
	// Layers are the files of an app that has extends, weakest first.
	Layers []string `secret:"none"`
	// Brief leaves the fields out of the text.
	Brief bool
}

// Environments pairs the objects of two environments, whatever their namespaces and hashes.
func Environments(from, to []manifest.Object) []manifest.Pair {
	anyNamespace := func(a, b manifest.ID) bool {
		return a.Group == b.Group && a.Kind == b.Kind && a.Stem() == b.Stem()
	}
	sameNamespace := func(a, b manifest.ID) bool { return a.Namespace == b.Namespace && anyNamespace(a, b) }
	return manifest.PairObjects(from, to, sameNamespace, anyNamespace)
}

// New compares the pairs. causesOf knows the lines that made the To side.
func New(pairs []manifest.Pair, causesOf objectdiff.CauseFinder) Report {
	objects := objectdiff.Compare(pairs, causesOf)
	for i, object := range objects {
		if object.Change == values.Removed {
			objects[i].Causes = nil // those found are of another object with its name, such as one with a newer hash
		}
	}
	objectdiff.ExplainNewHashes(objects)
	return Report{Objects: objects}
}

// OfApp is New for pairs whose To side is an app in its environment. The app's collector learns their secrets.
func OfApp(app *project.Project, pairs []manifest.Pair) Report {
	objectdiff.Learn(app.Secrets(), pairs)
	report := New(pairs, app.Causes)
	report.To, report.Layers = app.Env, app.Layers
	return report
}
