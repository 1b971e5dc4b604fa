package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/manifest"
)

// process drafts the fields that all containers have.
func process(container, pod manifest.Object) section {
	s := pick(container, "name", "image", "imagePullPolicy", "command", "args", "securityContext", "lifecycle")
	maps.DeleteFunc(s, holdsPassword) // a patch says those
	envs := variables(container.Items("env"))
	maps.Copy(envs, envFrom(container.Items("envFrom")))
	put(s, "envs", envs)
	put(s, "resources", amounts(container.Map("resources")))
	for _, volumeMount := range container.Items("volumeMounts") {
		for _, volume := range pod.Items("volumes") {
			if m, ok := mount(volumeMount, volume); ok {
				add(s, "mounts", m.String())
			}
		}
	}
	return s
}

func amounts(resources manifest.Object) section {
	s := section{}
	for name := range resources.Map("limits") {
		s[name] = "/" + resources.Text("limits", name)
	}
	for name := range resources.Map("requests") {
		request := resources.Text("requests", name)
		limit := resources.Text("limits", name)
		s[name] = request
		if request != limit {
			s[name] = request + "/" + limit
		}
	}
	return s
}

func variables(env []manifest.Object) section {
	s, pairs, refs := section{}, section{}, section{}
	texts := map[string]string{}
	var order []string
	for _, variable := range env {
		name := variable.Text("name")
		if variable["valueFrom"] == nil {
			pairs[name] = variable.Text("value")
		} else if put(refs, name, reference(variable.Map("valueFrom"))); refs[name] == nil {
			continue
		}
		texts[name] = variable.Text("value")
		order = append(order, name)
	}
	put(s, "pairs", pairs)
	put(s, "refs", refs)
	// Another order is another pod template, and would roll the pods for nothing.
	if usual, _ := generate.VariableOrder(texts, nil); !slices.Equal(order, usual) {
		for _, name := range order {
			add(s, "order", name)
		}
	}
	return s
}

// reference is "" for a source that the format lacks.
func reference(from manifest.Object) string {
	for field, scheme := range map[string]string{"secretKeyRef": grammar.Secret, "configMapKeyRef": grammar.ConfigMap} {
		if ref := from.Map(field); ref != nil {
			return scheme + "://" + ref.Text("name") + "/" + ref.Text("key") +
				map[any]string{true: "?optional", false: "?optional=false"}[ref["optional"]]
		}
	}
	if path := from.Text("fieldRef", "fieldPath"); path != "" {
		return "field://" + path
	} else if name := from.Text("resourceFieldRef", "resource"); name != "" {
		return "resource://" + name
	}
	return ""
}

// envFrom drafts all the sources or none, because a patch can only replace the whole list.
func envFrom(sources []manifest.Object) section {
	s := section{}
	for _, from := range sources {
		list, ref := "configmaps", from.Map("configMapRef")
		if ref == nil {
			list, ref = "secrets", from.Map("secretRef")
		}
		if from["prefix"] != nil || list == "secrets" && s["configmaps"] != nil {
			return nil
		}
		add(s, list, ref.Text("name")+map[any]string{true: ":true", nil: ":unset"}[ref["optional"]])
	}
	return s
}

// claimTemplate is the source of the volumes that withClaims adds.
const claimTemplate = "claimTemplate"

// mount reports false unless the mount is of this volume, and the format has that kind of volume.
func mount(volumeMount, volume manifest.Object) (grammar.Mount, bool) {
	name := volume.Text("name")
	m := grammar.Mount{
		Path:     volumeMount.Text("mountPath"),
		Key:      volumeMount.Text("subPath"),
		ReadOnly: volumeMount["readOnly"] == true,
	}
	var source manifest.Object
	for field, scheme := range map[string]string{
		"configMap": grammar.ConfigMap, "secret": grammar.Secret, "emptyDir": grammar.EmptyDir,
		"persistentVolumeClaim": grammar.Claim, claimTemplate: grammar.Claim,
	} {
		if volume.Map(field) != nil {
			source, m.Scheme = volume.Map(field), scheme
		}
	}
	m.Name = cmp.Or(source.Text("name"), source.Text("secretName"), source.Text("claimName"), name)
	m.Optional = source["optional"] == true
	m.Memory = source["medium"] == "Memory"
	if source["defaultMode"] != nil {
		m.Mode = new(int32(source.Int("defaultMode")))
	}
	for _, item := range source.Items("items") {
		m.Items = append(m.Items, corev1.KeyToPath{Key: item.Text("key"), Path: item.Text("path")})
	}
	if source["sizeLimit"] != nil {
		m.Size, _ = grammar.ParseQuantity(fmt.Sprint(source["sizeLimit"])) // or else a patch says it
	}
	if claim := volume.Map(claimTemplate); claim != nil {
		m.Size, _ = grammar.ParseQuantity(claim.Text("resources", "requests", "storage"))
		m.Class = claim.Text("storageClassName")
		if modes, _ := claim["accessModes"].([]any); len(modes) > 0 && modes[0] != string(corev1.ReadWriteOnce) {
			m.Access = corev1.PersistentVolumeAccessMode(fmt.Sprint(modes[0]))
		}
	}
	if name != strings.ReplaceAll(m.Name, ".", "-") {
		m.Volume = name
	}
	return m, name == volumeMount.Text("name") && source != nil
}
