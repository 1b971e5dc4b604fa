// Package diag holds errors and findings as data: what is wrong, where, and how to fix it.
// Source excerpts, colour and masking are added when they are printed.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
)

// Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// RuleSyntax marks a file that could not be parsed, so that its secrets are not known.
const RuleSyntax = "syntax"

// Rule is one kind of finding.
type Rule struct{ Name, Finds string }

// Finding is one problem. A *Finding is an error.
type Finding struct {
	Rule     string    `json:"rule" secret:"none"`
	Severity Severity  `json:"severity"`
	Key      string    `json:"key" secret:"key"`
	Message  string    `json:"message"`
	Hint     string    `json:"hint"`
	Origin   Origin    `json:"origin"`
	Related  []Related `json:"related,omitempty"`
	// Apps are the IDs of the apps in a repository that it concerns.
	Apps []string `json:"apps,omitempty" secret:"none"`
	// AcceptedBy names the flag or the comment by which the user has accepted it.
	AcceptedBy string `json:"acceptedBy,omitempty"`
	// Excerpt is the line at Origin. The redactor adds it, if the line may be shown.
	Excerpt *Excerpt `json:"-" secret:"none"`
}

// Excerpt is a source line, cut in two where a finding points.
type Excerpt struct{ Before, After string }

// Related is another place that takes part in a finding.
type Related struct {
	Message string `json:"message"`
	Origin  Origin `json:"origin"`
}

// Errorf makes an error at a place. The zero Origin stands for no place.
func Errorf(at Origin, format string, args ...any) *Finding {
	return &Finding{Severity: Error, Origin: at, Message: fmt.Sprintf(format, args...)}
}

// Warnf makes a warning at a place.
func Warnf(at Origin, format string, args ...any) *Finding {
	return &Finding{Severity: Warning, Origin: at, Message: fmt.Sprintf(format, args...)}
}

// Infof makes a note at a place.
func Infof(at Origin, format string, args ...any) *Finding {
	return &Finding{Severity: Info, Origin: at, Message: fmt.Sprintf(format, args...)}
}

// Fix says what the user should do.
func (f *Finding) Fix(format string, args ...any) *Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// Under names the rule that was broken and the key that broke it.
func (f *Finding) Under(rule, key string) *Finding {
	f.Rule, f.Key = rule, key
	return f
}

// See adds a related place.
func (f *Finding) See(at Origin, message string) *Finding {
	f.Related = append(f.Related, Related{Message: message, Origin: at})
	return f
}

func (f *Finding) Error() string {
	if f.Origin.Source == "" {
		return f.Message
	}
	return f.Origin.Position() + ": " + f.Message
}

// List gathers the findings of a run, so that the user gets them all at once.
type List []*Finding

// From returns the findings in err. An error of another type becomes one finding with no place.
func From(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all List
		for _, part := range joined.Unwrap() {
			all.Add(part)
		}
		return all
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if finding, ok := errors.AsType[*Finding](err); ok {
		return List{finding}
	}
	return List{Errorf(Origin{}, "%v", err)}
}

// NamedAt moves the errors about a whole file, such as a missing one, to the line that names the file.
// It returns copies, since others may name the same file.
func NamedAt(declared Origin, err error) error {
	findings := From(err).Edited(func(f *Finding) {
		if declared.Source != "" && f.Origin.Line == 0 {
			f.Message, f.Origin = f.Error(), declared
		}
	})
	return findings.Err()
}

// Add appends the findings in err, which may be nil.
func (l *List) Add(err error) { *l = append(*l, From(err)...) }

// Count is the number of findings of one severity.
func (l List) Count(severity Severity) int {
	return lists.Count(l, func(f *Finding) bool { return f.Severity == severity })
}

// Errors leaves out the warnings and the notes.
func (l List) Errors() List {
	return lists.Filter(l, func(f *Finding) bool { return f.Severity == Error })
}

// Edited returns a copy of each finding, as edit leaves it.
func (l List) Edited(edit func(*Finding)) List {
	return lists.Map(l, func(f *Finding) *Finding {
		copied := *f
		edit(&copied)
		return &copied
	})
}

// Copy returns findings that may be changed.
func (l List) Copy() List { return l.Edited(func(f *Finding) { f.Related = slices.Clone(f.Related) }) }

// CopyError is Copy for an error that several callers share, each of which may move its lines.
func CopyError(err error) error { return From(err).Copy().Err() }

// Err returns the whole list if it holds an error, and otherwise nil.
func (l List) Err() error {
	if l.Count(Error) == 0 {
		return nil
	}
	return l
}

// Sorted returns a copy in file and line order, without repeats. It is never nil.
func (l List) Sorted() List {
	order := func(a, b *Finding) int {
		return cmp.Or(
			cmp.Compare(a.Origin.Source, b.Origin.Source),
			cmp.Compare(a.Origin.Line, b.Origin.Line),
			cmp.Compare(a.Origin.Column, b.Origin.Column),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Key, b.Key),
			cmp.Compare(a.Message, b.Message),
		)
	}
	sorted := append(List{}, l...)
	slices.SortStableFunc(sorted, order)
	return slices.CompactFunc(sorted, func(a, b *Finding) bool { return order(a, b) == 0 })
}

func (l List) Error() string { return strings.Join(lists.Map(l, (*Finding).Error), "\n") }
