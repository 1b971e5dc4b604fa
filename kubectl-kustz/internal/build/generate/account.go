package generate

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// servicePod returns the service's pod settings, with the generated account if the service names none.
func (g *generator) servicePod() spec.Pod {
	pod := g.spec.Service.Pod
	if account := g.spec.ServiceAccount; account.Given() && pod.ServiceAccount.Value == "" {
		pod.ServiceAccount = spec.Text{Place: account.Place, Value: g.name}
	}
	return pod
}

func (g *generator) serviceAccount() {
	s := g.spec.ServiceAccount
	if !s.Given() {
		return
	}
	name := g.servicePod().ServiceAccount.Value
	meta, origins := g.meta("ServiceAccount", name, s.Place)
	meta.Annotations = g.annotations(s.Annotations)
	origins.noteEach(s.Annotations, "metadata", "annotations")
	origins.note(s.Automount.Place, "automountServiceAccountToken")
	account := &corev1.ServiceAccount{ObjectMeta: meta, AutomountServiceAccountToken: optional(s.Automount)}
	g.emit("ServiceAccount", account)
	if len(s.Rules.Value) > 0 {
		g.role(name, s.Rules)
	}
}

// role makes a Role and its binding, both with the account's name.
func (g *generator) role(account string, rules spec.Kube[[]rbacv1.PolicyRule]) {
	for i, rule := range rules.Value {
		switch at := item(rules.Place, i); {
		case rule.NonResourceURLs != nil:
			g.findings.Add(at.Errorf("value", "a Role cannot grant nonResourceURLs").
				Fix("put a ClusterRole under resources"))
		case len(rule.APIGroups) == 0 || len(rule.Resources) == 0 || len(rule.Verbs) == 0:
			g.findings.Add(at.Errorf("required", "each rule needs apiGroups, resources and verbs").
				Fix(`write {apiGroups: [""], resources: [pods], verbs: [get]}, say`))
		}
	}
	meta, origins := g.meta("Role", account, rules.Place)
	origins.in("rules").noteTree(rules.Node)
	g.emit("Role", &rbacv1.Role{ObjectMeta: meta, Rules: rules.Value})

	meta, _ = g.meta("RoleBinding", account, rules.Place)
	g.emit("RoleBinding", &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: account},
		// A subject without a namespace is in that of the binding.
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account}},
	})
}
