package flux

import (
	"fmt"
	"iter"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// review says what a substitution has done to a tree: which secrets went in, what is unknown, and what went wrong.
func (v *variables) review(written, now *values.Node) (r remarks) {
	if v == nil || written == nil || written == now {
		return r
	}
	written.Each(func(n *values.Node) {
		for name, field := range n.Fields {
			v.reviewUses(&r, name, values.FromPlain(v.key(name), field.Origin), field.Origin, "")
		}
	})
	walk(v.withKeys(written), now, nil, func(path values.Path, before, after *values.Node) {
		if path.HasPrefix(values.Path{"spec", "values"}) && written.Find("apiVersion") != nil {
			path = path[2:]
		}
		isDefined := true
		for line, origin := range v.linesOf(before) {
			isDefined = v.reviewUses(&r, line, after, origin, path.String()) && isDefined
		}
		if isDefined && after != nil && strings.Contains(before.Text, "${") {
			r.findings.Add(v.checkType(path, before, after))
		}
	})
	return r
}

// linesOf cuts a block of text, such as a patch, into its lines, so that a finding points at the use itself.
func (v *variables) linesOf(scalar *values.Node) iter.Seq2[string, diag.Origin] {
	return func(yield func(string, diag.Origin) bool) {
		if !strings.Contains(scalar.Text, "${") {
			return
		}
		span := scalar.Embedded(v.files)
		if span.Fixed {
			yield(scalar.Text, scalar.Origin)
			return
		}
		for i, line := range strings.Split(scalar.Text, "\n") {
			column := len(line) - len(strings.TrimLeft(line, " ")) + 1
			if !yield(line, span.Place(i+1, column)) {
				return
			}
		}
	}
}

// reviewUses reports whether all variables of a text have a value.
func (v *variables) reviewUses(r *remarks, text string, result *values.Node, origin diag.Origin, key string) bool {
	allDefined := true
	for _, u := range usesIn(text) {
		known, isDefined := v.byName[u.name]
		if isNamedSecret(u.name, u.fallback) {
			r.secrets = append(r.secrets, u.fallback)
		}
		switch {
		case known.hiddenIn != "":
			r.notes = append(r.notes,
				fmt.Sprintf("${%s} is encrypted in %s; give it with --var.", u.name, known.hiddenIn))
		case isDefined:
			r.add(known.remarks)
			if known.text != "" && (known.isSecret || isNamedSecret(u.name, known.text)) {
				r.secrets = append(r.secrets, secretsIn(result, known.text)...)
			}
		case len(v.unseen) > 0:
			r.notes = append(r.notes, fmt.Sprintf("${%s} may be set by %s, which is not here; give it with --var.",
				u.name, strings.Join(v.unseen, " or ")))
		case !u.hasDefault:
			r.findings.Add(v.undefined(u.name, origin, key))
			allDefined = false
		}
	}
	return allDefined
}

func isNamedSecret(name, text string) bool { return len(secret.In(map[string]any{name: text})) > 0 }

// secretsIn adds to a secret what an operator, or YAML's reading, has made of it.
func secretsIn(result *values.Node, text string) []string {
	secrets := []string{text}
	if result != nil && !strings.Contains(result.Text, text) {
		walk(result, nil, nil, func(_ values.Path, leaf, _ *values.Node) { secrets = append(secrets, leaf.Text) })
	}
	return secrets
}

func (v *variables) undefined(name string, origin diag.Origin, key string) error {
	finding := diag.Warnf(origin, "${%s} is not defined: Flux puts in nothing, and from version 2.9 it stops", name).
		Under(ruleUndefined, key).
		See(v.origin, "the variables are given here").
		Fix("define it, give it a default with ${%[1]s:=…}, or write $${%[1]s} to keep the text", name)
	if near, ok := diag.Nearest(name, lists.Keys(v.byName)); ok {
		finding.Fix("did you mean ${%s}?", near)
	}
	return finding
}

// checkType finds quotes that were meant to keep a value text, and a number that loses digits.
func (v *variables) checkType(path values.Path, before, after *values.Node) error {
	if _, isText := after.Value.(string); isText {
		return nil
	}
	_, isBool := after.Value.(bool)
	hint := `to keep it text, define a variable QUOTE: '"' and write ${QUOTE} on both sides`
	if before.Quoted {
		became := after.Kind.String()
		if isBool {
			became = "a boolean"
		} else if after.Kind == values.Scalar {
			became = "a number"
		}
		return diag.Warnf(before.Origin, "Flux drops these quotes before it substitutes, so %s becomes %s",
			path, became).
			Under(ruleChangedType, path.String()).
			Fix("%s; if that type is meant, remove the quotes", hint)
	}
	filled, _ := v.evaluate(before.Text) // the whole object has been evaluated
	text := strings.TrimSpace(string(filled))
	losesDigits := strings.Contains(text, ".") && strings.HasSuffix(text, "0") && !strings.HasSuffix(text, ".0") ||
		len(text) > 1 && text[0] == '0' && text[1] != '.' && !strings.HasSuffix(strings.ToLower(path.String()), "mode")
	if after.Kind != values.Scalar || isBool || !losesDigits {
		return nil
	}
	return diag.Warnf(before.Origin, "the variable is read as a number here, so %s loses some of its digits", path).
		Under(ruleChangedType, path.String()).
		Fix("%s", hint)
}
