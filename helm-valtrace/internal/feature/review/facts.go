package review

import (
	"fmt"
	"regexp"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// facts spell manifests as a set of statements such as "Deployment/web spec.replicas=2". They leave out list indices,
// so they can be compared between two charts that order their lists differently.
type facts map[string]bool

var checksum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// factsOf names an object by its kind alone unless isShared says that both charts have one of that name.
func factsOf(objects []manifest.Object, isShared func(manifest.ID) bool) facts {
	all := facts{}
	for _, object := range objects {
		name := object.ID().Kind
		if isShared(object.ID()) {
			name = object.ID().String()
		}
		all.add(name+" ", map[string]any(object))
	}
	return all
}

func (f facts) add(path string, value any) {
	eachField(path, value, func(path string, value any) {
		if kind := values.KindOf(value); kind == values.Map || kind == values.List {
			return
		}
		for line := range strings.Lines(fmt.Sprint(value)) {
			if line = strings.TrimSpace(line); !checksum.MatchString(line) {
				f[path+"="+line] = true
			}
		}
	})
}

// eachField visits a value and all below it. A list item goes by its name.
func eachField(path string, value any, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			eachField(path+"."+name, field, visit)
		}
	case []any:
		for _, item := range value {
			eachField(path+"["+manifest.ItemName(item)+"]", item, visit)
		}
	}
}

// difference returns what the second render gains or, if it gains nothing, what it loses.
func difference(from, to *rendering, isShared func(manifest.ID) bool) facts {
	before, after := factsOf(from.differing(to), isShared), factsOf(to.differing(from), isShared)
	gained, lost := facts{}, facts{}
	for fact := range after {
		if !before[fact] {
			gained[fact] = true
		}
	}
	if len(gained) > 0 {
		return gained
	}
	for fact := range before {
		if !after[fact] {
			lost["no "+fact] = true
		}
	}
	return lost
}

// differing returns the objects of the templates whose output differs in another render.
func (r *rendering) differing(other *rendering) []manifest.Object {
	var objects []manifest.Object
	for file, text := range r.texts {
		if text != other.texts[file] {
			objects = append(objects, r.objects[file]...)
		}
	}
	return objects
}

// mostlyIn reports whether more than half of the facts are among others. A switch turns on a whole object, and the
// new chart's version of that object is never quite the old one.
func (f facts) mostlyIn(others facts) bool {
	shared := 0
	for fact := range f {
		if others[fact] {
			shared++
		}
	}
	return 2*shared > len(f)
}
