package risk

import (
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// strategyRefusal finds a new strategy that forbids the rollingUpdate which the server has filled in. No manager owns
// that, so server-side apply leaves it. A patch clears it for a Deployment, and otherwise only with a null.
func (f *finder) strategyRefusal(pair manifest.Pair, changes []manifest.FieldChange) refusal {
	field, forbidding := "strategy", "Recreate"
	isDeployment := kindOf(pair.To) == "Deployment.apps"
	if kindOf(pair.To) == "StatefulSet.apps" {
		field, forbidding = "updateStrategy", "OnDelete"
	} else if !isDeployment {
		return refusal{}
	}
	old, now := pair.From.Map("spec", field), pair.To.Map("spec", field)
	if old.Text("type") == forbidding || now.Text("type") != forbidding {
		return refusal{}
	}
	r := refusal{changes: below(changes, "spec."+field)}
	r.fix = "first deploy a rollingUpdate with the old type, so that the app owns the one which the server has filled in"
	rollingUpdate, isNull := now["rollingUpdate"]
	// A StatefulSet that spells its type out is not given one.
	isFilledIn := old["rollingUpdate"] == nil && (isDeployment || old.Text("type") == "")
	isCleared := f.Fate.New.Tool == deploy.Kustz || !f.Fate.AppliesOnServer(pair) && (isDeployment || isNull)
	switch {
	case rollingUpdate != nil:
		r.fix = "remove rollingUpdate, which the new type forbids"
	case !isFilledIn || isCleared:
		return refusal{}
	case (isDeployment || isNull) && f.Fate.New.Tool == deploy.Helm:
		r.unless = "the release does without server-side apply, as one does that Helm 3 has installed"
	}
	return r
}
