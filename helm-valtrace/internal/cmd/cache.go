package cmd

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/helmpath"

	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/cache"
	"kustz-valtrace/shared/workspace"
)

// cached lets commands that only read answer from the cache, as long as nothing has changed that they have read.
func (p *plugin) cached(root *cobra.Command, version string, names ...string) {
	for _, command := range root.Commands() {
		if !slices.Contains(names, command.Name()) {
			continue
		}
		run := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			dir := helmpath.CachePath("valtrace", "results")
			if p.noCache || p.Secrets.Show || p.settings.Debug || liesInRepository(cmd, dir) {
				return run(cmd, args)
			}
			p.cache = cache.Open(dir, version, cache.DefaultLimit)
			if p.cache == nil || givenAny(cmd, "check-helm", "write-baseline") {
				return run(cmd, args)
			}
			return p.answerOnce(cmd.Context(), p.questionOf(cmd, args), func() error { return run(cmd, args) })
		}
	}
}

// answerOnce keeps two entries: what a question has looked up, and its transcript under the answers to that.
func (p *plugin) answerOnce(ctx context.Context, question cache.Key, run func() error) error {
	if lookups, found := cache.Get[[]workspace.Lookup](p.cache, question); found {
		_, answers, isWhole := workspace.Repeat(ctx, lookups).Sum()
		transcript, found := cache.Get[cli.Transcript](p.cache, cache.KeyOf(question.String(), answers))
		if found && isWhole {
			return p.Replay(transcript)
		}
	}
	p.journal = &workspace.Journal{}
	transcript, err := p.Record(run)
	if lookups, answers, isWhole := p.journal.Sum(); transcript != nil && isWhole && ctx.Err() == nil {
		cache.Put(p.cache, cache.KeyOf(question.String(), answers), *transcript)
		cache.Put(p.cache, question, lookups)
	}
	return err
}

// questionOf is all that a run is given, apart from the files.
func (p *plugin) questionOf(cmd *cobra.Command, args []string) cache.Key {
	here, _ := os.Getwd() // without it, no file can be read either
	given := []string{cmd.Name(), here, p.Screen(), p.settings.Namespace(), host.Launcher().Version(cmd.Context())}
	cmd.Flags().Visit(func(flag *pflag.Flag) { given = append(given, flag.Name, flag.Value.String()) })
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "_" || name == "OLDPWD" // the shell changes them by itself
	})
	slices.Sort(environment) // Helm passes its own on in any order
	return cache.KeyOf(slices.Concat(given, []string{"--"}, args, []string{"--"}, environment)...)
}

// liesInRepository spots a folder into which a change could commit an entry of its own.
func liesInRepository(cmd *cobra.Command, dir string) bool {
	var flags repository.Flags
	flags.Root, _ = cmd.Flags().GetString("root") // each of these commands has both
	flags.From, _ = cmd.Flags().GetStringArray("from")
	// Asking git for the root would take a tenth of a cached answer's time.
	mayLie := flags.Root != "" || workspace.IsInRepository(dir) || liesIn(".", dir)
	return mayLie && liesIn(flags.Dir(cmd.Context()), dir)
}

func liesIn(folder, dir string) bool {
	root, err := os.Stat(folder)
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			return true
		}
	}
	return false
}

// typedInput is standard input, which no later run can check.
type typedInput struct {
	io.Reader
	journal *workspace.Journal
}

func (t typedInput) Read(into []byte) (int, error) {
	t.journal.Abandon()
	return t.Reader.Read(into)
}
