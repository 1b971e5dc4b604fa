package valuediff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// parts spells each part as its key and its sides. A version of "" is absent.
func parts(t *testing.T, key string, texts ...string) []string {
	t.Helper()
	versions := make([]valuediff.Version, len(texts))
	for i, text := range texts {
		versions[i].Present = text != ""
		if err := yaml.Unmarshal([]byte(text), &versions[i].Value); err != nil {
			t.Fatal(err)
		}
	}
	secrets := &secret.Collector{}
	secrets.Add("hunter2hunter2")
	var spelled []string
	for _, part := range valuediff.Parts(secrets.Freeze(), values.ParsePath(key), versions...) {
		words := []string{part.Key}
		for _, side := range part.Sides {
			switch {
			case !side.Present:
				words = append(words, "-")
			case side.Lines != nil:
				words = append(words, strings.Join(side.Lines, ";"))
			default:
				words = append(words, output.Whole(side.Value))
			}
		}
		spelled = append(spelled, strings.Join(words, " | "))
	}
	return spelled
}

func TestParts(t *testing.T) {
	const long = "{name: A_LONG_NAME_THAT_FILLS_THE_CELL, value: a}"
	const flag = "--a-flag-that-is-long-enough-to-fill-the-cell"
	for name, test := range map[string]struct {
		key            string
		versions, want []string
	}{
		"short lists": {"k", []string{"[a]", "[b]"}, nil},
		"scalars":     {"k", []string{"1", "2"}, nil},
		"other kinds": {"k", []string{"[" + long + "]", "text"}, nil},
		"a field": {"env", []string{"[" + long + ", {name: L, value: info}]", "[" + long + ", {name: L, value: debug}]"},
			[]string{"env[name=L].value | info | debug"}},
		"an item in front": {"env", []string{"[" + long + "]", "[{name: L}, " + long + "]"},
			[]string{"env[name=L] | - | {name: L}"}},
		"no names": {"args", []string{"[a, " + flag + ", b]", "[" + flag + ", b]"}, []string{"args[0] | a | -"}},
		"order": {"env", []string{"[" + long + ", {name: L}]", "[{name: L}, " + long + "]"},
			[]string{"env (order) | [A_LONG_NAME_THAT_FILLS_THE_CELL, L] | [L, A_LONG_NAME_THAT_FILLS_THE_CELL]"}},
		"three versions": {"env", []string{"[" + long + "]", "[" + long + ", {name: L, value: a}]", "", "[" + long + ", {name: L, value: b}]"},
			[]string{"env[name=L].name | - | L | - | L", "env[name=L].value | - | a | - | b"}},
		"text": {"k", []string{`"a\nb\n"`, `"a\nc\n"`}, []string{`k | "a\nb\n" | @@ -1,2 +1,2 @@; a;-b;+c`}},
		"a secret by its neighbour": {"env", []string{"[" + long + ", {name: DB_PASSWORD, value: one}]", "[" + long + ", {name: DB_PASSWORD, value: two}]"},
			[]string{"env[name=DB_PASSWORD].value | <masked> | <masked>"}},
		"a secret argument": {"args", []string{"[" + flag + ", --password, one]", "[" + flag + ", --password, two]"},
			[]string{"args[2] | <masked> | <masked>"}},
		"a secret name": {"k", []string{"[" + long + ", {name: hunter2hunter2, v: 1}]", "[" + long + ", {name: hunter2hunter2, v: 2}]"},
			[]string{"k[1].v | 1 | 2"}},
		"a secret text": {"password", []string{`"a\nb\n"`, `"a\nc\n"`}, nil},
		"a secret line": {"k", []string{`"a\npassword: one\n"`, `"a\npassword: two\n"`},
			[]string{`k | "a\npassword: <masked>\n" | ~a masked value changed`}},
	} {
		if diff := cmp.Diff(test.want, parts(t, test.key, test.versions...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOneEditIsOnePart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		shape := []string{"{name: variable-number-%d, value: %d}", "{port: 800%d, weight: %d}", "argument-number-%d-%d"}[random.IntN(3)]
		var from []string
		for i := range 4 + random.IntN(5) {
			from = append(from, fmt.Sprintf(shape, i, 0))
		}
		at := random.IntN(len(from))
		to := [][]string{
			slices.Delete(slices.Clone(from), at, at+1),
			slices.Insert(slices.Clone(from), at, fmt.Sprintf(shape, 99, 0)),
			slices.Replace(slices.Clone(from), at, at+1, fmt.Sprintf(shape, at, 1)),
		}[random.IntN(3)]
		if got := parts(t, "k", "["+strings.Join(from, ", ")+"]", "["+strings.Join(to, ", ")+"]"); len(got) != 1 {
			t.Fatalf("%v to %v: %q", from, to, got)
		}
	}
}
