package leaks_test

import (
	"fmt"
	"strings"

	"kustz-valtrace/internal/testenv"
)

// In these templates ID stands for a sample's id, and VALUE for its value.
const (
	header      = "apiVersion: v1\nmetadata: {name: ID}\n"
	toConfigMap = header + "kind: ConfigMap\ndata:\n  app.yaml: |{{ toYaml VALUE | nindent 4 }}\n"
	toSecret    = header + "kind: Secret\nstringData:\n  app.yaml: |{{ toYaml VALUE | nindent 4 }}\n"
	toEncoded   = header + "kind: Secret\ndata:{{ range $k, $v := VALUE }}\n  {{ $k }}: {{ b64enc $v }}{{ end }}\n"
	toPod       = header + "kind: Pod\nspec:\n  containers:\n    - name: app\n      image: app{{ toYaml VALUE | nindent 6 }}\n"
	toFile      = header + "kind: ConfigMap\ndata:{{ toYaml VALUE | nindent 2 }}\n"
	toObject    = `{{ toYaml (merge (dict "metadata" (dict "name" "ID")) VALUE) }}` + "\n"

	fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./flux/apps
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild:
    substituteFrom: [{kind: Secret, name: vars}]
    substitute:
`
	fluxSecret = `apiVersion: v1
kind: Secret
metadata: {name: vars, namespace: flux-system}
stringData:
`
	fluxRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values:
    app:
`
)

// writeSamples puts each sample in its place: in a chart's values, in a Flux repository, and in a kustz app.
func writeSamples(s *testenv.Sandbox, samples []*sample, side func(*sample) string) {
	files := map[string]string{
		".gitignore": "local.yaml\n", "values.yaml": "app:\n", "local.yaml": "app:\n", "chart/values.yaml": "app: {}\n",
		"chart/Chart.yaml":       "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
		"flux/cluster/apps.yaml": fluxKustomization, "flux/cluster/vars.yaml": fluxSecret, "flux/apps/web.yaml": fluxRelease,
	}
	var sidecars, configs, resources string
	for _, sample := range samples {
		id, text := sample.id, side(sample)
		file, value, template := "values.yaml", "    "+text, toConfigMap
		switch sample.place {
		case "ignored":
			file = "local.yaml"
		case "secret":
			template = toSecret
		case "encoded":
			template = toEncoded
		case "both":
			template = toSecret + "---\n" + toConfigMap
		case "env":
			name, content, _ := strings.Cut(text, "=")
			value, template = fmt.Sprintf("    env:\n      - name: %s\n        value: %s", name, quote(content)), toPod
			sidecars += fmt.Sprintf("  - name: %s\n    image: app\n    envs: {pairs: {%s: %s}}\n", id, name, quote(content))
		case "args":
			value, template = "    args: "+text, toPod
			sidecars += fmt.Sprintf("  - name: %s\n    image: app\n    args: %s\n", id, text)
		case "file":
			name, content, _ := strings.Cut(text, "\n")
			value, template = fmt.Sprintf("    %s: |\n      %s", name, strings.ReplaceAll(content, "\n", "\n      ")), toFile
			files["files/"+id+"/"+name] = content + "\n"
			configs += fmt.Sprintf("    - {name: %s, files: [files/%[1]s/%s]}\n", id, name)
		case "manifest":
			template = toObject
			files["files/"+id+".yaml"] = withName(text, id)
			resources += "  - files/" + id + ".yaml\n"
		case "variable", "secret-variable":
			name, content, _ := strings.Cut(text, "=")
			source := map[string]string{"variable": "apps", "secret-variable": "vars"}[sample.place]
			files["flux/cluster/"+source+".yaml"] += fmt.Sprintf("      %s: %s\n", name, quote(content))
			files["flux/apps/web.yaml"] += fmt.Sprintf("      %s:\n        setting: shop/${%s}\n", id, name)
			file = ""
		}
		if file != "" {
			files[file] += fmt.Sprintf("  %s:\n%s\n", id, value)
		}
		template = "{{ with .Values.app.ID }}\n" + template + "{{ end }}\n"
		files["chart/templates/"+id+".yaml"] = strings.NewReplacer("ID", id, "VALUE", ".").Replace(template)
	}
	files["kustz.yml"] = "name: shop\nservice: {image: shop}\nsidecars:\n" + sidecars +
		"configmaps:\n  files:\n" + configs + "resources:\n" + resources
	for name, content := range files {
		s.Write(name, content)
	}
}

func withName(manifest, name string) string {
	if strings.Contains(manifest, "metadata: {annotations") || strings.Contains(manifest, "metadata: {labels") {
		return strings.Replace(manifest, "metadata: {", "metadata: {name: "+name+", ", 1) + "\n"
	}
	return "{metadata: {name: " + name + "}, " + manifest[1:] + "\n"
}
