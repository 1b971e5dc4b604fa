package cmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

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
	return p.releaseKeys(cmd.Context(), args[0], typed)
}

func (p *plugin) releaseKeys(ctx context.Context, name, typed string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	if history, err := p.history(ctx, name); err == nil {
		if latest, err := history.Get(ctx, 0); err == nil {
			return completeKey(latest.All, typed, "")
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
