package cmd

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/layer"
	"kustz-valtrace/helm-valtrace/internal/lint"
	"kustz-valtrace/helm-valtrace/internal/tidy"
	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/secret"
)

type tidyOptions struct {
	*input
	rendering        *rendering
	format           cli.Format
	envs             []string
	write, dropNulls bool
}

type tidyReport struct {
	Helm      helmReport   `json:"helm"`
	Removable []tidy.Entry `json:"removable"`
	Kept      []tidy.Entry `json:"kept"`
	Written   []string     `json:"written"`
}

func (p *plugin) tidyCommand() *cobra.Command {
	var o tidyOptions
	cmd := &cobra.Command{
		Use:   "tidy CHART",
		Short: "Find the lines of your values files that can go",
		Long: "Find the lines of your values files that can go.\n\n" +
			"It first proves that the values stay the same. By default only what repeats the\n" +
			"layer beneath it goes. Name every use of the files with --env, and what always\nloses goes too.",
		Example: `  helm valtrace tidy ./platform -f base.yaml -f prod.yaml
  helm valtrace tidy ./platform -f base.yaml --env staging=staging.yaml --env prod=prod.yaml --write`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVar(&o.write, "write", false, "remove the lines from the files")
	cmd.Flags().BoolVar(&o.dropNulls, "drop-nulls", false, "also remove nulls copied from the chart, where the manifests stay the same")
	addEnvFlag(cmd, &o.envs)
	o.rendering = p.newRendering(cmd)
	cli.Output(cmd, &o.format, cli.Diff, cli.JSON)
	o.input = p.newInput(cmd)
	return cmd
}

func (o *tidyOptions) find(ctx context.Context, reference string) (*tidy.Result, error) {
	environments, err := o.environments(o.envs)
	if err != nil {
		return nil, err
	}
	if len(environments)+len(o.layers.Files) == 0 {
		return nil, diag.Errorf(diag.Origin{}, "there is no values file to tidy").Fix("name one with -f or --env")
	}
	chart, _, err := o.load(ctx, reference)
	if err != nil {
		return nil, err
	}
	in := tidy.Input{Chart: chart, Complete: len(environments) > 0,
		Pinned: func(at diag.Origin, reason tidy.Reason) bool { return lint.Ignored(&o.Files, at, string(reason)) },
		Read: func(flags layer.Flags, edited map[string][]byte) (*layer.Stack, error) {
			reader := o.reader()
			if edited != nil {
				reader.Files, reader.Secrets = o.Files.With(edited), &secret.Masker{Off: true} // there is nothing new to learn
			}
			return reader.Read(chart.Engine, flags)
		}}
	for _, environment := range environments {
		in.Stacks = append(in.Stacks, environment.layers)
	}
	if !in.Complete {
		in.Stacks = []layer.Flags{o.layers}
	}
	if o.dropNulls {
		in.Render = new(o.rendering.options(defaultName))
	}
	defer o.Stderr().Progress("Proving that the values stay the same")()
	return tidy.Run(in)
}

func (o *tidyOptions) run(ctx context.Context, reference string) error {
	result, err := o.find(ctx, reference)
	if err != nil {
		return err
	}
	report, out := tidyReport{Helm: describe(o.engine(ctx)), Removable: result.Removable, Kept: result.Kept, Written: []string{}}, o.Stdout()
	if o.write {
		if report.Written, err = writeEdits(result.Edits); err != nil {
			return err
		}
	}
	if o.format == cli.JSON {
		render.JSON(out, report)
		return out.Err()
	}
	for _, edit := range result.Edits {
		out.Deletions(edit.File, edit.Gone)
	}
	o.printSummary(out, report)
	return out.Err()
}

func writeEdits(edits []*tidy.Edit) ([]string, error) {
	names, files := []string{}, []atomicfile.File{}
	for _, edit := range edits {
		name := edit.File.Name
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return nil, diag.Errorf(diag.InFile(name), "this is not a file on disk, so nothing was written").Fix("save it to a file first, or leave out --write")
		}
		if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, edit.File.Data) {
			return nil, diag.Errorf(diag.InFile(name), "the file has changed since it was read, so nothing was written").Fix("run tidy again")
		}
		names, files = append(names, name), append(files, atomicfile.File{Path: name, Data: edit.Data()})
	}
	return names, atomicfile.Write(files...)
}

func (o *tidyOptions) printSummary(out *render.Printer, report tidyReport) {
	headings := map[tidy.Reason]string{
		tidy.CopiedNull: "Kept, because a copied null deletes its key:",
		tidy.KeepsNulls: "Kept, because Helm 4 drops a subchart's own nulls unless you give it a key:",
		tidy.Entangled:  "Kept, because a comment, a line or a value that stays would change:",
	}
	for _, reason := range slices.Sorted(maps.Keys(headings)) {
		kept := slices.DeleteFunc(slices.Clone(report.Kept), func(e tidy.Entry) bool { return e.Reason != reason })
		if len(kept) > 0 {
			out.Linef(render.Yellow, "%s", headings[reason])
		}
		for _, entry := range kept {
			out.Linef(render.Plain, "  %s  %s", entry.Origin, entry.Key)
		}
	}
	if !o.dropNulls && slices.ContainsFunc(report.Kept, func(e tidy.Entry) bool { return e.Reason != tidy.Entangled }) {
		out.Linef(render.Faint, "--drop-nulls removes those that change no manifest.")
	}
	switch count := render.Count(len(report.Removable), "key"); {
	case len(report.Removable) == 0:
		out.Linef(render.Plain, "No line can go.")
	case o.write:
		out.Linef(render.Green, "Removed %s from %s.", count, render.Count(len(report.Written), "file"))
	default:
		out.Linef(render.Plain, "%s can go; run again with --write.", count)
	}
}
