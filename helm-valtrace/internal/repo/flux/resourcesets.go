package flux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"kustz-valtrace/helm-valtrace/internal/repo/flux/resourceset"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

const copyFromKey = resourceset.Group + "/copyFrom"

func (b *build) isSet() bool { return b.of != nil && b.of.kind() == kindSet }

// hasProviders is false for a set with a selector, which any Kustomization may yet give a match.
func (c *cluster) hasProviders(b *build) bool {
	_, err := c.providersOf(b.of)
	return err == nil && !slices.ContainsFunc(b.of.ItemsAt("spec", "inputsFrom"), func(ref *values.Node) bool {
		return ref.TextAt("name") == ""
	})
}

// providersOf returns those that are found, in order. The error says why the inputs cannot be known.
func (c *cluster) providersOf(set *object) (providers []*object, err error) {
	names := map[string]bool{}
	for _, ref := range set.ItemsAt("spec", "inputsFrom") {
		if name := ref.TextAt("name"); name != "" {
			names[name] = true
			continue
		}
		selector, failure := selectorOf(ref.Find("selector"))
		err = cmp.Or(err, failure)
		for _, named := range c.objects {
			if named[0].kind() != kindProvider || failure != nil {
				continue
			}
			o := c.objects.find(set, kindProvider, set.namespace(), named[0].name())
			if o != nil && selector.Matches(labels.Set(o.PairsAt("metadata", "labels"))) {
				names[o.name()] = true
			}
		}
	}
	for _, name := range lists.Keys(names) {
		o := c.objects.find(set, kindProvider, set.namespace(), name)
		if o == nil {
			err = cmp.Or(err, fmt.Errorf("its input provider %s is not in the repository", name))
			continue
		}
		if providers = append(providers, o); o.TextAt("spec", "type") != "Static" {
			err = cmp.Or(err, fmt.Errorf("its input provider %s is not static", name))
		}
	}
	return providers, err
}

func selectorOf(node *values.Node) (labels.Selector, error) {
	var written metav1.LabelSelector
	if node != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(node.Tree(), &written) == nil {
		if selector, err := metav1.LabelSelectorAsSelector(&written); err == nil {
			return selector, nil
		}
	}
	return nil, errors.New("an item of its inputsFrom has no name, and no valid selector")
}

// expand is run for a ResourceSet.
func (c *cluster) expand(b *build) {
	var err error
	if b.providers, err = c.providersOf(b.of); err != nil {
		b.skipped = notExpanded(b.of, err)
		return
	}
	var nodes []*values.Node
	for _, o := range b.providers {
		nodes, b.err = append(nodes, o.Node), cmp.Or(b.err, o.err)
		b.inherit(o)
	}
	objects, err := resourceset.Expand(b.of.Node, nodes, c.Workspace.Files)
	if errors.Is(err, resourceset.ErrNeedsID) {
		b.skipped = notExpanded(b.of, err)
		return
	}
	for _, o := range slices.Concat(b.providers, []*object{b.of}) {
		c.use(o)
	}
	b.result.Objects, b.err = objects, cmp.Or(b.err, err)
	for _, made := range objects {
		b.inherited.secrets = append(b.inherited.secrets, c.secretInputs(b, made.Node)...)
	}
	b.inherited.secrets = lists.Unique(b.inherited.secrets)
}

func notExpanded(set *object, why error) *diag.Finding {
	return notFollowed(set.Origin, "ResourceSet %s is not expanded: %v", set.name(), why)
}

// secretInputs returns the secrets among the inputs of an object, and what the template's functions have made of them.
func (c *cluster) secretInputs(b *build, made *values.Node) (secrets []string) {
	walk(made, nil, nil, func(_ values.Path, leaf, _ *values.Node) {
		for _, use := range leaf.Uses {
			name := use.Name[strings.LastIndexByte(use.Name, '.')+1:]
			known := secret.In(map[string]any{name: use.Definition.Plain()})
			walk(use.Definition, nil, nil, func(_ values.Path, input, _ *values.Node) {
				isIn := func(text string) bool { return text != "" && strings.Contains(input.Text, text) }
				if slices.ContainsFunc(b.inherited.secrets, isIn) {
					known = append(known, input.Text)
				}
			})
			// A condition around a line is among its uses too, and leaves the line as it is written.
			isFilled := strings.Contains(c.Workspace.Files.Line(leaf.Origin), "<<") || strings.Contains(leaf.Text, "\n")
			for _, text := range known {
				if secrets = append(secrets, text); isFilled && use.Definition.Kind == values.Scalar {
					secrets = append(secrets, secretsIn(leaf, text)...)
				}
			}
		}
	})
	return secrets
}

// original returns the ConfigMap or the Secret whose data the operator copies into an object of a set.
func (c *cluster) original(b *build, made *values.Node, in index) (from *object, isCopy bool) {
	namespace, name, isCopy := strings.Cut(made.TextAt("metadata", "annotations", copyFromKey), "/")
	if !isCopy || !b.isSet() || made.TextAt("apiVersion") != "v1" {
		return nil, false
	}
	return in.find(b.of, made.TextAt("kind"), namespace, name), true
}

func (c *cluster) hasOriginals(b *build) bool {
	return !slices.ContainsFunc(b.result.Objects, func(made kustomize.Object) bool {
		from, isCopy := c.original(b, made.Node, c.objects)
		return isCopy && from == nil
	})
}

// copyData leaves an object as it is if the repository does not hold its original.
func (c *cluster) copyData(b *build) {
	for i, made := range b.result.Objects {
		from, _ := c.original(b, made.Node, c.objects)
		if from == nil {
			continue
		}
		b.inherit(c.use(from))
		b.providers = append(b.providers, from)
		for _, field := range []string{"data", "binaryData", "stringData"} {
			made.Node = made.WithField(field, from.Find(field))
		}
		if from.kind() == kindSecret && made.Find("type") == nil {
			made.Node = made.WithField("type", cmp.Or(from.Find("type"), values.FromPlain("Opaque", from.Origin)))
		}
		b.result.Objects[i] = made
	}
}

// isUnfilled reports whether an object is a copy of one that the repository does not hold.
func (o *object) isUnfilled() bool {
	return o.TextAt("metadata", "annotations", copyFromKey) != "" && len(o.dataKeys()) == 0
}

// checkProviders gives up a set that has been expanded before another step made one more provider for it.
func (c *cluster) checkProviders(b *build) {
	providers, _ := c.providersOf(b.of)
	isLate := func(o *object) bool {
		isSame := func(other *object) bool { return other.kind() == kindProvider && other.name() == o.name() }
		return !slices.ContainsFunc(b.providers, isSame)
	}
	if b.err == nil && slices.ContainsFunc(providers, isLate) {
		b.skipped = notExpanded(b.of, errors.New("one of its input providers depends on a ResourceSet"))
	}
}
