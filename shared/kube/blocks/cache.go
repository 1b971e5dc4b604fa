package blocks

import (
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// worthLearning is the size of a text from which on the parts that stay the same are likely to outweigh the others.
const worthLearning = 2 << 10

// Cache reads the output of the templates that many apps share. The zero value is ready.
type Cache struct {
	templates workers.Memo[string, *template]
}

type template struct {
	isSeen atomic.Bool
	learn  sync.Once
	reader *Reader
}

// Documents is that of a Reader, which learns from a template's second text. Learning takes longer than to parse, and
// one app may be all there is. Always give it the same parser.
func (c *Cache) Documents(name, text string, parse Parser) ([]map[string]any, bool) {
	if len(text) < worthLearning {
		return nil, false
	}
	t := c.templates.Get(name, func() *template { return &template{} })
	if !t.isSeen.Swap(true) {
		return nil, false
	}
	t.learn.Do(func() { t.reader = Learn(text, parse) })
	return t.reader.Documents(text)
}

// ByNodes is a Parser for values.Parse, whose scalars and nulls are what read makes of them.
func ByNodes(read func(*values.Node) any) Parser {
	return func(text string) any {
		roots, err := values.ParseRendered(text)
		if err != nil || len(roots) != 1 {
			return nil
		}
		return roots[0].PlainBy(read)
	}
}

// AsKubectl is a Parser that reads as manifest.Parse does.
func AsKubectl(text string) (tree any) {
	text = strings.TrimSuffix(text, "\n") + "\n"
	if data, err := yaml.YAMLToJSON([]byte(text)); err != nil || json.Unmarshal(data, &tree) != nil {
		return nil
	}
	return tree
}

// Objects is manifest.Parse for the output of a template. A nil Cache parses each text whole.
func (c *Cache) Objects(name, text string) ([]manifest.Object, error) {
	if c != nil {
		if trees, ok := c.Documents(name, text, AsKubectl); ok {
			return lists.Map(trees, func(tree map[string]any) manifest.Object { return tree }), nil
		}
	}
	return manifest.Parse([]byte(text))
}
