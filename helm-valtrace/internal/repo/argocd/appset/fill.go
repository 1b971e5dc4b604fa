package appset

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// parameters is one set that a generator gives. It is flat unless the ApplicationSet uses Go templates.
type parameters = map[string]any

// generated is a parameter set, and the list elements, files and clusters that gave it.
type generated struct {
	parameters parameters
	inputs     []*values.Node
}

// filling is one pass over a template. Argo CD fills in each key and each string after parsing, so lines survive.
type filling struct {
	*renderer
	parameters parameters
	// defersValues is for the second generator of a matrix, whose values may use its own parameters.
	defersValues bool
	findings     diag.List
	err          error
}

func (f *filling) node(template *values.Node, path values.Path) *values.Node {
	node := *template
	node.Origin.Via = diag.ViaTemplate
	switch {
	case template.Kind == values.Map:
		node.Fields = f.fields(template, path)
	case template.Kind == values.List:
		node.Items = make([]*values.Node, len(template.Items))
		for i, item := range template.Items {
			node.Items[i] = f.node(item, path)
		}
	case len(f.parameters) > 0:
		return f.text(&node, path)
	}
	return &node
}

func (f *filling) fields(template *values.Node, path values.Path) map[string]*values.Node {
	fields := make(map[string]*values.Node, len(template.Fields))
	for _, name := range template.Names() {
		field, at := template.Fields[name], path.Child(name)
		switch {
		case len(f.parameters) == 0:
			fields[name] = f.node(field, at)
		case field.Kind == values.Null:
			f.dropNull(field, at)
		default:
			fields[f.fill(name, field)] = f.field(field, at)
		}
	}
	return fields
}

// field fills in what holds no tag only once, because a set may make thousands of Applications.
func (f *filling) field(template *values.Node, path values.Path) *values.Node {
	hasTag := func(text string) bool { return strings.Contains(text, "{{") }
	varies := func(n *values.Node) bool {
		return n.Kind == values.Null || hasTag(n.Text) || slices.ContainsFunc(n.Names(), hasTag)
	}
	filled, isKnown := f.shared[template]
	if !isKnown {
		if !template.Contains(varies) {
			filled = f.node(template, path)
		}
		f.shared[template] = filled
	}
	if filled == nil {
		return f.node(template, path)
	}
	return filled
}

func (f *filling) dropNull(field *values.Node, path values.Path) {
	start := slices.Index(path, "valuesObject")
	if start < 0 || start == len(path)-1 || field.Text == "" {
		return
	}
	key := path[start+1:].String()
	f.findings.Add(diag.Warnf(field.Origin, "an ApplicationSet drops this null, so Helm keeps the default of %s", key).
		Under(RuleNullDropped, key).
		Fix("move the null to a values file, or use a values block"))
}

// text fills in a scalar, if it is a string. The path is empty for the templatePatch.
func (f *filling) text(template *values.Node, path values.Path) *values.Node {
	text, isString := template.Value.(string)
	if !isString {
		return template
	}
	if f.defersValues && isGeneratorValue(path) {
		// What the first generator does not define is left for the second one's own parameters.
		if filled, err := f.render(text, f.parameters, "missingkey=error"); err == nil {
			text = filled
		}
		return f.places.Filled(template, text)
	}
	filled := f.places.Filled(template, f.fill(text, template))
	if len(path) > 0 && !slices.Contains(path, "helm") {
		return filled
	}
	rest, fix := noValue, "correct its name or give it a default; goTemplateOptions: [missingkey=error] catches these"
	if !f.goTemplate {
		rest, fix = f.strayTag(filled.Text, path), "correct its name, or add it to the generator"
	}
	before, _, isUndefined := strings.Cut(filled.Text, rest)
	if isUndefined && rest != "" && !strings.Contains(text, noValue) {
		at := template.Origin
		if block := f.places.Embedded(filled); !block.Fixed {
			at = block.Origin.At(block.Origin.Line+1+strings.Count(before, "\n"), 1)
		}
		f.findings.Add(diag.Warnf(at, "no generator gives this parameter, so it becomes the text %s", rest).
			Under(RuleNoValue, "").
			Fix("%s", fix))
	}
	return filled
}

const noValue = "<no value>"

var leftTag = regexp.MustCompile(`(?m)^(.*?)(\{\{ *([A-Za-z_][\w.\[\]-]*) *\}\})(.*)$`)

// strayTag returns a tag of the older syntax that stays as it is, unless it looks meant for another program.
func (f *filling) strayTag(text string, path values.Path) string {
	for _, match := range leftTag.FindAllStringSubmatch(text, -1) {
		before, name, after := strings.TrimRight(match[1], ` "'`), match[3], strings.Trim(match[4], ` "'`)
		_, isSlip := diag.Nearest(name, lists.Keys(f.parameters))
		isAlone := after == "" && (before == "" || strings.HasSuffix(before, ":"))
		isForeign := name == "end" || name == "else" || strings.Contains(path.String()+before, "legend")
		if (isSlip || isAlone) && !isForeign {
			return match[2]
		}
	}
	return ""
}

func isGeneratorValue(path values.Path) bool {
	return len(path) >= 3 && path[len(path)-2] == "values" && path[len(path)-3] != "elements"
}

func (f *filling) fill(text string, at *values.Node) string {
	filled, err := f.render(text, f.parameters, f.option)
	if err != nil && f.err == nil {
		f.err = templateError(at, err)
	}
	return filled
}

func templateError(at *values.Node, cause error) error {
	return invalid(at, "this template cannot be filled in: %v", cause).
		Fix("check it against the parameters that the generators give")
}
