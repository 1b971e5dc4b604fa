package layer

import (
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Split is an assignment that follows a secret in one flag. --set cuts a value at a comma, so in
// --set password=one,two=three the key "two" may be the middle of the password. Only the chart can tell.
type Split struct {
	// Secret is the key of the secret before it, and SecretAt the place of that.
	Secret   values.Path
	SecretAt diag.Origin
	Path     values.Path

	key, value string
}

func (s *setter) findSplits(flag diag.Origin, assignments []assignment) []Split {
	if s.layer.Kind != diag.Set && s.layer.Kind != diag.SetString {
		return nil
	}
	var splits []Split
	var last Split
	for _, one := range assignments {
		switch {
		case one.key == "":
		case secretKey(one):
			last = Split{Secret: one.path, SecretAt: s.placeOf(flag, one)}
		case last.Secret != nil && s.stack.Root.Find(one.path[0]) == nil:
			found := last
			found.Path, found.key = one.path, one.key
			found.value = strings.TrimSuffix(one.text[len(one.key)+1:], ",")
			splits = append(splits, found)
		}
	}
	return splits
}

// Hide makes a secret of the key and of its value.
func (s Split) Hide(secrets *secret.Collector) {
	secrets.HideNames(append([]string{s.key}, s.Path...)...)
	secrets.Hide(s.Path, s.value)
}

// RuleSplitSecret is the rule of a Split's Finding.
const RuleSplitSecret = "split-secret"

// Finding is the warning for a split that the chart has no key for.
func (s Split) Finding() *diag.Finding {
	const message = "a comma ends the value of %s, and Helm takes the rest for a key that the chart does not have"
	return diag.Warnf(s.SecretAt, message, s.Secret).Under(RuleSplitSecret, s.Secret.String()).
		Fix("if the comma is part of the secret, use --set-literal; otherwise give the other key a --set of its own")
}
