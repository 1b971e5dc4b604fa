package config

import (
	"path"
	"slices"
	"strings"
)

// TestDataIn returns the outermost folder of a path that is named as test data or examples are, or "".
// It leaves out test, which as often names an environment.
func TestDataIn(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	for i, folder := range folders {
		names := []string{"tests", "testdata", "test-data", "test_data", "fixtures", "examples", "example", "samples"}
		if slices.Contains(names, folder) || i == 0 && slices.Contains([]string{"e2e", "docs"}, folder) {
			return path.Join(folders[:i+1]...)
		}
	}
	return ""
}
