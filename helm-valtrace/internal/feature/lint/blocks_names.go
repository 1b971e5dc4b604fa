package lint

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

// checkByName covers the blocks that the render says nothing about: their feature is off, their kind has no CRD in the
// chart, or a template mangles them. It goes by the names that charts give to Kubernetes' blocks, as in podAnnotations.
func (b *blockLinter) checkByName() {
	shapes := b.blockShapes()
	(&site{node: b.User.Root}).walkAll(func(block *site) bool {
		key, node := block.route, block.node
		if block.isItem() || b.Trace.IsOff(key) {
			return false
		}
		choices := shapesByName(shapes, key[len(key)-1])
		if len(choices) == 0 || node.Kind == values.Scalar || !b.isPassedWhole(key) {
			return true
		}
		problems := fewestProblems(choices, node.Plain())
		if hasForeignItem(node, problems) {
			return false // the chart has a form of its own under this name
		}
		for _, problem := range problems {
			at := slices.Concat(block.field, problem.Field)
			i := slices.IndexFunc(b.sites, func(s *site) bool { return slices.Equal(s.field, at) })
			if i >= 0 && !b.reported[b.sites[i].node.Origin] && b.isSlip(key, b.sites[i], problem) {
				_ = b.reportAt(b.sites[i], problem, "")
			}
		}
		return false
	})
}

// hasForeignItem reports whether Kubernetes knows under half of the fields of an item, which is too many for a slip.
func hasForeignItem(list *values.Node, problems []strict.Problem) bool {
	unknown := map[int]int{}
	for _, problem := range problems {
		if problem.Kind == strict.UnknownField && len(problem.Field) == 2 && problem.Field[0].IsItem() {
			unknown[problem.Field[0].Index]++
		}
	}
	for i, count := range unknown {
		fields, _ := list.Items[i].Plain().(map[string]any)
		if count > 1 && 2*count > len(fields) {
			return true
		}
	}
	return false
}

// blockShapes returns the shapes of the usual blocks, by the endings of their keys in lower case.
func (b *blockLinter) blockShapes() map[string][]*strict.Shape {
	workload := b.checker.Shape(manifest.Object{"apiVersion": "apps/v1", "kind": "Deployment"})
	pod := workload.Field("spec").Field("template").Field("spec")
	container := pod.Field("containers").Item()
	shapes := map[string][]*strict.Shape{
		"podsecuritycontext":       {pod.Field("securityContext")},
		"containersecuritycontext": {container.Field("securityContext")},
		"sidecars":                 {pod.Field("containers")},
		"envs":                     {container.Field("env")},
		"envvars":                  {container.Field("env")},
		"lifecyclehooks":           {container.Field("lifecycle")},
	}
	add := func(parent *strict.Shape, names ...string) {
		for _, name := range names {
			shapes[strings.ToLower(name)] = append(shapes[strings.ToLower(name)], parent.Field(name))
		}
	}
	add(workload.Field("metadata"), "annotations", "labels")
	add(pod, "affinity", "containers", "dnsConfig", "hostAliases", "nodeSelector", "securityContext", "tolerations",
		"topologySpreadConstraints", "volumes")
	add(container, "env", "envFrom", "lifecycle", "livenessProbe", "readinessProbe", "resources", "securityContext",
		"startupProbe", "volumeMounts")
	return shapes
}

// shapesByName takes the longest ending that starts at a word of the name.
func shapesByName(shapes map[string][]*strict.Shape, name string) []*strict.Shape {
	for i := range len(name) {
		startsWord := i == 0 || 'A' <= name[i] && name[i] <= 'Z'
		if found := shapes[strings.ToLower(name[i:])]; startsWord && found != nil {
			return found
		}
	}
	return nil
}

// fewestProblems checks a value against the shape that suits it best: securityContext may be a pod's or a container's.
func fewestProblems(shapes []*strict.Shape, value any) []strict.Problem {
	best := shapes[0].Check(value)
	for _, shape := range shapes[1:] {
		if problems := shape.Check(value); len(problems) < len(best) {
			best = problems
		}
	}
	return best
}

// isPassedWhole reports whether the templates take whatever stands under a key, and pick no names out of it.
func (b *blockLinter) isPassedWhole(key values.Path) bool {
	return b.reads.Of(key) != references.Unread && b.reads.Of(key.Child(blockMarker)) != references.Unread
}

// isSlip decides whether a problem in the block at key is worth a warning although no render has shown it.
func (b *blockLinter) isSlip(key values.Path, at *site, problem strict.Problem) bool {
	defaults := b.chartValues(at.key())
	if problem.Kind == strict.UnknownField {
		isCharts := b.reads.Of(at.route) == references.Named || len(at.key()) == len(at.field) && len(defaults) > 0
		return !isCharts && (problem.Nearest != "" || problem.Belongs != nil)
	}
	if len(problem.Field) == 0 {
		// Some charts have a form of their own, such as a map of variables, and some take either.
		hasKubernetesForm := func(n *values.Node) bool { return strict.TypeOf(n.Plain()) == problem.Wanted }
		return !isEmpty(at.node) && slices.ContainsFunc(defaults, hasKubernetesForm) &&
			(problem.Wanted == strict.Map || b.isIdle(key))
	}
	// A template may quote a value or put one into its place, so only a block that it does not reach is judged.
	isTemplate := strings.Contains(at.node.Text, "{{")
	hasOwnForm := values.KindOf(at.node.Plain()) != values.Scalar || problem.Wanted == strict.Map
	return !isTemplate && !hasOwnForm && !b.reads.Prints(at.key()) && b.isIdle(key)
}

// chartValues returns what the values.yaml files have at a key.
func (b *blockLinter) chartValues(key values.Path) []*values.Node {
	var found []*values.Node
	for _, view := range b.Trace.Views(key) {
		if node := b.Chart.Defaults[view.Chart.Prefix].Find(view.Path...); node != nil {
			found = append(found, node)
		}
	}
	return found
}

// isIdle reports whether the render is the same without a key.
func (b *blockLinter) isIdle(key values.Path) bool {
	without := b.renderOnce("without "+key.String(), values.Without(b.rendered.user, key))
	return maps.Equal(without, b.rendered.Files)
}
