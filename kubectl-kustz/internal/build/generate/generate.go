// Package generate turns a spec and its inputs into Kubernetes objects, and checks them on the way.
// It does no I/O. For each field that it writes, it records the line that caused it.
package generate

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// App is what a spec stands for, before kustomize has run.
type App struct {
	Files      []File
	Containers []Container
	// Labels and Annotations are for kustomize to put on everything.
	Labels, Annotations map[string]string
	// LabelFields says where the labels go. It is nil for all templates.
	LabelFields []types.FieldSpec
	// Transformers are for kustomize to do to resources what is done here to generated objects.
	Transformers []string
	// Corrections is empty until the app has been built.
	Corrections Corrections
	// Ordered says that the app has jobs which run before or after its rollout.
	Ordered bool

	origins map[objectName]*Origins
	// externallyScaled holds the workloads whose number of pods is left to someone else.
	externallyScaled map[objectName]bool
}

type generator struct {
	App
	spec     *spec.Spec
	inputs   *inputs.Inputs
	findings diag.List

	name     string
	selector map[string]string
	// objectLabels are those that a generated object starts with.
	objectLabels map[string]string
	ports        []servicePort
	claims       map[string]mount
	// podClaims holds the claims that a StatefulSet makes for each of its pods.
	podClaims map[string]mount
	// claimWaves holds the wave of the first job that mounts a claim before the rollout.
	claimWaves map[string]int
	// podPorts are those of the containers behind the Service.
	podPorts []corev1.ContainerPort
	// objects are by kind.
	objects map[string][]manifest.Object
}

// Generate makes the objects. They mean nothing if the findings hold an error.
func Generate(s *spec.Spec, in *inputs.Inputs) (*App, diag.List) {
	g := &generator{spec: s, inputs: in, name: s.Name.Value, claims: map[string]mount{}}
	g.objects = map[string][]manifest.Object{}
	g.origins = map[objectName]*Origins{}
	g.externallyScaled = map[objectName]bool{}
	g.podClaims = map[string]mount{}
	g.claimWaves = map[string]int{}
	g.identity()
	g.checkNeeds()
	g.checkWithoutService()
	g.namespace()
	for _, w := range g.workloads() {
		g.addWorkload(w)
	}
	g.service()
	g.ingress()
	g.httpRoutes()
	g.volumeClaims()
	g.serviceAccount()
	g.networkPolicy()
	g.serviceMonitor()
	g.generators()
	g.checkNewlines()
	g.checkNameReferences()
	g.noteResources()
	g.orderRollout()
	g.followImage()
	g.noteCommonMetadata()
	g.Files = g.files()
	return &g.App, g.findings
}

func (g *generator) identity() {
	s := g.spec
	if g.require(s.Name, "add name: followed by the app's name") {
		isLabel := len(spec.Names(s.Selector)) == 0 // as in app: NAME
		if g.ok(s.Name.Place, "name", grammar.ObjectName(g.name)) && isLabel && len(g.name) > 63 {
			g.findings.Add(s.Name.Errorf("name", "the name is over the limit of 63 characters for a label").
				Fix("shorten it, or set selector"))
		}
	}
	if s.Namespace.Value != "" {
		g.ok(s.Namespace.Place, "name", grammar.ShortName(s.Namespace.Value))
	}
	g.selector = g.labels(s.Selector)
	if g.selector == nil {
		g.selector = map[string]string{"app": g.name}
	}
	g.objectLabels = g.relabelled(g.selector, s.ObjectLabels)
	g.Labels, g.Annotations = g.extraLabels(s.Labels, g.selector), g.annotations(s.Annotations)
}

// checkNeeds checks what one app can tell. Only a run with -R knows the other apps.
func (g *generator) checkNeeds() {
	for _, need := range g.spec.Needs {
		namespace, name, hasNamespace := strings.Cut(need.Value, "/")
		switch {
		case !hasNamespace:
			g.ok(need.Place, "needs", grammar.ObjectName(need.Value))
		case namespace == "." || namespace == "..":
			g.findings.Add(need.Errorf("needs", "needs names an app, and %s is a path", need.Value).
				Fix("write the name from its kustz.yml"))
		default:
			g.ok(need.Place, "needs", cmp.Or(grammar.ShortName(namespace), grammar.ObjectName(name)))
		}
	}
}

// meta starts an object, and the record of its origins.
func (g *generator) meta(kind, name string, cause spec.Place) (metav1.ObjectMeta, *Origins) {
	origins := g.originsOf(kind, name)
	origins.set(cause.Origin)
	origins.noteEach(g.spec.Selector, "metadata", "labels")
	origins.noteEach(g.spec.ObjectLabels, "metadata", "labels")
	return metav1.ObjectMeta{Name: name, Labels: maps.Clone(g.objectLabels)}, origins
}

// ok reports a parser's error at a place, and whether there was none.
func (g *generator) ok(at spec.Place, rule string, err error) bool {
	for _, cause := range diag.From(err) {
		g.findings.Add(at.Errorf(rule, "%s", cause.Message).Fix("%s", cause.Hint))
	}
	return err == nil
}

func (g *generator) require(text spec.Text, hint string) bool {
	if text.Value == "" {
		g.findings.Add(text.Errorf("required", "%s is missing", text.Key).Fix("%s", hint))
	}
	return text.Value != ""
}

// either returns the first value that was given.
func either[T interface{ Given() bool }](first, second T) T {
	if first.Given() {
		return first
	}
	return second
}

// mainName is the name of the service's container.
func (g *generator) mainName() spec.Text {
	name := either(g.spec.Service.Name, g.spec.Name)
	name.Value = cmp.Or(name.Value, g.name)
	return name
}
