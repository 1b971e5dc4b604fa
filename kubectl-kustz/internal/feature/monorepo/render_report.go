package monorepo

import (
	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// RenderReport is the answer of render for many apps.
type RenderReport struct {
	Stale        bool          `json:"stale"`
	Apps         []RenderedApp `json:"apps"`
	Environments []RenderedEnv `json:"environments"`
	Skipped      []Label       `json:"skipped"`
	Check        bool          `json:"-"`
}

// RenderedApp is the folder of one app in one environment.
type RenderedApp struct {
	Label
	bundle.Report
}

// RenderedEnv is the folder with the kustomization of one environment.
type RenderedEnv struct {
	Env string `json:"env" secret:"none"`
	bundle.Report
}

// Formats lists the ways to print the report.
func (RenderReport) Formats() []output.Format[RenderReport] {
	return output.OrJSON("text", RenderReport.printText)
}

func (r RenderReport) printText(p *output.Page) {
	stale := 0
	printFolder := func(folder bundle.Report, note string) {
		if !folder.Stale {
			return
		}
		stale++
		if r.Check {
			folder.PrintFiles(p)
		} else {
			objectdiff.Heading(p, changeOf(folder), folder.Dir, note)
		}
	}
	for _, app := range r.Apps {
		printFolder(app.Report, "")
	}
	for _, env := range r.Environments {
		printFolder(env.Report, "the list of all apps")
	}
	p.Notes("", SkippedLines(r.Skipped))
	folders := output.Count(len(r.Apps)+len(r.Environments), "folder")
	switch {
	case !r.Stale:
		p.Linef(output.Green, "%s: %s up to date.", describe(r.Apps), folders)
	case r.Check:
		p.Linef(output.Bold, "%s: %d of %s stale; run the same command without --check.", describe(r.Apps), stale, folders)
	default:
		p.Linef(output.Bold, "%s: %d of %s written.", describe(r.Apps), stale, folders)
	}
}

// changeOf calls a folder added if all its files are.
func changeOf(folder bundle.Report) values.ChangeKind {
	for _, file := range folder.Files {
		if file.Change != values.Added {
			return values.Changed
		}
	}
	return values.Added
}
