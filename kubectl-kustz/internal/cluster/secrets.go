package cluster

import (
	"encoding/base64"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
)

// foldStringData moves a Secret's stringData into data. The server stores only data, so it would never see a key go.
func (p *Plan) foldStringData(s *Step) error {
	if s.ID.Kind != "Secret" || s.ID.Group != "" {
		return nil
	}
	data := map[string]any{}
	for _, section := range []string{"data", "stringData"} {
		for _, key := range slices.Sorted(maps.Keys(s.Desired.Map(section))) {
			value := s.Desired.Map(section)[key]
			text, isText := value.(string)
			if !isText && value != nil { // the server's refusal would quote it
				return diag.Errorf(p.cause(s.ID, locate(s.Desired, section+"["+key+"]")),
					"%s: the value of %s is not text", s.ID, key).
					Under("rejected", "").Fix("put it in quotes")
			}
			data[key] = text
			if section == "stringData" {
				data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			}
		}
	}
	if len(s.Desired.Map("stringData")) > 0 {
		s.Desired["data"] = data
		delete(s.Desired, "stringData")
	}
	return nil
}
