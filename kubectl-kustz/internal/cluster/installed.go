package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const ruleNotInstalled = "not-installed"

// Installation is one app in one environment and namespace, as its inventory records it.
type Installation struct {
	Name      string `json:"name" secret:"none"`
	Env       string `json:"env" secret:"none"`
	Namespace string `json:"namespace" secret:"none"`

	inventory manifest.Object
}

func (i Installation) owner() owner { return owner(strings.TrimSuffix(i.Name+"/"+i.Env, "/")) }

// String is APP or APP/ENV.
func (i Installation) String() string { return string(i.owner()) }

func installationOf(inventory manifest.Object) Installation {
	name, env, _ := strings.Cut(inventory.Text("data", "owner"), "/")
	return Installation{Name: name, Env: env, Namespace: inventory.ID().Namespace, inventory: inventory}
}

// Installations lists the apps of a namespace, or of all if that is "".
func (c *Client) Installations(ctx context.Context, namespace string) ([]Installation, error) {
	found, err := c.list(ctx, configMaps(), namespace, metav1.ListOptions{LabelSelector: inventorySelector})
	all := lists.Map(lists.Filter(found, IsInventory), installationOf)
	slices.SortFunc(all, func(a, b Installation) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Env, b.Env))
	})
	return all, c.explain(err, "list configmaps, which hold the inventories")
}

// Find returns an app's installation. With anyEnv the environment is open, and the app must have only one.
// For an app that is not there it returns a warning, which NotInstalled recognises.
func (c *Client) Find(ctx context.Context, wanted Installation, anyEnv bool) (Installation, error) {
	all, err := c.Installations(ctx, wanted.Namespace)
	if err != nil {
		return wanted, err
	}
	isWanted := func(i Installation) bool { return i.Name == wanted.Name && (anyEnv || i.Env == wanted.Env) }
	matches := lists.Filter(all, isWanted)
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		missing := warning(ruleNotInstalled, "there is no app %s in the namespace %s", wanted, wanted.Namespace).
			Fix("kubectl kustz list -A lists the apps of all namespaces")
		return wanted, missing.Suggest(wanted.String(), lists.Map(all, Installation.String))
	}
	choices := lists.Map(matches, func(i Installation) string { return i.Name + "/" + i.Env })
	return wanted, diag.Errorf(diag.Origin{}, "the namespace %s has %s in %d environments",
		wanted.Namespace, wanted.Name, len(matches)).Fix("name one of %s", strings.Join(choices, ", "))
}

// NotInstalled reports whether an error of Find says only that the app is not there.
func NotInstalled(err error) bool { return err != nil && diag.From(err)[0].Rule == ruleNotInstalled }
