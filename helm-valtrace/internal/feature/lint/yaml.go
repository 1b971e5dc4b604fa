package lint

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// surprises applies yaml-surprise to the user's files.
func (l *linter) surprises() {
	for _, layer := range l.User.Layers {
		if layer.File == nil {
			continue
		}
		(&site{node: layer.Root}).walkAll(func(s *site) bool {
			key := s.field.Keys()
			if !s.isItem() {
				l.surprisingName(layer.File, key, s.node)
			}
			l.surprisingValue(key, s.route, s.node)
			return true
		})
	}
}

// surprisingValue looks at a scalar. key holds the map keys on the way to it, and route the steps into lists too.
func (l *linter) surprisingValue(key, route values.Path, node *values.Node) {
	if node.Kind != values.Scalar || node.Quoted || node.Tag != "" || node.ValueAt.Line == 0 {
		return
	}
	// Where the chart has a value of the same type, the reading is probably the one that was meant.
	expected := false
	if final := l.Trace.Find(route); final != nil {
		expected = slices.ContainsFunc(final.Replaced, func(n *values.Node) bool {
			return !n.Origin.IsUser() && fmt.Sprintf("%T", n.Value) == fmt.Sprintf("%T", node.Value)
		})
	}
	switch value := node.Value.(type) {
	case bool:
		if values.IsBoolWord(node.Text) {
			l.report(warnIf(!expected), "yaml-surprise", key, node.ValueAt,
				"%s is read as the boolean %v", l.typed(key, node), value).
				Fix("quote it if it is text; otherwise write true or false")
		}
	case float64:
		l.surprisingNumber(key, route, node, expected)
	}
}

// isSecret reports whether a message may not spell a value, as it stands in the file or as it is read.
func (l *linter) isSecret(key values.Path, node *values.Node) bool {
	return strings.Contains(l.Show(key, node.Text)+l.Show(key, node.Value), secret.Mask)
}

func (l *linter) typed(key values.Path, node *values.Node) string {
	if l.isSecret(key, node) {
		return secret.Mask
	}
	return node.Text
}

func (l *linter) surprisingNumber(key, route values.Path, node *values.Node, expected bool) {
	number := node.Value.(float64)
	plain := strconv.FormatFloat(number, 'f', -1, 64)
	typed := l.typed(key, node)
	read := "the number " + plain
	printed := fmt.Sprint(number)
	if l.isSecret(key, node) {
		read, printed = "a number, which is spelled differently", "a number with an exponent"
	}
	switch exact := plain == node.Text; {
	case !exact && math.Abs(number) >= 1<<53:
		l.report(diag.Warning, "yaml-surprise", key, node.ValueAt,
			"%s is read as a float, and becomes %s", typed, printed).
			Fix("quote it")
	case !exact:
		// 0644 is how file modes are written, and 0.50 is still a half.
		name := strings.ToLower(key[len(key)-1])
		octal := strings.HasPrefix(node.Text, "0") && !strings.Contains(node.Text, ".")
		isMode := strings.HasSuffix(name, "mode") && !l.reads.Prints(route) && l.reads.Of(route) > references.Maybe
		isVersion := strings.HasSuffix(name, "tag") || strings.HasSuffix(name, "version")
		isQuantity := !isVersion && (expected || name == "cpu")
		meant := octal && isMode || !octal && isQuantity
		l.report(warnIf(!meant), "yaml-surprise", key, node.ValueAt, "%s is read as %s", typed, read).
			Fix("quote it if it is text")
	case fmt.Sprint(number) != node.Text && (l.reads.Prints(route) || l.reads.Of(route) == references.Maybe):
		l.report(diag.Warning, "yaml-surprise", key, node.ValueAt,
			"%s is read as a float, which a template prints as %s", typed, printed).
			Fix("quote it, or pass it through int64 in the template")
	}
}

// surprisingName reports a key such as on or 1.10, which Helm knows under another name.
func (l *linter) surprisingName(file *source.File, key values.Path, node *values.Node) {
	name := key[len(key)-1]
	if _, err := strconv.ParseFloat(name, 64); err != nil && name != "true" && name != "false" {
		return
	}
	line := []rune(file.Line(node.Origin.Line))
	if node.Origin.Column == 0 || node.Origin.Column > len(line) {
		return
	}
	typed, _, _ := strings.Cut(string(line[node.Origin.Column-1:]), ":")
	typed = strings.TrimSpace(typed)
	if typed != name && !strings.ContainsAny(typed, `"'!&*?`) {
		l.report(diag.Warning, "yaml-surprise", key, node.Origin, "the key %s is read as %s", typed, name).
			Fix(`quote it: "%s"`, typed)
	}
}
