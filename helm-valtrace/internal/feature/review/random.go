package review

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

var (
	word       = regexp.MustCompile(`[[:alnum:]+/=]+|.`)
	randomMark = regexp.MustCompile(`<random(?: [0-9a-f]{4})?>`)
)

// twin returns the same object in a render under another seed, or nil. Its name may be random, so its place counts.
func twin(object located, second *rendering) manifest.Object {
	if second == nil || object.Object == nil || object.index >= len(second.objects[object.file]) {
		return nil
	}
	return second.objects[object.file][object.index]
}

// randomFields lists the fields that differ under another seed.
func randomFields(object located, second *rendering) []manifest.Field {
	var fields []manifest.Field
	if other := twin(object, second); other != nil {
		for _, change := range manifest.DiffRenamed(object.Object, other) {
			if change.Change == values.Changed {
				fields = append(fields, change.FromField)
			}
		}
	}
	return fields
}

// markRandom replaces the stand-ins of a pinned render, which no real render would print, with a mark.
func markRandom(object located, second *rendering) manifest.Object {
	marked := object.Object
	for _, field := range randomFields(object, second) {
		first, other := fmt.Sprint(field.In(object.Object)), fmt.Sprint(field.In(twin(object, second)))
		// A checksum over random text is another one in every render, whatever else went into it.
		isAnnotation := slices.ContainsFunc(field, func(step manifest.Step) bool { return step.Name == "annotations" })
		marked = replaced(map[string]any(marked), field, markText(first, other, !isAnnotation)).(map[string]any)
	}
	return marked
}

// markText marks the part of each line that differs between two seeds. A numbered mark changes with what the random
// text was made from, as a password's salted hash does with the password.
func markText(first, second string, numbered bool) string {
	lines, others := strings.Split(first, "\n"), strings.Split(second, "\n")
	if len(lines) != len(others) {
		lines, others = []string{first}, []string{second}
	}
	for i, line := range lines {
		if line == others[i] {
			continue
		}
		a, b := word.FindAllString(line, -1), word.FindAllString(others[i], -1)
		head, tail := 0, 0
		for head < min(len(a), len(b)) && a[head] == b[head] {
			head++
		}
		for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
			tail++
		}
		mark := "<random>"
		if numbered {
			mark = fmt.Sprintf("<random %.2x>", sha256.Sum256([]byte(strings.Join(a[head:len(a)-tail], ""))))
		}
		lines[i] = strings.Join(a[:head], "") + mark + strings.Join(a[len(a)-tail:], "")
	}
	return strings.Join(lines, "\n")
}

// keepDeployed gives a marked object the deployed values of its random fields, where nothing else in them differs.
func keepDeployed(deployed, marked manifest.Object) manifest.Object {
	for _, change := range manifest.DiffRenamed(deployed, marked) {
		text, _ := change.To.(string)
		if change.Change != values.Changed || !randomMark.MatchString(text) {
			continue
		}
		pattern := randomMark.ReplaceAllString(regexp.QuoteMeta(text), ".*")
		if fits, _ := regexp.MatchString("(?s)^"+pattern+"$", fmt.Sprint(change.From)); fits { // or it is too long
			marked = replaced(map[string]any(marked), change.ToField, change.From).(map[string]any)
		}
	}
	return marked
}

// replaced copies the way to a field that exists, and shares the rest.
func replaced(tree any, field manifest.Field, value any) any {
	if len(field) == 0 {
		return value
	}
	step := field[0]
	if list, isList := tree.([]any); isList {
		list = slices.Clone(list)
		list[step.Index] = replaced(list[step.Index], field[1:], value)
		return list
	}
	fields := maps.Clone(tree.(map[string]any))
	fields[step.Name] = replaced(fields[step.Name], field[1:], value)
	return fields
}
