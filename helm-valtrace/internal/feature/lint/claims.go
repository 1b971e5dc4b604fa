package lint

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

const duplicateObjectRule = "duplicate-object"

// Claim is an object that an app deploys.
type Claim struct {
	Object string
	Origin diag.Origin
	// Identity is a digest, because a name may hold a secret.
	Identity string `secret:"none"`
	// Content is the digest of an object that another app may have too, if it has just the same. Otherwise it is "".
	Content string `secret:"none"`
}

// deployed hands the objects of a release over. Whether another app has one of them shows only at the end.
func (l *linter) deployed() {
	r := l.rendered
	if l.Deploys == nil || r == nil || len(r.stops) > 0 {
		return
	}
	var objects []*values.Node
	if len(l.After.Steps) == 0 {
		for _, file := range slices.Sorted(maps.Keys(r.objects)) {
			objects = append(objects, r.objects[file]...)
		}
		l.Deploys(objects)
		return
	}
	output, err := postrender.Run(l.ctx, l.After, l.Chart.Engine.Major(), engine.Documents(r.Files))
	if err != nil {
		return // the check of the patches reports it
	}
	for _, object := range output.Objects {
		objects = append(objects, values.FromPlain(map[string]any(object.Object), diag.Origin{}))
	}
	l.Deploys(objects)
}

func claimsOf(t target.Target, objects []*values.Node) (claims []Claim) {
	isFlux := deploy.Tool(t.Tool) == deploy.Flux && !t.IsRelease()
	for _, object := range objects {
		id, marks := kustomize.Object{Node: object}.ID(), object.Find("metadata", "annotations")
		isHook := marks.Find("argocd.argoproj.io/hook") != nil && t.Templated ||
			marks.Find("helm.sh/hook") != nil && (t.IsRelease() || t.Templated)
		yields := hasFluxMark(object, "ssa", "IfNotPresent", "Ignore") || hasFluxMark(object, "reconcile", "disabled")
		if id.Name == "" || strings.Contains(id.Name+id.Namespace, target.Unknown) || isHook || isFlux && yields {
			continue
		}
		// A Flux Kustomization's own namespace is not that of its objects.
		if manifest.IsClusterWide(id) {
			id.Namespace = ""
		} else if !isFlux {
			id.Namespace = cmp.Or(id.Namespace, t.Namespace, "default")
		}
		claim := Claim{Object: id.String(), Origin: object.Origin, Identity: digest(id)}
		if t.IsRelease() || claim.Origin.Line == 0 {
			claim.Origin = t.Origin
		}
		if isFlux && hasFluxMark(object, "prune", "disabled") || t.Source() == target.FromKustz {
			claim.Content = digest(object.Tree())
		}
		claims = append(claims, claim)
	}
	return claims
}

func hasFluxMark(object *values.Node, name string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.EqualFold(object.TextAt("metadata", "annotations", "kustomize.toolkit.fluxcd.io/"+name), text) ||
			strings.EqualFold(object.TextAt("metadata", "labels", "kustomize.toolkit.fluxcd.io/"+name), text)
	})
}

func digest(value any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

// duplicateObjects takes the claims of each chosen app. A finding belongs to both of its apps.
func duplicateObjects(apps repository.Apps, claims [][]Claim) (results []AppResult) {
	type holder struct {
		app target.Target
		Claim
	}
	holders, all := map[[2]string]holder{}, slices.Concat(apps.Chosen, apps.Others)
	for i, app := range apps.Chosen {
		cluster := clusterOf(app, all)
		for _, claim := range claims[i] {
			first, isHeld := holders[[2]string{cluster, claim.Identity}]
			if !isHeld {
				holders[[2]string{cluster, claim.Identity}] = holder{app, claim}
			}
			if !isHeld || areSources(first.app, app) || claim.Content != "" && claim.Content == first.Content {
				continue
			}
			finding := diag.Warnf(claim.Origin, "more than one app deploys %s to the same cluster", claim.Object).
				Under(duplicateObjectRule, claim.Object).
				Fix("keep it in one app, or each will overwrite the other's and may delete it")
			if first.Origin.Position() != claim.Origin.Position() {
				finding.See(first.Origin, "another has it from here")
			}
			for _, id := range []string{first.app.ID, app.ID} {
				results = append(results, AppResult{ID: id, Findings: diag.List{finding}})
			}
		}
	}
	return results
}

// clusterOf takes two Applications without a parent for those of one Argo CD only if one folder declares them.
func clusterOf(app target.Target, all []target.Target) string {
	cluster, isLoose := app.ClusterAmong(all)
	if isLoose {
		return cluster + " in " + path.Dir(app.Origin.Source)
	}
	return cluster
}

// areSources reports whether two apps are one, or sources of one Application, where the later is meant to win.
func areSources(a, b target.Target) bool {
	isArgoCD := a.Deploy != nil && b.Deploy != nil && a.Deploy.Tool == deploy.ArgoCD
	return a.ID == b.ID || isArgoCD && a.Deploy.Object.ID() == b.Deploy.Object.ID()
}
