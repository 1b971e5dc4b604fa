package grammar

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

var labelField = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

var hugePages = regexp.MustCompile(`^(?:limits|requests)\.hugepages-.`)

// ParseRef reads where a variable comes from. Text that is no reference is not repeated: it may be the secret itself.
func ParseRef(text string) (*corev1.EnvVarSource, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	switch scheme = strings.ToLower(scheme); scheme {
	case Secret, ConfigMap:
		return keyRef(scheme, rest)
	case "field":
		fields := []string{
			"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
		}
		if !slices.Contains(fields, rest) && !isKeyField(rest) {
			return nil, unknown("a field that a variable can read", rest, append(fields, "metadata.labels['KEY']"),
				"field://", "")
		}
		return &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: rest}}, nil
	case "resource":
		names := []string{
			"limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory",
			"requests.ephemeral-storage",
		}
		if !slices.Contains(names, rest) && !hugePages.MatchString(rest) {
			return nil, unknown("a resource that a variable can read", rest, names, "resource://", "")
		}
		return &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: rest}}, nil
	}
	return nil, errorf("this is not a reference").
		Fix("write secret://NAME/KEY, configmap://NAME/KEY, field://PATH or resource://NAME; " +
			"a plain value goes under pairs")
}

// isKeyField reports whether a field is one label or one annotation. An annotation's key may have any letter case.
func isKeyField(field string) bool {
	parts := labelField.FindStringSubmatch(field)
	if parts == nil {
		return false
	}
	key := parts[2]
	if parts[1] == "annotations" {
		key = strings.ToLower(key)
	}
	return content.IsLabelKey(key) == nil
}

func keyRef(scheme, text string) (*corev1.EnvVarSource, error) {
	text, query, _ := strings.Cut(text, "?")
	name, key, ok := strings.Cut(text, "/")
	if !ok {
		return nil, errorf("the reference names no key").Fix("write %s://NAME/KEY", scheme)
	}
	found, err := options(query, "optional")
	if err != nil {
		return nil, err
	}
	var optional *bool
	on, err := switchedOn(found, "optional")
	if len(found) > 0 {
		optional = &on
	}
	if err := cmp.Or(err, ObjectName(name), DataKey(key)); err != nil {
		return nil, err
	}
	object := corev1.LocalObjectReference{Name: name}
	if scheme == Secret {
		return &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: object, Key: key, Optional: optional},
		}, nil
	}
	return &corev1.EnvVarSource{
		ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: object, Key: key, Optional: optional},
	}, nil
}

// ParseEnvFrom reads NAME[:true|false|optional|unset]. With unset the field is left out, which means
// the same as false, and lets an imported Deployment keep its pod template.
func ParseEnvFrom(text string) (name string, optional *bool, err error) {
	name, word, _ := strings.Cut(strings.TrimSpace(text), ":")
	truth, notBool := strconv.ParseBool(cmp.Or(word, "false"))
	switch {
	case word == "unset":
	case word == "optional":
		optional = new(true)
	case notBool != nil:
		return name, nil, errorf("the part after the colon says whether the object is optional").
			Fix("write NAME or NAME:true")
	default:
		optional = &truth
	}
	return name, optional, ObjectName(name)
}
