package kustomize_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// In these templates, «a|b» is one of the choices and % is a digit. Few values make many writes of the same value.
const (
	randomResources = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: val%, team: val%}
spec:
  replicas: %
  selector:
    matchLabels: {team: val%}
  template:
    metadata:
      labels: {team: val%}
    spec:
      containers:
        - name: side
          image: proxy:tag%
        - name: main
          image: shop:tag%
          args: [val%, val%]
          envFrom: [{configMapRef: {name: settings}}]
          env:
            - {name: A, value: val%}
            - {name: B, value: val%}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {note: val%}
spec:
  selector: {team: val%}
  ports: [{name: http, port: 80, targetPort: %}]
---
apiVersion: example.com/v1
kind: Thing
metadata: {name: thing, labels: {tier: val%}}
spec:
  host: val%.val%
  list: [{name: a, size: %}, {name: b, size: %}]
  nested: {a: val%, b: val%}
`
	deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
	thing      = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: thing}\n"
)

var (
	randomMergePatches = []string{
		deployment + "spec:\n  replicas: %\n",
		deployment + `spec:
  template:
    metadata: {labels: {team: val%}}
    spec:
      containers:
        - name: «main|side|more»
          image: «shop|proxy»:tag%
          env:
            - {name: «A|B|C», value: val%}
            - {name: «A|B|C»D, $patch: delete}
`,
		deployment + "spec: {template: {spec: {containers: [{name: main, env: [{name: B, $patch: delete}]}]}}}\n",
		deployment + "spec: {template: {spec: {containers: [{name: main, args: [val%]}]}}}\n",
		thing + "spec:\n  nested: {«a|b|c»: «val%|null»}\n  list: [{name: b, size: %}]\n",
		"apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  «labels: {env|annotations: {note»: «val%|null»}\n",
		thing + "spec:\n  nested: {$patch: replace, a: val%}\n",
	}
	randomOperations = map[string][]string{
		"{kind: Deployment, name: web}": {
			"- {op: replace, path: /spec/replicas, value: %}\n",
			"- op: replace\n  path: /spec/template/spec/containers/«0|1»/image\n  value: shop:tag%\n",
			"- {op: add, path: /spec/template/spec/containers/«0|-», value: {name: extra, image: 'proxy:tag%'}}\n",
		},
		"{labelSelector: tier=val%, kind: Deployment|Thing, name: '.*'}": {"- {op: add, path: /spec/extra, value: val%}\n"},
		"{kind: Thing, name: thing}": {
			"- {op: add, path: /spec/list/0, value: {name: c, size: %}}\n- {op: remove, path: /spec/list/1}\n",
			"- {op: copy, from: /spec/host, path: /spec/copied}\n",
		},
	}
	randomSettings = []string{
		"namespace: ns%\n",
		"namePrefix: pre%\n",
		"nameSuffix: suf%\n",
		"commonLabels: {«team|env»: val%}\n",
		"commonAnnotations: {«note|owner»: val%}\n",
		"labels:\n  - pairs: {«team|tier|env»: val%}\n    include«Selectors|Templates»: «true|false»\n",
		"replicas:\n  - name: web\n    count: %\n",
		"images:\n  - name: «shop|proxy»\n    «newTag: tag%|newName: proxy|digest: sha256:abc%»\n",
		`replacements:
  - «sourceValue: val%|source: {kind: ConfigMap, name: settings, fieldPath: data.«A|B»}»
    targets:
      - select: {kind: Thing}
        fieldPaths: [spec.«nested.a|made.new»]
        options: {create: true}
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=main].args.0"]
`,
		`transformers:
  - |
    apiVersion: builtin
    metadata: {name: plugin}
    «kind: ImageTagTransformer
    imageTag: {name: shop, newTag: tag%}|kind: LabelTransformer
    labels: {tier: val%}
    fieldSpecs: [{path: metadata/labels, create: true}]»
`,
	}
)

// overlays is a base, an overlay with a component, and the overlay top above them.
type overlays struct {
	*rand.Rand
	files map[string]string
}

func (o overlays) fill(template string) string {
	for {
		before, rest, found := strings.Cut(template, "»")
		if !found {
			break
		}
		start := strings.LastIndex(before, "«")
		template = before[:start] + o.pick(strings.Split(before[start+len("«"):], "|")) + rest
	}
	for strings.Contains(template, "%") {
		template = strings.Replace(template, "%", fmt.Sprint(1+o.IntN(2)), 1)
	}
	return template
}

func (o overlays) pick(choices []string) string { return choices[o.IntN(len(choices))] }

func (o overlays) addFile(dir, template string) string {
	name := fmt.Sprint("file", len(o.files))
	o.files[dir+"/"+name] = o.fill(template)
	return name
}

// patch is the path of a patch or its text, as a field of an item.
func (o overlays) patch(dir, template string) string {
	if o.IntN(2) == 0 {
		return "path: " + o.addFile(dir, template) + "\n"
	}
	return "patch: |\n      " + strings.ReplaceAll(strings.TrimSpace(template), "\n", "\n      ") + "\n"
}

func (o overlays) operations(dir string) string {
	target := o.pick(slices.Sorted(maps.Keys(randomOperations)))
	return "  - target: " + target + "\n    " + o.patch(dir, o.pick(randomOperations[target]))
}

func (o overlays) addFolder(dir, head string) {
	fields := append(slices.Clone(randomSettings),
		"patches:\n  - "+o.patch(dir, o.pick(randomMergePatches))+o.operations(dir),
		"patchesStrategicMerge: ["+o.addFile(dir, o.pick(randomMergePatches))+"]\n",
		"patchesJson6902:\n"+o.operations(dir),
		"secretGenerator: [{name: keys-"+dir+", literals: [key=val%]}]\n")
	if dir != "base" {
		fields = append(fields, "configMapGenerator:\n  - {name: settings, behavior: merge, literals: [«A|B|C»=val%]}\n")
	}
	for _, field := range fields {
		if o.IntN(3) == 0 {
			head += field
		}
	}
	o.files[dir+"/kustomization.yaml"] = o.fill(head)
}

func randomOverlays(seed uint64) overlays {
	o := overlays{rand.New(rand.NewPCG(seed, 0)), map[string]string{}}
	o.addFolder("base", fmt.Sprintf(
		"resources: [%s]\nconfigMapGenerator:\n  - name: settings\n    envs: [%s]\n    files: [text=%s]\n",
		o.addFile("base", randomResources), o.addFile("base", "A=val%\nB=val%\n"), o.addFile("base", "val%")))
	o.addFolder("part", "kind: Component\n")
	o.addFolder("middle", "«resources|bases»: [../base]\ncomponents: [../part]\n")
	o.addFolder("top", "resources: [../middle]\nsortOptions: {order: fifo}\n")
	return o
}

func (o overlays) memory() kustomize.Memory {
	contents := map[string][]byte{}
	for name, text := range o.files {
		contents[name] = []byte(text)
	}
	return inMemory(contents)
}

// edited returns the overlays with a digit added to the value at an origin.
func (o overlays) edited(at diag.Origin) overlays {
	o.files = maps.Clone(o.files)
	if at.Line == 0 {
		o.files[at.Source] += "9"
		return o
	}
	lines := strings.Split(o.files[at.Source], "\n")
	line := lines[at.EndLine-1]
	end := len(strings.TrimSuffix(line[:at.EndColumn-1], "'"))
	lines[at.EndLine-1] = line[:end] + "9" + line[end:]
	o.files[at.Source] = strings.Join(lines, "\n")
	return o
}

func (o overlays) archive() (text string) {
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		text += "-- " + name + " --\n" + o.files[name]
		if !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
	}
	return text
}

func (o overlays) build(t *testing.T) ([]kustomize.Object, error) {
	result, err := kustomize.NewInMemory(o.memory()).Build(t.Context(), kustomize.Request{Dir: "top"})
	return result.Objects, errors.Join(err, result.Problems.Err())
}

const randomSeeds = 40

func TestRandomOverlaysBuildAsWithKustomize(t *testing.T) {
	program := testenv.Tool(t, "kustomize")
	for seed := range uint64(randomSeeds) {
		o, dir := randomOverlays(seed), t.TempDir()
		for name, text := range o.files {
			testenv.WriteFile(t, filepath.Join(dir, name), text)
		}
		printed, err := exec.CommandContext(t.Context(), program, "build", filepath.Join(dir, "top")).Output()
		objects, ownErr := o.build(t)
		if err != nil || ownErr != nil {
			t.Fatalf("seed %d: kustomize says %v, and the build %v\n%s", seed, err, ownErr, o.archive())
		}
		var want, got []map[string]any
		documents, _, _ := values.Parse((&source.File{Data: printed}).Span())
		for _, document := range documents {
			want = append(want, document.Tree())
		}
		for _, object := range objects {
			got = append(got, object.Tree())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d:\n%s\n%s", seed, diff, o.archive())
		}
	}
}

type leaf struct {
	object int
	field  manifest.Field
	*values.Node
}

// leaves leaves out the fields that say what something is: editing one makes patches meet something else.
func leaves(object int, field manifest.Field, node *values.Node) (all []leaf) {
	if node.Kind == values.Scalar && node.Text != "null" { // kustomize can make this text of a label's null
		return []leaf{{object, field, node}}
	}
	for i, item := range node.Items {
		all = append(all, leaves(object, field.Item(i), item)...)
	}
	for _, name := range node.Names() {
		isIdentity := slices.Contains([]string{"apiVersion", "kind", "type", "port"}, name) ||
			name == "name" && node.Fields[name].Replaced == nil
		if !isIdentity {
			all = append(all, leaves(object, field.Key(name), node.Fields[name])...)
		}
	}
	return all
}

func TestEditingTheNamedLineChangesTheField(t *testing.T) {
	const editsPerSeed = 4
	for seed := range uint64(randomSeeds) {
		o := randomOverlays(seed)
		objects, err := o.build(t)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, o.archive())
		}
		var all []leaf
		for i, object := range objects {
			all = append(all, leaves(i, nil, object.Node)...)
		}
		o.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, chosen := range all[:editsPerSeed] {
			after, err := o.edited(chosen.ValueAt).build(t)
			if err != nil {
				t.Errorf("seed %d: after editing %s for %s: %v", seed, chosen.Origin, chosen.field, err)
				continue
			}
			for _, l := range all {
				if l.ValueAt == chosen.ValueAt && l.field.In(after[l.object].Tree()) == l.Value {
					t.Errorf("seed %d: editing %s leaves %s of object %d at %v",
						seed, l.Origin, l.field, l.object, l.Value)
				}
			}
		}
	}
}
