package monorepo

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

// route is a set of requests that one backend must answer.
type route struct {
	// entry is the Ingress class, or the Gateway and its listener.
	entry      string
	host, path string
	// match holds all else that chooses a request: whether the path is exact, a method, headers.
	match string
}

func (r route) String() string { return cmp.Or(r.host, "*") + r.path }

// servedRoute is a route with its field in an object.
type servedRoute struct {
	route
	field manifest.Field
}

// routesOf lists what an Ingress or an HTTPRoute serves. namespace is that of an object that names none.
func routesOf(object manifest.Object, namespace string) []servedRoute {
	switch id := object.ID(); {
	case id.Kind == "Ingress" && id.Group == "networking.k8s.io":
		return ingressRoutes(object)
	case id.Kind == "HTTPRoute" && id.Group == "gateway.networking.k8s.io":
		return gatewayRoutes(object, cmp.Or(id.Namespace, namespace))
	}
	return nil
}

func ingressRoutes(ingress manifest.Object) []servedRoute {
	annotations := ingress.Map("metadata", "annotations")
	if annotations.Text("nginx.ingress.kubernetes.io/canary") == "true" {
		return nil // it is meant to take a share of another's requests
	}
	class := cmp.Or(ingress.Text("spec", "ingressClassName"), annotations.Text("kubernetes.io/ingress.class"))
	var routes []servedRoute
	for i, rule := range ingress.Items("spec", "rules") {
		for j, served := range rule.Items("http", "paths") {
			r := route{entry: "Ingress " + class, host: rule.Text("host")}
			r.path, r.match = pathMatch(served.Text("path"), served.Text("pathType") == "Exact")
			// The AWS controller adds to a rule the conditions that are annotated for its backend.
			r.match += annotations.Text("alb.ingress.kubernetes.io/conditions." + served.Text("backend", "service", "name"))
			field := manifest.Field{}.Key("spec", "rules").Item(i).Key("http", "paths").Item(j)
			routes = append(routes, servedRoute{r, field})
		}
	}
	return routes
}

func gatewayRoutes(object manifest.Object, namespace string) []servedRoute {
	var routes []servedRoute
	for i, rule := range orOneEmpty(object.Items("spec", "rules")) {
		field := manifest.Field{}.Key("spec", "rules").Item(i)
		for _, match := range orOneEmpty(rule.Items("matches")) {
			var r route
			r.path, r.match = pathMatch(match.Text("path", "value"), match.Text("path", "type") == "Exact")
			r.match += without(match, "path")
			for _, parent := range object.Items("spec", "parentRefs") {
				r.entry = path.Join(cmp.Or(parent.Text("kind"), "Gateway"), cmp.Or(parent.Text("namespace"), namespace)) +
					without(parent, "group", "kind", "namespace")
				for _, r.host = range hostnames(object) {
					routes = append(routes, servedRoute{r, field})
				}
			}
		}
	}
	return routes
}

// pathMatch spells a path so that /a and /a/ are one prefix, as both APIs have it.
func pathMatch(written string, exact bool) (path, match string) {
	if exact {
		return written, "exact"
	}
	return cmp.Or(strings.TrimSuffix(written, "/"), "/"), ""
}

// orOneEmpty gives the default of an HTTPRoute's rules and matches, which is one that takes every request.
func orOneEmpty(items []manifest.Object) []manifest.Object {
	if len(items) == 0 {
		return []manifest.Object{{}}
	}
	return items
}

func hostnames(object manifest.Object) []string {
	if hosts := object.Texts("spec", "hostnames"); hosts != nil {
		return hosts
	}
	return []string{""}
}

// without spells the other fields of a map, for comparing.
func without(fields manifest.Object, names ...string) string {
	rest := maps.Clone(fields)
	for _, name := range names {
		delete(rest, name)
	}
	text, _ := json.Marshal(rest) // it was read from JSON
	return string(text)
}
