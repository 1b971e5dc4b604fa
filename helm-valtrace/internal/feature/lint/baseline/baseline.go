// Package baseline records the findings that a repository has today, so that lint can fail only on new ones.
//
// A finding is known by its rule, its file and its key. Its line would move with any edit, and its message may
// quote a value.
package baseline

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Version is that of the file's format.
const Version = 1

// Baseline is the content of the file.
type Baseline struct {
	Version  int     `json:"version"`
	Findings []Entry `json:"findings"`
}

// Entry stands for Count findings that are alike.
type Entry struct {
	Identity
	Count int `json:"count"`
}

// Identity is what a finding is known by.
type Identity struct {
	File string `json:"file"`
	Key  string `json:"key"`
	Rule string `json:"rule"`
}

func identify(f *diag.Finding) Identity {
	return Identity{File: f.Origin.Source, Key: f.Key, Rule: f.Rule}
}

// Of records findings.
func Of(findings diag.List) Baseline {
	counts := map[Identity]int{}
	for _, finding := range findings {
		counts[identify(finding)]++
	}
	order := func(a, b Identity) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Rule, b.Rule))
	}
	b := Baseline{Version: Version, Findings: []Entry{}}
	for _, identity := range slices.SortedFunc(maps.Keys(counts), order) {
		b.Findings = append(b.Findings, Entry{identity, counts[identity]})
	}
	return b
}

// Parse reads the file.
func Parse(file *source.File) (Baseline, error) {
	var b Baseline
	// The library's error may quote the file, which is not known to be a baseline.
	if json.Unmarshal([]byte(file.Text()), &b) != nil || b.Version == 0 {
		return b, diag.Errorf(diag.InFile(file.Name), "this is not a baseline, or a merge has broken it").
			Fix("write it anew with --write-baseline")
	}
	if b.Version != Version {
		const message = "this release of valtrace reads baselines of version %d, and this is %d"
		return b, diag.Errorf(diag.InFile(file.Name), message, Version, b.Version).Fix("upgrade valtrace")
	}
	return b, nil
}

// Resembles reports whether a file is empty or a baseline, even one that a merge has broken.
func Resembles(file *source.File) bool {
	text := file.Text()
	return strings.TrimSpace(text) == "" || strings.Contains(text, `"version"`) && strings.Contains(text, `"findings"`)
}

// Data is the content of the file.
func (b Baseline) Data() ([]byte, error) {
	data, err := json.MarshalIndent(b, "", "  ")
	return append(data, '\n'), err
}

// Subtract returns the findings that the baseline does not hold. Where there are more alike than it counts,
// it cannot tell which are new, and returns them all.
func (b Baseline) Subtract(findings diag.List) diag.List {
	spare := map[Identity]int{}
	for _, entry := range b.Findings {
		spare[entry.Identity] += entry.Count
	}
	for _, finding := range findings {
		spare[identify(finding)]--
	}
	return slices.DeleteFunc(append(diag.List{}, findings...), func(f *diag.Finding) bool {
		return spare[identify(f)] >= 0
	})
}
