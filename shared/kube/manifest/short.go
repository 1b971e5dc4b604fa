package manifest

import "regexp"

var podTemplate = regexp.MustCompile(`^(?:spec\.jobTemplate\.)?spec\.template\.spec\.`)

// ShortField leaves the way to the pod out of a field's name, for where there is little room.
func ShortField(name string) string { return podTemplate.ReplaceAllString(name, "…") }
