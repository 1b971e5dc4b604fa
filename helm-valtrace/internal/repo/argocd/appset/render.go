package appset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/valyala/fasttemplate"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/sourcemap"
	"kustz-valtrace/shared/values"
)

// maxText is the limit on what one template gives. It is more than the API server stores in a whole object.
const maxText = 2 << 20

// renderer fills in the templates of one ApplicationSet.
type renderer struct {
	places     *sourcemap.Map
	goTemplate bool
	option     string
	functions  template.FuncMap
	parsed     map[string]*template.Template
	// shared holds the filled form of each field that is the same in all Applications, and nil for the others.
	shared map[*values.Node]*values.Node
}

func newRenderer(spec *values.Node, places *sourcemap.Map) (*renderer, error) {
	r := &renderer{places: places, option: "missingkey=default", parsed: map[string]*template.Template{}}
	r.shared = map[*values.Node]*values.Node{}
	if r.goTemplate = isTrue(spec.Find("goTemplate")); !r.goTemplate {
		return r, nil
	}
	r.functions = functions()
	options := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	for _, option := range spec.ItemsAt("goTemplateOptions") {
		if !slices.Contains(options, option.Text) {
			return nil, invalid(option, "Go templates have no such option").Fix("write missingkey=error")
		}
		r.option = option.Text
	}
	return r, nil
}

func isTrue(node *values.Node) bool { return node != nil && node.Value == true }

var (
	errTooLong = errors.New("it gives more than the limit of 2 MiB")
	// safeCause matches the parts of a template's error that name things, and quote no value.
	safeCause = regexp.MustCompile(`map has no entry for key "[\w.-]*"|function "\w+" not defined|` +
		`can't evaluate field \w+|nil pointer evaluating|error calling \w+|unclosed action|unexpected EOF`)
	simpleTag = regexp.MustCompile(`\{\{.*\}\}`)
)

// render fills in one string. Its error quotes no value.
func (r *renderer) render(text string, p parameters, option string) (string, error) {
	if !strings.Contains(text, "{{") || !r.goTemplate && !simpleTag.MatchString(text) {
		return text, nil
	}
	var out limitedText
	var err error
	if r.goTemplate {
		err = r.execute(&out, text, p, option)
	} else {
		err = replaceTags(&out, text, p)
	}
	switch {
	case err == nil:
		return out.text.String(), nil
	case errors.Is(err, errTooLong):
		return "", errTooLong
	case safeCause.MatchString(err.Error()):
		return "", errors.New(safeCause.FindString(err.Error()))
	}
	return "", errors.New("its syntax or the type of a parameter is wrong")
}

func (r *renderer) execute(out io.Writer, text string, p parameters, option string) error {
	parsed := r.parsed[text]
	if parsed == nil {
		var err error
		if parsed, err = template.New("").Funcs(r.functions).Parse(text); err != nil {
			return err
		}
		r.parsed[text] = parsed
	}
	return parsed.Option(option).Execute(out, p)
}

// replaceTags is the older syntax, which leaves a tag as it is unless a parameter of that name is text.
func replaceTags(out io.Writer, text string, p parameters) error {
	parsed, err := fasttemplate.NewTemplate(text, "{{", "}}")
	if err != nil {
		return err
	}
	_, err = parsed.ExecuteFunc(out, func(w io.Writer, tag string) (int, error) {
		if value, ok := p[strings.TrimSpace(tag)].(string); ok {
			return io.WriteString(w, value)
		}
		return fmt.Fprintf(w, "{{%s}}", tag)
	})
	return err
}

type limitedText struct{ text strings.Builder }

func (t *limitedText) Write(data []byte) (int, error) {
	if t.text.Len()+len(data) > maxText {
		return 0, errTooLong
	}
	return t.text.Write(data)
}
