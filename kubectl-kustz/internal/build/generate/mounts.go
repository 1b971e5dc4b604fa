package generate

import (
	"crypto/sha256"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

type mount struct {
	grammar.Mount
	at spec.Place
}

// addMounts lets a later layer take over a path from an earlier one.
func (p *pod) addMounts(container *corev1.Container, layers []spec.Process, origins *Origins) {
	var mounts []mount
	for i, layer := range layers {
		own := map[string]spec.Place{}
		for _, text := range layer.Mounts {
			m, err := grammar.ParseMount(text.Value)
			if !p.g.ok(text.Place, "mount", err) || !p.reaches(mount{m, text.Place}, i < len(layers)-1) {
				continue
			}
			target := path.Clean(m.Path)
			if earlier, ok := own[target]; ok {
				p.g.findings.Add(text.Errorf("mount", "two mounts have the path %s", m.Path).
					See(earlier.Origin, "the other is here").Fix("give each a path of its own"))
			}
			own[target] = text.Place
			mounts = append(slices.DeleteFunc(mounts, func(old mount) bool {
				return path.Clean(old.Path) == target
			}), mount{m, text.Place})
		}
		origins.note(layer.Below("mounts"), "volumeMounts")
		p.origins.note(layer.Below("mounts"), "volumes")
	}
	for _, m := range mounts {
		volume := p.volume(m)
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
			Name:      volume,
			MountPath: m.Path,
			SubPath:   m.Key,
			ReadOnly:  m.ReadOnly,
		})
		origins.note(m.at, "volumeMounts", m.Path)
		switch m.Scheme {
		case grammar.ConfigMap:
			p.checkMountedKeys(inputs.ConfigMap, m, volume)
		case grammar.Secret:
			p.checkMountedKeys(inputs.Secret, m, volume)
		case grammar.Claim:
			p.useClaim(m)
		}
	}
}

// checkMountedKeys takes the mount's own key for a path if the volume has items, whose paths need not be keys.
func (p *pod) checkMountedKeys(kind string, m mount, volume string) {
	items := p.volumes[volume].Items
	if items == nil {
		p.g.checkReference(reference{m.at, kind, m.Name, m.Key, m.Optional})
		return
	}
	for _, item := range m.Items {
		p.g.checkReference(reference{m.at, kind, m.Name, item.Key, m.Optional})
	}
	isMounted := func(item corev1.KeyToPath) bool { return strings.HasPrefix(item.Path+"/", path.Clean(m.Key)+"/") }
	if m.Key != "" && !slices.ContainsFunc(items, isMounted) {
		p.g.findings.Add(m.at.Errorf("missing-key", "none of the volume's items has the path %s", m.Key).
			Fix("name the path of one of them"))
	}
}

// volume returns the name of the mount's volume, which it shares with other mounts of the same source.
func (p *pod) volume(m mount) string {
	if claim, ok := p.g.podClaim(m); ok {
		return claim.templateName()
	}
	names := []string{m.Volume}
	if m.Volume == "" {
		sum := sha256.Sum256([]byte(m.Scheme + m.Name))
		names = []string{m.Name, m.Scheme + "-" + m.Name, fmt.Sprintf("%s-%x", m.Scheme, sum[:4])}
	}
	var other mount
	for _, name := range names {
		name = strings.ReplaceAll(name, ".", "-")
		var taken bool
		other, taken = p.volumes[name]
		if !taken && len(name) <= 63 {
			p.volumes[name] = m
			p.Volumes = append(p.Volumes, corev1.Volume{Name: name, VolumeSource: m.Source()})
			p.origins.note(m.at, "volumes", name)
			return name
		}
		if other.Scheme != m.Scheme || other.Name != m.Name {
			continue
		}
		// A mount without options takes the volume as it is.
		bare := (grammar.Mount{Scheme: m.Scheme, Name: m.Name})
		if reflect.DeepEqual(m.Source(), other.Source()) || reflect.DeepEqual(m.Source(), bare.Source()) {
			return name
		}
		break
	}
	p.g.findings.Add(m.at.Errorf("mount", "another mount has made this volume, with other options").
		See(other.at.Origin, "it is here").
		Fix("put the options on the first mount, or make a second volume with ?volume=NAME"))
	return ""
}
