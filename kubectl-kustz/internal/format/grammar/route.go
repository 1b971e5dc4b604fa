package grammar

import (
	"cmp"
	"net"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Route is [http(s)://]HOST[/PATH][*][?tls=SECRET&svc=NAME[:PORT]].
type Route struct {
	HTTPS      bool
	Host, Path string
	Prefix     bool
	TLS        string
	// Service is "" for the app's own, and Port is zero for the usual one.
	Service string
	Port    intstr.IntOrString
}

// ParseRoute reads a rule of an Ingress or a Gateway.
func ParseRoute(text string) (Route, error) {
	var route Route
	rest, query, _ := strings.Cut(strings.TrimSpace(text), "?")
	if scheme, after, ok := strings.Cut(rest, "://"); ok {
		route.HTTPS = strings.EqualFold(scheme, "https")
		rest = after
		if !route.HTTPS && !strings.EqualFold(scheme, "http") {
			return route, unknown("a scheme for a rule", scheme, []string{"http", "https"}, "", "://")
		}
	}
	if rest == "" {
		return route, errorf("the rule has no host and no path").Fix("write http://shop.example.com/*, say")
	}
	host, below, hasPath := strings.Cut(rest, "/")
	route.Host = strings.ToLower(host)
	route.Path, route.Prefix = strings.CutSuffix("/"+below, "*")
	route.Prefix = route.Prefix || !hasPath
	if err := cmp.Or(checkHost(route.Host), checkPath(route.Path)); err != nil {
		return route, err
	}
	found, err := options(query, "tls", "svc")
	if err != nil {
		return route, err
	}
	if secret, ok := found["tls"]; ok {
		route.TLS, err = secret, ObjectName(secret)
	}
	name, port, hasPort := strings.Cut(found["svc"], ":")
	route.Service = name
	if name != "" && err == nil {
		err = ServiceName(name)
	}
	if hasPort && err == nil {
		route.Port, err = portOrName(port)
	}
	return route, err
}

// String spells the route as a rule.
func (r Route) String() string {
	text := "http://" + r.Host + r.Path
	if r.HTTPS {
		text = "https://" + r.Host + r.Path
	}
	if r.Prefix {
		text += "*"
	}
	sign := "?"
	if r.TLS != "" {
		text, sign = text+"?tls="+r.TLS, "&"
	}
	if r.Port != (intstr.IntOrString{}) {
		return text + sign + "svc=" + r.Service + ":" + r.Port.String()
	} else if r.Service != "" {
		return text + sign + "svc=" + r.Service
	}
	return text
}

func checkHost(host string) error {
	switch {
	case host == "":
		return nil
	case strings.ContainsAny(host, ":@"):
		return errorf("a rule's host takes no port and no login").
			Fix("remove it; the Service's port goes into ?svc=NAME:PORT")
	case net.ParseIP(host) != nil:
		return errorf("a rule's host cannot be an IP address").
			Fix("use a DNS name, or leave the host out to match every one: http:///*")
	case validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*.")) != nil:
		return errorf("%q is not a valid host", host).Fix("write a DNS name such as shop.example.com or *.example.com")
	}
	return nil
}

// checkPath applies the API server's rules for Exact and Prefix paths.
func checkPath(text string) error {
	switch {
	case strings.Contains(text, "*"):
		return errorf("a * can only end the path").Fix("write /api/* for a prefix; a pattern needs a patch")
	case strings.ContainsAny(text, " \t\r\n#") || strings.Contains(strings.ToLower(text), "%2f"):
		return errorf("a rule's path cannot hold a space, a # or an escaped slash").Fix("remove it")
	case text != path.Clean(text) && (text != path.Clean(text)+"/" || text == "//"):
		return errorf("a rule's path cannot hold //, /./ or /../").Fix("write %s", path.Clean(text))
	}
	return nil
}

// Parent is [NAMESPACE/]NAME[:LISTENER], the Gateway of a route.
type Parent struct{ Namespace, Name, Listener string }

// ParseParent reads the name of a Gateway.
func ParseParent(text string) (Parent, error) {
	var parent Parent
	var err error
	if namespace, rest, ok := strings.Cut(text, "/"); ok {
		parent.Namespace = namespace
		text = rest
		err = ShortName(namespace)
	}
	if name, listener, ok := strings.Cut(text, ":"); ok {
		parent.Listener = listener
		text = name
		err = cmp.Or(err, ObjectName(listener))
	}
	parent.Name = text
	return parent, cmp.Or(err, ObjectName(text))
}
