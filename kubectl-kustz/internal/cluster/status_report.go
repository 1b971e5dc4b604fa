package cluster

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/output"
)

// List is the apps of a namespace, or of the whole cluster.
type List struct {
	Namespace string    `json:"-" secret:"none"`
	Apps      []Summary `json:"apps"`
}

// Formats lists the ways to print the list.
func (List) Formats() []output.Format[List] {
	return output.OrJSON("table", List.printTable)
}

func (l List) printTable(p *output.Page) {
	switch {
	case len(l.Apps) > 0:
	case l.Namespace == "":
		p.Linef(output.Plain, "There is no app in the cluster.")
		return
	default:
		p.Linef(output.Plain, "There is no app in the namespace %s. -A looks in all namespaces.", l.Namespace)
		return
	}
	table := output.Table{Columns: []output.Column{
		{Title: "NAMESPACE", Optional: true}, {Title: "APP"}, {Title: "ENV", Optional: true},
		{Title: "IMAGE", Elastic: true}, {Title: "READY"}, {Title: "APPLIED"},
		{Title: "NOTE", Elastic: true, Optional: true},
	}}
	for _, app := range l.Apps {
		namespace, isReady := output.Cell{}, output.Cell{Text: "no", Style: output.Red}
		if l.Namespace == "" {
			namespace.Text = app.Namespace
		}
		if app.Ready {
			isReady = output.Cell{Text: "yes", Style: output.Green}
		}
		table.Add(namespace, output.Cell{Text: app.Name}, output.Cell{Text: app.Env},
			output.Cell{Text: app.imageCell()}, isReady, output.Cell{Text: Age(app.LastApply)}, output.Cell{Text: app.Reason})
	}
	p.Table(table)
}

// Age says how long ago a time in RFC 3339 was.
func Age(when string) string {
	applied, err := time.Parse(time.RFC3339, when)
	if err != nil {
		return "unknown"
	}
	return duration.HumanDuration(max(0, time.Since(applied))) + " ago" // the server's clock may be ahead
}

// Next leads to the first app that is not ready.
func (l List) Next(made followup.Call) followup.Step {
	i := slices.IndexFunc(l.Apps, func(app Summary) bool { return !app.Ready })
	if i < 0 {
		return followup.Step{}
	}
	app := l.Apps[i]
	status := made.To("status", app.String()).Without("namespace").With("namespace", app.Namespace)
	return followup.Step{Purpose: "To see what holds an app up", Call: status}
}

// Formats lists the ways to print the status.
func (Status) Formats() []output.Format[Status] {
	return output.OrJSON("text", Status.printText)
}

func (s Status) printText(p *output.Page) {
	for _, o := range s.Objects {
		style := output.Red
		if o.Ready {
			style = output.Green
		}
		if !o.Ready || o.RunsPods {
			p.Prose("  ", output.Cell{Text: o.Object + ": "}, output.Cell{Text: o.Progress, Style: style})
		}
		p.Indent(func() {
			for _, problem := range o.Problems {
				p.Prose("  ", output.Cell{Text: problem})
			}
		})
	}
	verdict := "is ready"
	if !s.Ready {
		verdict = "is not ready"
	}
	if !s.Deployed {
		p.Linef(output.Bold, "%s is not deployed in %s.", s.Installation, s.Namespace)
		return
	}
	p.Linef(output.Bold, "%s in %s %s. %s", s.Installation, s.Namespace, verdict,
		strings.TrimSpace(s.running()+" It was applied "+Age(s.LastApply)+"."))
}

// Next shows the way back from a release that has not got ready.
func (s Status) Next(made followup.Call) followup.Step {
	index, _ := s.History() // one that is damaged leads nowhere
	latest := index.Latest()
	if s.Ready || index.LastGood() == 0 || latest.Status == history.Ready || latest.RollbackTo != 0 {
		return followup.Step{}
	}
	call := made.To("rollback", made.Args...).With("dry-run", "true")
	return followup.Step{Purpose: "To see what going back would change", Call: call}
}

// Absent is the status of an app that is not there.
func Absent(app Installation) Status {
	return Status{Summary: Summary{Installation: app, Reason: "it is not deployed"}, Objects: []ObjectStatus{}}
}
