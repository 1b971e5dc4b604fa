package sops

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

const (
	hidden       = "ENC[AES256_GCM,data:3q0=,iv:aXY=,tag:dGFn,type:str]"
	yamlMetadata = "sops:\n  mac: " + hidden + "\n  unencrypted_suffix: _unencrypted\n"
	jsonMetadata = `"sops": {"mac": "` + hidden + `"}`
	yamlFile     = "password: " + hidden + "\n" + yamlMetadata
	envFile      = "PASSWORD=" + hidden + "\nsops_mac=" + hidden + "\n"
)

func parse(text string) *File { return Parse(&source.File{Name: "file", Data: []byte(text)}) }

func TestFormatsAreToldByContent(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(yamlFile)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		text string
		want Format
	}{
		"YAML":                    {yamlFile, YAML},
		"YAML in UTF-16":          {utf16, YAML},
		"one document of several": {"a: 1\n---\n" + yamlFile + "---\nb: 2\n", YAML},
		"no value encrypted":      {"a_unencrypted: 1\n" + yamlMetadata, YAML},
		"JSON":                    {"{\n\t\"a\": \"" + hidden + "\",\n\t" + jsonMetadata + "\n}", JSON},
		"a whole file":            {`{"data": "` + hidden + `", ` + jsonMetadata + "}", Binary},
		"dotenv":                  {envFile, Dotenv},
		"dotenv from Windows":     {"\ufeff" + strings.ReplaceAll(envFile, "\n", "\r\n"), Dotenv},
		"INI":                     {"[db]\na = " + hidden + "\n[sops]\nmac = " + hidden + "\n", INI},
		"plain":                   {"a: 1\n", ""},
		"a chart's own key":       {"sops: {mac: 00:1b:44, enabled: true}\n", ""},
		"a pasted value":          {"a: " + hidden + "\n", ""},
		"a file in a value":       {"data:\n  db.env: |\n    sops_mac=" + hidden + "\n", ""},
	} {
		var got Format
		if file := parse(c.text); file != nil {
			got = file.Format
		}
		if got != c.want || IsEncryptedFile([]byte(c.text)) != (c.want != "") {
			t.Errorf("%s: the format is %q, want %q", name, got, c.want)
		}
	}
}

func TestContentDropsOnlyTheDataOfSops(t *testing.T) {
	for text, want := range map[string][]string{
		yamlFile:                        {"password"},
		"a: 1\nsops: {enabled: true}\n": {"a", "sops"},
	} {
		documents, _, err := values.Parse(source.Span{Data: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		if got := Content(documents[0]).Names(); !slices.Equal(got, want) {
			t.Errorf("the keys are %v, want %v", got, want)
		}
		object := documents[0].Tree()
		if got := ObjectContent(object); len(got) != len(want) || object["sops"] == nil {
			t.Errorf("got %v from %v, want the keys %v in a copy", got, object, want)
		}
	}
}

func TestValuesTypedWithoutSopsAreFound(t *testing.T) {
	narrow := "sops:\n  mac: " + hidden + "\n  encrypted_regex: ^data$\n"
	for name, c := range map[string]struct {
		text     string
		findings int
		hidesAll bool
	}{
		"clean":             {yamlFile, 0, true},
		"typed":             {"user: root\n" + yamlFile, 1, false},
		"typed in env file": {"USER=root\n" + envFile, 1, false},
		"exempt by name":    {"host_unencrypted: db\n" + yamlFile, 0, true},
		"outside the rule":  {"kind: Secret\ndata: {a: '" + hidden + "'}\n" + narrow, 0, false},
		"inside the rule":   {"data: {a: b}\n" + narrow, 1, false},
	} {
		file := parse(c.text)
		if got := len(file.Check()); got != c.findings || file.HidesAll() != c.hidesAll {
			t.Errorf("%s: %d findings and HidesAll %t, want %d and %t", name, got, file.HidesAll(), c.findings, c.hidesAll)
		}
	}
}

func TestAsEnvKeepsTheOrderAndTheCiphertext(t *testing.T) {
	env := parse("b: " + hidden + "\ndropped: " + hidden + "\na: " + hidden + "\n" + yamlMetadata +
		"  age: [{enc: \"one\\ntwo\"}]\n").AsEnv([]string{"a", "b"})
	want := "b=" + hidden + "\na=" + hidden + "\nsops_age__list_0__map_enc=one\\ntwo\nsops_mac=" + hidden +
		"\nsops_unencrypted_suffix=_unencrypted\n"
	if env.Format != Dotenv || env.Text != want {
		t.Errorf("got %s:\n%s\nwant:\n%s", env.Format, env.Text, want)
	}
}
