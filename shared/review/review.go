// Package review is the report of what a change does to a set of apps, and its writers: text, Markdown, GitHub
// annotations and HTML. The report holds every changed field, and the writers decide what to fold into a count.
package review

import (
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Report compares the apps of a base, such as a git revision or an older chart, with those of today.
type Report struct {
	// Base names what was compared with. An origin in a file of a git revision is named BASE:FILE, as git spells it.
	Base string `json:"base"`
	// Unchecked are the changed files that feed something which could not be computed. Each has a finding too.
	Unchecked []Unchecked `json:"unchecked"`
	// Unused counts the changed files that feed nothing, such as a README.
	Unused int `json:"unusedFiles"`
	// Apps are those that the change touches. The others are counted in Untouched.
	Apps      []App `json:"apps"`
	Untouched int   `json:"untouched"`
	// Images is filled when the report is redacted.
	Images []Image `json:"images"`
	// Findings are those that belong to no app, such as a file that cannot be read.
	Findings diag.List `json:"findings"`
	// Accepted are the findings, of the apps too, that the user has accepted. They fail nothing. Accept fills it.
	Accepted diag.List `json:"accepted"`
	Notes    []string  `json:"notes"`

	// All makes the writers list each app by itself, and count nothing. The command's flag for it is --all.
	All bool `json:"-"`
	// Plugin is what users type to run it, such as "helm valtrace".
	Plugin string `json:"-" secret:"none"`
	// Pages are those of its files on the web, by their names in the report. Link fills it.
	Pages map[string]workspace.Permalink `json:"-" secret:"none"`
}

// App is what the change does to one release, or to one app in one environment.
type App struct {
	ID     string            `json:"id" secret:"none"`
	Change values.ChangeKind `json:"change"`
	// Replaces is the ID that the app had in the base, if it was renamed.
	Replaces string `json:"replaces,omitempty" secret:"none"`
	// Upgrade is set when the app moves to another chart, or to another version of it.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Failed says that a side could not be rendered, so that the objects are not known. A finding says why.
	Failed bool `json:"failed,omitempty"`
	// BaseFailed says that this is the old side alone, which the change may be there to mend.
	BaseFailed bool `json:"baseFailed,omitempty"`

	Changes     []Value             `json:"changes"`
	Objects     []objectdiff.Object `json:"objects"`
	Ineffective []Ineffective       `json:"ineffective"`
	Renamed     []Renamed           `json:"renamed"`
	// Findings are the risks, and the lint findings that are new. Writers keep their order, with notes last.
	Findings diag.List `json:"findings"`
	Notes    []string  `json:"notes,omitempty"`

	// Unchecked is what its comparison could not see, for the list of the Report.
	Unchecked []Unchecked `json:"-"`
	// Sweeps are its Namespaces and CRDs that go, for the other apps of its cluster.
	Sweeps []deploy.Sweep `json:"-" secret:"none"`
	// Sources is filled when the app is redacted, from the files that the redactor knows.
	Sources []SourceLine `json:"-"`
}

// Upgrade names the chart of each side, as in argo-cd-5.51.0.
type Upgrade struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Value is one value that differs.
type Value struct {
	values.Change
	// Cause takes the words of valtrace's history, such as "user" and ByDefault.
	Cause string `json:"cause" secret:"none"`
	// Origin is the place of the new value, where that is known.
	Origin *diag.Origin `json:"origin,omitempty"`
	// Matters is set for a default without whose change the chart renders otherwise.
	Matters bool `json:"-"`
}

// ByDefault is the cause of a value whose default changed in the chart.
const ByDefault = "chart-default"

// Ineffective is an edited line that changes nothing in this app.
type Ineffective struct {
	Key    string      `json:"key" secret:"key"`
	Origin diag.Origin `json:"origin"`
	// Reason completes a sentence that starts with the key, as in "is overridden at prod.yaml:7".
	Reason string `json:"reason"`
	// IsUnread says that the app has not read the file, so its secrets are not known and no line is quoted.
	IsUnread bool `json:"-"`
}

// Renamed is a key of the user's that the new chart knows under another name.
// The writers leave it to the finding about that key to say so.
type Renamed struct {
	From string `json:"from" secret:"key"`
	To   string `json:"to" secret:"key"`
}

// SourceLine is one masked line of a file, at a cause or near it.
type SourceLine struct {
	Origin diag.Origin
	Text   string `secret:"none"`
}

// FindingRules lists what every review looks for: the risks, and the files that it cannot check.
func FindingRules() []diag.Rule {
	return append(risk.Rules(), diag.Rule{Name: RuleNotChecked, Finds: "A change whose effect could not be computed"})
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "text", Print: Report.Text},
		output.JSONFormat[Report](),
		{Name: "markdown", Print: Report.Markdown},
		{Name: "github", Print: Report.GitHub},
		{Name: "html", Print: Report.HTML},
	}
}
