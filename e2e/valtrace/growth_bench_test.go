package valtrace_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// repeated fills a format with each number below count.
func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// writeOneMap writes a chart with one ConfigMap, and one values file.
func writeOneMap(s *testenv.Sandbox, defaults, data, user string) (args []string) {
	s.Write("c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n")
	s.Write("c/values.yaml", defaults)
	s.Write("c/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n"+data)
	s.Write("user.yaml", user)
	return []string{"./c", "-f", "user.yaml"}
}

// BenchmarkGrowth runs each command on an input and, as its peer, on a tenth of it.
func BenchmarkGrowth(b *testing.B) {
	unknownKeys := func(s *testenv.Sandbox, scale int) []string {
		return writeOneMap(s, repeated(500*scale, "known%d: a\n"), "  a: b\n", repeated(500*scale, "strange%d: b\n"))
	}
	replacedList := func(s *testenv.Sandbox, scale int) []string {
		return writeOneMap(s, "env:\n"+repeated(500*scale, "- {name: OLD%d, value: a}\n"),
			"{{- range .Values.env }}\n  {{ .name }}: {{ .value }}\n{{- end }}\n",
			"env:\n"+repeated(500*scale, "- {name: NEW%d, value: b}\n"))
	}
	usedKeys := func(s *testenv.Sandbox, scale int) []string {
		return writeOneMap(s, repeated(100*scale, "key%d: {used: a, idle: 1}\n"),
			repeated(100*scale, "  key%d: {{ .Values.key%[1]d.used }}\n"), repeated(100*scale, "key%d: {used: b%[1]d, idle: 1}\n"))
	}
	repeatedLayers := func(s *testenv.Sandbox, scale int) []string {
		args := writeOneMap(s, repeated(200, "key%d: a\n"), "  a: b\n", "")
		for i := range 5 * scale {
			name := fmt.Sprintf("layer%d.yaml", i)
			s.Write(name, repeated(200, "key%d: "+fmt.Sprintln(i/2)))
			args = append(args, "-f", name)
		}
		return args
	}
	editedKeys := func(s *testenv.Sandbox, scale int) []string {
		args := writeOneMap(s, "map: {}\n", "  {{- toYaml .Values.map | nindent 2 }}\n", "map:\n"+repeated(50*scale, "  key%d: a\n"))
		s.CommitAll()
		s.Write("user.yaml", "map:\n"+repeated(50*scale, "  key%d: b\n"))
		return args
	}
	editedList := func(s *testenv.Sandbox, scale int) []string {
		args := writeOneMap(s, "env: []\n", "", "env:\n"+repeated(100*scale, "- name: E%d\n  value: a%[1]d\n"))
		s.Write("c/templates/pod.yaml", "{apiVersion: v1, kind: PodTemplate, metadata: {name: p}, template: "+
			"{spec: {containers: [{name: c, env: {{ toJson .Values.env }} }]}}}\n")
		s.CommitAll()
		s.Write("user.yaml", "env:\n"+repeated(100*scale, "- name: E%d\n  value: b%[1]d\n"))
		return args
	}
	manyApps := func(s *testenv.Sandbox, scale int) []string {
		writeOneMap(s, "a: old\n", "  a: {{ .Values.a }}\n", "")
		s.Write(".valtrace.yaml", "releases:\n"+repeated(50*scale, "- {name: app%d, chart: ./c, values: [user.yaml]}\n"))
		s.CommitAll()
		s.Write("user.yaml", "a: new\n")
		return []string{"--from", "."}
	}
	deepOverlay := func(s *testenv.Sandbox, scale int) []string {
		s.Write("0/kustomization.yaml", "configMapGenerator: [{name: c, literals: [a=b]}]\n")
		for i := range 4 * scale {
			s.Write(fmt.Sprint(i+1, "/kustomization.yaml"), fmt.Sprintf("resources: [../%d]\ncommonAnnotations: {a%[1]d: b}\n", i))
		}
		return []string{"--from", fmt.Sprint(4 * scale), "--root", "."}
	}
	const review = "review --base HEAD --fail-on never"
	for _, test := range []struct {
		name, line string
		write      func(s *testenv.Sandbox, scale int) (args []string)
	}{
		{"trace", "trace --all -o json", writeLargeChart},
		{"lint", "lint --fail-on never", writeLargeChart},
		{"tidy", "tidy", writeLargeChart},
		{"tidied-layers", "tidy", repeatedLayers},
		{"unknown-keys", "lint --fail-on never", unknownKeys},
		{"replaced-list", "lint --fail-on never", replacedList},
		{"blamed-keys", "blame", usedKeys},
		{"blamed-list", "blame", editedList},
		{"edited-keys", review, editedKeys},
		{"edited-list", review, editedList},
		{"reviewed-apps", review, manyApps},
		{"searched-apps", "find --key a", manyApps},
		{"deep-overlay", "trace", deepOverlay},
	} {
		b.Run(test.name, func(b *testing.B) {
			small, large := testenv.NewHelmUser(b, 4), testenv.NewHelmUser(b, 4)
			line := "helm-valtrace " + test.line
			testenv.Race(b, command(large, line, test.write(large, 10)...), command(small, line, test.write(small, 1)...))
		})
	}
}

// writeLargeChart writes about as many keys and subcharts as kube-prometheus-stack has, and two layers, times scale.
func writeLargeChart(s *testenv.Sandbox, scale int) (args []string) {
	sections := func(indent string, count, keys int, value string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "%ssection%d:\n", indent, i)
			for j := range keys {
				fmt.Fprintf(&text, "%s  # What this key is for, at the length that such comments have.\n%[1]s  key%d: %s\n", indent, j, value)
			}
		}
		return text.String()
	}
	metadata := "apiVersion: v2\nname: big\nversion: 1.0.0\ndependencies:\n"
	for i := range 5 * scale {
		metadata += fmt.Sprintf("- {name: sub%d, version: 1.0.0, condition: sub%[1]d.enabled}\n", i)
		s.Write(fmt.Sprintf("big/charts/sub%d/Chart.yaml", i), fmt.Sprintf("apiVersion: v2\nname: sub%d\nversion: 1.0.0\n", i))
		s.Write(fmt.Sprintf("big/charts/sub%d/values.yaml", i), "enabled: true\n"+sections("", 15, 10, "default"))
	}
	s.Write("big/Chart.yaml", metadata)
	s.Write("big/values.yaml", "global: {env: dev}\n"+sections("", 150*scale, 10, "default"))
	s.Write("big/templates/probe.yaml", testenv.Probe)
	for i := range 2 * scale {
		name := fmt.Sprintf("layer%d.yaml", i)
		s.Write(name, sections("", 5, 5, name)+fmt.Sprintf("sub%d:\n", i)+sections("  ", 5, 5, name))
		args = append(args, "-f", name)
	}
	return append(args, "./big")
}
