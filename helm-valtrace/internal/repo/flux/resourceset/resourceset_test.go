package resourceset_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/flux/resourceset"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func TestExpand(t *testing.T) {
	const (
		head     = "kind: ResourceSet\nmetadata: {name: my-set}\nspec:\n"
		provider = "---\nkind: ResourceSetInputProvider\nmetadata: {name: eu.1}\nspec:\n  defaultValues:\n    name: eu\n"
	)
	item := func(name, value string) string {
		return "  resources:\n  - apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: " + name +
			"\n    data:\n      a: " + value + "\n"
	}
	for _, c := range []struct{ name, spec, want string }{
		{
			"each input", "  inputs:\n  - {name: x, size: 10000000}\n  - {name: z, size: 1.5}\n" +
				item("<< inputs.name >>", "<< inputs.size >>"),
			"x a=10000000@13<5 z a=1.5@13<6",
		},
		{"no inputs", item("x", "plain"), `x a="plain"@10`},
		{
			"the first of a name", "  inputs:\n  - {v: p}\n  - {v: q}\n" + item("x", "<< inputs.v >>"),
			`x a="p"@13<5`,
		},
		{
			"a provider", "  inputs: [{name: x}]\n" + item("<< inputs.name >>", "<< inputs.provider.name >>") + provider,
			`x a="my-set"@11<2 eu a="eu.1"@11<14`,
		},
		{"providers without inputs", "  inputsFrom: [{selector: {}}]\n" + item("x", "plain"), ""},
		{
			"permutations", "  inputStrategy: {name: Permute}\n  inputs: [{name: x}, {name: z}]\n" +
				item("<< inputs.my_set.name >>-<< inputs.id >>", "<< inputs.eu_1.name >>") + provider,
			`x-745800965 a="eu"@12<18 z-746325254 a="eu"@12<18`,
		},
		{
			"an empty provider that counts", "  inputStrategy: {name: Permute, includeEmptyProviders: true}\n" +
				"  inputsFrom: [{name: eu.1}]\n" + item("x", "plain") + provider,
			"",
		},
		{"a provider's id", item("x", "<< inputs.id >>") + provider, resourceset.ErrNeedsID.Error()},
		{
			"a slug", "  inputs: [{name: 'Über & Co/" + strings.Repeat("x", 60) + "'}]\n" +
				item("x", `<< get inputs "name" | slugify >>`),
			`x a="uber-and-co"@11<4`,
		},
		{
			"a text template", `  inputs:
  - isOn: true
    list: [p, q]
    map:
      b: 1
      c: 2
  - {isOn: false}
  resourcesTemplate: |
    <<- if inputs.isOn >>
    <<- range $name := inputs.list >>
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: << $name >>
      annotations:
        fluxcd.controlplane.io/reconcile: << eq $name "q" | ternary "disabled" "enabled" >>
    data:
      a: plain
      <<- inputs.map | toYaml | nindent 2 >>
    <<- end >>
    <<- end >>
`,
			`p a="plain"@22<6<5 b=1@23<8<6<5 c=2@23<9<6<5`,
		},
		{
			"steps", "  steps:\n  - name: one\n  " + strings.ReplaceAll(item("x", "plain"), "\n ", "\n   "),
			`x a="plain"@12`,
		},
		{
			"a missing key", "  inputs: [{name: x}]\n" + item("x", "<< inputs.nme >>"),
			`set.yaml:6:5: the Flux operator cannot run this template: map has no entry for key "nme"`,
		},
		{
			"an error that would quote a value", "  inputs: [{name: hunter2}]\n" + item("x", "<< fail inputs.name >>"),
			"set.yaml:6:5: the Flux operator cannot run this template: error calling fail",
		},
		{
			"a loop without end", "  resourcesTemplate: |\n    << range 1000000000 >><< end >>\n",
			"set.yaml:4:3: the Flux operator cannot run this template: it prints more than the limit of 16 MiB",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := expand(t, head+c.spec); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

// expand spells each object's name and data, as KEY=VALUE@LINE<LINE-OF-AN-INPUT.
func expand(t *testing.T, text string) string {
	t.Helper()
	files := &source.Set{}
	documents, _, err := values.Parse(files.Add("set.yaml", []byte(text)).Span())
	if err != nil {
		t.Fatal(err)
	}
	objects, err := resourceset.Expand(documents[0], documents[1:], files)
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, object := range objects {
		words = append(words, object.ID().Name)
		for _, key := range object.Find("data").Keys() {
			value, _ := json.Marshal(key.Value)
			word := fmt.Sprintf("%s=%s@%d", key.Key, value, key.Origin.Line)
			for _, definition := range key.Definitions {
				word += fmt.Sprint("<", definition.Origin.Line)
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
