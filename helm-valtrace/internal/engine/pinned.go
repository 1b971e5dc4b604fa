package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	templates "helm.sh/helm/v4/pkg/engine"
)

// Pinned is a render from which chance and time are taken out, so that two of them differ only by their values.
type Pinned struct {
	// Files holds the text by template.
	Files map[string]string
	// Random says that a template asked for something random, or for the time.
	Random bool
	// Refused says that the render ended in fail or required.
	Refused bool

	throw Throw
}

// Throw picks one of two fixed outcomes of chance and time. What differs between them is random.
type Throw int

// The throws.
const (
	FirstThrow Throw = iota
	SecondThrow
)

// RenderPinned renders the values that e computes. Only Helm 4's template engine lets its functions be replaced,
// so it serves both majors.
func RenderPinned(e Engine, chart *Chart, user map[string]any, options RenderOptions, throw Throw) (*Pinned, error) {
	pinned := &Pinned{throw: throw}
	result, err := e.Compute(chart, user)
	if err == nil {
		pinned.Files, err = run(templates.Engine{CustomTemplateFuncs: pinned.functions()}, chart, result, options)
	}
	return pinned, err
}

// certificate has the fields of the one that sprig's functions return.
type certificate struct{ Cert, Key string }

func (p *Pinned) functions() template.FuncMap {
	// What stands in for chance still follows its arguments, so that a key which feeds it is seen to matter.
	digest := func(arguments ...any) string {
		p.Random = true
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v%v", p.throw, arguments)))
	}
	repeat := func(letters string) func(int) string {
		return func(count int) string {
			p.Random = true
			return strings.Repeat(letters[p.throw:p.throw+1], max(0, count))
		}
	}
	issue := func(arguments ...any) certificate {
		return certificate{digest(arguments...), digest(append(arguments, "key")...)}
	}
	refuse := func(message string) error { p.Refused = true; return errors.New(message) }
	return template.FuncMap{
		"randAlpha": repeat("xw"), "randAlphaNum": repeat("xw"), "randAscii": repeat("xw"), "randNumeric": repeat("73"),
		"randBytes": func(count int) string { return base64.StdEncoding.EncodeToString([]byte(repeat("xw")(count))) },
		"randInt":   func(least, limit int) int { p.Random = true; return [...]int{least, limit - 1}[p.throw] },
		"shuffle": func(text string) string {
			letters := []rune(text)
			if p.Random = true; p.throw == SecondThrow {
				slices.Reverse(letters)
			}
			return string(letters)
		},
		"uuidv4": func() string { return strings.ReplaceAll("00000000-0000-4000-8000-000000000000", "0", repeat("73")(1)) },
		"now": func() time.Time {
			p.Random = true
			n := int(p.throw)
			return time.Date(2001+n, time.Month(2+n), 3+n, 4+n, 5+n, 6+n, 7+n, time.UTC)
		},
		"ago": digest, "bcrypt": digest, "htpasswd": digest, "encryptAES": digest, "genPrivateKey": digest,
		"genCA": issue, "genCAWithKey": issue, "genSelfSignedCert": issue, "genSelfSignedCertWithKey": issue,
		"genSignedCert": issue, "genSignedCertWithKey": issue,
		// These two follow the order of a Go map.
		"keys": func(dicts ...map[string]any) []string {
			names := []string{}
			for _, dict := range dicts {
				names = slices.AppendSeq(names, maps.Keys(dict))
			}
			slices.Sort(names)
			return names
		},
		"values": func(dict map[string]any) []any {
			list := []any{}
			for _, name := range slices.SortedFunc(maps.Keys(dict), cmp.Compare) {
				list = append(list, dict[name])
			}
			return list
		},
		"fail": func(message string) (string, error) { return "", refuse(message) },
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return value, refuse(message)
			}
			return value, nil
		},
	}
}
