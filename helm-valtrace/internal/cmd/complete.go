package cmd

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/values"
)

// offer asks a question for a Tab, which shows no progress and gets nothing if that fails.
func offer[R any](ctx context.Context, s *session.Session, t target.Target, question session.Question[R]) R {
	ctx, cancel := context.WithTimeout(ctx, cli.CompletionTime)
	defer cancel()
	s.Progress = nil
	return session.Ask(ctx, s, t, question).Report.Report()
}

func startingWith(typed string, words []string) ([]string, cobra.ShellCompDirective) {
	isOther := func(word string) bool { return !strings.HasPrefix(word, typed) || hasControl(word) }
	return slices.DeleteFunc(words, isOther), cobra.ShellCompDirectiveNoFileComp
}

func hasControl(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return r < ' ' })
}

// byPosition completes each argument in its own way. The last way serves all further arguments.
func byPosition(ways ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return ways[min(len(args), len(ways)-1)](cmd, args, typed)
	}
}

// completeChart leaves the chart to the shell, which knows the files.
func completeChart(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func (p *plugin) completeRelease(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := offer(cmd.Context(), p.newSession(session.Options{}), target.Target{}, session.ReleaseNames)
	return startingWith(typed, names)
}

func (p *plugin) completeItsKey(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return completeKey(p.releaseKeys(cmd.Context(), args[0]), typed, "")
}

// completeLocalKey is for a key that comes before its chart, so it looks at the charts in the current folder.
func (in *input) completeLocalKey(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	charts, _ := filepath.Glob("*/Chart.yaml") // the pattern is valid
	var keys []values.Path
	for _, file := range append(charts, "Chart.yaml") {
		keys = append(keys, in.chartKeys(cmd.Context(), filepath.Dir(file))...)
	}
	slices.SortFunc(keys, slices.Compare)
	return completeKey(keys, typed, "")
}

// completeApp offers the IDs of the apps. A Tab downloads nothing, and runs no helmfile.
func (in *input) completeApp(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	isFile := func(path string) bool { info, err := os.Stat(path); return err != nil || !info.IsDir() }
	flags := repository.Flags{From: in.repository.From, Root: in.repository.Root, Apps: []string{"*"}}
	if slices.ContainsFunc(flags.From, isFile) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	s := in.newSession(session.Options{Offline: true})
	s.Progress = nil
	var ids []string
	if repo, err := repository.Open(cmd.Context(), flags, s); err == nil {
		found, _ := repo.Find(cmd.Context(), s)
		if in.onlyReleases {
			found, _ = found.Releases()
		}
		for _, app := range found.Chosen {
			ids = append(ids, app.ID)
		}
	}
	return startingWith(typed, ids)
}

// chartKeys returns the keys of a chart on disk. A Tab downloads nothing.
func (p *plugin) chartKeys(ctx context.Context, path string) []values.Path {
	t := target.Target{Chart: target.Chart{Reference: path}}
	return offer(ctx, p.newSession(session.Options{Offline: true}), t, session.ChartKeys)
}

func (p *plugin) releaseKeys(ctx context.Context, name string) []values.Path {
	return offer(ctx, p.newSession(session.Options{}), target.Target{Name: name}, session.ReleaseKeys)
}

// addCompletions completes keys in --key and the --set flags, from the chart or else the release on the command line.
func (in *input) addCompletions(cmd *cobra.Command) {
	complete := func(suffix string) cobra.CompletionFunc {
		return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			switch {
			case len(args) == 0 || strings.Contains(typed, "="):
				return nil, cobra.ShellCompDirectiveDefault
			case cmd.Name() == "diff" || cmd.Name() == "history":
				return completeKey(in.releaseKeys(cmd.Context(), args[0]), typed, suffix)
			}
			return completeKey(in.chartKeys(cmd.Context(), args[len(args)-1]), typed, suffix)
		}
	}
	cli.Complete(cmd, "key", complete(""))
	for _, flag := range []string{"set", "set-string", "set-json", "set-file", "set-literal"} {
		cli.Complete(cmd, flag, complete("="))
	}
}

// completeKey offers keys one level at a time. A leaf ends in suffix.
func completeKey(keys []values.Path, typed, suffix string) ([]string, cobra.ShellCompDirective) {
	var words []string
	directive := cobra.ShellCompDirectiveNoFileComp
	depth := len(values.ParsePath(typed))
	for _, path := range keys {
		word := path.String() + suffix
		if len(path) > depth {
			word = path[:depth].String() + "."
		}
		if !strings.HasPrefix(word, typed) || hasControl(word) {
			continue
		}
		words = append(words, word)
		if len(path) > depth || suffix != "" {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return slices.Compact(words), directive
}
