package cluster

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// request is what a plan is made from. It stays the same when the plan is made again.
type request struct {
	client  *Client
	owner   owner
	journal *history.Journal
	secrets *secret.Collector
	content history.Content
	// An apply has a project, a rollback has a rollback, and a delete has neither.
	project  *project.Project
	rollback *rollback
	// holders and changes are what KeepMoved and Expect were told.
	holders map[manifest.ID]string
	changes ConfigChanges
}

func (c *Client) requestFor(app Installation, secrets *secret.Collector) request {
	journal := history.Open(c.Client, app.Namespace, app.owner().inventoryName())
	return request{client: c, owner: app.owner(), journal: journal, secrets: secrets}
}

func contentOf(app *project.Project, objects []manifest.Object) history.Content {
	content := history.Content{
		Objects: objects, Ordered: app.App.Ordered, Protect: app.Spec.Protect.Value, Keep: spec.Strings(app.Spec.Keep),
	}
	for _, object := range objects {
		if app.App.ScaledExternally(object.ID()) {
			content.Scaled = append(content.Scaled, object.ID().String())
		}
	}
	return content
}

// cause is the line behind a field, if the app's files are at hand.
func (r *request) cause(id manifest.ID, field manifest.Field) diag.Origin {
	if r.project == nil {
		return diag.Origin{}
	}
	return r.project.Cause(id, field)
}

// hiddenValues lists what reports mask outside Secrets. A rollback has no files from which to learn that.
func (r *request) hiddenValues() []string {
	redactor, hidden := r.secrets.Freeze(), slices.Clone(r.content.Hidden)
	// Under --show-secrets nothing has been learned, so all that may have been decrypted counts.
	isUnknown := redactor.Shows() && r.project != nil && r.project.Inputs.Encrypted != nil
	for _, object := range r.content.Objects {
		if object.Text("kind") == "Secret" {
			continue
		}
		values.Visit("", map[string]any(object), func(field string, value any) {
			text, _ := value.(string)
			isSetting := field == "value" || object.Map("data")[field] != nil
			if hidden = append(hidden, redactor.KnownIn(text)...); text != "" && isUnknown && isSetting {
				hidden = append(hidden, text)
			}
		})
	}
	return lists.Unique(hidden)
}

// shownImages is imagesOf for the index, which holds no secret.
func (r *request) shownImages(objects ...manifest.Object) []string {
	return lists.Map(imagesOf(objects...), r.secrets.Freeze().Known)
}

// imagesOf lists the images of all the containers in some objects, each once.
func imagesOf(objects ...manifest.Object) []string {
	var images []string
	for _, object := range objects {
		values.Visit("", object["spec"], func(field string, value any) {
			container, _ := value.(map[string]any)
			if image, _ := container["image"].(string); image != "" && (field == "containers" || field == "initContainers") {
				images = append(images, image)
			}
		})
	}
	return append([]string{}, lists.Unique(images)...)
}

// login is who runs the command. It is looked up once.
type login struct {
	once sync.Once
	name string
}

// user is the name by which the cluster knows the user. Before Kubernetes 1.28, that on this machine has to do.
func (c *Client) user(ctx context.Context) string {
	c.login.once.Do(func() {
		review := wrapped(manifest.Object{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"})
		answer, _ := client.Plain(c.In(clusterWide("authentication.k8s.io", "selfsubjectreviews"), "").
			Create(ctx, review, metav1.CreateOptions{DryRun: dryRunOption(true)}))
		c.login.name = cmp.Or(answer.Text("status", "userInfo", "username"), os.Getenv("USER"), "unknown")
	})
	return c.login.name
}
