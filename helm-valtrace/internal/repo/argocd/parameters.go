package argocd

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// parameters adds the three --set flags that Argo CD passes, in the order in which Helm applies them.
func (r *release) parameters() {
	isForced := func(parameter *values.Node) bool { return isTrue(parameter.Find("forceString")) }
	forced, typed := lists.Partition(r.helm.ItemsAt("parameters"), isForced)
	for _, parameter := range r.distinct(typed) {
		r.parameter(diag.Set, parameter)
	}
	for _, parameter := range r.distinct(forced) {
		r.parameter(diag.SetString, parameter)
	}
	for _, parameter := range r.distinct(r.helm.ItemsAt("fileParameters")) {
		r.fileParameter(parameter)
	}
}

func assignment(kind diag.Kind, label, name string, at *values.Node) target.Layer {
	origin := at.Origin
	origin.Kind = kind
	return target.Layer{Kind: kind, Name: label + " " + name, Origin: origin}
}

func (r *release) parameter(kind diag.Kind, parameter *values.Node) {
	name, at := parameter.TextAt("name"), cmp.Or(parameter.Find("value"), parameter)
	layer := assignment(kind, "parameter", name, at)
	layer.Assignment = name + "=" + escapeCommas(r.expand(parameter.TextAt("value"), at, name))
	r.add(layer)
}

func (r *release) fileParameter(parameter *values.Node) {
	name, at := parameter.TextAt("name"), cmp.Or(parameter.Find("path"), parameter)
	layer := assignment(diag.SetFile, "file parameter", name, at)
	file, err := r.locate(at)
	switch {
	case err != nil:
		r.findings.Add(err)
		return
	case file.local != "" && r.in.Stat(file.local) == nil:
		r.findings.Add(r.missing(at, file.local))
		return
	case file.inChart != "":
		layer.Unreadable = "it sets " + name + " from a file inside a remote chart"
	case file.unreadable != "":
		layer.Unreadable = file.unreadable
	default:
		layer.Assignment = name + "=" + escapeCommas(cmp.Or(file.url, asPath(file.local)))
	}
	r.add(layer)
}

// escapeCommas keeps a value whole, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

// distinct keeps the last parameter of each name. Argo CD holds those of one flag in a map, so they have no order.
func (r *release) distinct(parameters []*values.Node) []*values.Node {
	last := map[string]*values.Node{}
	for _, parameter := range parameters {
		last[parameter.TextAt("name")] = parameter
	}
	return slices.DeleteFunc(slices.Clone(parameters), func(parameter *values.Node) bool {
		name := parameter.TextAt("name")
		if winner := last[name]; winner != parameter {
			r.findings.Add(diag.Warnf(parameter.Origin, "%s is given again, and only the last one counts", name).
				Under(ruleOverlap, name).
				See(winner.Origin, "given again here").
				Fix("keep only the last one, which Argo CD uses"))
			return true
		}
		r.checkOverlap(parameter, last)
		return false
	})
}

func (r *release) checkOverlap(parameter *values.Node, others map[string]*values.Node) {
	name := parameter.TextAt("name")
	for i := 1; i < len(name); i++ {
		outer, endsKey := name[:i], (name[i] == '.' || name[i] == '[') && name[i-1] != '\\'
		if !endsKey || others[outer] == nil {
			continue
		}
		r.findings.Add(diag.Warnf(parameter.Origin, "Argo CD applies %s and %s in a random order", outer, name).
			Under(ruleOverlap, name).
			See(others[outer].Origin, "the other parameter").
			Fix("move one of them to valuesObject"))
		r.note("Argo CD applies %s and %s in a random order; here they apply as written", outer, name)
	}
}
