package provider

import "testing"

func TestTimeline(t *testing.T) {
	timeline := Timeline[string]{"0": "old", "2.8": "first", "2.8.2": "patched", "2.10": "new"}
	for version, want := range map[string]string{
		"v2.7.9": "old", "2.8.1": "first", "2.8.0-rc.1": "first", "2.8.x": "patched", "~2.8.0": "patched", "2.9": "patched",
		"v2.10.0@sha256:0a": "new", "2.x": "", ">=2.8.0": "", "": "",
	} {
		if got := timeline.At(version); got != want {
			t.Errorf("%q gives %q, want %q", version, got, want)
		}
	}
}
