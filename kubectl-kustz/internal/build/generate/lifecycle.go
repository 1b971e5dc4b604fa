package generate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

func (g *generator) lifecycle(given spec.Kube[*corev1.Lifecycle], origins *Origins) *corev1.Lifecycle {
	origins.noteTree(given.Node)
	for _, name := range []string{"postStart", "preStop"} {
		hook := given.Below(name)
		actions := slices.DeleteFunc([]string{"exec", "httpGet", "tcpSocket", "sleep"}, func(action string) bool {
			return !hook.Below(action).Given()
		})
		if hook.Given() && len(actions) != 1 {
			g.findings.Add(hook.Errorf("lifecycle", "%s takes exactly one of exec, httpGet and sleep", name).
				Fix("write sleep: {seconds: 5}, say, and set an inherited other to null"))
		}
	}
	return given.Value
}

// checkGracePeriod refuses, as the API server does, a hook that sleeps for longer than the pod gets to stop.
func (p *pod) checkGracePeriod() {
	w := p.workload
	grace := *cmp.Or(p.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	for _, c := range w.allContainers() {
		hooks := cmp.Or(c.Lifecycle.Value, &corev1.Lifecycle{})
		for name, hook := range map[string]*corev1.LifecycleHandler{
			"postStart": hooks.PostStart,
			"preStop":   hooks.PreStop,
		} {
			if hook != nil && hook.Sleep != nil && hook.Sleep.Seconds > grace {
				p.g.errorUnlessPatched(w.kind, w.name, c.Lifecycle.Below(name, "sleep", "seconds").
					Errorf("lifecycle", "the hook sleeps for longer than the grace period of %d seconds", grace).
					Fix("shorten it, or raise terminationGracePeriodSeconds"))
			}
		}
	}
}
