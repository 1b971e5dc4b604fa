package cli

import (
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/shared/output"
)

type versionReport struct {
	Plugin    string            `json:"-"`
	Modules   []string          `json:"-"`
	Version   string            `json:"version"`
	Libraries map[string]string `json:"libraries"`
}

func (versionReport) Formats() []output.Format[versionReport] {
	return output.OrJSON("text", versionReport.text)
}

func (r versionReport) text(p *output.Page) {
	p.Linef(output.Plain, "%s %s", r.Plugin, r.Version)
	for _, module := range r.Modules {
		p.Linef(output.Faint, "%s %s", module, r.Libraries[module])
	}
}

// AddVersion adds the version command. It also names the given modules, whose versions decide the results.
func (a *App) AddVersion(root *cobra.Command, version string, modules ...string) {
	var format Format
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and that of the libraries that compute the results",
		Example: "  " + root.DisplayName() + " version -o json",
		Args:    Args(0, 0),
		RunE: func(*cobra.Command, []string) error {
			report := versionReport{Plugin: root.DisplayName(), Modules: modules, Version: version}
			report.Libraries = map[string]string{}
			for _, module := range modules {
				report.Libraries[module] = linkedVersion(module)
			}
			return Print(a, format, report)
		},
	}
	OutputFlag[versionReport](cmd, &format)
	root.AddCommand(cmd)
}

// linkedVersion returns the version of a module in this binary, or "" if it is not linked.
func linkedVersion(module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if i := slices.IndexFunc(info.Deps, func(dep *debug.Module) bool { return dep.Path == module }); i >= 0 {
			return info.Deps[i].Version
		}
	}
	return ""
}
