package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Program is the configuration of a plugin that is one, and the folder in which it would run.
type Program struct {
	Config *values.Node
	Dir    string
}

// plugins runs the built-in plugins that some entries configure, and returns their configurations as inline entries.
func (f *folder) plugins(field string, entries []string) (checked []string) {
	var inline, named []*values.Node
	for i, entry := range entries {
		item := f.item(field, i)
		if isInline(entry) {
			configs, err := f.builder.parseInline(entry, item)
			f.problems.Add(err)
			inline = append(inline, configs...)
			continue
		}
		configs, err := f.pluginsIn(f.dir, entry, item.Origin, map[string]bool{})
		f.problems.Add(err)
		named = append(named, configs...)
	}
	for _, config := range slices.Concat(inline, named) {
		if field == "generators" && isChartPlugin(config) {
			f.takeChartPlugin(config)
			continue
		}
		f.result.Steps = append(f.result.Steps, config)
		if f.request.AllowsPrograms && !isBuiltIn(config) {
			const note = "The plugin at %s is a program, and none is ever run, so what it does is left out."
			f.result.Notes = append(f.result.Notes, fmt.Sprintf(note, config.Origin))
			f.result.Programs = append(f.result.Programs, Program{config, f.dir})
			f.result.LacksTransformer = f.result.LacksTransformer || field == "transformers"
			continue
		}
		data, err := json.Marshal(config.Plain())
		f.problems.Add(cmp.Or(err, f.plugin(config)))
		checked = append(checked, string(data))
	}
	return checked
}

// pluginsIn reads a file of configurations, or a kustomization that lists such files.
func (f *folder) pluginsIn(dir, entry string, origin diag.Origin, seen map[string]bool) ([]*values.Node, error) {
	b := f.builder
	found := b.Resolve(dir, entry)
	if isRemoteEntry(entry, found) {
		fetched, err := f.fetchBaseOrFile(entry)
		if err != nil {
			return nil, notFetched(origin, err)
		}
		found = fetched.Place
	}
	f.inputs = append(f.inputs, found.Name)
	switch {
	case found.Err != nil:
		return nil, diag.NamedAt(origin, found.Err)
	case !found.IsDir:
		return b.objectsIn(found.Name)
	}
	list := b.kustomizationFile(b.FileIn(found.Name))
	isOtherField := func(name string) bool { return name != "apiVersion" && name != "kind" && name != "resources" }
	if list.err != nil || seen[found.Name] || slices.ContainsFunc(list.root.Names(), isOtherField) {
		return nil, refusal(origin, "a folder of plugins is read only if its kustomization just lists resources").
			Fix("name the plugins' files here")
	}
	seen[found.Name] = true
	var configs []*values.Node
	for _, item := range list.root.ItemsAt("resources") {
		below, err := f.pluginsIn(found.Name, item.Text, item.Origin, seen)
		if err != nil {
			return nil, err
		}
		configs = append(configs, below...)
	}
	return configs, nil
}

func isBuiltIn(config *values.Node) bool { return config.TextAt("apiVersion") == "builtin" }

// plugin refuses a plugin that is a program or would fetch a file, and traces any other as the fields that do the same.
func (f *folder) plugin(config *values.Node) error {
	if !isBuiltIn(config) {
		return refusal(config.Origin, "this plugin is a program, and none is ever run").
			Fix("build the folder with kustomize, and look at its output")
	}
	for _, loaded := range loadedBy("", config) {
		if IsRemote(loaded.Text) {
			return notFetched(loaded.Origin, errNotHere)
		}
		if !f.staysInRepository(loaded.Origin, withoutKey(loaded.Text)) {
			return nil
		}
	}
	same := &folder{Trace: f.Trace, dir: f.dir, node: asKustomization(config), objects: f.objects}
	same.repositories = f.repositories
	if err := same.decode(true); err != nil {
		return err
	}
	same.generate()
	same.transform()
	f.objects = same.objects
	return same.problems.Err()
}

func asKustomization(config *values.Node) *values.Node {
	node := mapAt(config.Origin)
	set := func(name string, field *values.Node) { node = node.WithField(name, field) }
	add := func(name string, item *values.Node) {
		if item != nil {
			set(name, listOf(append(node.ItemsAt(name), item)...))
		}
	}
	name, namespace := config.Find("metadata", "name"), config.Find("metadata", "namespace")
	generator := config.WithField("name", cmp.Or(config.Find("name"), name)).
		WithField("namespace", cmp.Or(config.Find("namespace"), namespace))
	switch config.TextAt("kind") {
	case "ConfigMapGenerator":
		add("configMapGenerator", generator)
	case "SecretGenerator":
		add("secretGenerator", generator)
	case "PatchTransformer":
		add("patches", config)
	case "PatchJson6902Transformer":
		add("patches", config.WithField("patch", config.Find("jsonOp")))
	case "PatchStrategicMergeTransformer":
		set("patchesStrategicMerge", listOf(slices.Clone(config.ItemsAt("paths"))...))
		add("patchesStrategicMerge", config.Find("patches"))
	case "NamespaceTransformer":
		set("namespace", namespace)
	case "PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer":
		set("namePrefix", config.Find("prefix"))
		set("nameSuffix", config.Find("suffix"))
	case "LabelTransformer":
		add("labels", mapAt(config.Origin).WithField("pairs", config.Find("labels")))
	case "AnnotationsTransformer":
		set("commonAnnotations", config.Find("annotations"))
	case "ImageTagTransformer":
		add("images", config.Find("imageTag"))
	case "ReplicaCountTransformer":
		add("replicas", config.Find("replica"))
	case "ReplacementTransformer":
		set("replacements", config.Find("replacements"))
	}
	return node
}
