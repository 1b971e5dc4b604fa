package grammar

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The schemes of mounts and references.
const (
	ConfigMap = "configmap"
	Secret    = "secret"
	EmptyDir  = "emptydir"
	Claim     = "pvc"
)

// Mount is SCHEME://NAME[/KEY]:/PATH[?OPTIONS].
type Mount struct {
	Scheme, Name string
	// Key is one key of a ConfigMap or a Secret, or a folder inside another volume.
	Key, Path string
	ReadOnly  bool
	// Volume is the volume's name in the pod, if the user chose one.
	Volume string

	// Items are the only keys that the volume has, each at its path.
	Items    []corev1.KeyToPath
	Optional bool
	Mode     *int32
	Memory   bool
	Size     *resource.Quantity
	Class    string
	Access   corev1.PersistentVolumeAccessMode
}

var mountURL = regexp.MustCompile(`^(\w+)://([^:/?]*)(?:/([^:?]*))?:([^?]*)(?:\?(.*))?$`)

// ParseMount reads a mount.
func ParseMount(text string) (Mount, error) {
	parts := mountURL.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Mount{}, errorf("this is not a mount").
			Fix("write KIND://NAME[/KEY]:/PATH, as in configmap://settings:/etc/app")
	}
	m := Mount{Scheme: strings.ToLower(parts[1]), Name: parts[2], Key: parts[3], Path: parts[4]}
	own, known := map[string][]string{
		ConfigMap: {"optional", "mode", "items"}, Secret: {"optional", "mode", "items"},
		EmptyDir: {"size", "memory"}, Claim: {"size", "class", "access"},
	}[m.Scheme]
	switch {
	case !known:
		return m, unknown("a kind of mount", parts[1], []string{ConfigMap, Secret, EmptyDir, Claim}, "", "://")
	case strings.HasSuffix(m.Path, ":ro"):
		return m, errorf("the path of a mount cannot hold a colon").
			Fix("write %s?readonly", strings.TrimSuffix(m.Path, ":ro"))
	case !path.IsAbs(m.Path) || strings.Contains(m.Path, ":"):
		return m, errorf("%q is not an absolute path", m.Path).Fix("start it with a slash, and keep colons out of it")
	case leadsOut(m.Key):
		return m, errorf("%q leads out of the volume", m.Key).Fix("name a key or a folder inside it")
	}
	found, err := options(parts[5], append(own, "readonly", "volume")...)
	if err != nil {
		return m, err
	}
	return m, cmp.Or(ObjectName(m.Name), m.readSwitches(found), m.readValues(found), m.readItems(found))
}

func leadsOut(name string) bool {
	return path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..")
}

// readItems reads KEY[:PATH],KEY[:PATH].
func (m *Mount) readItems(found map[string]string) error {
	list, ok := found["items"]
	if !ok {
		return nil
	}
	for text := range strings.SplitSeq(list, ",") {
		key, file, hasPath := strings.Cut(text, ":")
		if !hasPath {
			file = key
		}
		switch {
		case DataKey(key) != nil || file == "":
			return errorf("%q is not an item", text).Fix("write KEY or KEY:PATH, as in ?items=tls.crt,tls.key:server.key")
		case leadsOut(file) || strings.HasPrefix(file, ".."):
			return errorf("%q leads out of the volume", file).Fix("name a path inside it")
		case slices.ContainsFunc(m.Items, func(item corev1.KeyToPath) bool { return item.Path == file }):
			return errorf("two items have the path %s", file).Fix("give each a path of its own")
		}
		m.Items = append(m.Items, corev1.KeyToPath{Key: key, Path: file})
	}
	return nil
}

func (m *Mount) readSwitches(found map[string]string) error {
	var errs [3]error
	m.ReadOnly, errs[0] = switchedOn(found, "readonly")
	m.Optional, errs[1] = switchedOn(found, "optional")
	m.Memory, errs[2] = switchedOn(found, "memory")
	return cmp.Or(errs[:]...)
}

func (m *Mount) readValues(found map[string]string) error {
	var errs [3]error
	if name, ok := found["volume"]; ok {
		m.Volume, errs[0] = name, ShortName(name)
	}
	if name, ok := found["class"]; ok {
		m.Class, errs[1] = name, ObjectName(name)
	}
	if text, ok := found["size"]; ok {
		m.Size, errs[2] = ParseQuantity(text)
		if errs[2] == nil && m.Size.IsZero() {
			return errorf("the size is zero").Fix("write ?size=1Gi, say")
		}
	}
	if text, ok := found["mode"]; ok {
		mode, err := strconv.ParseUint(text, 8, 9)
		if err != nil {
			return errorf("%q is not a file mode", text).Fix("write it in octal, as in ?mode=0440")
		}
		m.Mode = new(int32(mode))
	}
	if text, ok := found["access"]; ok {
		modes := []string{"ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany", "ReadWriteOncePod"}
		m.Access = corev1.PersistentVolumeAccessMode(text)
		if !slices.Contains(modes, text) {
			return unknown("an access mode", text, modes, "", "")
		}
	}
	if m.Size == nil && (m.Class != "" || m.Access != "") {
		return errorf("class and access describe a generated claim, and without a size none is generated").
			Fix("add size=10Gi, say")
	}
	return cmp.Or(errs[:]...)
}

// Source is the volume that the mount needs.
func (m Mount) Source() corev1.VolumeSource {
	var optional *bool
	if m.Optional {
		optional = &m.Optional
	}
	switch m.Scheme {
	case ConfigMap:
		name := corev1.LocalObjectReference{Name: m.Name}
		return corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: name,
				Items:                m.Items,
				DefaultMode:          m.Mode,
				Optional:             optional,
			},
		}
	case Secret:
		return corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: m.Name, Items: m.Items, DefaultMode: m.Mode, Optional: optional},
		}
	case Claim:
		return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: m.Name}}
	}
	dir := &corev1.EmptyDirVolumeSource{SizeLimit: m.Size}
	if m.Memory {
		dir.Medium = corev1.StorageMediumMemory
	}
	return corev1.VolumeSource{EmptyDir: dir}
}

// String spells the mount.
func (m Mount) String() string {
	var query []string
	add := func(given bool, option string) {
		if given {
			query = append(query, option)
		}
	}
	if m.Size != nil {
		query = append(query, "size="+m.Size.String())
	}
	if m.Mode != nil {
		query = append(query, "mode=0"+strconv.FormatInt(int64(*m.Mode), 8))
	}
	var items []string
	for _, item := range m.Items {
		items = append(items, strings.TrimSuffix(item.Key+":"+item.Path, ":"+item.Key))
	}
	add(items != nil, "items="+strings.Join(items, ","))
	add(m.Class != "", "class="+m.Class)
	add(m.Access != "", "access="+string(m.Access))
	add(m.Memory, "memory")
	add(m.Optional, "optional")
	add(m.ReadOnly, "readonly")
	add(m.Volume != "", "volume="+m.Volume)
	text := m.Scheme + "://" + m.Name
	if m.Key != "" {
		text += "/" + m.Key
	}
	return strings.TrimSuffix(text+":"+m.Path+"?"+strings.Join(query, "&"), "?")
}
