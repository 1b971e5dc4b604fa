package risk

import (
	"fmt"
	"regexp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

var (
	certificate       = regexp.MustCompile(`(?i)(crt|cert|cert\.pem)$`)
	partOfCertificate = regexp.MustCompile(`(?i)(crt|cert|pem|\bca|\bkey)$`)
)

func (f *finder) regeneratedSecret(pair manifest.Pair) {
	if pair.From == nil || kindOf(pair.To) != "Secret" {
		return
	}
	var keys, fields []string
	isNew := false
	for _, field := range f.Random[pair.To.ID()] {
		if len(field) != 2 || field[0].Name != "data" && field[0].Name != "stringData" {
			continue
		}
		if key := field[1].Name; pair.From.Map("data")[key] != nil || pair.From.Map("stringData")[key] != nil {
			keys, fields = append(keys, key), append(fields, field.String())
			isSame := func(old manifest.Field) bool { return old.String() == field.String() }
			isNew = isNew || !slices.ContainsFunc(f.WasRandom[pair.To.ID()], isSame)
		}
	}
	if len(keys) == 0 {
		return
	}
	found := risk{
		rule: SecretRegenerated, severity: diag.Warning,
		message: fmt.Sprintf("%s gets a new random value for %s", pair.To.ID(), few(keys, ", ")),
		fix:     "set the value yourself, or name a Secret that exists",
	}
	if !isNew {
		found.message += ", as it did before this change"
	}
	if !isNew || isCertificate(keys) {
		found.severity = diag.Info
	}
	f.report(found, f.causes(pair.To, fields...))
}

// isCertificate spots the keys of a certificate that a chart signs itself. Nothing stored depends on those.
func isCertificate(keys []string) bool {
	isOther := func(key string) bool { return !partOfCertificate.MatchString(key) }
	return slices.ContainsFunc(keys, certificate.MatchString) && !slices.ContainsFunc(keys, isOther)
}
