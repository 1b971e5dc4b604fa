package helmfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// versions lists a value and those that it has replaced: a key may stand in both branches of an if.
func versions(node *values.Node) []*values.Node {
	if node == nil {
		return nil
	}
	return append([]*values.Node{node}, node.Replaced...)
}

// itemsOf lists the items of all versions of a list.
func itemsOf(list *values.Node) []*values.Node {
	return lists.FlatMap(versions(list), func(version *values.Node) []*values.Node { return version.Items })
}

func bestMatch(candidates []*values.Node, output *values.Node) (best *values.Node) {
	most := 0
	for _, candidate := range candidates {
		if score := likeness(candidate, output); score > most {
			best, most = candidate, score
		}
	}
	return best
}

var blanks = regexp.MustCompile(blank + "+")

// fits reports whether some output of the blanked actions makes text.
func fits(written, text string) bool {
	pattern := "(?s)^" + blanks.ReplaceAllString(regexp.QuoteMeta(written), ".*") + "$"
	matched, _ := regexp.MatchString(pattern, text) // it is quoted, so it compiles
	return matched
}

// likeness counts what speaks for written being the source of output. It is 0 if nothing does.
func likeness(written, output *values.Node) (score int) {
	switch {
	case written == nil || output == nil:
		return 0
	case strings.Contains(written.Text, blank):
		if fits(written.Text, output.Text) {
			return 1 + min(len(strings.ReplaceAll(written.Text, blank, "")), 1)
		}
		return 0
	case written.Kind <= values.Scalar && output.Kind <= values.Scalar:
		if written.Text == output.Text || values.Equal(written.Value, output.Value) {
			return 4
		}
		return 0
	}
	for name, field := range output.Fields {
		if own := written.Find(name); own != nil {
			score += 1 + likeness(own, field)
		}
	}
	for _, item := range output.Items {
		score += likeness(bestMatch(written.Items, item), item)
	}
	return score
}

// place gives helmfile's output the lines of what it was made from.
func place(output, written *values.Node) *values.Node {
	written = chooseBranches(written, output)
	return values.Rebind(output.Plain(), written, func(_ values.Path, before, now *values.Node) {
		if before == nil || before.Text != now.Text {
			now.Origin.Via = diag.ViaTemplate
		}
	})
}

func chooseBranches(written, output *values.Node) *values.Node {
	chosen := *cmp.Or(bestMatch(versions(written), output), written)
	chosen.Replaced = nil
	fields, items := chosen.Fields, chosen.Items
	chosen.Fields, chosen.Items = map[string]*values.Node{}, nil
	for name, field := range output.Fields {
		own := fields[name]
		for _, other := range versions(written) {
			own = cmp.Or(own, other.Find(name))
		}
		for _, key := range lists.Keys(fields) {
			if own == nil && strings.Contains(key, blank) && fits(key, name) {
				own = fields[key]
			}
		}
		if own != nil {
			chosen.Fields[name] = chooseBranches(own, field)
		}
	}
	for i, item := range output.Items {
		own := bestMatch(items, item)
		if len(items) == len(output.Items) {
			own = items[i]
		}
		chosen.Items = append(chosen.Items, chooseBranches(cmp.Or(own, &values.Node{Origin: chosen.Origin}), item))
	}
	return &chosen
}

// asHelmReads undoes helmfile's reading of a rendered file. Helm gets the text, and reads a bare yes or a date,
// as a value or as a key, in its own way.
func asHelmReads(output, written *values.Node) *values.Node {
	switch {
	case written == nil:
		return output
	case output.Kind == values.Scalar && written.Kind == values.Scalar:
		isDate := len(written.Text) == len(time.DateOnly) && output.Text == written.Text+"T00:00:00Z"
		if !written.Quoted && (written.Text == output.Text || isDate) {
			return written
		}
		return output
	}
	read := *output
	read.Fields, read.Items = maps.Clone(output.Fields), slices.Clone(output.Items)
	for name, field := range output.Fields {
		if word := strings.ToLower(name); values.IsBoolWord(name) && written.Find(name) == nil {
			if key := strconv.FormatBool(word[0] == 'y' || word == "on"); written.Find(key) != nil {
				delete(read.Fields, name)
				name = key
			}
		}
		read.Fields[name] = asHelmReads(field, written.Find(name))
	}
	for i, item := range output.Items {
		read.Items[i] = asHelmReads(item, bestMatch(written.Items, item))
	}
	return &read
}
