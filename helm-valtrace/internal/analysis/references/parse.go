package references

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

// templates are those of one chart.
type templates struct {
	files, defined []*parse.Tree
	broken         bool
	// unparsed are the files outside templates/ that speak of .Values and are no valid template.
	unparsed []string
}

func parseChart(chart *engine.Chart) templates {
	var parsed templates
	for _, file := range chart.Templates {
		trees, err := chart.Syntax(file)
		parsed.broken = parsed.broken || err != nil
		parsed.add(file.Name, trees)
	}
	for _, file := range filesForTpl(chart) {
		trees, err := chart.Syntax(file)
		if err != nil {
			parsed.unparsed = append(parsed.unparsed, string(file.Data))
		}
		parsed.add(file.Name, trees)
	}
	return parsed
}

func (t *templates) add(file string, trees map[string]*parse.Tree) {
	for name, tree := range trees {
		switch {
		case name != file:
			t.defined = append(t.defined, tree)
		case strings.HasPrefix(name, "templates/") && strings.HasPrefix(path.Base(name), "_"):
			// A partial's own text runs only when it is included by its path.
			t.defined = append(t.defined, &parse.Tree{Name: basePath + strings.TrimPrefix(name, "templates"), Root: tree.Root})
		default:
			t.files = append(t.files, tree)
		}
	}
}

// filesForTpl returns the files outside templates/ that a template may hand to tpl.
func filesForTpl(chart *engine.Chart) []*engine.File {
	return slices.DeleteFunc(slices.Clone(chart.Files), func(file *engine.File) bool {
		isDoc := strings.HasSuffix(file.Name, ".md") || strings.HasSuffix(file.Name, ".md.gotmpl")
		isTest := strings.HasPrefix(file.Name, "ci/")
		return isDoc || isTest || !bytes.Contains(file.Data, []byte(".Values"))
	})
}
