package grammar

import (
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Any stands for every namespace, or for every pod.
const Any = "*"

// Caller is [NAMESPACE/]APP, [NAMESPACE/]LABEL=VALUE, [NAMESPACE/]* or a CIDR, with an optional :PORT.
type Caller struct {
	// Namespace is "" for the app's own, and may be Any.
	Namespace string
	// Label is "" for every pod.
	Label, Value string
	CIDR         string
	// Port is zero for every port.
	Port intstr.IntOrString
}

// ParseCaller reads one entry of a network policy.
func ParseCaller(text string) (caller Caller, err error) {
	who := strings.TrimSpace(text)
	if address, err := netip.ParseAddr(who); err == nil {
		return caller, errorf("an address needs the length of its prefix").Fix("write %s/%d", who, address.BitLen())
	}
	if colon := strings.LastIndex(who, ":"); colon > strings.LastIndex(who, "/") {
		if caller.Port, err = portOrName(who[colon+1:]); err != nil {
			return caller, err
		}
		who = who[:colon]
	}
	first, rest, hasSlash := strings.Cut(who, "/")
	if _, err := netip.ParseAddr(first); err == nil {
		caller.CIDR = who
		return caller, checkCIDR(who)
	}
	// The prefix of a label is a domain, and a namespace has no dot.
	if hasSlash && !strings.ContainsAny(first, ".=") {
		caller.Namespace, who = first, rest
		if err := ShortName(first); err != nil && first != Any {
			return caller, err
		}
	}
	if who == Any {
		return caller, nil
	}
	var isLabel bool
	if caller.Label, caller.Value, isLabel = strings.Cut(who, "="); !isLabel {
		caller.Label, caller.Value = "app", who
	}
	if who == "" || content.IsLabelKey(caller.Label) != nil || content.IsLabelValue(caller.Value) != nil {
		return caller, errorf("%q names no pods", who).
			Fix("write APP, NAMESPACE/APP, NAMESPACE/*, LABEL=VALUE, or a CIDR such as 10.0.0.0/8")
	}
	return caller, nil
}

func checkCIDR(text string) error {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return errorf("%q is not a CIDR", text).Fix("write an address and the length of its prefix, as in 10.0.0.0/8")
	}
	if prefix != prefix.Masked() {
		return errorf("%s has bits set beyond its prefix", text).Fix("write %s", prefix.Masked())
	}
	return nil
}
