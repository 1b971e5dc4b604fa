package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
)

func TestAChangeOnlyAddsToItsReview(t *testing.T) {
	type list = []string
	type settings = config.Config
	for name, c := range map[string]struct {
		base, change, want settings
		refused            string
	}{
		"adds an app":     {settings{Apps: list{"a"}}, settings{Apps: list{"a", "b"}}, settings{Apps: list{"a", "b"}}, ""},
		"widens to all":   {settings{From: list{"a"}}, settings{}, settings{}, ""},
		"swaps a path":    {settings{From: list{"a"}}, settings{From: list{"b"}}, settings{From: list{"a", "b"}}, "leaves out the paths a"},
		"enables a rule":  {settings{Lint: config.Lint{Disable: list{"a"}}}, settings{}, settings{}, ""},
		"disables a rule": {settings{}, settings{Lint: config.Lint{Disable: list{"a"}}}, settings{}, "disables a"},
		"fails sooner":    {settings{Lint: config.Lint{FailOn: "never"}}, settings{}, settings{}, ""},
		"excludes more":   {settings{Exclude: list{"a"}}, settings{Exclude: list{"a", "b"}}, settings{Exclude: list{"a"}}, "excludes b"},
		"excludes less":   {settings{Exclude: list{"a"}}, settings{}, settings{}, ""},
		"swaps a cluster": {
			settings{Clusters: []config.Cluster{{Name: "a"}, {Name: "b"}}},
			settings{Clusters: []config.Cluster{{Name: "b", Labels: map[string]string{"env": "dev"}}, {Name: "c"}}},
			settings{Clusters: []config.Cluster{{Name: "a"}, {Name: "b"}, {Name: "c", IsProposed: true}}},
			"alters or removes the clusters a, b",
		},
		"renders otherwise": {
			settings{KubeVersion: "1.34", Charts: list{"a"}},
			settings{
				KubeVersion: "1.20", Charts: list{"a", "b"}, APIVersions: list{"x/v1"}, HelmMajor: 4, Offline: true,
				Vars: map[string]string{"A": "a"}, RepoURLs: list{"https://example.com/a"},
			},
			settings{KubeVersion: "1.34", Charts: list{"a"}},
			"alters apiVersions, charts, helmMajor, kubeVersion, offline, repoURLs, vars",
		},
		"fails later": {
			settings{Lint: config.Lint{FailOn: "info"}}, settings{}, settings{Lint: config.Lint{FailOn: "info"}}, "sets failOn to warning",
		},
	} {
		got, refused := config.ForReview(&c.base, &c.change)
		diff := cmp.Diff(&c.want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(settings{}))
		if diff != "" || strings.Join(refused, "; ") != c.refused {
			t.Errorf("%s: refused %q, and (-want +got):\n%s", name, refused, diff)
		}
	}
}
