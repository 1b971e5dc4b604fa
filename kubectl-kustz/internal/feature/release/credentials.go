package release

import (
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

func oldCredential(object, what string) *diag.Finding {
	return diag.Warnf(diag.Origin{}, "%s goes back to %s", object, what).Under("old-credential", "").
		Fix("if that has been revoked, apply the old image with today's files instead")
}

// oldValues finds the fields that get a secret which they do not hold now.
func oldValues(diff compare.Report, redactor *secret.Redactor) (risks diag.List) {
	for i, object := range secret.Redact(redactor, diff).Report().Objects {
		var fields []string
		for j, field := range object.Fields {
			isData := strings.HasPrefix(object.Object, "Secret/") && manifest.Within(field.Field, "data")
			plain := diff.Objects[i].Fields[j].Plain()
			if isData && plain.To != nil || getsSecret(field, plain, redactor) {
				fields = append(fields, manifest.ShortField(field.Display.Name))
			}
		}
		if fields != nil {
			risks.Add(oldCredential(object.Object, "an old value of "+strings.Join(fields, ", ")))
		}
	}
	return risks
}

// getsSecret is false for a file whose password stays while the lines around it change.
func getsSecret(masked objectdiff.Field, plain manifest.FieldChange, redactor *secret.Redactor) bool {
	if masked.Change == manifest.Reordered || !secret.Hidden(masked.To) {
		return false
	}
	return !secret.Hidden(masked.From) || values.Equal(masked.From, masked.To) ||
		without(secretsIn(plain.To, redactor), secretsIn(plain.From, redactor)) != nil
}

func secretsIn(value any, redactor *secret.Redactor) (secrets []string) {
	values.Visit("", value, func(_ string, value any) {
		text, _ := value.(string)
		secrets = append(secrets, redactor.KnownIn(text)...)
	})
	return secrets
}

// oldSecrets finds the objects that give up a Secret for one of another name, as after a rotation from db-1 to db-2.
func oldSecrets(pairs []manifest.Pair) (risks diag.List) {
	for _, pair := range pairs {
		now, then := secretsUsedBy(pair.From), secretsUsedBy(pair.To)
		if old, current := without(then, now), without(now, then); old != nil && current != nil {
			risks.Add(oldCredential(pair.To.ID().String(), strings.Join(old, ", ")+" from "+strings.Join(current, ", ")))
		}
	}
	return risks
}

// secretsUsedBy leaves out the hashes, because a Secret under another hash shows as a change of its values.
func secretsUsedBy(object manifest.Object) (names []string) {
	for _, id := range cluster.ConfigUsedBy(object) {
		if id.Kind == "Secret" {
			names = lists.AppendNew(names, "Secret/"+id.Stem())
		}
	}
	return names
}

func without(all, some []string) []string {
	return lists.Filter(all, func(item string) bool { return !slices.Contains(some, item) })
}
