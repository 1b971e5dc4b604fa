package replay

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
)

// Mode is how one render settles what the values leave open.
type Mode struct {
	// Seed is 0 or 1.
	Seed int
	// Lenient goes on past fail and required, with a stand-in for the value that is missing.
	Lenient bool
	// Cluster answers lookup. Without one it finds nothing.
	Cluster Cluster
}

// Cluster must give the same answer each time, as a copy.
type Cluster interface {
	Lookup(apiVersion, kind, namespace, name string) (map[string]any, error)
}

// Pins takes chance and time out of a render, and notes what the templates asked for.
type Pins struct {
	Mode
	// Random says that a template asked for something random, or for the time.
	Random bool
	// Refused says that a template ended in fail or required.
	Refused bool
	// Excused is the first message of fail or required that a lenient render went past.
	Excused string

	// asked counts the calls whose result depends on the Mode.
	asked     int
	hasFailed bool
}

// Funcs returns the functions that stand in for Helm's own.
func (p *Pins) Funcs() template.FuncMap {
	return template.FuncMap{
		"randAlpha":    p.letters,
		"randAlphaNum": p.letters,
		"randAscii":    p.letters,
		"randNumeric":  p.digits,
		"randBytes":    p.bytes,
		"randInt":      p.integer,
		"shuffle":      p.shuffle,
		"uuidv4":       p.uuid,
		"now":          p.now,

		"ago":           p.digest,
		"bcrypt":        p.digest,
		"htpasswd":      p.digest,
		"encryptAES":    p.digest,
		"genPrivateKey": p.digest,

		"genCA":                    p.certificate,
		"genCAWithKey":             p.certificate,
		"genSelfSignedCert":        p.certificate,
		"genSelfSignedCertWithKey": p.certificate,
		"genSignedCert":            p.certificate,
		"genSignedCertWithKey":     p.certificate,

		// Sprig's follow the order of a Go map.
		"keys":   sortedKeys,
		"values": sortedValues,

		"fail":     p.fail,
		"required": p.required,
		"lookup":   p.lookup,
	}
}

// draw returns the seed, and notes that the render depends on it.
func (p *Pins) draw() int {
	p.Random = true
	p.asked++
	return p.Seed
}

func (p *Pins) letters(count int) string {
	return strings.Repeat([]string{"x", "w"}[p.draw()], max(0, count))
}
func (p *Pins) digits(count int) string {
	return strings.Repeat([]string{"7", "3"}[p.draw()], max(0, count))
}

func (p *Pins) bytes(count int) string {
	return base64.StdEncoding.EncodeToString([]byte(p.letters(count)))
}

func (p *Pins) integer(least, limit int) int { return []int{least, limit - 1}[p.draw()] }

func (p *Pins) shuffle(text string) string {
	letters := []rune(text)
	if p.draw() == 1 {
		slices.Reverse(letters)
	}
	return string(letters)
}

func (p *Pins) uuid() string {
	return strings.ReplaceAll("00000000-0000-4000-8000-000000000000", "0", p.digits(1))
}

// now differs between the seeds in every unit, whichever of them a template prints.
func (p *Pins) now() time.Time {
	n := p.draw()
	return time.Date(2001+n, time.Month(2+n), 3+n, 4+n, 5+n, 6+n, 7+n, time.UTC)
}

// digest follows its arguments, so that a key which feeds the function is seen to matter.
func (p *Pins) digest(arguments ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v%v", p.draw(), arguments)))
}

// certificate has the fields of the one that Sprig's functions return.
type certificate struct{ Cert, Key string }

func (p *Pins) certificate(arguments ...any) certificate {
	return certificate{Cert: p.digest(arguments...), Key: p.digest(append(arguments, "key")...)}
}

func (p *Pins) fail(message string) (string, error) {
	p.asked++
	p.hasFailed = true
	if p.Lenient {
		p.Excused = cmp.Or(p.Excused, message)
		return "", nil
	}
	p.Refused = true
	return "", errors.New(message)
}

func (p *Pins) required(message string, value any) (any, error) {
	if value == nil || value == "" {
		_, err := p.fail(message)
		return "required", err
	}
	return value, nil
}

func (p *Pins) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	if p.Cluster == nil {
		return map[string]any{}, nil
	}
	return p.Cluster.Lookup(apiVersion, kind, namespace, name)
}

func sortedKeys(dicts ...map[string]any) []string {
	names := []string{}
	for _, dict := range dicts {
		names = slices.AppendSeq(names, maps.Keys(dict))
	}
	slices.Sort(names)
	return names
}

func sortedValues(dict map[string]any) []any {
	list := []any{}
	for _, name := range sortedKeys(dict) {
		list = append(list, dict[name])
	}
	return list
}
