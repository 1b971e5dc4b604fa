package cli

import (
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/shared/render"
)

type versionReport struct {
	Version   string            `json:"version"`
	Libraries map[string]string `json:"libraries"`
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
			report, out := versionReport{Version: version, Libraries: map[string]string{}}, a.Stdout()
			for _, module := range modules {
				report.Libraries[module] = LinkedVersion(module)
			}
			if format == JSON {
				render.JSON(out, report)
				return out.Err()
			}
			out.Linef(render.Plain, "%s %s", root.DisplayName(), version)
			for _, module := range modules {
				out.Linef(render.Faint, "%s %s", module, report.Libraries[module])
			}
			return out.Err()
		},
	}
	Output(cmd, &format, Text, JSON)
	root.AddCommand(cmd)
}

// LinkedVersion returns the version of a module in this binary, or "" if it is not linked.
func LinkedVersion(module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if i := slices.IndexFunc(info.Deps, func(dep *debug.Module) bool { return dep.Path == module }); i >= 0 {
			return info.Deps[i].Version
		}
	}
	return ""
}
