package lint_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/values"
)

// slip is a values file with one mistake. Nothing here asks lint's own code what counts as a mistake.
type slip struct {
	// base is a file without mistakes, which goes beneath text.
	base, text string
	// line is that of the mistake, and name is the key that a finding must name.
	line        int
	name, about string
}

type slipKind struct {
	name  string
	plant func(*publicChart, *rand.Rand) iter.Seq[slip]
}

func slipKinds() []slipKind {
	return []slipKind{
		{"misspelt", fromEachKey(misspelt)},
		{"indented", fromEachKey(indentedShort)},
		{"too-far", fromEachKey(indentedFar)},
		{"quoted", fromEachKey(quotedSwitch)},
		{"kubernetes", fromEachKey(insideBlock)},
		{"switched-off", fromEachKey(insideIdleBlock)},
		{"annotation", fromEachKey(numberInAnnotation)},
	}
}

// fromEachKey offers the keys of a chart's values.yaml, maps included, in a random order.
func fromEachKey(
	plant func(*publicChart, *rand.Rand, values.Path, any) (slip, bool),
) func(*publicChart, *rand.Rand) iter.Seq[slip] {
	return func(chart *publicChart, random *rand.Rand) iter.Seq[slip] {
		return func(yield func(slip) bool) {
			var paths []values.Path
			root := values.FromPlain(chart.Values, chart.Origin("values.yaml"))
			root.Walk(func(path values.Path, _ *values.Node) bool {
				paths = append(paths, path)
				return true
			})
			for _, i := range random.Perm(len(paths)) {
				if s, ok := plant(chart, random, paths[i], root.Find(paths[i]...).Plain()); ok && !yield(s) {
					return
				}
			}
		}
	}
}

// nested writes a key with one name on each line.
func nested(path values.Path, value any) string {
	var text strings.Builder
	for depth, name := range path {
		fmt.Fprintf(&text, "\n%s%q:", strings.Repeat("  ", depth), name)
	}
	return text.String()[1:] + " " + asJSON(value) + "\n"
}

func (c *publicChart) has(path values.Path) bool {
	_, ok := values.Lookup(c.Values, path)
	return ok
}

func misspelt(chart *publicChart, random *rand.Rand, path values.Path, value any) (slip, bool) {
	name := path[len(path)-1]
	if len(name) < 3 {
		return slip{}, false
	}
	at := 1 + random.IntN(len(name)-2)
	typos := []string{
		name[:at] + name[at+1:],
		name[:at] + name[at:at+1] + name[at:],
		name[:at] + name[at+1:at+2] + name[at:at+1] + name[at+2:],
		name[:at] + string(rune('a'+random.IntN(26))) + name[at+1:],
		strings.ToLower(name),
		strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0")),
		strings.TrimSuffix(name+"s", "ss"),
	}
	typed := path[:len(path)-1].Child(typos[random.IntN(len(typos))])
	s := slip{text: nested(typed, value), line: len(path), name: typed[len(path)-1], about: typed.String()}
	return s, !chart.has(typed)
}

// indentedShort moves a key up by one level. Half of the time its own map stands above it, with another of its keys.
func indentedShort(chart *publicChart, random *rand.Rand, path values.Path, value any) (slip, bool) {
	if len(path) < 2 {
		return slip{}, false
	}
	parent, name := path[:len(path)-1], path[len(path)-1]
	typed := parent[:len(parent)-1].Child(name)
	s := slip{text: nested(typed, value), line: len(typed), name: name, about: path.String() + " alone"}
	siblings, _ := values.Lookup(chart.Values, parent)
	others := values.FromPlain(values.Without(siblings.(map[string]any), values.Path{name}), chart.Origin(""))
	if names := others.Names(); len(names) > 0 && random.IntN(2) == 0 {
		other := names[random.IntN(len(names))]
		lines := strings.SplitAfter(s.text, "\n")
		s.text = nested(parent.Child(other), others.Fields[other].Plain()) + lines[len(typed)-1]
		s.line, s.about = len(path)+1, path.String()+" after "+other
	}
	return s, !chart.has(typed)
}

// indentedFar moves a key into a map beside it. Half of the time one of that map's own keys stands above it.
func indentedFar(chart *publicChart, random *rand.Rand, path values.Path, value any) (slip, bool) {
	parent, name := path[:len(path)-1], path[len(path)-1]
	siblings := values.FromPlain(chart.Values, chart.Origin("")).Find(parent...)
	hosts := slices.DeleteFunc(siblings.Names(), func(other string) bool {
		return other == name || siblings.Fields[other].Kind != values.Map
	})
	if len(hosts) == 0 {
		return slip{}, false
	}
	host := hosts[random.IntN(len(hosts))]
	typed := parent.Child(host, name)
	s := slip{text: nested(typed, value), line: len(typed), name: name, about: path.String() + " under " + host}
	if names := siblings.Fields[host].Names(); len(names) > 0 && random.IntN(2) == 0 {
		other := names[random.IntN(len(names))]
		lines := strings.SplitAfter(s.text, "\n")
		s.text = nested(parent.Child(host, other), siblings.Find(host, other).Plain()) + lines[len(typed)-1]
		s.line, s.about = s.line+1, s.about+" after "+other
	}
	return s, !chart.has(typed)
}

// quotedSwitch takes a boolean for a switch if it is called enabled, or if its name stands in a template's condition.
func quotedSwitch(chart *publicChart, _ *rand.Rand, path values.Path, value any) (slip, bool) {
	if _, isBool := value.(bool); !isBool {
		return slip{}, false
	}
	name := path[len(path)-1]
	condition := regexp.MustCompile(`\b(if|ternary) [^}]*\.` + regexp.QuoteMeta(name) + `\b`)
	isSwitch := name == "enabled" || slices.ContainsFunc(chart.All(), func(part *engine.Chart) bool {
		return slices.ContainsFunc(part.Templates, func(f *engine.File) bool { return condition.Match(f.Data) })
	})
	return slip{text: nested(path, "false"), line: len(path), name: name, about: path.String()}, isSwitch
}

// block is a value that Kubernetes accepts, and the same with one mistake. The number 4217 shows where it lands.
type block struct{ keys, good, bad, name string }

func blocks() []block {
	return []block{
		{"resources", `{"limits": {"memory": "4217Mi"}}`, `{"limit": {"memory": "4217Mi"}}`, "limit"},
		{"resources", `{"requests": {"cpu": "4217m"}}`, `{"cpu": "4217m"}`, "cpu"},
		{"tolerations", `[{"key": "a4217", "effect": "NoSchedule"}]`, `[{"key": "a4217", "efect": "NoSchedule"}]`, "efect"},
		{"tolerations", `[{"key": "a4217", "value": "true"}]`, `[{"key": "a4217", "value": true}]`, "value"},
		{"nodeSelector", `{"pool": "a4217"}`, `[{"pool": "a4217"}]`, "nodeSelector"},
		{"podAnnotations|podLabels", `{"port": "4217"}`, `{"port": {"number": "4217"}}`, "port"},
		{"affinity", `{"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a4217"}]}}`,
			`{"podAffinity": {"requiredDuringScheduling": [{"topologyKey": "a4217"}]}}`, "requiredDuringScheduling"},
		{"(pod|container)?[sS]ecurityContext", `{"runAsUser": 4217}`, `{"runAsUserId": 4217}`, "runAsUserId"},
		{"env|extraEnv(s|Vars)?", `[{"name": "A", "value": "4217"}]`, `[{"name": "A", "values": "4217"}]`, "values"},
		{"(extraV|v)olumes", `[{"name": "a4217", "emptyDir": {}}]`, `[{"name": "a4217", "emptydir": {}}]`, "emptydir"},
		{"(extraV|v)olumeMounts", `[{"name": "a", "mountPath": "/4217", "readOnly": true}]`,
			`[{"name": "a", "mountPath": "/4217", "readonly": true}]`, "readonly"},
		{"topologySpreadConstraints", `[{"maxSkew": 1, "topologyKey": "a4217"}]`,
			`[{"maxSkew": 1, "topologykey": "a4217"}]`, "topologykey"},
	}
}

// insideBlock plants a mistake where a render shows that the good value reaches a workload.
func insideBlock(chart *publicChart, random *rand.Rand, path values.Path, _ any) (slip, bool) {
	fitting := slices.DeleteFunc(blocks(), func(b block) bool {
		return !regexp.MustCompile("^(" + b.keys + ")$").MatchString(path[len(path)-1])
	})
	if len(fitting) == 0 {
		return slip{}, false
	}
	b := fitting[random.IntN(len(fitting))]
	s := slip{base: asJSON(chart.switchedOn(path)), text: nested(path, json.RawMessage(b.bad)), line: len(path)}
	s.name, s.about = b.name, path.String()+": "+b.bad
	const workload = `(?m)^kind: (Deployment|StatefulSet|DaemonSet|Job|CronJob)\b`
	return s, chart.lands(path, b.good, workload, `\b\D?4217(\b|[mM])`)
}

// insideIdleBlock is insideBlock for a component that is off, where the mistake waits for the day when it is on.
func insideIdleBlock(chart *publicChart, random *rand.Rand, path values.Path, value any) (slip, bool) {
	if len(chart.switchesOf(path[:len(path)-1])) == 0 {
		return slip{}, false
	}
	s, ok := insideBlock(chart, random, path, value)
	return chart.switchedOff(s, path), ok
}

// numberInAnnotation plants a number or a boolean where a render shows that no template quotes it.
// Half of the components that have a switch are then off.
func numberInAnnotation(chart *publicChart, random *rand.Rand, path values.Path, value any) (slip, bool) {
	isMap := value == nil || values.KindOf(value) == values.Map
	if !isMap || !regexp.MustCompile(`([aA]nnotations|[lL]abels)$`).MatchString(path[len(path)-1]) {
		return slip{}, false
	}
	text := []string{"4217", "true"}[random.IntN(2)]
	bad := `{"example.com/slip": ` + text + `}`
	s := slip{base: asJSON(chart.switchedOn(path)), text: nested(path, json.RawMessage(bad)), line: len(path)}
	s.name, s.about = "example.com/slip", path.String()+": "+bad
	if len(chart.switchesOf(path[:len(path)-1])) > 0 && random.IntN(2) == 0 {
		s = chart.switchedOff(s, path)
	}
	return s, chart.lands(path, bad, `(?m)example\.com/slip"?: ?`+text+`\b`)
}

// switchesOf lists the keys called enabled on the way to a key, outermost first.
func (c *publicChart) switchesOf(path values.Path) (switches []values.Path) {
	for depth := 1; depth <= len(path); depth++ {
		if toggle := path[:depth].Child("enabled"); c.has(toggle) {
			switches = append(switches, toggle)
		}
	}
	return switches
}

func (c *publicChart) switchedOn(path values.Path) map[string]any {
	base := c.base()
	for _, toggle := range c.switchesOf(path) {
		base = values.Put(base, toggle, true)
	}
	return base
}

func (c *publicChart) switchedOff(s slip, path values.Path) slip {
	s.base = asJSON(values.Put(c.base(), c.switchesOf(path)[0], false))
	s.about += " (off)"
	return s
}

// lands reports whether, with a value in JSON at a key whose component is on, one object matches all the patterns.
func (c *publicChart) lands(path values.Path, value string, patterns ...string) bool {
	var parsed any
	_ = json.Unmarshal([]byte(value), &parsed) // the tables are valid
	manifests, err := c.template(values.Put(c.switchedOn(path), path, parsed))
	return err == nil && slices.ContainsFunc(manifests, func(m engine.Manifest) bool {
		return !slices.ContainsFunc(patterns, func(p string) bool { return !regexp.MustCompile(p).MatchString(m.Text) })
	})
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // it came from JSON
	return string(data)
}

func (c *publicChart) template(user map[string]any) ([]engine.Manifest, error) {
	return engine.NewProber(engine.New(4), c.Chart, user, engine.RenderOptions{Name: "app", Namespace: "default"}).Template()
}

// base is no values at all, or the first CI file for a chart that does not render on its defaults.
func (c *publicChart) base() map[string]any {
	if c.baseValues == nil {
		c.baseValues = map[string]any{}
		if _, err := c.template(c.baseValues); err != nil && len(c.ciFiles) > 0 {
			data, _ := os.ReadFile(c.ciFiles[0]) // without it, nothing lands and nothing is planted
			c.baseValues, _ = engine.New(4).Parse(data)
		}
	}
	return c.baseValues
}
