package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/shared/lists"
)

// publicText is what a target shows in the open. A weak password such as "postgres" is also a word of its chart.
// Masking that word everywhere would make the report unreadable, and its gaps would spell the password out.
type publicText struct {
	names []string
	trees []*publicTree
	// files are searched only for the few secrets that could be plain words.
	files [][]byte
}

// size grows with all that is published.
func (p *publicText) size() int { return len(p.names) + len(p.trees) + len(p.files) }

// publicTree is a chart's defaults, which are read when first needed. Many targets may share one.
type publicTree struct {
	tree map[string]any
	read sync.Once
	// values holds the texts that no key calls secret, and keys every key on a line of its own.
	values map[string]bool
	keys   []byte
}

// Publish records names that are no secret, whatever else they equal: of the release, its namespace, its chart.
func (c *Collector) Publish(names ...string) {
	c.change(func() { c.public.names = lists.AppendNew(c.public.names, names...) })
}

// PublishDefaults records a chart's defaults. Their keys, and the values that are not secret, are public words.
func (c *Collector) PublishDefaults(tree map[string]any) {
	c.change(func() { c.public.trees = append(c.public.trees, &publicTree{tree: tree}) })
}

// PublishFile records a text whose words are public, such as a template.
func (c *Collector) PublishFile(text []byte) {
	c.change(func() { c.public.files = append(c.public.files, text) })
}

// IsPublic reports whether a text is a published name, or one of the published defaults.
func (c *Collector) IsPublic(text string) (public bool) {
	c.change(func() {
		isDefault := func(t *publicTree) bool { return t.index(c.names).values[text] }
		public = slices.Contains(c.public.names, text) || slices.ContainsFunc(c.public.trees, isDefault)
	})
	return public
}

func (t *publicTree) index(names verdicts) *publicTree {
	t.read.Do(func() {
		t.values = map[string]bool{}
		t.addKeys(t.tree)
		names.visit(place{}, t.tree, func(at place, scalar any) {
			if text, isText := scalar.(string); isText && !names.hides(at, text) {
				t.values[text] = true
			}
		})
	})
	return t
}

func (t *publicTree) addKeys(tree map[string]any) {
	for name, value := range tree {
		t.keys = append(append(t.keys, name...), '\n')
		if branch, isMap := value.(map[string]any); isMap {
			t.addKeys(branch)
		}
	}
}

// wordsWith returns the public words that hold part, such as postgres and postgresql for postgres.
func (p *publicText) wordsWith(part string, names verdicts) []string {
	texts := append(slices.Clip(p.files), []byte(strings.Join(p.names, "\n")))
	for _, tree := range p.trees {
		texts = append(texts, tree.index(names).keys)
		for value := range tree.values {
			if strings.Contains(value, part) {
				texts = append(texts, []byte(cover(value, names.shapes(value, inData))))
			}
		}
	}
	var words []string
	pattern := regexp.MustCompile(regexp.QuoteMeta(part))
	for _, text := range texts {
		for _, at := range pattern.FindAllIndex(text, -1) {
			word := wholeWord(text, span{at[0], at[1]})
			words = append(words, string(text[word.start:word.end]))
		}
	}
	return words
}

// isPlainWord reports whether a secret is spelled like a name, so that it may well be one.
func isPlainWord(text string) bool {
	const longest = 20
	if len(text) > longest {
		return false
	}
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-_") == "" ||
		strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") == ""
}

// wholeWord widens a span to the letters and digits on both sides.
func wholeWord[Text string | []byte](text Text, s span) span {
	for s.start > 0 && isAlnum(text[s.start-1]) {
		s.start--
	}
	for s.end < len(text) && isAlnum(text[s.end]) {
		s.end++
	}
	return s
}
