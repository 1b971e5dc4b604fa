package generate

import (
	"maps"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

// checkNewlines finds a variable that gets one line of text with its line break, as echo and editors save it.
// A value of several lines, such as a certificate, is meant to have them.
func (g *generator) checkNewlines() {
	for _, c := range g.Containers {
		for variable, value := range g.generatedVariables(c) {
			line, hasBreak := strings.CutSuffix(value.Text, "\n")
			if !hasBreak || strings.Contains(line, "\n") {
				continue
			}
			g.findings.Add(diag.Warnf(value.ValueAt,
				"this one-line value ends in a newline, which becomes part of the variable %s", variable).
				Under("trailing-newline", "").
				Fix("write the file with printf and not echo; in YAML, write |- and not |"))
		}
	}
}

// generatedVariables returns the values that a container's variables take from the app's generators.
func (g *generator) generatedVariables(c Container) inputs.Entries {
	variables := inputs.Entries{}
	for _, source := range c.From {
		maps.Copy(variables, source.Entries)
	}
	for name := range c.Variables {
		delete(variables, name)
	}
	for variable, from := range c.Refs {
		ref := keyReference(from, spec.Place{})
		if source := g.inputs.Generator(ref.kind, ref.name); source != nil && source.Entries[ref.key] != nil {
			variables[variable] = source.Entries[ref.key]
		}
	}
	return variables
}
