package secret

import (
	"strings"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// HideFile records that all of a file is secret: as a whole, line by line, and as the values of YAML or an env file.
func (c *Collector) HideFile(file *source.File) {
	c.Add(string(file.Data), strings.TrimSpace(file.Text()))
	for _, line := range file.Lines() {
		_, value, _ := strings.Cut(line, "=")
		c.Add(strings.TrimSpace(line), strings.TrimSpace(value))
	}
	documents, _, _ := values.Parse(source.Span{Data: []byte(source.JSONAsYAML(file.Text()))}) // it need not be YAML
	for _, document := range documents {
		c.Hide(nil, document.Plain())
	}
}
