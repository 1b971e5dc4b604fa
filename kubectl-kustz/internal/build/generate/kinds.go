package generate

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
)

// maxStatefulSetName leaves room for the hash in the label that the controller puts on each pod.
const maxStatefulSetName = 52

// checkFieldsOfKind refuses the fields that the service's kind of workload lacks.
func (g *generator) checkFieldsOfKind() {
	service, kind := g.spec.Service, g.serviceKind()
	if service.Below("kind").Given() && !service.Kind.Given() {
		return // the kind itself was refused
	}
	rolling := service.UpdateStrategy.RollingUpdate
	for _, field := range []struct {
		at    spec.Place
		kinds []string
	}{
		{service.Replicas.Place, []string{deployment, statefulSet}},
		{service.Autoscale.Place, []string{deployment, statefulSet}},
		{service.Strategy.Place, []string{deployment}},
		{service.ProgressDeadlineSeconds.Place, []string{deployment}},
		{service.ServiceName.Place, []string{statefulSet}},
		{service.UpdateStrategy.Place, []string{statefulSet, daemonSet}},
		{service.PodManagementPolicy.Place, []string{statefulSet}},
		{rolling.Partition.Place, []string{statefulSet}},
		{rolling.MaxSurge.Place, []string{daemonSet}},
	} {
		if field.at.Given() && !slices.Contains(field.kinds, kind) {
			g.findings.Add(field.at.Errorf("kind", "%s is for a %s, and the service is a %s", field.at.Key,
				strings.Join(field.kinds, " or a "), kind).
				Fix("remove it, set it to null if it is inherited, or change service.kind"))
		}
	}
}

func (g *generator) updateStrategy(w *workload) spec.UpdateStrategy {
	strategy := g.spec.Service.UpdateStrategy
	rolling := strategy.RollingUpdate
	w.specOrigins.in("updateStrategy").noteTree(strategy.Node)
	if rolling.Given() && strategy.Type.Value == "OnDelete" {
		g.findings.Add(rolling.Errorf("value", "the OnDelete strategy takes no rollingUpdate").
			Fix("remove it, or set it to null"))
	}
	g.checkPods(rolling.MaxUnavailable.Place, rolling.MaxUnavailable.Value, 100)
	g.checkPods(rolling.MaxSurge.Place, rolling.MaxSurge.Value, 100)
	return strategy
}

func (g *generator) daemonSet(w *workload) {
	w.scaling.Autoscale = spec.Autoscale{} // it is refused already
	strategy := g.updateStrategy(w)
	object := &appsv1.DaemonSet{ObjectMeta: w.meta, Spec: appsv1.DaemonSetSpec{
		Selector:       &metav1.LabelSelector{MatchLabels: w.selector},
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.DaemonSetUpdateStrategyType(strategy.Type.Value)},

		MinReadySeconds:      w.scaling.MinReadySeconds.Value,
		RevisionHistoryLimit: optional(w.scaling.RevisionHistoryLimit),
	}}
	if rolling := strategy.RollingUpdate; rolling.Given() {
		object.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{
			MaxUnavailable: rolling.MaxUnavailable.Value,
			MaxSurge:       rolling.MaxSurge.Value,
		}
		surges := rolling.MaxSurge.Given() && !isZero(rolling.MaxSurge.Value)
		if surges != isZero(rolling.MaxUnavailable.Value) {
			g.findings.Add(rolling.Errorf("value", "a DaemonSet needs exactly one of maxSurge and maxUnavailable at 0").
				Fix("write maxUnavailable: 1, or maxSurge: 1 with maxUnavailable: 0"))
		}
	}
	w.object, w.templateField = object, &object.Spec.Template
}

func (g *generator) statefulSet(w *workload) {
	service := g.spec.Service
	if len(g.name) > maxStatefulSetName {
		g.findings.Add(g.spec.Name.Errorf("name", "a StatefulSet with a name of over %d characters can start no pod",
			maxStatefulSetName).Fix("shorten it"))
	}
	strategy := g.updateStrategy(w)
	w.specOrigins.note(service.PodManagementPolicy.Place, "podManagementPolicy")
	w.specOrigins.note(service.Kind.Place, "serviceName").note(service.Headless.Place).note(service.ServiceName.Place)
	if name := service.ServiceName; name.Value != "" {
		g.ok(name.Place, "name", grammar.ServiceName(name.Value))
	}
	object := &appsv1.StatefulSet{ObjectMeta: w.meta, Spec: appsv1.StatefulSetSpec{
		Replicas:             g.replicas(w),
		Selector:             &metav1.LabelSelector{MatchLabels: w.selector},
		ServiceName:          g.headlessName(),
		PodManagementPolicy:  appsv1.PodManagementPolicyType(service.PodManagementPolicy.Value),
		VolumeClaimTemplates: g.claimTemplates(w),

		MinReadySeconds:      w.scaling.MinReadySeconds.Value,
		RevisionHistoryLimit: optional(w.scaling.RevisionHistoryLimit),
	}}
	object.Spec.UpdateStrategy.Type = appsv1.StatefulSetUpdateStrategyType(strategy.Type.Value)
	if rolling := strategy.RollingUpdate; rolling.Given() {
		object.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{
			MaxUnavailable: rolling.MaxUnavailable.Value,
			Partition:      optional(rolling.Partition),
		}
	}
	w.object, w.templateField = object, &object.Spec.Template
}

// claimTemplates makes a claim for each pod out of every pvc:// mount with a size.
func (g *generator) claimTemplates(w *workload) []corev1.PersistentVolumeClaim {
	for _, c := range w.allContainers() {
		for _, text := range c.Mounts {
			if m, err := grammar.ParseMount(text.Value); err == nil && m.Scheme == grammar.Claim {
				g.addClaim(g.podClaims, mount{m, text.Place})
			}
		}
	}
	var templates []corev1.PersistentVolumeClaim
	// By name, because Kubernetes does not let the list change, and the mounts may well be reordered.
	for _, name := range lists.Keys(g.podClaims) {
		m := g.podClaims[name]
		g.ok(m.at, "name", grammar.ShortName(m.templateName()))
		w.specOrigins.note(m.at, "volumeClaimTemplates", position(templates))
		w.specOrigins.note(m.at, "volumeClaimTemplates")
		templates = append(templates, m.claim(metav1.ObjectMeta{Name: m.templateName()}))
	}
	if templates != nil {
		g.LabelFields = podTemplateLabels()
	}
	return templates
}

// podTemplateLabels is kustomize's list of the labels in templates, without those of a StatefulSet's claims.
// Kubernetes does not let these change, so a new label would be refused at the next deploy.
func podTemplateLabels() []types.FieldSpec {
	at := func(kind, path string) types.FieldSpec {
		return types.FieldSpec{Gvk: resid.Gvk{Kind: kind}, Path: path + "/metadata/labels", CreateIfNotPresent: true}
	}
	fields := []types.FieldSpec{at("CronJob", "spec/jobTemplate"), at("CronJob", "spec/jobTemplate/spec/template")}
	for _, kind := range []string{deployment, statefulSet, daemonSet, "Job", "ReplicaSet", "ReplicationController"} {
		fields = append(fields, at(kind, "spec/template"))
	}
	return fields
}
