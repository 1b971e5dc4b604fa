package engine

import "text/template/parse"

type syntax struct {
	trees map[string]*parse.Tree
	err   error
}

// Syntax is ParseTemplate for one of the chart's files. The trees are shared, and must not be changed.
func (c *Chart) Syntax(file *File) (map[string]*parse.Tree, error) {
	if c.syntax == nil {
		return ParseTemplate(file.Name, string(file.Data))
	}
	parsed := c.syntax.Get(file, func() syntax {
		trees, err := ParseTemplate(file.Name, string(file.Data))
		return syntax{trees, err}
	})
	return parsed.trees, parsed.err
}

// ParseTemplate returns a text's own template and those that it defines, by name.
func ParseTemplate(name, text string) (map[string]*parse.Tree, error) {
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	return trees, nil
}
