package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Rule is that of a violation.
const Rule = "schema"

// Check validates the values of the root chart and of each subchart that is on. show spells a value, masked.
func (s *Set) Check(t *provenance.Trace, show func(values.Path, any) string) diag.List {
	findings := s.CheckChart(t, t.Chart.Chart, nil, show)
	for _, sub := range t.Subcharts {
		if sub.Enabled {
			findings = append(findings, s.CheckChart(t, sub.Chart, sub.Path, show)...)
		}
	}
	return findings
}

// CheckChart validates the values at a path against one chart's schema.
func (s *Set) CheckChart(
	t *provenance.Trace, chart *engine.Chart, at values.Path, show func(values.Path, any) string,
) diag.List {
	c := checker{trace: t, chart: chart, at: at, show: show}
	compiled := s.of(chart)
	err := compiled.err
	if compiled.schema != nil {
		tree, _ := values.Lookup(t.Values, at)
		err = compiled.schema.Validate(tree)
	}
	if violation, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		c.report(violation)
	} else {
		for _, finding := range diag.From(err) {
			c.findings.Add(new(*finding)) // other targets share the original
		}
	}
	if compiled.skipped {
		c.findings.Add(diag.Infof(chart.Origin(fileName),
			"the schema refers to another that was not read, so it is not fully checked"))
	}
	for _, finding := range c.findings {
		finding.Rule = Rule
	}
	return c.findings
}

type checker struct {
	trace    *provenance.Trace
	chart    *engine.Chart
	at       values.Path
	show     func(values.Path, any) string
	findings diag.List
}

// place is a value that the validator names, which may lie inside a list.
type place struct {
	// path holds the map keys on the way, and label spells them with the indexes.
	path  values.Path
	label string
	node  *values.Node
}

func (c *checker) locate(location []string) place {
	p := place{path: c.at, label: c.at.String(), node: c.trace.Root.Find(c.at...)}
	for _, step := range location {
		p = p.child(step)
	}
	return p
}

func (p place) child(step string) place {
	if i, err := strconv.Atoi(step); err == nil && p.node.Kind == values.List {
		return place{p.path, p.label + "[" + step + "]", p.node.Items[i]}
	}
	return place{p.path.Child(step), strings.TrimPrefix(p.label+"."+values.Path{step}.String(), "."), p.node.Fields[step]}
}

func (c *checker) add(p place, origin diag.Origin, format string, args ...any) *diag.Finding {
	finding := diag.Errorf(origin, format, args...).Under(Rule, p.label).See(c.chart.Origin(fileName), "the schema")
	c.findings.Add(finding)
	return finding
}

func (c *checker) report(violation *jsonschema.ValidationError) {
	p := c.locate(violation.InstanceLocation)
	switch cause := violation.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, part := range violation.Causes {
			c.report(part)
		}
	case *kind.Required:
		for _, name := range cause.Missing {
			missing := p.child(name)
			if null := c.trace.Find(missing.path); null != nil && null.Kind == values.Null {
				c.add(missing, null.Origin, "this null removes %s, which the schema requires", missing.label).
					Fix("give it a value")
			} else {
				c.add(missing, p.node.Origin, "%s is not set, and the schema requires it", missing.label).Fix("set it")
			}
		}
	case *kind.AdditionalProperties:
		for _, name := range cause.Properties {
			extra := p.child(name)
			c.add(extra, extra.node.Origin, "the schema does not allow the key %s", extra.label).
				Fix("remove it, or check its spelling and its place")
		}
	default:
		_, isMistyped := cause.(*kind.Type)
		// The verdict may rest on a value that is not known, such as an encrypted one.
		isUnknown := func(node *values.Node) bool { return node.Text == target.Unknown }
		if p.node.Contains(isUnknown) && (!isMistyped || p.node.Kind == values.Scalar) {
			return
		}
		subject := p.label + " is " + p.node.Kind.String()
		if p.node.Kind <= values.Scalar {
			subject = p.label + " is " + c.show(p.path, p.node.Plain())
		}
		if p.label == "" {
			subject = "the values do not fit"
		}
		finding := c.add(p, blamed(p.node), "%s, and the schema wants %s", subject, wanted(violation)).Fix("change the value")
		mismatch, ok := cause.(*kind.Type)
		if ok && p.node.Kind == values.Scalar && slices.Contains(mismatch.Want, "string") {
			finding.Fix("put it in quotes, or use --set-string")
		}
	}
}

// blamed is the origin of a value or, for a map, that of the user's first key in it.
func blamed(node *values.Node) diag.Origin {
	for _, key := range node.Keys() {
		if key.Origin.IsUser() && !node.Origin.IsUser() {
			return key.Origin
		}
	}
	return node.Origin
}

// wanted spells a constraint without the value, which the validator's own messages quote.
func wanted(violation *jsonschema.ValidationError) string {
	switch cause := violation.ErrorKind.(type) {
	case *kind.Type:
		return "the type " + strings.Join(cause.Want, " or ")
	case *kind.Enum:
		return "one of " + choices(cause.Want)
	case *kind.Const:
		return fmt.Sprint("exactly ", cause.Want)
	case *kind.Pattern:
		return "a match for " + cause.Want
	case *kind.Format:
		return "the format " + cause.Want
	case *kind.MinLength:
		return fmt.Sprintf("at least %d characters", cause.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("at most %d characters", cause.Want)
	case *kind.Minimum:
		return "at least " + number(cause.Want)
	case *kind.Maximum:
		return "at most " + number(cause.Want)
	case *kind.ExclusiveMinimum:
		return "more than " + number(cause.Want)
	case *kind.ExclusiveMaximum:
		return "less than " + number(cause.Want)
	case *kind.MultipleOf:
		return "a multiple of " + number(cause.Want)
	case *kind.Required:
		return "the key " + strings.Join(cause.Missing, " and ")
	case *kind.AnyOf, *kind.OneOf, *kind.Group, *kind.Reference, *kind.AllOf:
		if len(violation.Causes) > 0 {
			return alternatives(violation)
		}
	}
	return "otherwise: " + violation.ErrorKind.LocalizedString(message.NewPrinter(language.English))
}

func alternatives(violation *jsonschema.ValidationError) string {
	var parts []string
	for _, part := range violation.Causes {
		text := wanted(part)
		if below := part.InstanceLocation[len(violation.InstanceLocation):]; len(below) > 0 {
			text += " at " + strings.Join(below, ".")
		}
		parts = append(parts, text)
	}
	switch violation.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return strings.Join(parts, ", or ")
	}
	slices.Sort(parts)
	return strings.Join(parts, " and ")
}

func number(n *big.Rat) string {
	float, _ := n.Float64()
	return strconv.FormatFloat(float, 'f', -1, 64)
}

func numberBounds(s *jsonschema.Schema) []string {
	var words []string
	bounds := map[string]*big.Rat{
		"at least":  s.Minimum,
		"at most":   s.Maximum,
		"more than": s.ExclusiveMinimum,
		"less than": s.ExclusiveMaximum,
	}
	for label, limit := range bounds {
		if limit != nil {
			words = append(words, label+" "+number(limit))
		}
	}
	return words
}

func choices(list []any) string {
	spell := func(choice any) string { return cmp.Or(fmt.Sprint(choice), `""`) }
	return strings.Join(lists.Map(list, spell), ", ")
}
