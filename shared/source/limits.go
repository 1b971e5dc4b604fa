package source

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/diag"
)

// The limits on one file.
const (
	MaxBytes = 32 << 20
	MaxDepth = 200
	MaxNodes = 2_000_000
)

// Budget counts the nodes of a file that is parsed in several spans.
type Budget struct{ nodes int }

// Spend refuses documents that are too deep or too big once their aliases are expanded.
// Call it for each span of the file, before anything that follows aliases.
func (b *Budget) Spend(s Span, roots ...*yaml.Node) error {
	for _, root := range roots {
		if err := b.visit(s, root, 1); err != nil {
			return err
		}
	}
	return nil
}

func (b *Budget) visit(s Span, node *yaml.Node, depth int) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	b.nodes++
	if b.nodes > MaxNodes {
		return s.tooBig()
	}
	if depth > MaxDepth && node.Kind != yaml.ScalarNode {
		return s.tooDeep(s.At(node))
	}
	for _, child := range node.Content {
		if err := b.visit(s, child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s Span) tooBig() error {
	return diag.Errorf(s.Origin.At(0, 0), "the file is over the limit of 2 million nodes, with its aliases expanded").
		Under("limit", "").Fix("split the file, or look for aliases that multiply each other")
}

// tooDeep points at the file and not the line, which may be megabytes of brackets.
func (s Span) tooDeep(at diag.Origin) error {
	return diag.Errorf(s.Origin.At(0, 0), "the nesting at line %d is over the limit of %d levels", at.Line, MaxDepth).
		Under("limit", "").Fix("flatten it, or look for an anchor that contains its own alias")
}

// CheckBulk refuses text whose punctuation alone is over the limit of nodes.
// The parser cannot be stopped midway, and would take gigabytes to find that out.
func (s Span) CheckBulk() error {
	if len(s.Data) <= MaxNodes {
		return nil
	}
	c := counter{block: -1}
	for line := range strings.Lines(Decode(s.Data)) {
		if c.line(strings.TrimRight(line, "\r\n")); c.nodes > MaxNodes {
			return s.tooBig()
		}
	}
	return nil
}

// counter counts the signs that stand for nodes, outside comments, quotes and blocks of text. It errs low.
type counter struct {
	nodes, brackets int
	quote           byte
	// block is the indentation of the line that opened a block of text, or -1.
	block int
}

var blockHeader = regexp.MustCompile(`^[|>][-+0-9]*\s*(#.*)?$`)

func (c *counter) line(line string) {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if c.block >= 0 && (indent > c.block || indent == len(line)) {
		return
	}
	c.block = -1
	// Inside a plain value, a quote or a bracket is text.
	for i, atValue := indent, true; i < len(line); i++ {
		switch sign := line[i]; {
		case c.quote == '"' && sign == '\\':
			i++
		case c.quote != 0:
			if sign == c.quote {
				c.quote = 0
			}
		case sign == ' ' || sign == '\t':
		case sign == '#' && (i == 0 || line[i-1] == ' '):
			return
		case atValue && (sign == '|' || sign == '>') && blockHeader.MatchString(line[i:]):
			c.block = indent
			return
		case atValue && (sign == '&' || sign == '!'):
			property, _, _ := strings.Cut(line[i:], " ")
			i += len(property)
		default:
			atValue = c.sign(sign, atValue, i+1 == len(line) || line[i+1] == ' ')
		}
	}
}

// sign takes one character, and reports whether a value may start after it.
func (c *counter) sign(sign byte, atValue, beforeSpace bool) bool {
	switch inFlow := c.brackets > 0; {
	case atValue && (sign == '"' || sign == '\''):
		c.quote = sign
	case atValue && (sign == '[' || sign == '{'):
		c.brackets++
	case inFlow && (sign == ']' || sign == '}'):
		c.brackets--
		return false
	case inFlow && (sign == ',' || sign == ':' && (beforeSpace || atValue)), atValue && sign == '-' && beforeSpace:
		c.nodes++
	case sign == ':' && beforeSpace:
		c.nodes += 2
	default:
		return false
	}
	return true
}
