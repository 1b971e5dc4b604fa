package generate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
)

// companion starts a worker, a job or a cron job. What it leaves out is taken from the service.
func (g *generator) companion(kind string, own spec.Companion, templateKeys ...string) *workload {
	w := g.newWorkload(kind, g.name+"-"+own.Name.Value, own.Place, templateKeys...)
	w.containers = []spec.Container{{Process: own.Process}}
	w.pod = own.Pod
	w.loginsAt = own.Below("imagePullSecrets")
	if !own.Inherit.Given() || own.Inherit.Value {
		if g.spec.HasService() {
			g.inheritProcess(w)
		}
		g.inheritPod(w)
	}
	for _, name := range own.Sidecars {
		g.checkBorrowed(w, name)
	}
	g.borrow(w, spec.Strings(own.Sidecars))
	return w
}

// ownLabel keeps the Service and the service's disruption budget off a companion's pods.
func ownLabel(w *workload) map[string]string { return map[string]string{"app": w.name} }

func (g *generator) inheritProcess(w *workload) {
	service, own := g.spec.Service, &w.containers[0].Process
	if own.Command == nil && !own.Image.Given() { // another image has other programs
		own.Command = service.Command
		w.templateOrigins.in("spec", "containers", own.Name.Value, "command").noteTree(service.Below("command").Node)
	}
	own.Image = either(own.Image, service.Image)
	own.ImagePullPolicy = either(own.ImagePullPolicy, service.ImagePullPolicy)
	own.SecurityContext = either(own.SecurityContext, service.SecurityContext)
	own.Resources = laidOver(service.Resources, own.Resources)
	w.inherits = []spec.Process{service.Process}
}

func (g *generator) inheritPod(w *workload) {
	service, own := g.servicePod(), &w.pod
	if !w.loginsAt.Given() {
		own.ImagePullSecrets = service.ImagePullSecrets
		w.loginsAt = g.spec.Service.Below("imagePullSecrets")
	}
	own.ServiceAccount = either(own.ServiceAccount, service.ServiceAccount)
	own.GracePeriodSeconds = either(own.GracePeriodSeconds, service.GracePeriodSeconds)
	own.PriorityClassName = either(own.PriorityClassName, service.PriorityClassName)
	own.Tolerations = either(own.Tolerations, service.Tolerations)
	own.NodeSelector = laidOver(service.NodeSelector, own.NodeSelector)
	// Rules about other pods are for spreading the service's own.
	if affinity := service.Affinity.Value; !own.Affinity.Given() && affinity != nil && affinity.NodeAffinity != nil {
		own.Affinity = service.Affinity
		own.Affinity.Value = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
	}
}

func laidOver(inherited, own map[string]spec.Text) map[string]spec.Text {
	all := map[string]spec.Text{}
	maps.Copy(all, inherited)
	maps.Copy(all, own)
	return all
}

// borrow adds the named sidecars and init containers of the service's pods, in the order that they have there.
func (g *generator) borrow(w *workload, names []string) {
	isNamed := func(c spec.Container) bool { return slices.Contains(names, c.Name.Value) }
	w.containers = append(w.containers, lists.Filter(g.spec.Sidecars, isNamed)...)
	w.initContainers = lists.Filter(g.spec.InitContainers, func(c spec.InitContainer) bool { return isNamed(c.Container) })
}

func (g *generator) checkBorrowed(w *workload, name spec.Text) {
	names := lists.Map(g.spec.Sidecars, func(c spec.Container) string { return c.Name.Value })
	if slices.Contains(names, name.Value) && w.kind != deployment {
		g.findings.Add(name.Errorf("sidecar", "the sidecar %s never ends, so the job would not either", name.Value).
			Fix("move it to initContainers with restartPolicy: Always, and Kubernetes stops it with the job"))
	}
	for _, c := range g.spec.InitContainers {
		names = append(names, c.Name.Value)
	}
	if !slices.Contains(names, name.Value) {
		g.findings.Add(name.Errorf("sidecar", "the app has no sidecar or init container named %s", name.Value).
			Fix("describe it under the app's sidecars or initContainers").Suggest(name.Value, names))
	}
}

// checkCompanions makes sure that the pods of each can be told from all others. A cron job's have always been taken
// as they are, unless it adds labels.
func (g *generator) checkCompanions(companions []*workload) {
	taken := map[string]spec.Place{}
	for _, w := range companions {
		name := w.containers[0].Name
		if earlier, ok := taken[w.name]; ok {
			g.findings.Add(name.Errorf("duplicate-name", "two workers or jobs are named %s", name.Value).
				See(earlier.Origin, "the other is here").Fix("rename one of them"))
		}
		taken[w.name] = name.Place
		if w.kind == "CronJob" && w.pod.PodLabels == nil {
			continue
		}
		if len(w.name) > content.LabelValueMaxLength {
			g.findings.Add(name.Errorf("name", "the %s's name %s is over the limit of %d characters", w.kind, w.name,
				content.LabelValueMaxLength).Fix("shorten it"))
		}
		isSelected := labels.SelectorFromValidatedSet(g.selector).Matches(labels.Merge(w.template.Labels, g.Labels))
		if isSelected && g.spec.HasService() {
			g.findings.Add(name.Errorf("label", "the pods of %s have all the labels that select the service's", w.name).
				Fix("change one of its labels, or the Service would send it traffic"))
		}
		for key, value := range w.selector {
			if common, ok := g.Labels[key]; ok && common != value {
				g.findings.Add(g.spec.Labels[key].Errorf("label",
					"the label %s selects the pods of %s, and cannot be set to another value", key, w.name).
					Fix("use another key, or give the worker another selector"))
			}
		}
	}
}
