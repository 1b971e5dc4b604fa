package secret_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

type nested struct {
	Note  *string
	Notes map[string][]string
}

// careless is a report whose author has given no thought to secrets.
type careless struct {
	Title    string
	Nested   []nested
	Value    any
	Tree     tree
	Keys     []values.Key
	Findings diag.List
	Document secret.YAML
	private  string
}

func TestNoFieldOfAReportPassesUnmasked(t *testing.T) {
	collector := secret.Collector{Files: &source.Set{}}
	collector.Files.Add("a.yaml", []byte("motd: "+made+"\n"))
	collector.Add(made)
	report := careless{
		Title:    made,
		Nested:   []nested{{Note: new(made), Notes: map[string][]string{"a": {made}}}},
		Value:    []any{tree{"a": made}},
		Tree:     tree{"a": made},
		Keys:     []values.Key{{Value: made, Overrides: []values.Override{{Value: made}}}},
		Findings: diag.List{diag.Errorf(diag.InFile("a.yaml").At(1, 7), made).Fix(made).See(diag.Origin{}, made)},
		Document: secret.YAMLText(values.NewRendered("a: " + made + "\n# " + made)),
		private:  made,
	}
	before, _ := json.Marshal(report)
	got := secret.Redact(collector.Freeze(), report).Report()
	text, _ := json.Marshal(got)
	if strings.Contains(fmt.Sprintf("%s %+v", text, got), made) || strings.Count(string(text), "masked") != 12 {
		t.Errorf("%s %+v", text, got)
	}
	if excerpt := *got.Findings[0].Excerpt; excerpt != (diag.Excerpt{Before: "motd: ", After: secret.Mask}) {
		t.Errorf("%+v", excerpt)
	}
	if after, _ := json.Marshal(report); string(after) != string(before) {
		t.Errorf("the original has changed: %s", after)
	}
}

func TestValuesAreMaskedByTheirOwnKeys(t *testing.T) {
	type report struct {
		Keys   []values.Key
		Hidden tree     `json:"-"`
		Masked []string `secret:"masked"`
	}
	got := secret.Redact(new(secret.Collector).Freeze(), report{
		Hidden: tree{"token": "c"},
		Keys: []values.Key{
			{Path: values.Path{"db", "password"}, Value: "a"},
			{Path: values.Path{"auth", "user"}, Value: "me", Overrides: []values.Override{{Key: "auth", Value: "b"}, {Value: "x"}}},
		},
	}).Report()
	shown := []any{got.Keys[0].Value, got.Keys[1].Value, got.Keys[1].Overrides[0].Value, got.Keys[1].Overrides[1].Value}
	if text := fmt.Sprint(shown, got.Hidden, got.Masked); text != "[<masked> me <masked> x] map[token:<masked>] [auth db.password]" {
		t.Error(text)
	}
}

func TestAKeyThatIsHalfAPasswordIsHidden(t *testing.T) {
	var collector secret.Collector
	collector.HideNames("Zq")
	flag := diag.Origin{Kind: diag.Set, Source: "--set Zq"}
	got := secret.Redact(collector.Freeze(), values.Key{Key: "Zq", Path: values.Path{"Zq"}, Value: tree{"Zq": true}, Origin: flag})
	flag.Source = "--set " + secret.Mask
	want := values.Key{Key: secret.Mask, Path: values.Path{secret.Mask}, Value: tree{secret.Mask: true}, Origin: flag}
	if diff := cmp.Diff(want, got.Report()); diff != "" {
		t.Error(diff)
	}
}

func TestASecretFileShowsOnlyItsKeys(t *testing.T) {
	file := new(source.Set).Add("a.yaml", []byte("# a note\nport: 80\non: true\n"))
	file.MarkSecret()
	lines := secret.Redact(new(secret.Collector).Freeze(), secret.YAMLFile(file)).Report().Lines
	if text := fmt.Sprint(lines); text != "[{[# <masked>] 0} {[port: *masked] 0} {[on: true] 0}]" {
		t.Error(text)
	}
}
