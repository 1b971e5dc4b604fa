package replay

import (
	"context"
	"fmt"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// Dot has Helm's engine make the dot that the root chart's templates start with, which holds those of the subcharts.
// It returns nil for a library chart.
func Dot(chart *chartv2.Chart, top common.Values) map[string]any {
	var dot map[string]any
	keep := func(given common.Values) string {
		dot = given
		return ""
	}
	if ask(withoutTemplates(chart), top, "{{ keep . }}", template.FuncMap{"keep": keep}) != nil {
		return nil
	}
	delete(dot, "Template")
	return dot
}

func withoutTemplates(chart *chartv2.Chart) *chartv2.Chart {
	bare := &chartv2.Chart{Metadata: chart.Metadata, Files: chart.Files}
	for _, sub := range chart.Dependencies() {
		bare.AddDependency(withoutTemplates(sub))
	}
	return bare
}

// ask has Helm's engine run one template of ours.
func ask(chart *chartv2.Chart, top common.Values, text string, funcs template.FuncMap) error {
	chart.Templates = []*common.File{{Name: "templates/ask", Data: []byte(text)}}
	_, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), chart, top)
	return err
}

// borrow calls a function that Helm does not export. That costs a small render, so it suits the rare ones.
func borrow[Out any](name string, arguments ...any) (result Out, err error) {
	funcs := template.FuncMap{"keep": func(given Out) string {
		result = given
		return ""
	}}
	call := name
	for i, argument := range arguments {
		getter := fmt.Sprint("argument", i)
		call, funcs[getter] = call+" ("+getter+")", func() any { return argument }
	}
	chart := &chartv2.Chart{Metadata: &chartv2.Metadata{Name: "borrow"}}
	err = ask(chart, common.Values{}, "{{ keep ("+call+") }}", funcs)
	return result, err
}
