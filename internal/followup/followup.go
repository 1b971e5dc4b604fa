// Package followup describes the command that answers the question which a result is likely to raise.
package followup

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
)

// Step is a command to run next. The zero Step suggests nothing.
type Step struct {
	// Purpose comes before the command, as in "To see why a key has its value".
	Purpose string
	Call    Call
}

// Leader is a report that leads to another command. It is given the call that made it.
type Leader interface{ Next(made Call) Step }

// Call is a command line, without the name of the plugin.
type Call struct {
	Command string
	Args    []string
	Flags   []Flag
}

// Flag is one use of a flag.
type Flag struct {
	Name, Value string
	// Typed is set for the user's own. It passes to another command only if the two share it, with one meaning.
	Typed bool
}

// To returns a call of another command, with the same flags.
func (c Call) To(command string, args ...string) Call {
	return Call{Command: command, Args: args, Flags: c.Flags}
}

// With returns the call with one more flag.
func (c Call) With(name, value string) Call {
	c.Flags = append(slices.Clone(c.Flags), Flag{Name: name, Value: value})
	return c
}

// Without returns the call without a flag.
func (c Call) Without(name string) Call {
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(flag Flag) bool { return flag.Name == name })
	return c
}

// Keeping returns the call with some of the user's own flags, which mean the same in the command that it leads to.
func (c Call) Keeping(names ...string) Call {
	c.Flags = slices.Clone(c.Flags)
	for i, flag := range c.Flags {
		c.Flags[i].Typed = flag.Typed && !slices.Contains(names, flag.Name)
	}
	return c
}

// Values returns what was given for a flag.
func (c Call) Values(name string) []string {
	given := lists.Filter(c.Flags, func(flag Flag) bool { return flag.Name == name })
	return lists.Map(given, func(flag Flag) string { return flag.Value })
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./…-]+$`)

// Quote spells text as one word of a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Explain leads to the story of a key. It keeps the chart and the values of the call, which name one release.
func Explain(key string, made Call) Step {
	args := append([]string{key}, made.Args...)
	return Step{Purpose: "To see the whole story of a key", Call: made.To("explain", args...)}
}
