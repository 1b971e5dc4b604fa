package argocd

import (
	"os"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const appNameVariable = "ARGOCD_APP_NAME"

// instanceName is the Application's name to the repo server. It starts with the Application's namespace if that
// is not Argo CD's own, which the repository does not say.
func (a *application) instanceName() string {
	if name, given := a.in.Vars[appNameVariable]; given {
		return name
	}
	return a.name
}

// variable looks a name up in Argo CD's build environment.
func (r *rendering) variable(name string) (value string, defined bool) {
	if value, given := r.in.Vars[name]; given && strings.HasPrefix(name, "ARGOCD_APP_") {
		return value, true
	}
	switch name {
	case appNameVariable:
		namespace := r.object.TextAt("metadata", "namespace")
		if namespace != "" && !strings.Contains(namespace, "argo") {
			r.note("$%s is taken to be %s; it is %s_%[2]s unless Argo CD runs in %[3]s", name, r.name, namespace)
		}
		return r.name, true
	case "ARGOCD_APP_NAMESPACE":
		return r.destination(), true
	case "ARGOCD_APP_PROJECT_NAME":
		return r.object.TextAt("spec", "project"), true
	case "ARGOCD_APP_SOURCE_REPO_URL":
		return r.source.TextAt("repoURL"), true
	case "ARGOCD_APP_SOURCE_PATH":
		return r.source.TextAt("path"), true
	case "ARGOCD_APP_SOURCE_TARGET_REVISION":
		return r.source.TextAt("targetRevision"), true
	case "ARGOCD_APP_REVISION", "ARGOCD_APP_REVISION_SHORT", "ARGOCD_APP_REVISION_SHORT_8":
		r.note("$%s is only known during a sync, and is left as it is; give it with --var", name)
		return "$" + name, true
	}
	return "", false
}

// expand substitutes the build environment, and warns of any other $. Its name is not quoted: it may be the
// second half of a password.
func (r *rendering) expand(text string, at *values.Node, key string) string {
	meant := 0
	stripped := os.Expand(text, func(name string) string {
		if _, defined := r.variable(name); defined || name == "$" {
			meant += 1 + strings.Count(name, "$")
		}
		return ""
	})
	if strings.Count(text, "$") > meant+strings.Count(stripped, "$") {
		r.findings.Add(diag.Warnf(at.Origin, "Argo CD takes a $ here for an undefined variable, and removes it").
			Under(ruleDollarEaten, key).
			Fix("write $$ for a dollar sign"))
	}
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		value, _ := r.variable(name)
		return value
	})
}
