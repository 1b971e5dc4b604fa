package release

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Regenerated is a Secret for which an upgrade has made up new values.
type Regenerated struct {
	Object string   `json:"object"`
	Keys   []string `json:"keys"`
	// Certain is false where the release lacks the template, and changed values may have gone into the keys.
	Certain bool `json:"certain"`
}

// storedSecret is a Secret of a revision, and the template that made it, which is "" for a hook.
type storedSecret struct {
	manifest.Object
	template string
}

var templateComment = regexp.MustCompile(`(?m)^# Source: (.+)$`)

// secrets lists those that an upgrade to the revision applies. The other objects are not parsed.
func (r *Release) secrets() (all []storedSecret) {
	for _, text := range slices.Concat(strings.Split(r.Manifest, "\n---\n"), r.Hooks) {
		if !strings.Contains(text, "Secret") {
			continue
		}
		template := ""
		if comment := templateComment.FindStringSubmatch(text); comment != nil {
			template = comment[1]
		}
		for _, object := range secretsIn(text) {
			if hook := object.Text("metadata", "annotations", "helm.sh/hook"); hook == "" || strings.Contains(hook, "upgrade") {
				all = append(all, storedSecret{object, template})
			}
		}
	}
	return all
}

func secretsIn(text string) []manifest.Object {
	isSecret := func(object manifest.Object) bool { return object.ID().IsConfig() && object.ID().Kind == "Secret" }
	return lists.Filter(manifest.OpenLists(manifest.ObjectsIn(text)), isSecret)
}

// contentOf returns what a Secret holds under each key, decoded.
func contentOf(secret manifest.Object) map[string]string {
	content := map[string]string{}
	for key := range secret.Map("data") {
		decoded, _ := base64.StdEncoding.DecodeString(secret.Text("data", key)) // the API server refuses a bad one
		content[key] = string(decoded)
	}
	for key := range secret.Map("stringData") {
		content[key] = secret.Text("stringData", key)
	}
	return content
}

// regenerated compares the Secrets of an upgrade with those of the revision that it started from.
func regenerated(from, to *Release, changes []Change) []Regenerated {
	list, before := []Regenerated{}, from.secrets()
	renders := sync.OnceValue(to.underBothSeeds)
	for _, secret := range to.secrets() {
		isSame := func(other storedSecret) bool { return other.ID() == secret.ID() }
		old, now := contentOf(lists.Find(before, isSame).Object), contentOf(secret.Object)
		inputs := lists.Filter(changes, func(c Change) bool { return secret.canRead(c.Path) })
		hasSameInput := len(inputs) == 0 && from.Chart.Label() == to.Chart.Label()
		found := Regenerated{Object: secret.ID().String(), Certain: true}
		for _, key := range lists.Keys(now) {
			if old[key] == "" || now[key] == "" || old[key] == now[key] {
				continue
			}
			first, second := renders()[0][secret.ID()][key], renders()[1][secret.ID()][key]
			if first != second {
				found.Keys = append(found.Keys, key)
			} else if first == "" && looksMadeUp(now[key], inputs) {
				found.Keys, found.Certain = append(found.Keys, key), found.Certain && hasSameInput
			}
		}
		if len(found.Keys) > 0 {
			list = append(list, found)
		}
	}
	return list
}

// underBothSeeds renders the stored chart's Secrets. What differs between the two is random. Both are empty if the
// chart needs a subchart's templates, which no release stores.
func (r *Release) underBothSeeds() (renders [2]map[manifest.ID]map[string]string) {
	options := engine.RenderOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, Lenient: true}
	for i, seed := range []engine.Seed{engine.FirstSeed, engine.SecondSeed} {
		pinned, err := engine.RenderPinned(r.engine, r.Chart, r.User, options, seed)
		if err != nil {
			return [2]map[manifest.ID]map[string]string{}
		}
		renders[i] = map[manifest.ID]map[string]string{}
		for _, text := range pinned.Files {
			for _, secret := range secretsIn(text) {
				renders[i][secret.ID()] = contentOf(secret)
			}
		}
	}
	return renders
}

// canRead reports whether the Secret's template is given a key. That of a subchart sees only its own.
func (s storedSecret) canRead(key values.Path) bool {
	subcharts := subchartsOf(s.template)
	return len(subcharts) == 0 || key.HasPrefix(subcharts[0]) || key[0] == "global"
}

// looksMadeUp spots a word or a certificate that holds none of the new values. A short one may occur by chance.
func looksMadeUp(content string, changes []Change) bool {
	isTaken := false
	for _, change := range changes {
		values.Visit("", change.To, func(_ string, value any) {
			text, isText := value.(string)
			if !isText {
				text = output.Whole(value)
			}
			encoded := base64.StdEncoding.EncodeToString([]byte(content))
			isTaken = isTaken || text == content || text == encoded || len(text) >= 6 && strings.Contains(content, text)
		})
	}
	return !isTaken && (strings.HasPrefix(content, "-----BEGIN") || !strings.ContainsAny(content, " \n"))
}
