package compare_test

import (
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/compare"
	"kustz-valtrace/helm-valtrace/internal/target"
)

// spell writes a key as its value in each environment, and marks what is inherited or switched.
func spell(keys []compare.Key) (lines []string) {
	for _, key := range keys {
		line := key.Key
		for _, name := range []string{"dev", "prod"} {
			value := key.Values[name]
			line += fmt.Sprint(" ", value.Value)
			if value.Inherited {
				line += "<" + value.From
			}
		}
		if key.Switched {
			line += " switched"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestKeys(t *testing.T) {
	for name, test := range map[string]struct {
		dev, prod         string
		prodOverDev       bool
		differing, leaked []string
	}{
		"the same":               {dev: "a: 2", prod: "a: 2"},
		"both set it":            {dev: "a: 2", prod: "a: 3", differing: []string{"a 2 3"}},
		"one takes the default":  {dev: "a: 2", differing: []string{"a 2 1<"}},
		"one deletes it":         {prod: "a: null", differing: []string{"a 1< <nil>"}},
		"an empty map is filled": {prod: "m: {x: 1}", differing: []string{"m.x <nil> 1"}},
		"prod lies over dev":     {dev: "a: 2", prodOverDev: true, leaked: []string{"a 2 2<dev"}},
		"a subchart is off":      {dev: "useDB: false", differing: []string{"db.global <nil> map[] switched", "db.size <nil> 1 switched", "useDB false true<"}},
	} {
		folder := provenancetest.New(t, 4, provenancetest.Files{
			"app/Chart.yaml":            provenancetest.ChartYAML("app") + "dependencies: [{name: db, version: 1.0.0, condition: useDB}]",
			"app/values.yaml":           "a: 1\nm: {}\nuseDB: true\n",
			"app/charts/db/Chart.yaml":  provenancetest.ChartYAML("db"),
			"app/charts/db/values.yaml": "size: 1\n",
			"dev.yaml":                  test.dev,
			"prod.yaml":                 test.prod,
		})
		environments := []compare.Environment{{Name: "dev", Files: []string{"dev.yaml"}}, {Name: "prod", Files: []string{"prod.yaml"}}}
		if test.prodOverDev {
			environments[1].Files = []string{"dev.yaml", "prod.yaml"}
		}
		for i, environment := range environments {
			environments[i].Trace = folder.Trace(target.Flags{Files: environment.Files})
		}
		differing, leaked := compare.Keys(environments)
		provenancetest.Equal(t, name+": differing", test.differing, spell(differing))
		provenancetest.Equal(t, name+": leaked", test.leaked, spell(leaked))
	}
}
