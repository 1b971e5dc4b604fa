package generate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// The fields that have Kubernetes' own shapes are checked here for the usual slips. The API server has the last word.

// oneOf refuses a word that Kubernetes does not know. Unlike in the format's own fields, letter case counts.
func (g *generator) oneOf(at spec.Place, choices ...string) {
	if at.Given() && at.Node.Text != "" && !slices.Contains(choices, at.Node.Text) {
		g.findings.Add(at.Errorf("value", "%s cannot be %q", at.Key, at.Node.Text).
			Fix("choose one of %s", strings.Join(choices, ", ")))
	}
}

func (g *generator) strategy(strategy spec.Kube[appsv1.DeploymentStrategy]) appsv1.DeploymentStrategy {
	g.oneOf(strategy.Below("type"), "RollingUpdate", "Recreate")
	rolling := strategy.Value.RollingUpdate
	at := strategy.Below("rollingUpdate")
	switch {
	case rolling == nil:
	case strategy.Value.Type == appsv1.RecreateDeploymentStrategyType:
		g.findings.Add(at.Errorf("value", "the Recreate strategy takes no rollingUpdate").
			Fix("remove it, or set it to null"))
	case isZero(rolling.MaxSurge) && isZero(rolling.MaxUnavailable):
		g.findings.Add(at.Errorf("value", "with both at 0, no pod could ever be replaced").
			Fix("allow a surge of 1, say"))
	default:
		g.checkPods(at.Below("maxSurge"), rolling.MaxSurge, math.MaxInt32)
		g.checkPods(at.Below("maxUnavailable"), rolling.MaxUnavailable, 100)
	}
	return strategy.Value
}

// item is the place of one item of a list.
func item(list spec.Place, i int) spec.Place {
	return spec.Place{Key: list.Key, Node: list.Node.Items[i], Origin: list.Node.Items[i].Origin}
}

func isZero(pods *intstr.IntOrString) bool {
	return pods != nil && strings.Trim(pods.String(), "0%") == ""
}

// checkPods wants a count, or a percentage up to most.
func (g *generator) checkPods(at spec.Place, pods *intstr.IntOrString, most int) {
	if pods == nil {
		return
	}
	n, err := intstr.GetScaledValueFromIntOrPercent(pods, 100, false)
	if err != nil || n < 0 || pods.Type == intstr.String && (n > most || strings.ContainsAny(pods.StrVal, "+-")) {
		g.findings.Add(at.Errorf("value", "this is not a number of pods or a share of them").
			Fix("write 1 or 50%%, say"))
	}
}

func (g *generator) tolerations(list spec.Kube[[]corev1.Toleration]) []corev1.Toleration {
	for i, t := range list.Value {
		at := item(list.Place, i)
		g.oneOf(at.Below("operator"), "Equal", "Exists", "Lt", "Gt")
		g.oneOf(at.Below("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute")
		switch exists := t.Operator == corev1.TolerationOpExists; {
		case content.IsLabelKey(t.Key) != nil && (t.Key != "" || !exists):
			g.findings.Add(at.Below("key").Errorf("value", "the toleration has no valid key").
				Fix("name the taint, or tolerate all with operator: Exists"))
		case exists && t.Value != "":
			g.findings.Add(at.Below("value").Errorf("value", "the operator Exists takes no value").
				Fix("remove one of the two"))
		case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
			g.findings.Add(at.Below("tolerationSeconds").Errorf("value",
				"tolerationSeconds needs the effect NoExecute").
				Fix("add effect: NoExecute"))
		}
	}
	return list.Value
}

func (g *generator) checkSecurityContext(given securityContext) {
	s := given.Value
	for name, id := range map[string]*int64{
		"runAsUser":  s.RunAsUser,
		"runAsGroup": s.RunAsGroup,
		"fsGroup":    s.FSGroup,
	} {
		if *cmp.Or(id, new(int64)) > math.MaxInt32 {
			g.findings.Add(given.Below(name).Errorf("value", "%s is over the limit of %d", name, math.MaxInt32).
				Fix("choose a smaller ID"))
		}
	}
	if is(s.Privileged, true) && is(s.AllowPrivilegeEscalation, false) {
		g.findings.Add(given.Below("privileged").Errorf("security",
			"a privileged container cannot forbid privilege escalation").
			Fix("remove one of the two"))
	}
	for _, profile := range []string{"seccompProfile", "appArmorProfile"} {
		g.oneOf(given.Below(profile, "type"), "RuntimeDefault", "Localhost", "Unconfined")
	}
}
