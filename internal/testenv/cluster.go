package testenv

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// patience is long enough for a machine that compiles the other tests meanwhile.
const patience = 3 * time.Minute

// Cluster is a real kube-apiserver and etcd on loopback. It has no kubelet and no controllers.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	Config     *rest.Config

	env *envtest.Environment
}

// StartCluster starts a cluster that stops with the test. That takes seconds, so share it among subtests.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	existing := false // whatever USE_EXISTING_CLUSTER says
	env := &envtest.Environment{
		BinaryAssetsDirectory:    filepath.Dir(Tool(t, "kube-apiserver")),
		UseExistingCluster:       &existing,
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	log.SetLogger(logr.Discard())
	config, err := env.Start()
	if err != nil {
		t.Fatalf("starting the cluster: %v", err)
	}
	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Errorf("stopping the cluster: %v", err)
		}
	})
	cluster := &Cluster{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), Config: config, env: env}
	WriteFile(t, cluster.Kubeconfig, string(env.KubeConfig))
	return cluster
}

// User returns the kubeconfig of a new user, who may do nothing until a role is bound to that name.
func (c *Cluster) User(t testing.TB, name string) string {
	t.Helper()
	user, err := c.env.AddUser(envtest.User{Name: name}, nil)
	Check(t, err)
	content, err := user.KubeConfig()
	Check(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	WriteFile(t, path, string(content))
	return path
}
