package cli

import (
	"bufio"
	"os"
	"strings"

	"golang.org/x/term"

	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Confirm shows the facts and asks whether to go on. Without a terminal nobody is there to ask, and the answer is no.
func (a *App) Confirm(facts []string) bool {
	if !a.CanAsk() {
		return false
	}
	defer a.status.Hide()()
	for _, fact := range facts {
		a.Sayf(output.Yellow, "%s", fact)
	}
	if err := a.stderr().Prompt(secret.Redact(a.redactor(), "Go on? [y/N] ")); err != nil {
		return false
	}
	answer, _ := bufio.NewReader(a.streams.In).ReadString('\n') // the end of input is a no
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// CanAsk reports whether a person is there to answer.
func (a *App) CanAsk() bool { return a.stderr().IsTerminal() && a.hasKeyboard() }

func (a *App) hasKeyboard() bool {
	in, isFile := a.streams.In.(*os.File)
	return isFile && term.IsTerminal(int(in.Fd()))
}
