package change

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

func TestWhenTheAppsAreFoundOnce(t *testing.T) {
	repo := txtar.Parse([]byte(testenv.ReadFile(t, testenv.Path("e2e", "valtrace", "testdata", "overlays.txtar"))))
	for _, test := range []struct {
		change  string
		isOnce  bool
		touched string
	}{
		{"echo >>README.md", true, ""},
		{"echo text >base/new.md", true, ""},
		{"echo 'replicas: 3' >values/web.yaml", true, "east/web-east west/web-west"},
		{"echo 'namePrefix: a-' >>overlays/prod/kustomization.yaml", true, "prod"},
		{"echo '  paused: true' >>base/api.yaml", true, "prod staging"},
		{"echo >>plain/quota.yaml", true, "plain"},
		{"echo >>alone/page.md", true, "alone"},
		{"echo 'bases: [../../alone]' >>overlays/staging/kustomization.yaml", false, "alone staging"},
		{"echo '# x' >>apps/plain.yaml", false, ""},
		{"rm plain/quota.yaml", false, "plain"},
		{"echo v2 >root/tags/east", false, "east east/web-east"},
		{"echo '# {{ 1 }}' >>root/tags/east", false, "east west"},
		{"echo '# {{ .Release.IsUpgrade }}' >>root/templates/app.yaml; git commit -qam x; echo v2 >root/tags/east", false,
			"east east/web-east west"},
	} {
		t.Run(test.change, func(t *testing.T) {
			s := testenv.NewSandbox(t)
			for _, file := range repo.Files {
				s.Write(file.Name, string(file.Data))
			}
			s.CommitAll()
			s.Run("sh", "-ec", "git config user.name t; git config user.email t@example.com; "+test.change)
			run := &session.Session{Workspace: workspace.Current(), Settings: helmcli.New()}
			run.Offline = true
			opened, err := repository.Open(t.Context(), repository.Flags{Root: s.Dir}, run)
			testenv.Check(t, err)
			c, err := OfRepository(t.Context(), Base{Ref: "HEAD"}, run, Repository{Repository: opened, Options: run.Options})
			testenv.Check(t, err)
			defer c.Close()
			plain := lists.Find(c.Pairs, func(p Pair) bool { return p.ID() == "plain" })
			touched := strings.Join(lists.Map(c.touched(func(*Pair) bool { return true }), func(p Pair) string { return p.ID() }), " ")
			if isOnce := plain.From.Deploy == plain.To.Deploy; isOnce != test.isOnce || touched != test.touched {
				t.Errorf("found once: %v; touched: %s", isOnce, touched)
			}
		})
	}
}
