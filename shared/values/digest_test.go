package values_test

import (
	"testing"

	"kustz-valtrace/shared/values"
)

func TestDigestTellsApartWhatATemplateCan(t *testing.T) {
	type tree = map[string]any
	seen := map[string]any{}
	for _, value := range []any{
		nil, "", "<nil>", "1", 1.0, int64(1), true, "true", "\xfe", "\xff", tree{}, []any{}, []any{nil}, []any{[]any{}},
		[]any{"a", "b"}, []any{"ab"}, []any{"a1:b"}, []any{[]any{"a"}, "b"}, []any{[]any{"a", "b"}},
		tree{"a": "b"}, tree{"a": tree{}, "b": 1.0}, tree{"a": tree{"b": 1.0}},
	} {
		digest := values.Digest(tree{"key": value, "other": "x"})
		if earlier, isTaken := seen[digest]; isTaken {
			t.Errorf("%#v has the digest of %#v", value, earlier)
		}
		if seen[digest] = value; digest != values.Digest(values.Clone(tree{"other": "x", "key": value})) {
			t.Errorf("a copy of %#v has another digest", value)
		}
	}
}
