package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
)

// elided stands for the value of a flag that may hold a secret.
const elided = "…"

// Carry adds a flag that the host has taken off the command line to the commands that are suggested.
func (a *App) Carry(name, value string) {
	if value != "" {
		a.carried = append(a.carried, followup.Flag{Name: name, Value: value})
	}
}

// suggest tells a person at a terminal which command a report leads to.
func (a *App) suggest(report followup.Leader) {
	if a.running == nil || !a.stdout().IsTerminal() || !a.stderr().IsTerminal() {
		return
	}
	step := report.Next(a.call())
	if line := commandLine(a.running.Root(), step.Call); line != "" {
		a.Sayf(output.Plain, "")
		a.Sayf(output.Faint, "%s: %s", step.Purpose, line)
	}
}

// call is the running command. A suggestion never shows secrets on its own account.
func (a *App) call() followup.Call {
	call := followup.Call{Command: a.running.Name(), Args: a.running.Flags().Args()}
	a.running.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || flag.Name == "show-secrets" || flag.Name == "help" {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			call.Flags = append(call.Flags, followup.Flag{Name: flag.Name, Value: value, Typed: true})
		}
	})
	for _, flag := range a.carried {
		if call.Values(flag.Name) == nil {
			call = call.With(flag.Name, flag.Value)
		}
	}
	return call
}

// commandLine spells a call with the shared flags that its command takes. It is "" if there is no such command.
func commandLine(root *cobra.Command, call followup.Call) string {
	cmd, _, err := root.Find([]string{call.Command})
	if err != nil || cmd == root {
		return ""
	}
	words := []string{cmd.CommandPath()}
	for _, arg := range call.Args {
		if mayHoldSecret("", arg) {
			arg = elided
		}
		words = append(words, followup.Quote(arg))
	}
	for _, given := range call.Flags {
		flag := cmd.Flag(given.Name)
		if flag == nil {
			continue
		}
		if !given.Typed || groupOf(flag) != "" || root.PersistentFlags().Lookup(flag.Name) != nil {
			words = append(words, spell(flag, given.Value))
		}
	}
	return strings.Join(words, " ")
}

func spell(flag *pflag.Flag, value string) string {
	name := "--" + flag.Name
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand
	}
	switch {
	case flag.NoOptDefVal == value && value != "":
		return name
	case flag.NoOptDefVal != "":
		return name + "=" + followup.Quote(value)
	case mayHoldSecret(flag.Name, value):
		return name + " " + elided
	}
	return name + " " + followup.Quote(value)
}

// mayHoldSecret errs on the safe side: the secrets of a target are not known outside its report.
func mayHoldSecret(flag, value string) bool {
	inValues := strings.HasPrefix(flag, "set") || flag == "var"
	credential := slices.Contains([]string{"password", "token", "kube-token"}, flag)
	return inValues || credential || strings.Contains(value, "://") && strings.ContainsAny(value, "@?")
}
