package discover

import (
	"context"
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

func TestIDsAreUniqueAndOneProvidersFaultSparesTheOthers(t *testing.T) {
	w, err := workspace.Rooted(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	at := func(name, file string) target.Target { return target.Target{Name: name, Origin: diag.InFile(file)} }
	providers := []provider.Provider{
		{Name: "faulty", Find: func(context.Context, *provider.Input) ([]target.Target, diag.List) { panic("fault") }},
		{Name: "tool", Find: func(context.Context, *provider.Input) ([]target.Target, diag.List) {
			return []target.Target{at("c", "x"), at("c", "x"), at("b", "y"), at("b", "x"), at("a", "x")}, nil
		}},
	}
	targets, problems, err := run(t.Context(), &provider.Input{Workspace: w, From: []string{"."}}, providers)
	var ids []string
	for _, found := range targets {
		ids = append(ids, found.Tool+":"+found.ID)
	}
	if err != nil || len(problems) != 1 || fmt.Sprint(ids) != "[tool:a tool:b@x tool:b@y tool:c tool:c#2]" {
		t.Errorf("%v, %v, %v", ids, problems, err)
	}
	if _, _, err := run(t.Context(), &provider.Input{Workspace: w, From: []string{"none"}}, providers); err == nil {
		t.Error("a missing path is accepted")
	}
}
