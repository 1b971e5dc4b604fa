package live

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// manager is one entry of an object's managedFields: a client, and the fields that it has set.
type manager struct {
	name                 string
	time                 time.Time
	isHelm, isController bool
	fields               *fieldpath.Set
}

// controllerName fits Kubernetes' own programs and the usual names of others. A name that says nothing is taken for
// a person's tool, so that a gate errs towards stopping.
var controllerName = regexp.MustCompile(`(?i)controller|operator|manager|injector|webhook|autoscaler|provisioner|` +
	`certgen|reloader|^(kube-|kubelet|k3s|keda)`)

func managersOf(object manifest.Object) []manager {
	entries := (&unstructured.Unstructured{Object: object}).GetManagedFields()
	helmsMark := fieldpath.MakePathOrDie("metadata", "annotations", "meta.helm.sh/release-name")
	var managers []manager
	ofStatus := lists.Filter(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" })
	writesStatus := lists.Set(ofStatus, func(entry metav1.ManagedFieldsEntry) string { return entry.Manager })
	for _, entry := range entries {
		m := manager{name: entry.Manager, fields: fieldpath.NewSet()}
		text, _ := json.Marshal(entry.FieldsV1) // the API server has written it with these libraries
		_ = m.fields.FromJSON(bytes.NewReader(text))
		if entry.Time != nil {
			m.time = entry.Time.UTC()
		}
		if !strings.HasPrefix(m.name, "kubectl") {
			// Helm goes by the name of its binary, or of the program that links it.
			m.isHelm = strings.HasPrefix(strings.ToLower(m.name), "helm") || m.fields.Has(helmsMark)
			m.isController = writesStatus[m.name] || controllerName.MatchString(m.name)
		}
		managers = append(managers, m)
	}
	// Where several have a field, a person comes before a controller, and then the latest first.
	slices.SortStableFunc(managers, func(a, b manager) int {
		switch {
		case a.isController == b.isController:
			return b.time.Compare(a.time)
		case a.isController:
			return 1
		}
		return -1
	})
	return managers
}

// claim is how much a manager has of a field.
type claim int

const (
	noClaim claim = iota
	// direct is a claim on the field or on something below it.
	direct
	// asWhole is a claim on a list or a map around the field, which Kubernetes never splits between managers.
	asWhole
)

// claimOn follows a field of the live object through the manager's set.
func (m manager) claimOn(object manifest.Object, field manifest.Field) claim {
	set := m.fields
	for i, step := range field {
		element := fieldpath.PathElement{FieldName: &step.Name}
		if step.IsItem() {
			element = elementOf(set, field[:i+1].In(object))
		}
		isMember, below := set.Members.Has(element), set.WithPrefix(element)
		switch {
		case !isMember && below.Empty():
			return noClaim
		case below.Empty() && i < len(field)-1 && isZero(field[:i+1].In(object)):
			return noClaim // a map that has been emptied
		case below.Empty() && i < len(field)-1:
			return asWhole
		}
		set = below
	}
	return direct
}

// elementOf finds how a set names an item of a list: by its keys or, if it has none there, by its value.
func elementOf(set *fieldpath.Set, item any) fieldpath.PathElement {
	found := fieldpath.PathElement{Value: new(value.NewValueInterface(item))}
	fields, _ := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(value.NewValueInterface(fields[key.Name]), key.Value) }
	try := func(element fieldpath.PathElement) {
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) {
			found = element
		}
	}
	set.Members.Iterate(try)
	set.Children.Iterate(try)
	return found
}
