package project_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
)

func ofKind(t *testing.T, files apptest.Files, kind string) manifest.Object {
	t.Helper()
	p, _ := apptest.Load(t, files)
	for _, object := range apptest.Objects(t, p) {
		if object.ID().Kind == kind {
			return object
		}
	}
	t.Fatalf("there is no %s", kind)
	return nil
}

func TestClaimsAreMarkedAsKept(t *testing.T) {
	const (
		flux, argo = "kustomize.toolkit.fluxcd.io/prune", "argocd.argoproj.io/sync-options"
		generated  = "name: app\nservice: {image: a, mounts: ['pvc://data:/data?size=1Gi']}\n"
		resource   = apptest.Smallest + "resources: [claim.yml]\n"
		marked     = "disabled Prune=false,Delete=false"
	)
	for name, c := range map[string]struct{ config, annotations, want string }{
		"generated":         {generated, "", marked},
		"a resource":        {resource + "namespace: shop", "", marked},
		"in a folder":       {apptest.Smallest + "resources: [.]", "", marked},
		"other options":     {resource, argo + ": Replace=true", "disabled Replace=true,Prune=false,Delete=false"},
		"the user's choice": {resource, flux + ": enabled, " + argo + ": 'Prune=confirm, Delete=true'", "enabled Prune=confirm, Delete=true"},
		"common options":    {generated + "annotations: {" + argo + ": Replace=true}", "", "disabled Replace=true,Prune=false,Delete=false"},
		"replaced by a patch": {
			generated + "patches: [{target: {name: data}, patch: '- {op: add, path: /metadata/annotations, value: {a: b}}'}]",
			"", marked,
		},
	} {
		claim := ofKind(t, apptest.Files{
			"kustz.yml":          c.config,
			"kustomization.yaml": "{namePrefix: my-, resources: [claim.yml]}",
			"claim.yml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {" +
				c.annotations + "}}}",
		}, "PersistentVolumeClaim").Map("metadata", "annotations")
		if got := claim.Text(flux) + " " + claim.Text(argo); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSubjectsStayInTheirNamespace(t *testing.T) {
	const prepend = `patches: [{target: {name: b}, patch: '- {op: add, path: /subjects/0, ` +
		`value: {kind: ServiceAccount, name: default, namespace: ops}}'}]`
	for name, c := range map[string]struct{ kind, own, subject, more, want string }{
		"another namespace":  {"RoleBinding", "", "name: default, namespace: ci", "", "[ci]"},
		"for the cluster":    {"ClusterRoleBinding", "", "name: default, namespace: default", "", "[default]"},
		"another name":       {"RoleBinding", "", "name: runner, namespace: ci", "", "[ci]"},
		"no namespace":       {"ClusterRoleBinding", "", "name: default", "", "[shop]"},
		"beside its binding": {"RoleBinding", ", namespace: old", "name: default, namespace: old", "", "[shop]"},
		"from a patch":       {"RoleBinding", "", "name: default", prepend, "[ops shop]"},
	} {
		binding := ofKind(t, apptest.Files{
			"kustz.yml": apptest.Smallest + "namespace: shop\nresources: [b.yml]\n" + c.more,
			"b.yml": fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: b%s}, "+
				"subjects: [{kind: ServiceAccount, %s}]}", c.kind, c.own, c.subject),
		}, c.kind)
		var got []string
		for _, subject := range binding.Items("subjects") {
			got = append(got, subject.Text("namespace"))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestTags(t *testing.T) {
	const pinned = `patches: [{target: {name: app}, ` +
		`patch: '- {op: add, path: /spec/template/spec/containers/0/image, value: "app:pin"}'}]`
	for name, c := range map[string]struct{ sidecar, pod, prod, tags, want string }{
		"the same image":        {"app:1.0", "app:1.0", "", "2", "app:2"},
		"no tag":                {"app", "app", "", "2", "app:2"},
		"a second tag":          {"app:client", "app:100", "", "2", "app:100 app:2 app:client"},
		"by the service's name": {"app:client", "app:1.0", "", "app=2", "app:2 app:client"},
		"both tags":             {"app:client", "app:client", "", "2 app:client=c2", "app:2 app:c2"},
		"left behind":           {"app:1.0", "app:1.0", "service: {image: 'app:1.1'}", "2", "app:2"},
		"held back": {
			"app:1.0", "db:1", "{service: {image: 'app:1.1'}, sidecars: [{name: s, image: 'app:1.0'}]}", "2",
			"app:1.0 app:2 db:1",
		},
		"patched":           {"db:1", "db:1", pinned, "2", "app:2 db:1"},
		"named":             {"r:5000/db:1", "cache:1", "", "r:5000/db=3 cache=4", "app:1.0 cache:4 r:5000/db:3"},
		"the last wins":     {"app:1.0", "app:1.0", "", "2 app=3", "app:3"},
		"two tags, no rule": {"db:1", "db:2", "", "db=3", "the app runs db with several tags: 1, 2"},
		"a misspelt name":   {"db:1", "db:1", "", "bd=3", "no container runs the image bd"},
		"a chain":           {"db:1", "db:2", "", "db:1=2 db:2=3", "one --tag moves db to a tag that another moves on"},
		"an unset variable": {"db:1", "db:1", "", "db=", "--tag is empty, or a part of it is"},
	} {
		w := apptest.Workspace(t, apptest.Files{
			"kustz.yml": "name: app\nservice: {image: 'app:1.0'}\nresources: [pod.yml]\n" +
				"sidecars: [{name: s, image: '" + c.sidecar + "'}]",
			"kustz.prod.yml": c.prod,
			"pod.yml":        "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: '" + c.pod + "'}]}}",
		})
		layers := spec.Layers{Files: []string{spec.DefaultFile}, Env: "prod", Tags: strings.Fields(c.tags)}
		p, err := project.Load(t.Context(), layers, w, &secret.Collector{Files: w.Files})
		if err == nil {
			_, err = p.Build(t.Context())
		}
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", name, err, c.want)
			}
		} else if got := strings.Join(generate.Images(apptest.Objects(t, p)), " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
