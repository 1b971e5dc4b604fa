package engine

import "text/template/parse"

// Trees are a text's own template and those that it defines, by name.
type Trees = map[string]*parse.Tree

// Syntax is ParseTemplate for one of the chart's files. The trees are shared, and must not be changed.
func (c *Chart) Syntax(file *File) (Trees, error) {
	read := func() (Trees, error) { return ParseTemplate(file.Name, string(file.Data)) }
	if c.syntax == nil {
		return read()
	}
	return c.syntax.Get(file, read)
}

// ParseTemplate reads a template without knowing its functions.
func ParseTemplate(name, text string) (Trees, error) {
	trees := Trees{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	return trees, nil
}
