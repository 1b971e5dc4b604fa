package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

func addLiveFlags(cmd *cobra.Command, options *session.Live) {
	flags := cmd.Flags()
	flags.BoolVar(&options.Read, "live", false, "read the live objects, and name each field that was changed by hand")
	flags.StringArrayVar(&options.Ignored, "ignore-manager", nil,
		"with --live, treat the field managers that match this `GLOB` as controllers")
}

func validateLive(cmd *cobra.Command, options session.Live) error {
	if len(options.Ignored) > 0 && !options.Read {
		return misuse(cmd, "--ignore-manager needs --live")
	}
	return nil
}

// unread keeps a gate from passing on objects that it has not seen. drift may be nil.
func unread(drift *live.Drift) error {
	if drift == nil || len(drift.Unread) == 0 {
		return nil
	}
	return diag.Errorf(diag.Origin{}, "%s could not be read", output.Count(len(drift.Unread), "live object")).
		Fix("--live needs the right to get each object of the release")
}
