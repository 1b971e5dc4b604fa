package cmd

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
)

func startingWith(prefix string, words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !strings.HasPrefix(word, prefix) })
}

func (c *config) completeEnv(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	files := workspaceOf(c.app)
	envs := monorepo.Gather(files, c.scope()).Environments(files)
	return startingWith(typed, envs), cobra.ShellCompDirectiveNoFileComp
}

// completeRoot offers the folders of the apps, and those above them. Outside the current folder the shell takes over.
func (c *config) completeRoot(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var folders []string
	for _, config := range monorepo.Find(workspaceOf(c.app), ".").Configs {
		for dir := filepath.Dir(config); dir != "."; dir = filepath.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	if folders = startingWith(typed, folders); len(folders) == 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return folders, cobra.ShellCompDirectiveNoFileComp
}

// completeSet offers the format's fields, and the app's own variables, labels and named entries.
func (c *config) completeSet(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	keys := spec.Keys()
	for _, key := range c.tracedKeys(cmd.Context()) {
		if key.IsField() {
			keys = append(keys, key.Key.Key)
		}
	}
	for i := range keys {
		keys[i] += "="
	}
	return startingWith(typed, keys), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func (c *config) completeKey(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	keys := lists.Map(c.tracedKeys(cmd.Context()), func(key trace.Key) string { return key.Key.Key })
	return startingWith(typed, keys), cobra.ShellCompDirectiveNoFileComp
}

// tracedKeys is empty for an app with errors, which a completion has no place to show.
func (c *config) tracedKeys(ctx context.Context) []trace.Key {
	if p, err := c.load(ctx); err == nil && p.Findings.Err() == nil {
		return trace.Keys(p)
	}
	return nil
}
