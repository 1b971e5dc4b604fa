package find

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// place finds the line of each image that Helm has rendered. Only the keys that may be a part of one are probed.
func place(ctx context.Context, job *session.Job, t *provenance.Trace, analysis *probe.Analysis, uses []use) error {
	keys := slices.DeleteFunc(t.Root.Keys(), func(key values.Key) bool {
		isPart := func(u use) bool { return partOf(u.image(), t.Find(key.Path)) != "" }
		return key.Origin.Via == diag.ViaGlobal || !isEmptyTag(key) && !slices.ContainsFunc(uses, isPart)
	})
	verdicts, err := job.Judge(ctx, analysis, keys, func(values.Key) bool { return true })
	if err != nil {
		return err
	}
	manifests, _ := analysis.Manifests() // the images have come from them
	marks := probe.Blame(manifests, verdicts)
	probe.PlaceInLists(marks, t)
	for i, u := range uses {
		uses[i].match = u.placed(t, u.keysIn(marks))
	}
	return nil
}

// partOf returns the longest text in a value that an image holds.
func partOf(image string, value *values.Node) (part string) {
	value.Each(func(node *values.Node) {
		if node.Kind == values.Scalar && len(node.Text) > len(part) && strings.Contains(image, node.Text) {
			part = node.Text
		}
	})
	return part
}

// isEmptyTag spots the key with which a chart lets its user replace the appVersion.
func isEmptyTag(key values.Key) bool {
	return strings.HasSuffix(strings.ToLower(key.Path[len(key.Path)-1]), "tag") && (key.Value == nil || key.Value == "")
}

// keysIn returns the keys that decide the image.
func (u use) keysIn(marks []probe.Mark) (keys []values.Key) {
	for _, mark := range marks {
		if mark.In == nil || mark.In.File != u.template || mark.Line == 0 || !strings.HasSuffix(mark.Field, ".image") {
			continue
		}
		lines := strings.Split(mark.In.Text, "\n")
		switch {
		case mark.Line > len(lines):
		case mark.Object == u.object.ID().String() && mark.Field == u.field.String():
			return mark.Keys
		case keys == nil && u.isMoved && strings.Contains(lines[mark.Line-1], u.image()):
			keys = mark.Keys
		}
	}
	return keys
}

// placed takes the line of the tag, which is what people edit. The other keys are listed beside it.
func (u use) placed(t *provenance.Trace, keys []values.Key) (m Match) {
	image, tag := u.image(), tagOf(u.image())
	holdsTag := func(key values.Key) bool {
		part := partOf(image, t.Find(key.Path))
		tagged, _, _ := strings.Cut(part, "@")
		// A template may put a v before the tag, or a flavour after it.
		return tag != "" && (strings.HasSuffix(":"+tagged, ":"+tag) || len(part) > 2 && strings.Contains(tag, part))
	}
	i := slices.IndexFunc(keys, holdsTag)
	if i < 0 {
		if m.Origin = cmp.Or(u.literal(t, image), u.appVersion(t), u.literal(t, ":"+tag)); m.Origin.Line > 0 {
			i = slices.IndexFunc(keys, isEmptyTag)
		} else if len(keys) > 0 {
			i = 0
		} else {
			m.Origin = u.chart(t).Origin(u.templateName())
		}
	}
	for j, key := range keys {
		if j == i {
			m.Key, m.Origin, m.Definitions = key.Key, cmp.Or(m.Origin, key.Origin), key.Definitions
		} else if !isEmptyTag(key) {
			m.Parts = append(m.Parts, Part{Key: key.Key, Origin: key.Origin})
		}
	}
	return m
}

func (u use) templateName() string {
	return u.template[max(0, strings.LastIndex(u.template, "templates/")):]
}

// chart returns the chart or the subchart whose template has made the object.
func (u use) chart(t *provenance.Trace) *engine.Chart {
	chart := t.Chart.Chart
	folders := strings.Split(strings.TrimSuffix(u.template, "/"+u.templateName()), "/charts/")
	for _, name := range folders[1:] {
		for _, d := range chart.Metadata.Dependencies {
			if d.Alias == name {
				name = d.Name
			}
		}
		if i := slices.IndexFunc(chart.Subcharts, func(sub *engine.Chart) bool { return sub.Metadata.Name == name }); i >= 0 {
			chart = chart.Subcharts[i]
		}
	}
	return chart
}

func (u use) appVersion(t *provenance.Trace) diag.Origin {
	chart := u.chart(t)
	if version := chart.Metadata.AppVersion; version == "" || !strings.Contains(tagOf(u.image()), version) {
		return diag.Origin{}
	}
	return lineIn(chart, &engine.File{Name: "Chart.yaml", Data: chart.File("Chart.yaml")}, "appVersion:")
}

// literal looks for a text in the object's own template, and then in the chart's helpers.
func (u use) literal(t *provenance.Trace, text string) (found diag.Origin) {
	chart := u.chart(t)
	for _, template := range chart.Templates {
		isOwn := template.Name == u.templateName()
		if at := lineIn(chart, template, text); text != ":" && at.Line > 0 && isOwn {
			return at
		} else if text != ":" && strings.Contains(template.Name, "/_") {
			found = cmp.Or(found, at)
		}
	}
	return found
}

// lineIn passes over comments, and over a text that goes on as a longer name or version.
func lineIn(chart *engine.Chart, file *engine.File, text string) diag.Origin {
	for i, line := range bytes.Split(file.Data, []byte("\n")) {
		before, after, found := bytes.Cut(line, []byte(text))
		isWhole := len(after) == 0 || bytes.ContainsAny(after[:1], " \t\r\"',}]@")
		if found && isWhole && !bytes.Contains(before, []byte("#")) {
			return chart.Origin(file.Name).At(i+1, len(before)+1)
		}
	}
	return diag.Origin{}
}
