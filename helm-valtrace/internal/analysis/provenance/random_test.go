package provenance_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/testenv"
)

// scenario is a random tree of charts with the user's layers. Few names are used, so that keys collide at every level.
// Each text value spells its own place, which is how the origins are checked.
type scenario struct {
	random *rand.Rand
	files  map[string]string
	flags  target.Flags
}

func newScenario(seed uint64) *scenario {
	s := &scenario{random: rand.New(rand.NewPCG(seed, 1)), files: map[string]string{}}
	mounts := s.chart("app", 0)
	for i := range s.random.IntN(3) {
		name := fmt.Sprintf("user%d.yaml", i)
		s.values(name, mounts)
		s.flags.Files = append(s.flags.Files, name)
	}
	for range s.random.IntN(3) {
		key := s.key(mounts)
		s.flags.Set = append(s.flags.Set, key+"="+s.pick("@--set "+key, "@--set "+key, "null", "true", "false"))
	}
	if key := s.key(mounts); s.chance(4) {
		s.flags.SetJSON = append(s.flags.SetJSON, key+"="+s.pick(`{}`, `{"a":"@--set-json `+key+`"}`, `["@--set-json `+key+`"]`))
	}
	return s
}

// addTemplates makes each chart print what it sees.
func (s *scenario) addTemplates() {
	for _, name := range slices.Collect(maps.Keys(s.files)) {
		if dir, isChart := strings.CutSuffix(name, "Chart.yaml"); isChart {
			s.files[dir+"templates/seen.yaml"] = "seen: {{ list .Chart.Name .Chart.IsRoot .Values | toJson }}"
		}
	}
	s.files["app/templates/probe.yaml"] = testenv.Probe
}

func (s *scenario) args() []string {
	var args []string
	for flag, list := range map[string][]string{"-f": s.flags.Files, "--set": s.flags.Set, "--set-json": s.flags.SetJSON} {
		for _, argument := range list {
			args = append(args, flag, argument)
		}
	}
	return args
}

func (s *scenario) String() string {
	var text []string
	for name, content := range s.files {
		text = append(text, "-- "+name+" --\n"+content)
	}
	slices.Sort(text)
	return fmt.Sprintf("%q\n%s", s.args(), strings.Join(text, ""))
}

func (s *scenario) chance(oneIn int) bool         { return s.random.IntN(oneIn) == 0 }
func (s *scenario) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// mount is a subchart's key, and those of its own subcharts.
type mount struct {
	name  string
	below []mount
}

func (s *scenario) chart(dir string, depth int) []mount {
	metadata := "apiVersion: v2\nversion: 1.0.0\nname: " + path.Base(dir) + "\n"
	var mounts []mount
	var dependencies string
	for _, name := range []string{"db", "web"} {
		if depth == 2 || s.chance(3-depth) {
			continue
		}
		below := s.chart(dir+"/charts/"+name, depth+1)
		if s.chance(6) {
			mounts = append(mounts, mount{name, below}) // it lies in charts/, undeclared
			continue
		}
		for _, alias := range strings.Split(s.pick("", "", name+"1", name+"1,"+name+"2"), ",") {
			one := mount{name, below}
			dependencies += "- name: " + name + "\n  version: " + s.pick("1.0.0", "^1", "^1", "^1", "^1", "^1", "2.0.0") + "\n"
			if alias != "" {
				one.name, dependencies = alias, dependencies+"  alias: "+alias+"\n"
			}
			dependencies += s.pick("", "  condition: "+one.name+".enabled\n", "  condition: "+one.name+".enabled,global.enabled\n")
			dependencies += s.pick("", "", "  tags: [a]\n", "  tags: [a, b]\n")
			dependencies += s.pick("", "", "  import-values: [a]\n", "  import-values: [{child: a, parent: b}]\n",
				"  import-values: [{child: b, parent: a.b}, {child: a, parent: a.b}]\n", "  import-values: [{child: a, parent: global}]\n")
			mounts = append(mounts, one)
		}
	}
	if dependencies != "" {
		metadata += "dependencies:\n" + dependencies
	}
	s.files[dir+"/Chart.yaml"] = metadata
	s.values(dir+"/values.yaml", mounts)
	return mounts
}

func (s *scenario) key(mounts []mount) string {
	if len(mounts) > 0 && s.chance(2) {
		one := mounts[s.random.IntN(len(mounts))]
		return one.name + "." + s.key(one.below)
	}
	return s.pick("", "", "global.", "a.", "tags.") + s.pick("a", "b", "c", "enabled")
}

func (s *scenario) values(file string, mounts []mount) {
	var lines []string
	var fields func(indent string, depth int, mounts []mount, top bool)
	branch := func(indent, name string, depth int, mounts []mount, top bool) {
		lines = append(lines, indent+name+":")
		start := len(lines)
		if fields(indent+"  ", depth, mounts, top); len(lines) == start {
			lines[start-1] += " {}"
		}
	}
	fields = func(indent string, depth int, mounts []mount, top bool) {
		for _, name := range []string{"a", "b", "c", "enabled"} {
			place := fmt.Sprintf(`"@%s:%d"`, file, len(lines)+1)
			switch {
			case s.chance(2):
			case depth < 2 && name != "enabled" && s.chance(2):
				branch(indent, name, depth+1, nil, false)
			default:
				lines = append(lines, indent+name+": "+s.pick(place, place, place, "["+place+"]", "null", "true", "true", "false"))
			}
		}
		for _, name := range []string{"global", "global", "tags", "exports"} {
			if top && s.chance(3) {
				branch(indent, name, 0, nil, false)
			}
		}
		for _, one := range mounts {
			if !s.chance(3) {
				branch(indent, one.name, 0, one.below, true)
			}
		}
	}
	fields("", 0, mounts, true)
	s.files[file] = strings.Join(lines, "\n") + "\n"
}
