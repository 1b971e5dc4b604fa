package source

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func TestCounterIsCloseAndErrsLow(t *testing.T) {
	for _, test := range []struct {
		text  string
		nodes int
	}{
		{"a: 1\nb:\n  c: 2\n", 6},
		{"- a\n- - b\n- c: d\n", 6},
		{`{"a":[1,2,3],"b":{"c":"x,y: z"}}`, 6},
		{"a: &x !!seq [1, 2]\n", 3},
		{"a: |-\n  - [1, 2, 3]\n\n  b: c\nd: > # why\n  e: f\n", 4},
		{"a: \"1, \\\" b: c\n  - d: [e, f]\"\n", 2},
		{"a: 'it''s, b: c'\n", 2},
		{"a: one [two, three] it's # b: c\n# d: e\nf: g\n", 4},
	} {
		c := counter{block: -1}
		for line := range strings.SplitSeq(test.text, "\n") {
			c.line(line)
		}
		var budget Budget
		span := Span{Data: []byte(test.text)}
		roots, err := span.Documents(-1)
		if err != nil || budget.Spend(span, roots...) != nil {
			t.Fatalf("%q: %v", test.text, err)
		}
		if c.nodes != test.nodes || c.nodes > budget.nodes {
			t.Errorf("%q: counted %d, want %d; the parser finds %d", test.text, c.nodes, test.nodes, budget.nodes)
		}
	}
}

func TestDepthLimitIsExact(t *testing.T) {
	for depth, refused := range map[int]bool{MaxDepth: false, MaxDepth + 1: true} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)), &document); err != nil {
			t.Fatal(err)
		}
		if err := new(Budget).Spend(Span{}, document.Content[0]); (err != nil) != refused {
			t.Errorf("%d levels: %v", depth, err)
		}
	}
}

func TestBudgetAddsUpTheSpans(t *testing.T) {
	half := &yaml.Node{Kind: yaml.SequenceNode}
	for item := (&yaml.Node{Kind: yaml.ScalarNode}); len(half.Content) < MaxNodes/2-1; {
		half.Content = append(half.Content, item)
	}
	var budget Budget
	if err := budget.Spend(Span{}, half, half); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if budget.Spend(Span{}, half.Content[0]) == nil {
		t.Error("one node more is accepted")
	}
}
