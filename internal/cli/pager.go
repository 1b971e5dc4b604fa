package cli

import (
	"slices"

	"kustz-valtrace/shared/output"
)

// Page sends the long output of these commands through the user's pager. It suits a command that prints last,
// because printing waits for the pager.
func (a *App) Page(commands ...string) { a.paged = append(a.paged, commands...) }

// LinkFrom says where the names of files start, for a terminal that has links.
func (a *App) LinkFrom(dir string) { a.linkDir = dir }

func (a *App) pager() output.Pager {
	if a.noPager || a.running == nil || !slices.Contains(a.paged, a.running.Name()) || !a.hasKeyboard() {
		return output.Pager{}
	}
	return output.Pager{Command: output.UsersPager(), Hold: a.Finish}
}
