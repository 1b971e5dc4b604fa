package cmd

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/shared/values"
)

// completionTime is how long a Tab may wait for the cluster. Completions report no errors: there is nowhere to.
const completionTime = 3 * time.Second

// completeRelease completes a first argument that names a release.
func (p *plugin) completeRelease(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
	defer cancel()
	store, err := release.Open(p.settings, p.engine(ctx), &p.Secrets)
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	refs, _ := store.Latest(ctx, store.Namespace)
	var names []string
	for _, ref := range refs {
		if strings.HasPrefix(ref.Name, typed) {
			names = append(names, ref.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeReleaseAndKey completes RELEASE KEY.
func (p *plugin) completeReleaseAndKey(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return p.completeRelease(cmd, args, typed)
	}
	return p.releaseKeys(cmd.Context(), args[0], typed, "")
}

// completeReleaseAndChart leaves the chart to the shell, which knows the files.
func (p *plugin) completeReleaseAndChart(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return p.completeRelease(cmd, args, typed)
}

// completeKeyAndChart completes KEY CHART. The key comes first, so it is taken from a chart in the current folder.
func (in *input) completeKeyAndChart(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	charts, _ := filepath.Glob("*/Chart.yaml") // the pattern is valid
	tree := map[string]any{}
	for _, file := range append(charts, "Chart.yaml") {
		maps.Copy(tree, in.localValues(cmd.Context(), filepath.Dir(file)))
	}
	return completeKey(tree, typed, "")
}

// localValues returns the defaults of a chart on disk. A Tab downloads nothing.
func (in *input) localValues(ctx context.Context, path string) map[string]any {
	e := in.engine(ctx)
	if chart, err := engine.Load(e, path, path, &in.Files); err == nil {
		if result, err := e.Compute(chart, nil); err == nil {
			return result.Values
		}
	}
	return nil
}

// addCompletions completes keys in --key and the --set flags, from the chart or else the release on the command line.
func (in *input) addCompletions(cmd *cobra.Command) {
	for flag, suffix := range map[string]string{"key": "", "set": "=", "set-string": "=", "set-json": "=", "set-file": "=", "set-literal": "="} {
		// This fails for a command without --key.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 || strings.Contains(typed, "=") {
				return nil, cobra.ShellCompDirectiveDefault
			}
			if cmd.Name() == "diff" {
				return in.releaseKeys(cmd.Context(), args[0], typed, suffix)
			}
			return completeKey(in.localValues(cmd.Context(), args[len(args)-1]), typed, suffix)
		})
	}
}

func (p *plugin) releaseKeys(ctx context.Context, name, typed, suffix string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	if history, err := p.history(ctx, name); err == nil {
		if latest, err := history.Get(ctx, 0); err == nil {
			return completeKey(latest.All, typed, suffix)
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// completeKey offers the keys of a tree one level at a time. A leaf ends in suffix.
func completeKey(tree map[string]any, typed, suffix string) ([]string, cobra.ShellCompDirective) {
	var words []string
	directive := cobra.ShellCompDirectiveNoFileComp
	depth := len(values.ParsePath(typed))
	values.Walk(tree, func(path values.Path, _ any) {
		word := path.String() + suffix
		if len(path) > depth {
			word = path[:depth].String() + "."
		}
		if strings.HasPrefix(word, typed) && !strings.ContainsFunc(word, func(r rune) bool { return r < ' ' }) {
			if words = append(words, word); len(path) > depth || suffix != "" {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
	})
	return slices.Compact(words), directive
}
