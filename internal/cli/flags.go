package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/shared/diag"
)

// Format is a value of --output.
type Format string

// Choice adds a flag that takes one of a few words, and completes them. The first is the default.
func Choice[T ~string](cmd *cobra.Command, flags *pflag.FlagSet, target *T, name, shorthand, usage string, words ...T) {
	*target = words[0]
	value := &choice[T]{target: target}
	for _, word := range words {
		if word != "" {
			value.words = append(value.words, string(word))
		}
	}
	flags.VarP(value, name, shorthand, usage)
	CompleteWords(cmd, name, value.words)
}

// CompletionTime is how long a Tab may wait for the cluster. Completions report no errors: there is nowhere to.
const CompletionTime = 3 * time.Second

// Complete sets the completion of a flag, if the command has that flag.
func Complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, completion)
}

// CompleteWords offers words for a flag.
func CompleteWords(cmd *cobra.Command, flag string, words []string) {
	Complete(cmd, flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice[T ~string] struct {
	target *T
	words  []string
}

func (c *choice[T]) String() string { return string(*c.target) }
func (c *choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c *choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.target = T(word)
	return nil
}

// Args accepts between least and most arguments. Its error does not repeat them:
// a stray one is often the second half of a password with a space in it.
func Args(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return diag.Errorf(diag.Origin{}, "an argument is missing").Fix("run it as: %s", cmd.UseLine())
		case len(args) > most:
			return diag.Errorf(diag.Origin{}, "too many arguments: got %d, and %s takes at most %d",
				len(args), cmd.Name(), most).Fix("run it as: %s", cmd.UseLine())
		}
		return nil
	}
}

func flagError(cmd *cobra.Command, err error) error {
	finding := diag.Errorf(diag.Origin{}, "%v", err).Fix("see %s --help", cmd.CommandPath())
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if name, ok := diag.Nearest(unknown.GetSpecifiedName(), names); ok {
			finding.Hint = "did you mean --" + name + "?"
		}
	}
	return finding
}

// FailOnFlag adds --fail-on, whose default is warning.
func FailOnFlag(cmd *cobra.Command, least *diag.Severity) {
	Choice(cmd, cmd.Flags(), least, "fail-on", "", "the least severity that exits 1",
		diag.Warning, diag.Error, diag.Info, diag.Never)
}

// AcceptRiskFlag adds --accept-risk, and completes the known rules.
func AcceptRiskFlag(cmd *cobra.Command, rules *[]string, known []string) {
	cmd.Flags().StringSliceVar(rules, "accept-risk", nil,
		"list what this `RULE` finds as accepted, and do not fail for it")
	CompleteWords(cmd, "accept-risk", known)
}
