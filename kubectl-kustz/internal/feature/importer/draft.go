package importer

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

const secretsFolder = "secrets"

// section is a map of the draft. It holds only what was put, so that kustz.yml stays short.
type section = map[string]any

// put sets a field, unless the value says nothing.
func put(s section, name string, value any) {
	switch typed := value.(type) {
	case nil:
	case manifest.Object:
		put(s, name, section(typed))
	case section:
		if len(typed) > 0 {
			s[name] = typed
		}
	case []any:
		if len(typed) > 0 {
			s[name] = typed
		}
	default:
		if value != "" {
			s[name] = value
		}
	}
}

// add appends an item to a list, which it makes if need be.
func add(s section, list string, item any) {
	earlier, _ := s[list].([]any)
	s[list] = append(earlier, item)
}

// style holds the shorthands that change objects after the patches have run, so that no patch can undo them.
type style struct {
	// shared sets namespace and labels once for all objects.
	shared bool
	// hashed lets kustomize make the hashes in generated names again.
	hashed bool
}

// draft is a kustz.yml in the making.
type draft struct {
	style
	name, namespace string
	hasService      bool
	// objectLabels are those that each generated object starts with.
	objectLabels section
	tree         section
	files        map[string][]byte
	// taken holds the names of the files as a file system without letter case sees them.
	taken map[string]bool
	// final is what the app must build to. wanted is the same before names get their hashes. The service is first.
	final, wanted []manifest.Object
	// madeBy holds the key that makes an object, and sources the data files of a generator.
	madeBy     map[manifest.ID]values.Path
	sources    map[manifest.ID][]string
	placements []Placement
	secrets    *secret.Collector
}

func newDraft(objects []manifest.Object, options Options, style style, secrets *secret.Collector) *draft {
	own, hasService := objects[0].ID(), mayBeService(objects[0].ID())
	if !hasService {
		own.Name = options.AppName
	}
	d := &draft{
		style: style, name: own.Name, hasService: hasService, secrets: secrets,
		files: map[string][]byte{}, taken: map[string]bool{},
		madeBy: map[manifest.ID]values.Path{}, sources: map[manifest.ID][]string{},
		tree: section{"apiVersion": spec.Version, "name": own.Name},
	}
	if style.shared {
		d.namespace = cmp.Or(own.Namespace, options.Namespace)
	}
	put(d.tree, "namespace", d.namespace)
	d.final = lists.Map(objects, d.comparable)
	isAutoscaler := func(other manifest.Object) bool { return other.Map("spec", "scaleTargetRef") != nil }
	for _, object := range d.final {
		if object.Map("spec")["replicas"] != nil && slices.ContainsFunc(cluster.Related(object, d.final), isAutoscaler) {
			delete(object.Map("spec"), "replicas") // only the autoscaler's last choice
		}
	}
	d.wanted = d.final
	if style.hashed {
		d.wanted = renamed(d.final, stems(d.final))
	}
	d.describeApp()
	d.takeVariables()
	return d
}

// comparable is an object without what the app's namespace field gives it, and with the marks that every claim gets.
func (d *draft) comparable(object manifest.Object) manifest.Object {
	object = clean(object)
	if object.ID().Namespace == d.namespace {
		delete(object.Map("metadata"), "namespace")
	}
	generate.MarkKept(object)
	return object
}

// stems maps the names that end in one of kustomize's hashes to those without.
func stems(objects []manifest.Object) map[string]string {
	names := map[string]string{}
	for _, object := range objects {
		if id := object.ID(); id.Stem() != id.Name {
			names[id.Name] = id.Stem()
		}
	}
	return names
}

func renamed(objects []manifest.Object, names map[string]string) []manifest.Object {
	rename := func(value any) any {
		if text, ok := value.(string); ok {
			return cmp.Or(names[text], text)
		}
		return value
	}
	return lists.Map(objects, func(object manifest.Object) manifest.Object {
		return values.MapScalars(section(object), rename).(map[string]any)
	})
}

// drop takes out the deepest part of a key that the draft has, and reports whether there was one to spare.
func (d *draft) drop(key values.Path) bool {
	if key[0] == "configmaps" || key[0] == "secrets" {
		key = key[:min(3, len(key))] // half a generator would leave data to a patch
	}
	for ; len(key) > 0; key = key[:len(key)-1] {
		if whole := key.String(); whole == "name" || whole == "service" || whole == "service.image" {
			return false
		}
		if remove(d.tree, key) {
			return true
		}
	}
	return false
}

// remove goes through maps and through lists of named entries, and leaves no empty one behind.
func remove(s section, key values.Path) bool {
	value, found := s[key[0]]
	switch value := value.(type) {
	case section:
		if len(key) > 1 {
			found = remove(value, key[1:])
			if len(value) > 0 {
				return found
			}
		}
	case []any:
		if len(key) > 1 {
			i := slices.IndexFunc(value, func(item any) bool { return manifest.ItemName(item) == key[1] })
			if i < 0 || len(key) > 2 && key[2] != "name" {
				return i >= 0 && remove(value[i].(section), key[2:])
			}
			s[key[0]] = slices.Delete(value, i, i+1)
			if len(value) > 1 {
				return true
			}
		}
	default:
		if len(key) > 1 {
			return false
		}
	}
	delete(s, key[0])
	return found
}

var notInFileName = regexp.MustCompile(`[^\w./-]`)

// addFile stores a file under a name that every file system can hold beside the others.
func (d *draft) addFile(wish string, data []byte) string {
	wish = notInFileName.ReplaceAllString(wish, "_")
	name := wish
	for n := 2; d.taken[strings.ToLower(name)]; n++ {
		name = path.Join(path.Dir(wish), fmt.Sprintf("%d-%s", n, path.Base(wish)))
	}
	d.taken[strings.ToLower(name)] = true
	d.files[name] = data
	return name
}

// addObject stores an object as it is.
func (d *draft) addObject(folder string, object manifest.Object) string {
	if holdsSecret(object) || holdsPassword("", section(object)) {
		folder = secretsFolder
	}
	return d.addFile(fileFor(folder, object.ID())+".yml", encode(section(object), objectOrder))
}

func fileFor(folder string, id manifest.ID) string {
	return folder + "/" + strings.ReplaceAll(strings.ToLower(id.Kind)+"-"+id.Name, "/", "_")
}
