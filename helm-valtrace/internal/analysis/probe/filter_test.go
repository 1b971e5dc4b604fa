package probe

import "testing"

func TestObjectFilter(t *testing.T) {
	for pattern, want := range map[string]bool{"deployment": true, "Deploy*/sh*": true, "Service": false, "shop": false, "[": false} {
		if matchesObject(pattern, "Deployment/shop") != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
}
