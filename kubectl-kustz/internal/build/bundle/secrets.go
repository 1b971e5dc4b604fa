package bundle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// The diff of a file must hide all that the diff of the built objects hides. There a value is judged by its key
// in a ConfigMap, which here is the name of a file, or stands before the = of an env file or of a literal.

// keyAndValue matches a line of an env file, and a literal in a kustomization.
var keyAndValue = regexp.MustCompile(`^([ \t]*(?:- ['"]?)?([-.\w]+)=)([^\r]*)`)

// LearnOldFiles records the secrets of the files that are about to be replaced, which no input may hold any more.
func (p *Plan) LearnOldFiles(secrets *secret.Collector) {
	for _, change := range p.Changes {
		if change.Change != values.Changed {
			continue
		}
		documents, _, _ := values.Parse(source.Span{Data: change.Old}) // any other file is masked as text
		for _, document := range documents {
			secrets.Learn(nil, []any{spec.AsTyped(document)})
			learnLiterals(secrets, document)
		}
	}
}

// learnLiterals finds old values, which other files may repeat under no key at all.
func learnLiterals(secrets *secret.Collector, kustomization *values.Node) {
	for _, generator := range kustomization.ItemsAt("configMapGenerator") {
		for _, literal := range generator.ItemsAt("literals") {
			key, value, _ := strings.Cut(literal.Text, "=")
			secrets.Learn(values.Path{key}, value)
		}
	}
}

// Prepare decides how much of the file's change may be shown.
func (f *FileReport) Prepare(r *secret.Redactor) {
	if f.shown == nil {
		return
	}
	if f.shown.Secret && !r.Shows() {
		f.Withheld = true
		return
	}
	// The whole text comes first, because a secret of several lines can only be found while it is whole.
	maskWhole := func(data []byte) string {
		masked, _ := r.Value(values.Path{f.key}, string(data))
		return fmt.Sprint(masked)
	}
	from, to := maskWhole(f.shown.Old), maskWhole(f.shown.New)
	if strings.TrimSpace(from) == secret.Mask || strings.TrimSpace(to) == secret.Mask {
		f.Masked = true
		return
	}
	diff := output.NewTextDiff(string(f.shown.Old), string(f.shown.New))
	diff.From, diff.To = maskByKeys(r, from), maskByKeys(r, to)
	f.Diff = &diff
}

// maskByKeys masks the values of KEY=value lines whose keys say that they are secret.
func maskByKeys(r *secret.Redactor, text string) string {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		parts := keyAndValue.FindStringSubmatch(lines[i])
		if parts == nil {
			continue
		}
		head, key, value := parts[1], parts[2], parts[3]
		var rest int
		if i > 0 && strings.HasPrefix(strings.TrimSpace(lines[i-1]), "- |") {
			rest = restOfBlock(lines[i:])
			value = strings.Join(append([]string{value}, lines[i+1:i+1+rest]...), "\n")
		}
		if masked, _ := r.Value(values.Path{key}, value); masked == secret.Masked(secret.Mask) {
			lines = slices.Replace(lines, i, i+1+rest, head+secret.Mask)
		}
	}
	return strings.Join(lines, "\n")
}

// restOfBlock counts the lines after the first that belong to the same block of YAML text.
func restOfBlock(lines []string) int {
	indent := strings.TrimSuffix(lines[0], strings.TrimLeft(lines[0], " "))
	end := slices.IndexFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, indent)
	})
	if end < 0 {
		end = len(lines)
	}
	return end - 1
}
