package engine

import "testing"

func TestOnlyTheSeedDecidesChance(t *testing.T) {
	for action, random := range map[string]bool{
		`randAlphaNum 8`: true, `randNumeric 2`: true, `randBytes 3`: true, `randInt 1 9`: true, `uuidv4`: true,
		`shuffle "ab"`: true, `now | date "05"`: true, `(genCA "a" 1).Cert`: true, `htpasswd "a" "b"`: true,
		`keys (dict "a" 1 "b" 2 "c" 3)`: false, `values (dict "a" 1 "b" 2 "c" 3)`: false,
	} {
		chart := &Chart{
			Metadata:  &Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"},
			Templates: []*File{{Name: "templates/a.yaml", Data: []byte("a: {{ " + action + " }}")}},
		}
		render := func(seed Seed) string {
			pinned, err := RenderPinned(New(4), chart, nil, RenderOptions{Name: "r"}, seed)
			if err != nil || pinned.Random != random {
				t.Fatalf("%s: error %v, random %v", action, err, pinned.Random)
			}
			return pinned.Files["app/templates/a.yaml"]
		}
		first, again, second := render(FirstSeed), render(FirstSeed), render(SecondSeed)
		if first != again || (first != second) != random {
			t.Errorf("%s: %q, then %q, and with the other seed %q", action, first, again, second)
		}
	}
}
