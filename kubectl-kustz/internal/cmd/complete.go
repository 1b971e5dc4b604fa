package cmd

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
)

// offer completes with those of the words that start as the typed one does.
func offer(typed string, words []string) ([]string, cobra.ShellCompDirective) {
	fits := func(word string) bool { return strings.HasPrefix(word, typed) }
	return lists.Filter(lists.Unique(words), fits), cobra.ShellCompDirectiveNoFileComp
}

func (c *config) completeEnv(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	files := workspaceOf(c.app)
	envs := monorepo.Gather(files, c.scope()).Environments(files)
	return offer(typed, envs)
}

// completeRoot offers the folders of the apps, and those above them. Outside the current folder the shell takes over.
func (c *config) completeRoot(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var folders []string
	for _, config := range monorepo.Find(workspaceOf(c.app), ".").Configs {
		for dir := filepath.Dir(config); dir != "."; dir = filepath.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	if offered, directive := offer(typed, folders); offered != nil {
		return offered, directive
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// completeSet offers the format's fields, and the app's own variables, labels and named entries.
func (c *config) completeSet(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	keys := spec.Keys()
	for _, key := range c.tracedKeys(cmd.Context()) {
		if key.IsField() {
			keys = append(keys, key.Key.Key)
		}
	}
	offered, directive := offer(typed, lists.Map(keys, func(key string) string { return key + "=" }))
	return offered, directive | cobra.ShellCompDirectiveNoSpace
}

func (c *config) completeKey(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	keys := lists.Map(c.tracedKeys(cmd.Context()), func(key trace.Key) string { return key.Key.Key })
	return offer(typed, keys)
}

// tracedKeys is empty for an app with errors, which a completion has no place to show.
func (c *config) tracedKeys(ctx context.Context) []trace.Key {
	if p, err := c.load(ctx); err == nil && p.Findings.Err() == nil {
		return trace.Keys(p)
	}
	return nil
}
