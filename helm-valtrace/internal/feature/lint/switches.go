package lint

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const (
	switchRule = "switch-not-bool"
	// maxSwitchProbes bounds the switches that are tried out in renders.
	maxSwitchProbes = 8
)

// switchLinter finds the values that stand where the chart wants true or false.
type switchLinter struct {
	*linter
	probes int
}

// switches looks at the values that win, since only those reach a template.
func (l *linter) switches() {
	s := &switchLinter{linter: l}
	(&site{node: l.User.Root}).walk(func(key *site) bool {
		if l.Trace.IsOff(key.route) {
			return false
		}
		switch text, isText := key.node.Value.(string); {
		case isEmpty(key.node):
		case isText:
			s.text(key, text)
		case key.node.Kind != values.Scalar:
			return !s.collection(key)
		}
		return true
	})
}

// isBoolean reports whether the chart has true or false at a key, and whether it has any value there at all.
func (s *switchLinter) isBoolean(key *site) (isBoolean, hasDefault bool) {
	for _, node := range s.words.defaults(key.route) {
		if _, isBool := node.Value.(bool); isBool {
			return true, true
		}
		hasDefault = hasDefault || node.Kind != values.Null
	}
	return false, hasDefault
}

// collection reports a list or a map of which the templates only ask whether it is empty.
func (s *switchLinter) collection(key *site) bool {
	if s.reads.Uses(key.route) != references.Tested || s.reads.Of(key.route.Child(references.Item)) > references.Maybe {
		return false
	}
	if isBoolean, _ := s.isBoolean(key); !isBoolean || s.reads.NamesAny(key.route) {
		return false
	}
	s.report(diag.Warning, switchRule, key.key(), key.node.Origin,
		"%s is %s, but the chart tests it as a switch and never reads what is in it", key, key.node.Kind).
		Fix("write true or false, and look in the chart's values.yaml for the key that takes the rest")
	return true
}

func meansOff(text string) bool {
	return slices.Contains([]string{"false", "no", "n", "off", "0", "disabled", "none", "null"}, strings.ToLower(text))
}

func meansOn(text string) bool {
	return slices.Contains([]string{"true", "yes", "y", "on", "1", "enabled"}, strings.ToLower(text))
}

func (s *switchLinter) text(key *site, text string) {
	use := s.reads.Uses(key.route)
	isOnlyTested := use == references.Tested && s.reads.Of(key.route.Child(references.Item)) <= references.Maybe
	if !isOnlyTested && !meansOff(text) {
		return
	}
	isBoolean, hasDefault := s.isBoolean(key)
	shown := s.Show(key.key(), text)
	var finding *diag.Finding
	switch {
	case !isBoolean && (hasDefault || !isOnlyTested || !meansOff(text)):
		return
	case !meansOff(text):
		finding = s.report(warnIf(!meansOn(text)), switchRule, key.key(), key.node.Origin,
			"%s is the text %s, and the chart tests it as a switch, which any text turns on", key, shown)
	case use&references.Inspected != 0 && s.actsAsFalse(key):
		return
	case use&references.Tested != 0:
		finding = s.report(diag.Warning, switchRule, key.key(), key.node.Origin,
			"%s is the text %s, which is true to a template, so this switch is on", key, shown)
	case use == references.Printed, s.reads.Of(key.route) == references.Unread:
		return // it is printed just as false is, or not at all
	default:
		finding = s.report(diag.Warning, switchRule, key.key(), key.node.Origin,
			"%s is the text %s, where the chart has a boolean", key, shown)
	}
	finding.Fix("write true or false, without quotes")
	if key.node.Origin.Kind != diag.File {
		finding.Fix("write true or false, without quotes and not through --set-string")
	}
}

// actsAsFalse is for a chart that looks at a switch more closely than if does, and so may understand the text.
// It is false only if a render shows that the text does something else than false does.
func (s *switchLinter) actsAsFalse(key *site) bool {
	if s.probes++; s.probes > maxSwitchProbes || !key.key().Equal(key.route) {
		return true
	}
	r := s.rendered
	if r == nil {
		return true
	}
	if slices.ContainsFunc(r.stops, func(s stop) bool { return s.key != nil && s.key.Path.Equal(key.route) }) {
		return false
	}
	off, err := r.again(values.Put(r.user, key.route, false))
	return err != nil || maps.EqualFunc(off.Files, r.Files, sameButForChecksums)
}
