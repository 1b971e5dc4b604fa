package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const rbacGroup = "rbac.authorization.k8s.io"

// grant is one role in the hands of one subject.
type grant struct {
	// subject is "" for a role that no binding here names. Its holders are elsewhere.
	subject string
	// role is Kind/name. definition is nil if the role is not among the objects, as cluster-admin is not.
	role                string
	definition, binding manifest.Object
	// namespace is where the grant holds, unless it holds everywhere.
	namespace  string
	everywhere bool
}

// permissions compares what each subject may do, so a rule that moves from one role to another is no risk.
func (f *finder) permissions() {
	before := grantsOf(lists.Map(f.Pairs, func(pair manifest.Pair) manifest.Object { return pair.From }))
	after := grantsOf(lists.Map(f.Pairs, func(pair manifest.Pair) manifest.Object { return pair.To }))
	for _, g := range after {
		held := heldBefore(g, before, after)
		found := risk{rule: RBACWidened, severity: diag.Warning, fix: "check that this access is needed"}
		where := ""
		if g.everywhere && g.binding != nil {
			where = " across the cluster"
		}
		if g.definition == nil {
			if !slices.ContainsFunc(held, func(old grant) bool { return old.role == g.role }) {
				found.message = fmt.Sprintf("%s gives %s the %s%s", g.binding.ID(), g.subject, g.role, where)
				f.report(found, f.causes(g.binding, "subjects", "roleRef"))
			}
		} else if gained := newPermissions(g.definition, held); len(gained) > 0 {
			who := cmp.Or(g.subject, "its holders")
			found.message = fmt.Sprintf("%s newly lets %s%s: %s", g.role, who, where, few(gained, "; "))
			f.report(found, slices.Concat(f.causes(g.definition, "rules"), f.causes(g.binding, "subjects", "roleRef")))
		}
	}
}

func grantsOf(objects []manifest.Object) []grant {
	objects = lists.Filter(objects, func(object manifest.Object) bool { return object.ID().Group == rbacGroup })
	var grants []grant
	bound := map[manifest.ID]bool{}
	for _, binding := range objects {
		id := binding.ID()
		g := grant{binding: binding, namespace: id.Namespace, everywhere: id.Kind == "ClusterRoleBinding"}
		g.role = binding.Text("roleRef", "kind") + "/" + binding.Text("roleRef", "name")
		for _, role := range objects {
			at := role.ID()
			if at.String() == g.role && (at.Kind == "ClusterRole" || sameNamespace(at.Namespace, id.Namespace)) {
				g.definition = role
			}
		}
		for _, subject := range binding.Items("subjects") {
			g.subject = subject.Text("kind") + "/" + subject.Text("name")
			grants = append(grants, g)
			bound[g.definition.ID()] = true
		}
	}
	for _, role := range objects {
		if id := role.ID(); role["rules"] != nil && !bound[id] {
			grants = append(grants, grant{
				role: id.String(), definition: role, namespace: id.Namespace, everywhere: id.Kind == "ClusterRole",
			})
		}
	}
	return grants
}

// sameNamespace takes a namespace that is left out for the release's.
func sameNamespace(a, b string) bool { return a == b || a == "" || b == "" }

// heldBefore lists the old grants of a subject that reach as far as a new one.
// A new service account may be an old one under another name, so it counts those of the accounts that are gone.
func heldBefore(g grant, before, after []grant) []grant {
	holds := func(grants []grant, subject string) bool {
		return slices.ContainsFunc(grants, func(other grant) bool { return other.subject == subject })
	}
	isAccount := func(subject string) bool { return strings.HasPrefix(subject, "ServiceAccount/") }
	isNewAccount := isAccount(g.subject) && !holds(before, g.subject)
	return lists.Filter(before, func(old grant) bool {
		renamed := isNewAccount && isAccount(old.subject) && !holds(after, old.subject)
		sameHolder := old.subject == g.subject || renamed || g.subject == "" && old.role == g.role
		return sameHolder && (old.everywhere || !g.everywhere && sameNamespace(old.namespace, g.namespace))
	})
}

// permission is one verb on one resource or URL. name is "" for all objects of the resource.
type permission struct{ verb, group, resource, name, url string }

// newPermissions spells what a role allows and the held grants do not, as "get, list secrets". The gravest come first.
func newPermissions(role manifest.Object, held []grant) []string {
	old := lists.FlatMap(held, func(g grant) []manifest.Object { return g.definition.Items("rules") })
	verbs := map[string][]string{}
	for _, rule := range role.Items("rules") {
		for _, p := range permissionsOf(rule) {
			if target := p.target(); !slices.ContainsFunc(old, p.allowedBy) && !slices.Contains(verbs[target], p.verb) {
				verbs[target] = append(verbs[target], p.verb)
			}
		}
	}
	var grave, others []string
	for _, target := range lists.Keys(verbs) {
		text := strings.Join(verbs[target], ", ") + " " + target
		escalates := target == "secrets" || target == "pods/exec" || strings.HasSuffix(target, rbacGroup)
		if escalates || strings.Contains(text, "*") {
			grave = append(grave, text)
		} else {
			others = append(others, text)
		}
	}
	return append(grave, others...)
}

func permissionsOf(rule manifest.Object) []permission {
	names := rule.Texts("resourceNames")
	if len(names) == 0 {
		names = []string{""}
	}
	var all []permission
	for _, verb := range rule.Texts("verbs") {
		for _, url := range rule.Texts("nonResourceURLs") {
			all = append(all, permission{verb: verb, url: url})
		}
		for _, group := range rule.Texts("apiGroups") {
			for _, resource := range rule.Texts("resources") {
				for _, name := range names {
					all = append(all, permission{verb: verb, group: group, resource: resource, name: name})
				}
			}
		}
	}
	return all
}

func (p permission) target() string {
	target := p.url + p.resource
	if p.group != "" {
		target += "." + p.group
	}
	if p.name != "" {
		target += " named " + p.name
	}
	return target
}

func (p permission) allowedBy(rule manifest.Object) bool {
	has := func(field, value string) bool {
		return slices.ContainsFunc(rule.Texts(field), func(entry string) bool { return entry == value || entry == "*" })
	}
	if !has("verbs", p.verb) {
		return false
	}
	if p.url != "" {
		return slices.ContainsFunc(rule.Texts("nonResourceURLs"), func(url string) bool {
			prefix, isPattern := strings.CutSuffix(url, "*")
			return url == p.url || isPattern && strings.HasPrefix(p.url, prefix)
		})
	}
	_, subresource, _ := strings.Cut(p.resource, "/")
	names := rule.Texts("resourceNames")
	return has("apiGroups", p.group) &&
		(has("resources", p.resource) || subresource != "" && has("resources", "*/"+subresource)) &&
		(len(names) == 0 || slices.Contains(names, p.name))
}
