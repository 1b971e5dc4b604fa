package repository

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/target"
)

func TestChoosingApps(t *testing.T) {
	all := []target.Target{{ID: "dev/shop", Name: "shop"}, {ID: "prod/shop", Name: "shop"}, {ID: "web", Name: "a"}, {ID: "x", Name: "web"}}
	for globs, want := range map[string]string{
		"":            "[dev/shop prod/shop web x]",
		"shop":        "[dev/shop prod/shop]",
		"*shop":       "[dev/shop prod/shop]",
		"prod/* ?":    "[prod/shop web x]",
		"web":         "[web]",
		"shop shopp":  "--app shopp matches no app",
		"prod/shop[x": "matches no app",
	} {
		apps, err := Apps{}.choose(all, strings.Fields(globs))
		var ids []string
		for _, app := range apps.Chosen {
			ids = append(ids, app.ID)
		}
		if got := fmt.Sprint(ids, err); !strings.Contains(got, want) || err == nil && len(ids)+len(apps.Others) != len(all) {
			t.Errorf("%q: %s", globs, got)
		}
	}
}
