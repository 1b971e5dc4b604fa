package provider

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// scan is one file cut into documents, so that only those of a wanted kind are parsed, and a broken one spoils
// no other.
type scan struct {
	documents []document
	err       error
	// isOutput says that a template has made it, so that nobody will fill in more.
	isOutput bool
}

type document struct {
	text  string
	kinds kindNames
	parse func() (*values.Node, error)
}

var (
	kindValue     = regexp.MustCompile(`kind["']?\s*:\s*(?:[&!]\S+\s+)*["']?(\w+)`)
	topLevelKind  = regexp.MustCompile(`(?m)^(?:|[\s{]*")kind"?\s*:\s*["']?(\w+)`)
	templateLine  = regexp.MustCompile(`(?m)^\s*(\{\{|\{%|%\{)|\{\{-? *\.(Values|Release)\b`)
	templateBlock = regexp.MustCompile(`\btemplatePatch:`)
)

// kindNames are the words that follow "kind:" at any depth, in order and each once.
type kindNames []string

func kindsIn(file *source.File) kindNames { return kindsAmong(file.Text()) }

func kindsAmong(text string) (kinds kindNames) {
	for _, match := range kindValue.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(kinds, match[1]) {
			kinds = append(kinds, strings.Clone(match[1])) // or it would keep the whole text
		}
	}
	slices.Sort(kinds)
	return kinds
}

func split(file source.Span) scan {
	var s scan
	text := source.JSONAsYAML(source.Decode(file.Data))
	start, end, lines := 0, 0, 0
	part := file
	for line := range strings.Lines(text) {
		if isSeparator(line) {
			s.add(part, text[start:end])
			start = end
			if !file.Fixed {
				part.Origin.Line = file.Origin.Line + lines
			}
		}
		end += len(line)
		lines++
	}
	s.add(part, text[start:])
	return s
}

func isSeparator(line string) bool {
	rest, found := strings.CutPrefix(line, "---")
	return found && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n"))
}

func (s *scan) add(part source.Span, text string) {
	if !strings.Contains(text, "apiVersion") {
		return
	}
	d := document{text: text, kinds: kindsAmong(text)}
	d.parse = sync.OnceValues(func() (*values.Node, error) {
		part.Data = []byte(text)
		return ReadYAML(part)
	})
	s.documents = append(s.documents, d)
}

// ReadYAML reads one document that holds a map as Kubernetes' tools do, which share their reader with Helm 3.
func ReadYAML(text source.Span) (*values.Node, error) {
	root, _, err := engine.Read(engine.New(3), text)
	return root, err
}

// WithFloats makes every number of a tree a float, as it is once a controller has passed inline values on to Helm.
func WithFloats(tree *values.Node) *values.Node {
	return values.RewriteShared(tree, func(node *values.Node) {
		if whole, ok := node.Value.(int64); ok {
			node.Value = float64(whole)
		}
	})
}

func (s scan) objects(kinds []Kind) (objects []*values.Node, problems diag.List) {
	problems.Add(s.err)
	for _, d := range s.documents {
		if !slices.ContainsFunc(kinds, d.mentions) {
			continue
		}
		root, err := d.parse()
		if err != nil {
			if slices.ContainsFunc(kinds, d.declares) && (s.isOutput || !d.isTemplate()) {
				problems.Add(err)
			}
			continue
		}
		for _, object := range manifest.OpenListNodes(root) {
			if slices.Contains(kinds, KindOf(object)) {
				objects = append(objects, object)
			}
		}
	}
	return objects, problems
}

func (d document) mentions(kind Kind) bool {
	return slices.Contains(d.kinds, kind.Name) && strings.Contains(d.text, kind.Group)
}

// declares guesses the kind of a document that cannot be parsed.
func (d document) declares(kind Kind) bool {
	match := topLevelKind.FindStringSubmatch(d.text)
	return match != nil && match[1] == kind.Name && d.mentions(kind)
}

// isTemplate reports whether some tool is meant to fill the document in before it is YAML.
// An ApplicationSet's templatePatch holds such lines too, but as text.
func (d document) isTemplate() bool {
	return templateLine.MatchString(d.text) && !templateBlock.MatchString(d.text)
}
