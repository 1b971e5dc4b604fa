package oracles_test

import (
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestDocsFlux(t *testing.T) {
	s := newUser(t)
	s.CopyIn(testenv.Path("examples", "flux"), ".")
	s.Docs(t, testenv.Path("docs", "reference", "flux.md"), s.Dir)
}
