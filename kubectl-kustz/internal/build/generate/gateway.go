package generate

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// httpRoute is the part of the Gateway API's HTTPRoute that rules can say, which spares us its module.
type httpRoute struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ParentRefs []parentRef `json:"parentRefs"`
		Hostnames  []string    `json:"hostnames,omitempty"`
		Rules      []httpRule  `json:"rules"`
	} `json:"spec"`
}

type parentRef struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Listener  string `json:"sectionName,omitempty"`
}

type httpRule struct {
	Matches     []httpMatch  `json:"matches"`
	BackendRefs []backendRef `json:"backendRefs"`
}

type httpMatch struct {
	Path pathMatch `json:"path"`
}

type pathMatch struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

type backendRef struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
}

// maxRules is the Gateway API's limit for one route.
const maxRules = 16

// httpRoutes makes one route for each host, because a route applies all its rules to all its hosts.
func (g *generator) httpRoutes() {
	s := g.spec.Gateway
	if len(s.Rules) == 0 || !g.require(s.Parent, "name the Gateway, as in parent: infra/public") {
		return
	}
	parent, err := grammar.ParseParent(s.Parent.Value)
	g.ok(s.Parent.Place, "route", err)
	var hosts []string
	byHost := map[string][]route{}
	for _, r := range g.routes(s.Rules) {
		hosts = lists.AppendNew(hosts, r.Host)
		byHost[r.Host] = append(byHost[r.Host], r)
	}
	for i, host := range hosts {
		name := g.name
		if i > 0 {
			name += "-" + cmp.Or(strings.Replace(host, "*", "wildcard", 1), "any")
		}
		object := &httpRoute{}
		var origins *Origins
		object.ObjectMeta, origins = g.meta("HTTPRoute", name, byHost[host][0].at)
		origins.note(s.Parent.Place, "spec", "parentRefs")
		object.Spec.ParentRefs = []parentRef{parentRef(parent)}
		object.Spec.Hostnames = strings.Fields(host)
		for n, r := range byHost[host] {
			origins.note(r.at, "spec", "rules", manifest.Position(n))
			object.Spec.Rules = append(object.Spec.Rules, g.httpRule(r))
			if n == maxRules {
				g.findings.Add(r.at.Errorf("limit", "the host is over the Gateway API's limit of %d rules", maxRules).
					Fix("join some under one prefix"))
			}
		}
		g.emit("HTTPRoute", object)
	}
}

func (g *generator) httpRule(r route) httpRule {
	if r.TLS != "" {
		g.findings.Add(r.at.Warnf("route", "tls= does nothing here: the Gateway's listener holds the certificate").
			Fix("remove it"))
	}
	port := r.Port.IntVal
	i := slices.IndexFunc(g.ports, func(p servicePort) bool { return g.portName(p) == r.Port.StrVal })
	if i >= 0 && r.Service == g.name {
		port = g.ports[i].Port.Port
	} else if port == 0 {
		g.findings.Add(r.at.Errorf("route", "an HTTPRoute needs the port's number").
			Fix("write ?svc=%s:80, say", r.Service))
	}
	match := pathMatch{Type: "Exact", Value: r.Path}
	if r.Prefix {
		match.Type = "PathPrefix"
	}
	return httpRule{Matches: []httpMatch{{match}}, BackendRefs: []backendRef{{r.Service, port}}}
}
