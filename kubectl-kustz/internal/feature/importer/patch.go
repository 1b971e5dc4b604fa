package importer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// strategicPatch turns from into to, all but the namespace, by which kustomize finds the object. It is nil
// if there is nothing to do. Kubernetes' own library orders lists by directives that kustomize lacks.
func strategicPatch(from, to manifest.Object) section {
	namespace := values.Path{"metadata", "namespace"}
	patch := mergePatch(values.Without(from, namespace), values.Without(to, namespace))
	if len(patch) == 0 {
		return nil
	}
	patch["apiVersion"], patch["kind"] = from["apiVersion"], from["kind"]
	return values.Put(patch, values.Path{"metadata", "name"}, from.ID().Name)
}

func mergePatch(from, to section) section {
	patch := section{}
	for name := range from {
		patch[name] = nil
	}
	for name, value := range to {
		switch kind := values.KindOf(value); {
		case values.Equal(from[name], value):
			delete(patch, name)
		case kind == values.Map && values.KindOf(from[name]) == kind:
			patch[name] = mergePatch(from[name].(section), value.(section))
		case kind == values.List && mergesByKey(name):
			patch[name] = listPatch(name, manifest.Object(from).Items(name), manifest.Object(to).Items(name))
		default:
			patch[name] = value
		}
	}
	return patch
}

// mergesByKey names the lists of the drafted objects whose items a patch can address.
func mergesByKey(list string) bool {
	keyed := []string{"containers", "initContainers", "env", "volumes", "volumeMounts", "ports", "imagePullSecrets"}
	return slices.Contains(keyed, list)
}

// identity is the fields by which an item of a list is merged.
func identity(list string, item manifest.Object) section {
	switch list {
	case "volumeMounts":
		return pick(item, "mountPath")
	case "ports":
		key := pick(item, "containerPort", "port")
		key["protocol"] = string(protocolOf(item))
		return key
	}
	return pick(item, "name")
}

// listPatch names the items up to the last that changes or moves, because kustomize puts a patch's items first.
func listPatch(list string, from, to []manifest.Object) []any {
	key := func(item manifest.Object) string { return fmt.Sprint(identity(list, item)) }
	before, after := map[string]int{}, map[string]bool{}
	for i, item := range from {
		before[key(item)] = i
	}
	var items []any
	needed, previous := 0, -1
	for i, item := range to {
		at, existed := before[key(item)]
		changes := maps.Clone(section(item))
		if existed {
			changes = mergePatch(from[at], item)
		}
		if !existed || len(changes) > 0 {
			needed = i + 1
		} else if at < previous {
			needed = i
		}
		maps.Copy(changes, identity(list, item))
		items = append(items, changes)
		after[key(item)] = true
		previous = at
	}
	items = items[:needed]
	for _, item := range from {
		if !after[key(item)] {
			items = append(items, values.Put(identity(list, item), values.Path{"$patch"}, "delete"))
		}
	}
	return items
}

// jsonPatch lists the operations that turn from into to, below a pointer.
func jsonPatch(pointer string, from, to any) []any {
	var operations []any
	oldMap, _ := from.(section)
	newMap, _ := to.(section)
	oldList, _ := from.([]any)
	newList, _ := to.([]any)
	step := func(name string) string {
		return pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)
	}
	switch {
	case values.Equal(from, to):
	case oldMap != nil && newMap != nil:
		for _, name := range lists.Keys(oldMap, newMap) {
			operations = append(operations, jsonPatch(step(name), oldMap[name], newMap[name])...)
		}
	case oldList != nil && len(oldList) == len(newList):
		oldList = slices.Clone(oldList)
		for i, item := range newList {
			if at := i + slices.IndexFunc(oldList[i:], func(old any) bool { return values.Equal(old, item) }); at > i {
				operations = append(operations, section{
					"op":   "move",
					"from": step(strconv.Itoa(at)),
					"path": step(strconv.Itoa(i)),
				})
				oldList = slices.Insert(slices.Delete(oldList, at, at+1), i, item)
			}
			operations = append(operations, jsonPatch(step(strconv.Itoa(i)), oldList[i], newList[i])...)
		}
	case from == nil:
		return []any{section{"op": "add", "path": pointer, "value": to}}
	case to == nil:
		return []any{section{"op": "remove", "path": pointer}}
	default:
		return []any{section{"op": "replace", "path": pointer, "value": to}}
	}
	return operations
}
