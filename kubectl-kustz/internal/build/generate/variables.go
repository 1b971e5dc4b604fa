package generate

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Container is where one container's variables come from.
type Container struct {
	Name      string
	Variables inputs.Entries
	// Refs holds the variables whose text is a reference.
	Refs map[string]*corev1.EnvVarSource
	// From holds the envFrom sources that this app generates, weakest first.
	From []*inputs.Generator
}

// maxVariables keeps a pod template well within what etcd stores.
const maxVariables = 1 << 20

func (g *generator) addVariables(container *corev1.Container, layers []spec.Process, origins *Origins) Container {
	c := Container{Name: container.Name, Variables: inputs.Entries{}, Refs: map[string]*corev1.EnvVarSource{}}
	var envs spec.Envs
	for _, layer := range layers {
		envs = layer.Envs
		for name, node := range g.inputs.Variables(envs) {
			c.Variables[name] = values.Merge(c.Variables[name], node)
			delete(c.Refs, name)
		}
		g.addRefs(&c, envs)
		g.addEnvFrom(container, &c, envs, origins.note(envs.Place, "envFrom"))
		origins.note(envs.Place, "env")
	}
	size := 0
	for name, node := range c.Variables {
		origins.in("env", name).set(node.Origin)
		size += len(name) + len(node.Text)
	}
	if size > maxVariables {
		g.findings.Add(envs.Errorf("limit", "the variables of %s are over the limit of 1 MiB", c.Name).
			Fix("mount the data as files"))
		clear(c.Variables)
	}
	g.findings = append(g.findings, c.Variables.DropDeleted(envs.Place)...)
	for _, name := range g.inOrder(c.Variables, envs) {
		variable := corev1.EnvVar{Name: name, ValueFrom: c.Refs[name]}
		if variable.ValueFrom == nil {
			variable.Value = c.Variables[name].Text
		}
		container.Env = append(container.Env, variable)
		switch at := c.Variables[name].Origin; {
		case validation.IsRelaxedEnvVarName(name) != nil:
			g.findings.Add(diag.Errorf(at, "this is not a valid name for a variable").Under("key", envs.Key.String()).
				Fix("write NAME: value, with printable ASCII characters other than = in the name"))
		case strings.Contains(name, " "):
			g.findings.Add(diag.Warnf(at, "the space is part of the variable's name").Under("key", envs.Key.String()).
				Fix("write NAME: value, without a word such as export in front"))
		}
	}
	return c
}

func (g *generator) addRefs(c *Container, envs spec.Envs) {
	for name, text := range envs.Refs {
		if !text.Given() {
			if c.Refs[name] != nil { // a cron job drops one of the service's
				delete(c.Variables, name)
			}
			continue
		}
		if pair := envs.Pairs[name]; pair.Given() {
			g.findings.Add(text.Errorf("duplicate-key", "%s is under both refs and pairs", name).
				See(pair.Origin, "the pair is here").Fix("remove one, or set it to null"))
		}
		from, err := grammar.ParseRef(text.Value)
		if !g.ok(text.Place, "ref", err) {
			continue
		}
		c.Variables[name] = values.Merge(c.Variables[name], text.Node)
		c.Refs[name] = from
		g.checkReference(keyReference(from, text.Place))
	}
}

func (g *generator) addEnvFrom(container *corev1.Container, c *Container, envs spec.Envs, origins *Origins) {
	for i, text := range slices.Concat(envs.Secrets, envs.ConfigMaps) {
		name, optional, err := grammar.ParseEnvFrom(text.Value)
		if !g.ok(text.Place, "name", err) {
			continue
		}
		object := corev1.LocalObjectReference{Name: name}
		kind := inputs.ConfigMap
		var from corev1.EnvFromSource
		if i < len(envs.Secrets) {
			kind = inputs.Secret
			from.SecretRef = &corev1.SecretEnvSource{LocalObjectReference: object, Optional: optional}
		} else {
			from.ConfigMapRef = &corev1.ConfigMapEnvSource{LocalObjectReference: object, Optional: optional}
		}
		origins.note(text.Place, manifest.Position(len(container.EnvFrom)))
		container.EnvFrom = append(container.EnvFrom, from)
		g.checkReference(reference{at: text.Place, kind: kind, name: name})
		if generated := g.inputs.Generator(kind, name); generated != nil {
			c.From = append(c.From, generated)
		}
	}
}

// $$ is an escaped dollar, so $$(A) uses nothing.
var variableUse = regexp.MustCompile(`\$\$|\$\(([^)$]+)\)`)

func (g *generator) inOrder(variables inputs.Entries, envs spec.Envs) []string {
	texts := make(map[string]string, len(variables))
	for name, node := range variables {
		texts[name] = node.Text
	}
	order, cycles := VariableOrder(texts, spec.Strings(envs.Order))
	for _, pair := range cycles {
		g.findings.Add(diag.Warnf(variables[pair[0]].Origin, "%s and %s use each other, so one stays unexpanded",
			pair[0], pair[1]).
			Under("variable-cycle", envs.Key.String()).Fix("break the circle"))
	}
	return order
}

// VariableOrder lists the names in first and then the others by the alphabet. It moves each variable
// behind those that it uses, because the kubelet expands $(A) only if A came earlier.
func VariableOrder(texts map[string]string, first []string) (order []string, cycles [][2]string) {
	done := map[string]bool{} // false while a name's uses are being placed
	var place func(name string)
	place = func(name string) {
		if _, exists := texts[name]; !exists || done[name] {
			return
		}
		done[name] = false
		for _, use := range variableUse.FindAllStringSubmatch(texts[name], -1) {
			if placed, seen := done[use[1]]; !seen || placed {
				place(use[1])
			} else if use[1] != name {
				cycles = append(cycles, [2]string{name, use[1]})
			}
		}
		done[name] = true
		order = append(order, name)
	}
	for _, name := range slices.Concat(first, lists.Keys(texts)) {
		place(name)
	}
	return order, cycles
}
