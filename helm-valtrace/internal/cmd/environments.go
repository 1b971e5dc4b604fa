package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/layer"
	"kustz-valtrace/shared/diag"
)

// environment is one --env.
type environment struct {
	name  string
	files []string
	// layers are the common files, then its own, then the --set flags.
	layers layer.Flags
}

func addEnvFlag(cmd *cobra.Command, target *[]string) {
	cmd.Flags().StringArrayVar(target, "env", nil, "an environment, whose files go over those of -f: `NAME=FILE[,FILE]`")
}

func (in *input) environments(arguments []string) ([]environment, error) {
	var all []environment
	var problems diag.List
	for i, argument := range arguments {
		name, list, ok := strings.Cut(argument, "=")
		if !ok || name == "" || strings.Contains(name, "://") {
			problems.Add(diag.Errorf(diag.Origin{}, "--env number %d has no name", i+1).Fix("write it as prod=base.yaml,prod.yaml"))
			continue
		}
		if slices.ContainsFunc(all, func(e environment) bool { return e.name == name }) {
			problems.Add(diag.Errorf(diag.Origin{}, "there are two environments called %s", name).Fix("list an environment's files in one flag, with commas"))
		}
		one := environment{name: name, layers: in.layers}
		for file := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			one.files, one.layers.Files = append(one.files, layer.Redact(file)), append(slices.Clip(one.layers.Files), file)
		}
		all = append(all, one)
	}
	return all, problems.Err()
}
