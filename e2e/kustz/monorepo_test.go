package kustz

import (
	"testing"

	"kustz-valtrace/internal/testenv"
)

func monorepoGuideIsTrue(t *testing.T, s *testenv.Sandbox) {
	s.CopyIn(testenv.Path("examples", "kustz", "monorepo"), ".")
	s.Docs(t, testenv.Path("docs", "guides", "monorepo.md"), s.Dir)
}
