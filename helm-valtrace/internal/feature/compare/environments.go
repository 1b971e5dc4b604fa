package compare

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Environments reads each NAME=FILE[,FILE] of --env. Its files go over those of -f, and under the --set flags.
func Environments(arguments []string, base target.Target, flags target.Flags) ([]Environment, error) {
	var all []Environment
	var problems diag.List
	for i, argument := range arguments {
		name, list, ok := strings.Cut(argument, "=")
		if !ok || name == "" || strings.Contains(name, "://") {
			problems.Add(diag.Errorf(diag.Origin{}, "--env number %d has no name", i+1).
				Fix("write it as prod=base.yaml,prod.yaml"))
			continue
		}
		if slices.ContainsFunc(all, func(e Environment) bool { return e.Name == name }) {
			problems.Add(diag.Errorf(diag.Origin{}, "there are two environments called %s", name).
				Fix("list an environment's files in one flag, with commas"))
		}
		paths := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
		one := Environment{Name: name, Target: base, Files: lists.Map(paths, layer.Redact)}
		one.Target.Layers = flags.WithFiles(paths...).Layers()
		all = append(all, one)
	}
	return all, problems.Err()
}

// AppEnvironments takes the apps of a repository as environments. A file is an app's own unless all of them read it.
func AppEnvironments(apps []target.Target) []Environment {
	all, readers := make([]Environment, len(apps)), map[string]int{}
	for i, app := range apps {
		all[i] = Environment{Name: app.ID, Target: app}
		for _, l := range app.Layers {
			for _, file := range (target.Target{Layers: []target.Layer{l}}).Footprint().Files() {
				if !slices.Contains(all[i].Files, file) {
					all[i].Files = append(all[i].Files, file)
					readers[file]++
				}
			}
		}
	}
	for i := range all {
		all[i].Files = slices.DeleteFunc(all[i].Files, func(file string) bool { return readers[file] == len(apps) })
	}
	return all
}
