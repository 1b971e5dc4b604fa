package helmfile

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// backendCall is how a file asks for a value from a store of secrets, such as Vault.
var backendCall = regexp.MustCompile(`ref\+\w+://|fetchSecretValue|expandSecretRefs`)

func (p *project) callsBackend(name string) bool {
	file, err := p.Workspace.Read(name)
	return err == nil && backendCall.MatchString(file.Text())
}

// usesBackends reports whether helmfile would connect to a store as it embeds the files of the selected releases.
func (p *project) usesBackends(selector string) bool {
	for _, s := range p.states {
		for _, release := range s.ItemsAt("releases") {
			if selector != "" && selector != "name="+release.TextAt("name") {
				continue
			}
			for _, entry := range slices.Concat(release.ItemsAt("values"), release.ItemsAt("secrets")) {
				if entry.Kind == values.Scalar && p.callsBackend(p.valuesFile(s, release, entry)) {
					return true
				}
			}
		}
	}
	return false
}

// environmentSecrets returns what helmfile has made of the keys that an environment's secrets files hold, of
// those that ask a store, and of those with a secret's name. Where such a file cannot be read, any of the
// environment's values may be from it.
func (p *project) environmentSecrets(s *state) (secrets []string) {
	rendered, environments := s.Find("renderedvalues"), s.Find("environments")
	if rendered == nil || environments == nil {
		return nil
	}
	secrets = secret.In(rendered.Tree())
	collect := func(written *values.Node, isSecret bool) {
		written.Walk(func(path values.Path, field *values.Node) bool {
			if value := rendered.Find(path...); value != nil && field.IsLeaf() && (isSecret || hasReference(field)) {
				secrets = append(secrets, texts(value)...)
			}
			return true
		})
	}
	for _, environment := range environments.Fields {
		for _, field := range []string{"values", "secrets"} {
			for _, entry := range environment.ItemsAt(field) {
				written := entry
				if entry.Kind == values.Scalar {
					written = readValuesTemplate(p.Workspace, s.resolve(entry.Text))
				}
				if written == nil && field == "secrets" {
					written = rendered
				}
				if written != nil {
					collect(written, field == "secrets")
				}
			}
		}
	}
	return lists.Unique(secrets)
}

func hasReference(node *values.Node) bool {
	return node.Contains(func(n *values.Node) bool {
		return strings.Contains(n.Text, "ref+") && backendCall.MatchString(n.Text)
	})
}

func texts(node *values.Node) (all []string) {
	node.Each(func(n *values.Node) {
		if n.Kind == values.Scalar && n.Text != "" {
			all = append(all, n.Text)
		}
	})
	return all
}
