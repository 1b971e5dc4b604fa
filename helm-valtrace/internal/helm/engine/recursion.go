package engine

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/values"
)

// callsOn matches text that, given to tpl, can start another template.
var callsOn = regexp.MustCompile(`(?s)\{\{.*\b(tpl|template|include)\b`)

// checkRecursion keeps from Helm's engine a tpl that calls itself, on which that runs out of memory.
// It costs a quick render, which is spent only on values and files that hold such a call.
func (r renderer) checkRecursion(result *Result) error {
	isSuspect := slices.ContainsFunc(r.chart.All(), func(chart *Chart) bool {
		return slices.ContainsFunc(chart.Files, func(file *File) bool { return callsOn.Match(file.Data) })
	})
	values.EachText(result.Values, func(text string) {
		isSuspect = isSuspect || strings.Contains(text, "{{") && callsOn.MatchString(text)
	})
	if !isSuspect {
		return nil
	}
	try := r.own
	if try == nil {
		try = func() error { return r.try(result) }
	}
	if err := try(); errors.Is(err, replay.ErrEndless) {
		return err
	}
	return nil
}

func (r renderer) try(result *Result) error {
	copied := *result
	copied.Values = values.Clone(result.Values) // templates may change them
	program, dot, err := r.mount(&copied)
	if err != nil {
		return err
	}
	return program.Run(dot, r.options.mode(FirstSeed)).Err
}
