package importer

import (
	"maps"
	"path"
	"slices"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
)

// A password keeps its place in its object, so that the first apply changes nothing. Only the file that says it
// lies in the folder that git ignores.

// holdsPassword looks where people put one: in variables, in command lines, in probes' headers and in ConfigMaps.
func holdsPassword(field string, value any) bool {
	tree, isMap := value.(section)
	// The data of an ExternalSecret is a list, and only names keys.
	if slices.Contains([]string{"env", "command", "args", "httpHeaders"}, field) || field == "data" && isMap {
		_, hidden := new(secret.Collector).Freeze().Value(nil, value)
		return hidden
	}
	for name, below := range tree {
		if holdsPassword(name, below) {
			return true
		}
	}
	list, _ := value.([]any)
	return slices.ContainsFunc(list, func(item any) bool { return holdsPassword("", item) })
}

// takePasswords moves the passwords among variables or a ConfigMap's keys into a file, and returns its name, or "".
func (d *draft) takePasswords(pairs section, wish string) string {
	passwords := section{}
	for name, value := range pairs {
		if holdsPassword("env", []any{section{"name": name, "value": value}}) || holdsPassword("data", section{name: value}) {
			passwords[name] = value
			delete(pairs, name)
		}
	}
	if len(passwords) == 0 {
		return ""
	}
	return d.addFile(path.Join(secretsFolder, wish), encode(passwords, objectOrder))
}

// takeVariables does that for the containers of the draft.
func (d *draft) takeVariables() {
	take := func(container section, workload, name string) {
		envs, _ := container["envs"].(section)
		pairs, _ := envs["pairs"].(section)
		file := d.takePasswords(pairs, name+".env.yml")
		if file == "" {
			return
		}
		envs["files"] = []any{file}
		maps.DeleteFunc(envs, func(key string, _ any) bool { return key == "pairs" && len(pairs) == 0 })
		for _, object := range d.wanted {
			if id := object.ID(); id.Name == workload && (id.Group == "apps" || id.Group == "batch") {
				d.sources[id] = append(d.sources[id], file)
			}
		}
	}
	take(manifest.Object(d.tree).Map("service"), d.name, d.name)
	for _, list := range []string{"sidecars", "initContainers", "workers", "jobs", "cronjobs"} {
		for _, container := range manifest.Object(d.tree).Items(list) {
			name := d.name + "-" + container.Text("name")
			if list == "sidecars" || list == "initContainers" {
				take(container, d.name, name)
			} else {
				take(container, name, name)
			}
		}
	}
}
