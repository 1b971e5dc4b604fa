package kustomize

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func (f *folder) generate() {
	var configMaps, secrets []int
	for i := range f.spec.ConfigMapGenerator {
		if !f.addGenerated("ConfigMap", &f.spec.ConfigMapGenerator[i].GeneratorArgs, f.item("configMapGenerator", i)) {
			configMaps = append(configMaps, i)
		}
	}
	for i := range f.spec.SecretGenerator {
		if !f.addGenerated("Secret", &f.spec.SecretGenerator[i].GeneratorArgs, f.item("secretGenerator", i)) {
			secrets = append(secrets, i)
		}
	}
	f.spec.ConfigMapGenerator = withoutIndices(f.spec.ConfigMapGenerator, configMaps)
	f.spec.SecretGenerator = withoutIndices(f.spec.SecretGenerator, secrets)
}

// addGenerated returns false for a generator that may be meant for an object which is left out.
func (f *folder) addGenerated(kind string, args *types.GeneratorArgs, item *values.Node) bool {
	identity := map[string]any{"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": args.Name}}
	g := generator{folder: f, made: newObject(values.FromPlain(identity, item.Origin))}
	g.made.Node = put(g.made.Node, keys("metadata", "name"), textAt(args.Name, cmp.Or(item.Find("name"), item)))
	g.made.write(keys("metadata", "namespace"), item.Find("namespace"))
	g.made.write(keys("type"), item.Find("type"))
	options := values.Merge(f.node.Find("generatorOptions"), item.Find("options"))
	g.made.write(keys("metadata", "labels"), options.Find("labels"))
	g.made.write(keys("metadata", "annotations"), options.Find("annotations"))
	g.made.write(keys("immutable"), options.Find("immutable"))
	g.addSources(args, item)

	o := newObject(g.made.Node)
	f.result.Steps = append(f.result.Steps, o.Node)
	switch old, needsOld := f.named(o.id()), args.Behavior == "merge" || args.Behavior == "replace"; {
	case needsOld && old == nil && f.lacksObjects:
		return false
	case needsOld && old != nil:
		o = old[0]
		o.applyMergePatch(g.made.Node, &types.PatchArgs{})
		if args.Behavior == "replace" {
			o.Origin, o.ValueAt = g.made.Origin, g.made.ValueAt
		}
	default:
		f.objects = append(f.objects, o)
	}
	o.isGenerated = true
	return true
}

// generator gathers the data of one ConfigMap or Secret.
type generator struct {
	*folder
	made *object
	// data and binaryData are filled in place, because a generator may have thousands of keys.
	data, binaryData *values.Node
}

func (g *generator) addSources(args *types.GeneratorArgs, item *values.Node) {
	g.data, g.binaryData = mapAt(item.Origin), mapAt(item.Origin)
	for i, entry := range args.EnvSources {
		g.addEnv(entry, ItemOf(item, "envs", i).Origin)
	}
	if args.EnvSource != "" {
		g.addEnv(args.EnvSource, item.Origin)
	}
	for i, literal := range args.LiteralSources {
		key, value, _ := strings.Cut(literal, "=")
		if len(value) > 1 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1 : len(value)-1]
		}
		g.add(key, value, ItemOf(item, "literals", i))
	}
	for i, entry := range args.FileSources {
		args.FileSources[i] = g.addFile(entry, ItemOf(item, "files", i).Origin)
	}
	g.made.write(keys("data"), g.data)
	if !g.binaryData.IsLeaf() {
		g.made.write(keys("binaryData"), g.binaryData)
	}
}

func (g *generator) isSecret() bool { return g.made.id().Kind == "Secret" }

func (g *generator) add(key, text string, line *values.Node) {
	section := g.data
	if !g.isSecret() && !utf8.ValidString(text) {
		section = g.binaryData
	}
	if g.isSecret() || section == g.binaryData {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	section.Fields[key] = textAt(text, line)
}

func (g *generator) readSource(entry string, origin diag.Origin) *source.File {
	_, file := g.read(entry, origin)
	if file != nil && g.isSecret() {
		file.MarkSecret()
	}
	return file
}

func (g *generator) addEnv(entry string, origin diag.Origin) {
	file := g.readSource(entry, origin)
	if file == nil {
		return
	}
	for i, line := range file.Lines() {
		key, value, _ := strings.Cut(strings.TrimLeft(line, " \t"), "=")
		if key != "" && key[0] != '#' {
			place := diag.InFile(file.Name).At(i+1, 1)
			place.EndLine, place.EndColumn = int32(i+1), int32(utf8.RuneCountInString(line)+1)
			g.add(key, value, &values.Node{Origin: place, ValueAt: place})
		}
	}
}

// addFile returns the entry that kustomize is to get.
func (g *generator) addFile(entry string, origin diag.Origin) string {
	key, name, hasKey := strings.Cut(entry, "=")
	if !hasKey {
		key, name = path.Base(entry), entry
	}
	file := g.readSource(name, origin)
	if file == nil {
		return entry
	}
	g.add(key, string(file.Data), &values.Node{Origin: origin, ValueAt: diag.InFile(file.Name)})
	return key + "=" + g.standIns.add(file.Data) // the file may be a kustomization, which kustomize sees rewritten
}
