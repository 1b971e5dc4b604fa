package where

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// knownSamples has values worth pasting for the usual fields. A later one is tried if the first does not arrive.
const knownSamples = `
accessModes: [[ReadWriteMany], [ReadWriteOncePod]]
affinity:
  - nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: example.com/pool, operator: In, values: [my-pool]}]}]
annotations: [{example.com/owner: my-team}]
args: [[--my-flag=my-value]]
capabilities: [{add: [NET_ADMIN]}]
command: [[/bin/my-command]]
concurrencyPolicy: [Forbid, Replace]
containers: [[{name: my-sidecar, image: "busybox:1.37"}]]
cpu: [750m]
dnsConfig: [{searches: [my.example.com]}]
dnsPolicy: [ClusterFirstWithHostNet, Default]
env: [[{name: MY_VARIABLE, value: my-value}]]
envFrom: [[{secretRef: {name: my-secret}}]]
externalTrafficPolicy: [Local, Cluster]
host: [my.example.com]
hostAliases: [[{ip: 192.0.2.1, hostnames: [my.example.com]}]]
imagePullPolicy: [Always, Never]
imagePullSecrets: [[{name: my-registry}]]
initContainers: [[{name: my-init, image: "busybox:1.37"}]]
internalTrafficPolicy: [Local, Cluster]
interval: [42s]
labels: [{example.com/owner: my-team}]
lifecycle: [{preStop: {exec: {command: [/bin/my-command]}}}]
limits: [{memory: 640Mi}]
livenessProbe: &probe [{httpGet: {path: /my-health, port: 8080}}, {periodSeconds: 42}]
loadBalancerIP: [192.0.2.1]
loadBalancerSourceRanges: [[192.0.2.0/24]]
memory: [640Mi]
nodePort: [30042]
nodeSelector: [{example.com/pool: my-pool}]
podManagementPolicy: [Parallel, OrderedReady]
readinessProbe: *probe
replicas: [5, 7]
requests: [{memory: 640Mi}]
resources: [{limits: {memory: 640Mi}}]
restartPolicy: [OnFailure, Never]
schedule: ["42 3 * * *"]
securityContext: [{runAsUser: 1042}]
sessionAffinity: [ClientIP, None]
startupProbe: *probe
storage: [42Gi]
strategy: [{type: Recreate}, {type: RollingUpdate}]
tolerations: [[{key: example.com/pool, operator: Equal, value: my-pool, effect: NoSchedule}]]
topologySpreadConstraints: [[{maxSkew: 1, topologyKey: example.com/my-rack, whenUnsatisfiable: ScheduleAnyway}]]
type: [LoadBalancer, NodePort]
updateStrategy: [{type: OnDelete}, {type: RollingUpdate}]
volumeMounts: [[{name: my-volume, mountPath: /my-volume}]]
volumes: [[{name: my-volume, configMap: {name: my-config}}]]
`

const (
	sampleText   = "my-value"
	sampleNumber = 42.0
)

func parseKnownSamples() map[string][]any {
	var samples map[string][]any
	if err := yaml.Unmarshal([]byte(knownSamples), &samples); err != nil {
		panic(err) // the text is a constant
	}
	return samples
}

// UsualFields lists the fields that people ask for most.
func UsualFields() []string { return slices.Sorted(maps.Keys(parseKnownSamples())) }

// samplesFor returns values that the field may take. Where its type is not known, they are of every sort.
func (f *finder) samplesFor(p place) []any {
	fits := func(sample any) bool { return p.shape == nil || len(p.shape.Check(sample)) == 0 }
	samples := lists.Filter(f.known[p.name()], fits)
	switch {
	case len(samples) > 0:
		return samples
	case p.shape == nil || p.shape.Type == strict.Anything:
		pair := map[string]any{"my-key": sampleText}
		return []any{sampleText, sampleNumber, true, false, pair, []any{pair}, []any{sampleText}}
	case p.shape.Type == strict.Boolean:
		return []any{true, false}
	}
	return []any{sampleOfShape(p.shape, 0)}
}

func sampleOfShape(shape *strict.Shape, depth int) any {
	switch shape.Type {
	case strict.Boolean:
		return true
	case strict.Integer, strict.Number, strict.IntegerOrText:
		return sampleNumber
	case strict.Quantity:
		return "640Mi"
	case strict.List:
		return []any{sampleOfShape(shape.Item(), depth+1)}
	case strict.Map:
		if len(shape.Fields) == 0 || depth > deepestPlace {
			return map[string]any{"my-key": sampleText}
		}
		name := tellingField(shape)
		return map[string]any{name: sampleOfShape(shape.Fields[name], depth+1)}
	}
	return sampleText
}

// tellingField picks the field of a map that templates are most likely to pass on.
func tellingField(shape *strict.Shape) string {
	for _, name := range []string{"name", "secretName", "host", "matchLabels", "annotations"} {
		if shape.Fields[name] != nil {
			return name
		}
	}
	names := shape.Names()
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return shape.Fields[name].Type == strict.Text }))]
}

// formsOf returns the ways in which charts take a sample, and that suit the value which the key has now.
func formsOf(sample, current any) []any {
	forms := append([]any{sample}, shortForms(sample)...)
	text, isText := current.(string)
	_, isTextSample := sample.(string)
	switch kind := values.KindOf(current); {
	case isText && values.KindOf(sample) != values.Scalar && (text == "" || strings.Contains(text, "\n")):
		return append([]any{asYAML(sample)}, forms...)
	case current == nil || isTextSample && isText || current == "":
		return forms
	case kind == values.Scalar:
		return slices.DeleteFunc(forms, func(form any) bool { return strict.TypeOf(form) != strict.TypeOf(current) })
	}
	isOtherKind := func(form any) bool { return values.KindOf(form) != values.KindOf(current) }
	suited := slices.DeleteFunc(slices.Clone(forms), isOtherKind)
	// Charts often write {} for a key that takes a list, and [] for one that takes a map.
	if isEmpty(current) && values.KindOf(sample) != values.KindOf(current) && values.KindOf(sample) != values.Scalar {
		suited = append(suited, sample)
	}
	return suited
}

// shortForms returns the usual abbreviations of a list of one item: a map by names, and the bare name.
func shortForms(sample any) []any {
	list, _ := sample.([]any)
	if len(list) == 0 {
		return nil
	}
	if flag, isText := list[0].(string); isText {
		name, value, isFlag := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		if isFlag {
			return []any{map[string]any{name: value}}
		}
		return []any{flag}
	}
	item, _ := list[0].(map[string]any)
	if name, isReference := values.Lookup(item, values.Path{"secretRef", "name"}); isReference {
		return []any{name, []any{name}, []any{map[string]any{"name": name}}}
	}
	name, hasName := item["name"].(string)
	switch {
	case !hasName:
		return nil
	case len(item) == 1:
		return []any{[]any{name}, name}
	case item["value"] != nil:
		return []any{map[string]any{name: item["value"]}}
	}
	return []any{map[string]any{name: values.Without(item, values.Path{"name"})}}
}

func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	return value == nil || value == "" || isMap && len(fields) == 0 || isList && len(items) == 0
}

func asYAML(value any) string {
	data, _ := yaml.Marshal(value) // samples are plain values
	return string(data)
}

// holds reports whether a rendered value has all of a sample in it. A template may add to a map, a list or a text.
func holds(rendered, sample any) bool {
	switch sample := sample.(type) {
	case map[string]any:
		fields, _ := rendered.(map[string]any)
		lacks := func(name string) bool { return !holds(fields[name], sample[name]) }
		return !slices.ContainsFunc(slices.Collect(maps.Keys(sample)), lacks)
	case []any:
		items, _ := rendered.([]any)
		return slices.ContainsFunc(items, func(item any) bool { return holds(item, sample[0]) })
	case string:
		text, _ := rendered.(string)
		decoded, _ := base64.StdEncoding.DecodeString(text) // most fields are not base64
		return strings.Contains(text, sample) || strings.Contains(string(decoded), sample)
	}
	return fmt.Sprint(rendered) == fmt.Sprint(sample)
}

// longestText returns the longest text in a sample. Output that lacks it need not be parsed.
func longestText(sample any) string {
	var parts []any
	switch sample := sample.(type) {
	case map[string]any:
		parts = slices.Collect(maps.Values(sample))
	case []any:
		parts = sample
	default:
		return fmt.Sprint(sample)
	}
	longest := ""
	for _, part := range parts {
		if text := longestText(part); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}
