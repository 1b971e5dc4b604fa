package trace_test

import (
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
)

const app = `name: postgres
service:
  image: postgres:17
  envs:
    secrets: [db]
    pairs: {LEVEL: info, API_TOKEN: abc}
secrets: {literals: [{name: db, pairs: {LEVEL: postgres}}]}
configmaps: {files: [{name: c, files: [notes]}]}
`

func TestRows(t *testing.T) {
	p, secrets := apptest.Load(t, apptest.Files{"kustz.yml": app, "notes": "a\nb\n"},
		"service.envs.pairs.API_TOKEN=null")
	for key, want := range map[string]string{
		"name":                         "postgres kustz.yml:1",
		"service.image":                "postgres:17 kustz.yml:3",
		"secret.db.LEVEL":              "<masked> kustz.yml:7",
		"env.postgres.LEVEL":           "info kustz.yml:6 secret.db.LEVEL: <masked> (kustz.yml:7)",
		"configmap.c.notes":            "[2 lines] notes",
		"service.envs.secrets":         "[db] kustz.yml:5",
		"service.envs.pairs.API_TOKEN": "(deleted) --set service.envs.pairs.API_TOKEN <masked> (kustz.yml:6)",
	} {
		table := apptest.Print(t, secrets, trace.NewReport(trace.Keys(p), []string{key}, false))
		_, row, _ := strings.Cut(table, "\n"+key)
		if got := strings.Join(strings.Fields(row), " "); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}
