package lint

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
)

// usualBlock is a part of a workload that charts take whole, under a name that ends as Kubernetes' own does.
type usualBlock struct {
	// field is Kubernetes' name for it, and is "" for a key that has no usual name.
	field string
	// shapes has two for a securityContext, which may be a pod's or a container's.
	shapes []*strict.Shape
}

// usualBlocks are by the endings of their keys, in lower case.
type usualBlocks map[string]usualBlock

func (l *linter) usualBlocks() usualBlocks {
	workload := l.Cache.shapes.Checker().Shape(manifest.Object{"apiVersion": "apps/v1", "kind": "Deployment"})
	pod := workload.Field("spec").Field("template").Field("spec")
	container := pod.Field("containers").Item()
	blocks := usualBlocks{}
	addAs := func(ending string, parent *strict.Shape, field string) {
		blocks[ending] = usualBlock{field, append(blocks[ending].shapes, parent.Field(field))}
	}
	add := func(parent *strict.Shape, fields ...string) {
		for _, field := range fields {
			addAs(strings.ToLower(field), parent, field)
		}
	}
	add(workload.Field("metadata"), "annotations", "labels")
	add(pod, "affinity", "containers", "dnsConfig", "hostAliases", "nodeSelector", "securityContext", "tolerations",
		"topologySpreadConstraints", "volumes")
	add(container, "env", "envFrom", "lifecycle", "livenessProbe", "readinessProbe", "resources", "securityContext",
		"startupProbe", "volumeMounts")
	for _, part := range []string{"nodeAffinity", "podAffinity", "podAntiAffinity"} {
		add(pod.Field("affinity"), part)
	}
	addAs("podsecuritycontext", pod, "securityContext")
	addAs("containersecuritycontext", container, "securityContext")
	addAs("sidecars", pod, "containers")
	addAs("envs", container, "env")
	addAs("envvars", container, "env")
	addAs("lifecyclehooks", container, "lifecycle")
	return blocks
}

// of takes the longest ending that starts at a word of the name.
func (all usualBlocks) of(name string) usualBlock {
	for i := range len(name) {
		startsWord := i == 0 || 'A' <= name[i] && name[i] <= 'Z'
		if found, has := all[strings.ToLower(name[i:])]; startsWord && has {
			return found
		}
	}
	return usualBlock{}
}

// problems checks a value against the shape that suits it best.
func (b usualBlock) problems(value any) (best []strict.Problem) {
	for i, shape := range b.shapes {
		if problems := shape.Check(value); i == 0 || len(problems) < len(best) {
			best = problems
		}
	}
	return best
}

// sharesShape tells a pod's securityContext from a container's.
func (b usualBlock) sharesShape(other usualBlock) bool {
	return b.field == other.field &&
		slices.ContainsFunc(b.shapes, func(shape *strict.Shape) bool { return slices.Contains(other.shapes, shape) })
}
