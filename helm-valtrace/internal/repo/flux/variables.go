package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// variables are those of one Kustomization. They are nil where Flux substitutes nothing.
type variables struct {
	byName map[string]variable
	// unseen names the sources that the repository does not hold, which may define any variable.
	unseen []string
	// origin is the postBuild.
	origin diag.Origin
	files  *source.Set
}

type variable struct {
	text string
	// definition is nil for one of --var, and through is the item of substituteFrom that leads to it.
	definition *values.Node
	through    diag.Origin
	isSecret   bool
	// hiddenIn names the object in which it is encrypted.
	hiddenIn string
	// remarks come from the substitution of the value itself.
	remarks remarks
}

// givenVariables are for releases that are read without their Kustomization.
func (r *repository) givenVariables() *variables {
	v := &variables{byName: map[string]variable{}, unseen: []string{"its Kustomization"}, files: r.Workspace.Files}
	v.fillIn(r.Vars, false)
	return v
}

func (c *cluster) variableSource(b *build, ref *values.Node, in index) *object {
	return in.find(b.of, ref.TextAt("kind"), b.of.namespace(), ref.TextAt("name"))
}

func (c *cluster) hasVariables(b *build) bool {
	isMissing := func(ref *values.Node) bool { return c.variableSource(b, ref, c.objects) == nil }
	return c.hasOriginals(b) && !slices.ContainsFunc(b.of.ItemsAt("spec", "postBuild", "substituteFrom"), isMissing)
}

var variableName = regexp.MustCompile(`^[_[:alpha:]][_[:alnum:]]*$`)

func (c *cluster) variablesOf(b *build) *variables {
	postBuild := b.of.Find("spec", "postBuild")
	if postBuild == nil {
		return nil
	}
	v := &variables{byName: map[string]variable{}, origin: postBuild.Origin, files: c.Workspace.Files}
	define := func(name string, node *values.Node, value variable) {
		if !variableName.MatchString(name) {
			b.result.Problems.Add(diag.Errorf(node.Origin, "Flux refuses %s as the name of a variable", name).
				Under(ruleCannotDeploy, "").
				Fix("use letters, digits and _ only"))
		}
		value.text, value.definition = strings.ReplaceAll(node.Text, "\n", ""), node
		v.byName[name] = value
	}
	hasUnseenSecret := false
	for _, ref := range postBuild.ItemsAt("substituteFrom") {
		label := ref.TextAt("kind") + " " + ref.TextAt("name")
		// A Kustomization may read a ConfigMap that it has applied itself, on an earlier round.
		from := c.use(cmp.Or(c.variableSource(b, ref, c.objects), c.variableSource(b, ref, c.unapplied)))
		if from == nil || from.isUnfilled() {
			v.unseen = append(v.unseen, label)
			hasUnseenSecret = hasUnseenSecret || ref.TextAt("kind") == kindSecret
			continue
		}
		for _, key := range from.dataKeys() {
			d, _ := from.datum(key)
			value := variable{isSecret: d.isSecret || d.isEncrypted}
			value.through = originOf(ref, "name")
			value.remarks = from.build.variables.review(d.written, d.node)
			value.remarks.secrets = append(value.remarks.secrets, from.build.inherited.secrets...)
			if d.isEncrypted {
				value.hiddenIn = label
			}
			define(key, d.node, value)
		}
	}
	if inline := postBuild.Find("substitute"); inline != nil {
		for _, name := range inline.Names() {
			define(name, inline.Fields[name], variable{})
		}
	}
	v.fillIn(c.Vars, hasUnseenSecret)
	if len(v.byName)+len(v.unseen) == 0 && postBuild.TextAt("substituteStrategy") != "Always" {
		return nil
	}
	return v
}

// fillIn takes from --var what the repository does not tell.
func (v *variables) fillIn(given map[string]string, isSecret bool) {
	for name, text := range given {
		if known, ok := v.byName[name]; !ok || known.hiddenIn != "" {
			v.byName[name] = variable{text: strings.ReplaceAll(text, "\n", ""), isSecret: isSecret || known.isSecret}
		}
	}
}
