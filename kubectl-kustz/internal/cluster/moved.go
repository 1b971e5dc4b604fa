package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/workspace"
)

// sourceAnnotation, on an inventory, stands for the file that names the app. It outlasts a new name or namespace, and
// is all that tells a renamed app from a second one with the same image.
const (
	sourceAnnotation = "kustz/source"
	sourceVersion    = "v1"
)

// surroundings is what all the apps of a run share in the search for their earlier places. It is looked up once.
type surroundings struct {
	once sync.Once
	// installations are those of the cluster, or nil for a user who may not list them.
	installations []Installation
	// repository is OWNER/NAME of the git remote, and root the top folder. Both are "" without a remote.
	repository, root string
	// commit is the one that is checked out, or "".
	commit string
}

func (s *surroundings) lookUp(ctx context.Context, c *Client, dir string) {
	s.installations, _ = c.Installations(ctx, metav1.NamespaceAll) // each app then looks in its own namespace
	root, isRepository := workspace.GitRoot(ctx, dir)
	if !isRepository {
		return
	}
	s.commit = workspace.GitHead(ctx, root)
	if remotes := workspace.GitRemotes(ctx, root); remotes != nil {
		// The rest of the URL differs between SSH and HTTPS, and may hold a password.
		words := strings.FieldsFunc(strings.ToLower(remotes[0]), func(r rune) bool { return strings.ContainsRune("/:@", r) })
		s.repository, s.root = strings.TrimSuffix(strings.Join(words[max(0, len(words)-2):], "/"), ".git"), root
	}
}

// sourceOf is the same for a file in every clone of its repository.
func (s *surroundings) sourceOf(file string) string {
	file, _ = filepath.Abs(file) // it has been read
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved // as git names the root
	}
	if relative, err := filepath.Rel(s.root, file); err == nil {
		file = relative
	}
	sum := sha256.Sum256([]byte(s.repository + ":" + filepath.ToSlash(file)))
	return sourceVersion + " " + hex.EncodeToString(sum[:8])
}

// isInOwnFile reports whether a value stands in the app's first file, or in that file's environment.
func (p *Plan) isInOwnFile(value spec.Text) bool {
	first := p.project.Spec.Origin.Source
	return value.Given() && slices.Contains([]string{first, spec.EnvPath(first, p.project.Env)}, value.Origin.Source)
}

// ownFile is the file that names the app.
func (p *Plan) ownFile() string {
	app := p.project.Spec
	if app.Name.Origin.Kind == diag.File && !p.isInOwnFile(app.Name) {
		return app.Name.Origin.Source // the first file holds what several apps share
	}
	return app.Origin.Source
}

// lookAround finds out what does not depend on the app's objects, while those are read.
func (p *Plan) lookAround(ctx context.Context) {
	var asking sync.WaitGroup
	defer asking.Wait()
	if p.Applies {
		asking.Go(func() { p.client.user(ctx) })
	}
	if around := &p.client.surroundings; p.project != nil {
		around.once.Do(func() { around.lookUp(ctx, p.client, filepath.Dir(p.ownFile())) })
	}
}

// warnOfEarlierPlaces tells of the installations that this app has left running under another name or namespace.
// One that flags have placed may be one of many, so that is told only when it is first applied.
func (p *Plan) warnOfEarlierPlaces(ctx context.Context) {
	app, around := p.project.Spec, &p.client.surroundings
	p.source = around.sourceOf(p.ownFile())
	all := around.installations
	if all == nil {
		all, _ = p.client.Installations(ctx, p.Namespace) // an apply does not need this right
	}
	var own manifest.Object
	if i := slices.IndexFunc(all, p.isInstallation); i >= 0 {
		own = all[i].inventory
		p.sourceIsNew = all[i].source() != p.source
	}
	for _, other := range all {
		isOlder := createdAt(other.inventory) <= createdAt(own)
		mayBeLeft := own == nil || isOlder && p.isInOwnFile(app.Name) && p.isInOwnFile(app.Namespace)
		if mayBeLeft && other.Env == p.project.Env && !p.isInstallation(other) && p.stillRunsAs(ctx, other) {
			p.client.warn(warning("moved", "%s still runs in the namespace %s, and this applies %s in %s",
				other, other.Namespace, p.owner, p.Namespace).
				Fix("if the app has moved, remove the old one with: kubectl kustz delete %s -n %s%s",
					followup.Quote(other.Name+"/"+other.Env), followup.Quote(other.Namespace), p.client.target))
		}
	}
}

func (p *Plan) isInstallation(i Installation) bool {
	return i.owner() == p.owner && i.Namespace == p.Namespace
}

func (i Installation) source() string {
	return i.inventory.Text("metadata", "annotations", sourceAnnotation)
}

func createdAt(object manifest.Object) string { return object.Text("metadata", "creationTimestamp") }

// stillRunsAs reports whether another installation is this app's, and has a workload.
// For an inventory without a source, the same name and image have to do.
func (p *Plan) stillRunsAs(ctx context.Context, other Installation) bool {
	if other.source() != p.source && (other.source() != "" || other.owner() != p.owner) {
		return false
	}
	status, _ := p.client.survey(ctx, other) // what cannot be read is not known to run
	return slices.ContainsFunc(status.Objects, func(o ObjectStatus) bool {
		image := imageOf(o.live)
		hasImage := func(s *Step) bool { return imageOf(s.Desired) == image }
		return image != "" && other.owner().owns(o.live) && p.step(o.entry.id()) == nil &&
			(other.source() != "" || slices.ContainsFunc(p.Steps, hasImage))
	})
}
