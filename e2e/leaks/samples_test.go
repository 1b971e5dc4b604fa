package leaks_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// A sample is a line of a file in testdata, with the indented lines below it. Its first word is its place:
//
//	values, ignored          YAML that goes into a ConfigMap, from a committed or a git-ignored values file
//	secret, encoded          YAML that goes only into a Secret, as text or as base64
//	both                     YAML that goes into a Secret and a ConfigMap
//	env, args                of a container
//	file, manifest           a config file in a ConfigMap, or a whole object
//	variable, secret-variable   a Flux variable, from the Kustomization or from a Secret
//
// A marker such as <<hex32>> or <<weak>> is filled from a seed, so that no file holds what looks like a token.
type sample struct {
	id, place, text string
	// before and after are the text on the two sides of a change.
	before, after string
	secrets       []string
	// from and to are the two sides of a harmless edit.
	from, to string
}

func readSamples(t *testing.T, set, name string) []*sample {
	t.Helper()
	var samples []*sample
	for line := range strings.Lines(testenv.ReadFile(t, "testdata", set, name+".txt")) {
		line = strings.TrimSuffix(line, "\n")
		if more, ok := strings.CutPrefix(line, "  "); ok {
			samples[len(samples)-1].text += "\n" + more
		} else if place, text, ok := strings.Cut(line, " "); ok && place != "#" {
			samples = append(samples, &sample{id: fmt.Sprintf("%c%03d", name[0], len(samples)), place: place, text: text})
		}
	}
	return samples
}

var (
	marker = regexp.MustCompile(`<<(base64|[a-z]+)_?(\d*)>>`)
	edit   = regexp.MustCompile(`\[\[(.+?) => (.+?)\]\]`)
)

// filler makes up values. No two passwords share their pair of words.
type filler struct {
	*rand.Rand
	pairs []string
}

func newFiller(seed uint64) *filler {
	f := &filler{Rand: rand.New(rand.NewPCG(seed, seed))}
	for first := range strings.FieldsSeq(`blue red green happy silent winter summer lucky magic super tiny brave
		crazy golden dark sweet wild cold royal rapid sunny purple lazy iron night ocean early funny honey rocky`) {
		for second := range strings.FieldsSeq(`falcon monkey dragon tiger coffee pizza river shadow hunter rabbit
			banana castle wizard garden pepper soccer guitar rocket panda cookie forest turtle island pirate
			lemon otter bridge candle meadow walrus`) {
			f.pairs = append(f.pairs, first+" "+second)
		}
	}
	f.Shuffle(len(f.pairs), func(i, j int) { f.pairs[i], f.pairs[j] = f.pairs[j], f.pairs[i] })
	return f
}

// rotate gives a sample other secrets on each side of the change.
func (f *filler) rotate(s *sample) {
	s.before, s.after = f.fill(s.text, &s.secrets), f.fill(s.text, &s.secrets)
}

// edit keeps a sample's secrets, and makes its harmless edit.
func (f *filler) edit(s *sample) {
	text := f.fill(s.text, new([]string))
	sides := edit.FindStringSubmatch(text)
	s.from, s.to = sides[1], sides[2]
	s.before, s.after = strings.Replace(text, sides[0], s.from, 1), strings.Replace(text, sides[0], s.to, 1)
}

func (f *filler) fill(text string, made *[]string) string {
	return marker.ReplaceAllStringFunc(text, func(found string) string {
		parts := marker.FindStringSubmatch(found)
		length, _ := strconv.Atoi(parts[2])
		value := f.value(parts[1], length)
		*made = append(*made, value)
		switch parts[1] {
		case "pem":
			const label = "OPENSSH PRIVATE" + " KEY-----"
			return `-----BEGIN ` + label + `\n` + value + `\n-----END ` + label + `\n`
		case "jwt":
			encode := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) }
			return encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"shop"}`) + "." + value
		}
		return value
	})
}

func (f *filler) value(kind string, length int) string {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const alnum, hex = digits + lower + upper, digits + "abcdef"
	switch kind {
	case "word":
		return strings.ReplaceAll(f.pair(), " ", "")
	case "weak":
		word := f.value("word", 0)
		endings := []string{"1", "123", "2024", "2023!", "99", "_01", "!"}
		return []string{word, strings.ToUpper(word[:1]) + word[1:]}[f.IntN(2)] + endings[f.IntN(len(endings))]
	case "phrase":
		return f.pair() + " " + f.pair()
	case "strong":
		return f.pick(lower, 1) + f.pick(alnum+"!%^&*+=?", 15)
	case "basic":
		return base64.StdEncoding.EncodeToString([]byte("ops:" + f.value("weak", 0)))
	case "uuid":
		return fmt.Sprintf("%s-%s-4%s-a%s-%s", f.pick(hex, 8), f.pick(hex, 4), f.pick(hex, 3), f.pick(hex, 3), f.pick(hex, 12))
	case "digits":
		return f.pick(digits[1:], length)
	case "pem", "jwt":
		return f.pick(alnum, 64)
	}
	alphabets := map[string]string{
		"hex": hex, "alnum": alnum, "base64": alnum + "+/", "url": alnum + "-_",
		"lower": lower + digits, "upper": upper + "234567",
	}
	return f.pick(alphabets[kind], length)
}

func (f *filler) pair() string {
	pair := f.pairs[0]
	f.pairs = f.pairs[1:]
	return pair
}

func (f *filler) pick(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[f.IntN(len(alphabet))]
	}
	return string(text)
}

// isShownIn also counts a secret of which only one end is shown, or its base64.
func (s *sample) isShownIn(output string) bool {
	const shortest, end = 5, 16
	return slices.ContainsFunc(s.secrets, func(secret string) bool {
		size := min(len(secret), end)
		return len(secret) >= shortest && (strings.Contains(output, secret[:size]) ||
			strings.Contains(output, secret[len(secret)-size:]) ||
			strings.Contains(output, base64.RawStdEncoding.EncodeToString([]byte(secret[:size/3*3]))) && size > 8)
	})
}
