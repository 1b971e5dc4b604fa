package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
)

// Trees are a text's own template and those that it defines, by name.
type Trees = map[string]*parse.Tree

// ParseLoosely reads a template without knowing its functions.
func ParseLoosely(name, text string) (Trees, error) {
	trees := Trees{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	return trees, nil
}

// syntax is a file as it is written, under its name within its chart.
type syntax struct {
	trees Trees
	err   error
	// runs says that all its functions are known.
	runs bool
}

// Syntax is ParseLoosely for a file. Renders share the trees, so they must not be changed.
func (c *Cache) Syntax(file *common.File) (Trees, error) {
	read := c.read(file)
	return read.trees, read.err
}

func (c *Cache) read(file *common.File) syntax {
	return c.syntax.Get(file, func() syntax {
		if trees, err := c.parse(file.Name, string(file.Data)); err == nil {
			return syntax{trees: trees, runs: true}
		}
		trees, err := ParseLoosely(file.Name, string(file.Data))
		return syntax{trees: trees, err: err}
	})
}

func (c *Cache) parse(name, text string) (Trees, error) {
	return parse.Parse(name, text, "", "", c.names.Get(struct{}{}, c.functionNames))
}

// source is a file under the name that it has in one render. An alias gives a file a second name.
type source struct {
	name string
	file *common.File
}

func (s source) holdsAny(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(s.file.Data, []byte(word)) })
}

// parsed is a file or an argument of tpl, with the templates that it defines.
type parsed struct {
	trees Trees
	err   error
	// watched returns copies of the trees that report what they read.
	watched func() Trees
}

func newParsed(trees Trees, err error) *parsed {
	trees = rewritten(trees, callTemplate)
	return &parsed{trees: trees, err: err, watched: sync.OnceValue(func() Trees { return rewritten(trees, watchNode) })}
}

func (c *Cache) parseFile(s source) *parsed {
	return c.files.Get(s, func() *parsed {
		read := cmp.Or(c.whole, c).read(s.file)
		// The name matters for the words of an error, and where the file defines a template of that name.
		if !read.runs || s.holdsAny(c.lacks...) || s.holdsAny(s.file.Name) {
			return newParsed(c.parse(s.name, string(s.file.Data)))
		}
		trees := maps.Clone(read.trees)
		delete(trees, s.file.Name)
		trees[s.name] = read.trees[s.file.Name]
		return newParsed(trees, nil)
	})
}

// Undefined returns Helm's error for a template that names one of the functions which it lacks.
func (c *Cache) Undefined(chart *chartv2.Chart) error {
	byName := map[string]file{}
	collect(chart, nil, byName)
	for _, f := range inHelmsOrder(byName) {
		if !f.holdsAny(c.lacks...) {
			continue
		}
		if err := c.parseFile(f.source).err; err != nil {
			place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "), ": ")
			return fmt.Errorf("parse error at (%s): %s", place, cause)
		}
	}
	return nil
}
