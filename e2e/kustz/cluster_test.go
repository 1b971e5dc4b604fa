package kustz

import (
	"testing"

	"kustz-valtrace/internal/testenv"
)

// TestCluster shares one API server among all that needs one. Each part keeps to namespaces of its own.
func TestCluster(t *testing.T) {
	cluster := testenv.StartCluster(t)
	for name, test := range map[string]func(*testing.T, *testenv.Sandbox){
		"cases":     casesAreAccepted,
		"asks":      terminalAsksBeforeOverwriting,
		"at-once":   concurrentAppliesLoseNoEntry,
		"overtaken": pruneLosesNoEntryOfAnotherApply,
		"cut-short": interruptedDeleteIsFinished,
		"flaky":     passingErrorsAreOutlasted,
		"unlisted":  failedListKeepsConfig,
		"outage":    interruptedApplyIsFinished,
		"restart":   interruptedRestartIsFinished,
		"needs":     appsAreAppliedInOrder,
		"product":   productIsDeployedTwice,
		"random":    acceptedAppsSurviveTheCluster,
		"monorepo":  monorepoGuideIsTrue,
		"next":      nextCommandsRun,
		"secrets":   noClusterReportShowsASecret,
		"sops":      encryptedSecretsAreApplied,
		"scripts":   func(t *testing.T, s *testenv.Sandbox) { s.Scripts(t, "testdata/cluster") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.Setenv("KUBECONFIG", cluster.Kubeconfig)
			test(t, s)
		})
	}
}
