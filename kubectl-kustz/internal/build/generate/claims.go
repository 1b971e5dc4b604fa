package generate

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/lists"
)

// podClaim returns the claim for each pod that a mount names, if it names one.
func (g *generator) podClaim(m mount) (mount, bool) {
	claim, ok := g.podClaims[m.Name]
	return claim, ok && m.Scheme == grammar.Claim
}

// templateName names a claim for each pod, and its volume.
func (m mount) templateName() string { return cmp.Or(m.Volume, strings.ReplaceAll(m.Name, ".", "-")) }

// reaches reports whether the pod can have a mount. A StatefulSet's claims are for its own pods only.
func (p *pod) reaches(m mount, inherited bool) bool {
	claim, ok := p.g.podClaim(m)
	if !ok || p.workload.isService {
		return true
	}
	if !inherited {
		p.g.findings.Add(m.at.Errorf("mount", "%s cannot mount %s, which is a claim for each pod of the StatefulSet",
			p.workload.name, m.Name).See(claim.at.Origin, "it is described here").
			Fix("name the claim of one pod, as in pvc://%s-%s-0", claim.templateName(), p.g.name))
	}
	return false
}

func (p *pod) useClaim(m mount) {
	g := p.g
	if _, ok := g.podClaim(m); ok {
		return
	}
	g.addClaim(g.claims, m)
	if wave := p.workload.wave; wave < waves.Rollout && g.claimWaves[m.Name] == 0 && wave != 0 {
		g.claimWaves[m.Name] = wave
	}
}

// addClaim keeps the first mount that gives a claim its size.
func (g *generator) addClaim(claims map[string]mount, m mount) {
	earlier, ok := claims[m.Name]
	switch {
	case m.Size == nil:
	case !ok:
		claims[m.Name] = m
	case !earlier.Size.Equal(*m.Size) || earlier.Class != m.Class || earlier.Access != m.Access:
		g.findings.Add(m.at.Errorf("mount", "the claim %s is described twice, in different ways", m.Name).
			See(earlier.at.Origin, "first described here").Fix("give the size on one mount only"))
	}
}

func (m mount) claim(meta metav1.ObjectMeta) corev1.PersistentVolumeClaim {
	claim := corev1.PersistentVolumeClaim{ObjectMeta: meta}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{cmp.Or(m.Access, corev1.ReadWriteOnce)}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *m.Size}
	if m.Class != "" {
		claim.Spec.StorageClassName = &m.Class
	}
	return claim
}

func (g *generator) volumeClaims() {
	for _, name := range lists.Keys(g.claims) {
		m := g.claims[name]
		meta, _ := g.meta(volumeClaim, name, m.at)
		meta.Annotations = keepMarks(nil)
		g.emit(volumeClaim, new(m.claim(meta)))
	}
}
