package helmfile

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// helmfile prints no positions, and a template is not YAML. With its actions blanked out, it nearly always is,
// and what helmfile prints can be matched against that.

// blank takes the place of each character of an action that shares its line with other text.
const blank = "\uE000"

var action = regexp.MustCompile("\\{\\{(?s:`[^`]*`|\"[^\"\n]*\"|.)*?\\}\\}")

// blanked keeps all other text at its line and column. firstAction is the first line that has only actions.
func blanked(file *source.File) (span source.Span, firstAction int) {
	lines := strings.Split(action.ReplaceAllStringFunc(file.Text(), func(text string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return []rune(blank)[0]
		}, text)
	}), "\n")
	for i, line := range lines {
		if strings.Contains(line, blank) && strings.Trim(line, blank+" \t\r") == "" {
			lines[i], firstAction = "", cmp.Or(firstAction, i+1)
		}
	}
	return source.Span{Data: []byte(strings.Join(lines, "\n")), Origin: diag.InFile(file.Name)}, firstAction
}

// readValuesTemplate returns nil for a file that cannot be read. One that cannot be parsed has no keys.
func readValuesTemplate(w *workspace.Workspace, name string) *values.Node {
	file, err := w.Read(name)
	if err != nil {
		return nil
	}
	span, firstAction := blanked(file)
	root, err := provider.ReadYAML(span)
	if err != nil {
		root = &values.Node{Kind: values.Map}
	}
	top := *root
	top.Origin = span.Origin.At(max(firstAction, 1), 1) // for the keys that an action writes
	top.ValueAt = top.Origin
	return &top
}

// template is a helmfile and its bases, as they are written.
type template struct {
	files     []string
	documents []*values.Node
}

func readTemplate(w *workspace.Workspace, name string) *template {
	t := &template{files: []string{name}}
	for i := 0; i < len(t.files); i++ {
		file, err := w.Read(t.files[i])
		if err != nil {
			continue
		}
		span, _ := blanked(file)
		documents, _, _ := values.Parse(span) // then its values have the file as their origin, and no line
		t.documents = append(t.documents, documents...)
		for _, document := range documents {
			for _, base := range document.ItemsAt("bases") {
				t.files = lists.AppendNew(t.files, path.Join(path.Dir(name), base.Text))
			}
		}
	}
	return t
}

// declarations returns the item of releases that a release was made from, and then the templates that it may inherit.
func (t *template) declarations(release *values.Node) []*values.Node {
	var inherited []*values.Node
	items := lists.FlatMap(t.documents, func(d *values.Node) []*values.Node { return itemsOf(d.Find("releases")) })
	items = slices.DeleteFunc(items, func(item *values.Node) bool {
		return item.Find("name") != nil && likeness(item.Find("name"), release.Find("name")) == 0
	})
	own := bestMatch(items, release)
	if own == nil {
		return []*values.Node{{Origin: diag.InFile(t.files[0])}}
	}
	for users := []*values.Node{own}; len(users) > 0; users = users[1:] {
		for _, inherit := range users[0].ItemsAt("inherit") {
			for _, document := range t.documents {
				found := document.Find("templates", inherit.TextAt("template"))
				if found != nil && !slices.Contains(inherited, found) {
					inherited, users = append(inherited, found), append(users, found)
				}
			}
		}
	}
	return append([]*values.Node{own}, inherited...)
}
