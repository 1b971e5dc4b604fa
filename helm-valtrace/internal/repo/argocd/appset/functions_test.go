package appset

import "testing"

func TestSlugify(t *testing.T) {
	const branch = "Feat/Add.the--NEW_checkout page!"
	for want, arguments := range map[string][]any{
		"feat-add-the-new-checkout-page": {branch},
		"feat-add-the-new":               {20, branch},
		"feat-add-the-new-ch":            {20, false, branch},
		"abcde":                          {5, "abcdefgh"},
	} {
		if got := slugify(arguments...); got != want {
			t.Errorf("%v gives %s, want %s", arguments, got, want)
		}
	}
}

func TestAFilePatternCrossesSlashesUnlessTheNewGlobbingIsOn(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		old, new      bool
	}{
		{"env/*.json", "env/a.json", true, true},
		{"env/*.json", "env/eu/a.json", true, false},
		{"env/**/a.json", "env/a.json", false, true},
		{"./env/[!b].json", "env/a.json", true, true},
		{"env/{a,b}.json", "env/a.json", false, true},
		{"env", "env/a.json", true, false},
		{"env/[", "env/a", false, false},
	} {
		if old, now := pathspec(c.pattern)(c.name), filePattern(c.pattern)(c.name); old != c.old || now != c.new {
			t.Errorf("%s against %s: %v and %v", c.pattern, c.name, old, now)
		}
	}
}
