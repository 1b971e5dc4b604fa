package secret_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

type tree = map[string]any

// spelling is one thing that a template can do to a text.
type spelling struct {
	name  string
	spell func(string) string
}

func escapings() []spelling {
	return []spelling{
		{"quote", strconv.Quote},
		{"toJson", func(s string) string { text, _ := json.Marshal(s); return string(text) }},
		{"toYaml", func(s string) string { text, _ := yaml.Marshal(tree{"a": s}); return string(text) }},
		{"urlquery", url.QueryEscape},
		{"html", html.EscapeString},
		{"js", template.JSEscapeString},
		{"indent", func(s string) string { return strings.ReplaceAll(s, "\n", "\n    ") }},
	}
}

func encodings() []spelling {
	folded := regexp.MustCompile(`.{70}`)
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	return []spelling{
		{"b64enc", b64},
		{"folded b64enc", func(s string) string { return folded.ReplaceAllString(b64(s), "$0\n  ") }},
		{"b32enc", func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) }},
		{"hex", func(s string) string { return hex.EncodeToString([]byte(s)) }},
	}
}

func TestAKnownSecretIsFoundInAnySpelling(t *testing.T) {
	signs := []string{`\`, `"`, `'`, "&", "<", " ", "\n", "%", "+", "/", "é", "#", ": ", "\t", "="}
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		password := "Kq0z"
		for i := range 2 + r.IntN(3) {
			password += signs[r.IntN(len(signs))] + fmt.Sprintf("Kq%dz", i+1)
		}
		var collector secret.Collector
		collector.Learn(values.Path{"password"}, password)

		text, steps := "user"[:r.IntN(4)]+":"+password+"@db", ""
		apply := func(choices []spelling, times int) {
			for range times {
				one := choices[r.IntN(len(choices))]
				text, steps = one.spell(text), steps+" "+one.name
			}
		}
		apply(escapings(), r.IntN(4))
		apply(encodings(), r.IntN(2))
		encoded := !strings.Contains(text, "Kq")

		got := collector.Freeze().Text("got " + text + " here")
		if strings.Contains(got, "Kq") || encoded && len(got) > 30 || !strings.HasPrefix(got, "got ") {
			t.Fatalf("seed %d: %q after%s gives %q", seed, password, steps, got)
		}
	}
}

func TestAWeakPasswordDoesNotHideTheWordsOfItsChart(t *testing.T) {
	for name, c := range map[string]struct{ template, want string }{
		"public itself": {"image: postgres", "shop-postgresql, postgres, <masked>"},
		"only a part":   {"image: other", "shop-postgresql, <masked>, <masked>"},
	} {
		var collector secret.Collector
		collector.Publish("postgresql")
		collector.PublishFile([]byte(c.template))
		collector.Learn(nil, tree{"password": "postgres"})
		redactor := collector.Freeze()
		if got := redactor.Text("shop-postgresql, postgres, mypostgres2"); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
		if _, hidden := redactor.Value(values.Path{"password"}, "postgres"); !hidden {
			t.Errorf("%s: the password itself is shown", name)
		}
	}
}

func TestADefaultPasswordIsNotPublic(t *testing.T) {
	defaults := tree{"password": "changeme", "url": "db://me:letmein@db", "user": "admin"}
	var collector secret.Collector
	collector.PublishDefaults(defaults)
	collector.Learn(nil, defaults)
	collector.Add("admin")
	if got := collector.Freeze().Text("changeme letmein admin"); got != "<masked> <masked> admin" {
		t.Error(got)
	}
}

func TestWhatWasDecryptedIsSecretWhateverItsKey(t *testing.T) {
	var collector secret.Collector
	collector.Hide(nil, tree{"pin": 42.0, "motd": "decrypted-text", "list": []any{"ab"}})
	got := collector.Freeze().Tree(tree{"pin": 42.0, "port": 42.0, "copy": "a decrypted-text", "list": []any{"ab", "cd"}})
	if text := fmt.Sprint(got); text != "map[copy:a <masked> list:[<masked> cd] pin:<masked> port:42]" {
		t.Error(text)
	}
}

func TestAFrozenRedactorLearnsNothingMore(t *testing.T) {
	var collector secret.Collector
	collector.Add("first-one")
	early := collector.Freeze()
	collector.Add("second-one")
	const text = "first-one second-one"
	if early.Text(text) != "<masked> second-one" || collector.Freeze().Text(text) != "<masked> <masked>" {
		t.Error(early.Text(text), collector.Freeze().Text(text))
	}
}

func TestCommentsInExcerpts(t *testing.T) {
	for line, want := range map[string]string{
		"user: a  # password: " + made:         "user: a  # password: <masked>",
		"user: a  # the old token was " + made: "user: a  # the old token was <masked>",
		"# password=" + made:                   "# password=<masked>",
		"user: a  # reads the password file":   "user: a  # reads the password file",
		"tag: v1 # built from Ab12Cd34":        "tag: v1 # built from Ab12Cd34",
	} {
		if got, _ := new(secret.Collector).Freeze().Line(&source.File{Data: []byte(line)}, 1, false); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func TestAPasswordThatIsAWordOfItsChartLeavesNoGapInAName(t *testing.T) {
	var collector secret.Collector
	collector.PublishFile([]byte("- name: TAP_SCHEMA_PASSWORD"))
	collector.Learn(nil, tree{"password": "TAP_SCHEMA", "token": "OTHER_WORDS"})
	const text = "env[TAP_SCHEMA_PASSWORD] is not OTHER_WORDS"
	if got := collector.Freeze().Text(text); got != "env[TAP_SCHEMA_PASSWORD] is not <masked>" {
		t.Error(got)
	}
}

func TestAQuotedValueIsTakenForPartOfASecretOnlyInABrokenFile(t *testing.T) {
	var collector secret.Collector
	collector.Learn(nil, tree{"password": "redis-password"})
	file := &source.File{Data: []byte(`- name: "redis"`)}
	for broken, want := range map[bool]string{false: `- name: "redis"`, true: `- name: "<masked>"`} {
		if got, _ := collector.Freeze().Line(file, 1, broken); got != want {
			t.Errorf("broken %v: got %s, want %s", broken, got, want)
		}
	}
}

func TestAnItemOfASecretFileIsNotFoundInAName(t *testing.T) {
	var collector secret.Collector
	collector.Add("group_by:\n- namespace\n")
	if got := collector.Freeze().Known("var-namespace, - namespace"); got != "var-namespace, <masked>" {
		t.Error(got)
	}
}

func TestOnlyADefaultInTheSchemaOfACRDIsSecret(t *testing.T) {
	definition := func(fallback any) tree {
		password := tree{
			"description": "The password of the user. Set `token: false` to do without.",
			"properties":  tree{"key": tree{"type": "string", "enum": []any{"current", "previous"}, "minLength": 123456}},
			"required":    []any{"key"},
			"default":     fallback,
		}
		return tree{"schema": tree{"openAPIV3Schema": tree{"properties": tree{"password": password}}}}
	}
	var collector secret.Collector
	collector.LearnObject(definition("bluebell"))
	if diff := cmp.Diff(definition(secret.Masked(secret.Mask)), collector.Freeze().Tree(definition("bluebell"))); diff != "" {
		t.Error(diff)
	}
	if _, hidden := collector.Freeze().Value(values.Path{"password", "description"}, "harebell"); !hidden {
		t.Error("outside a schema, a key below a password is shown")
	}
}

func TestMaskingLeavesItsInputAlone(t *testing.T) {
	input := func() tree {
		return tree{"db": tree{"password": "pine", "port": 1}, "env": []any{tree{"name": "TOKEN", "value": "oak"}}}
	}
	given := input()
	if _, hidden := new(secret.Collector).Freeze().Value(nil, given); !hidden || !cmp.Equal(given, input()) {
		t.Errorf("hidden is %v, and the input is now %v", hidden, given)
	}
}

func TestAWordThatIsPublishedLateIsPublic(t *testing.T) {
	var collector secret.Collector
	collector.Add("bluebell")
	before := collector.Freeze().Known("bluebell")
	collector.Publish("bluebell")
	if after := collector.Freeze().Known("bluebell"); before != secret.Mask || after != "bluebell" {
		t.Errorf("before it is %s, and afterwards %s", before, after)
	}
}

func TestAKeyInsideADefaultOfACRDIsNoKeywordOfItsSchema(t *testing.T) {
	for _, section := range []string{"default", "example"} {
		path := values.Path{"openAPIV3Schema", "properties", "password", section, "pattern"}
		if _, hidden := new(secret.Collector).Freeze().Value(path, "bluebell"); !hidden {
			t.Errorf("%s is shown", path)
		}
	}
}
