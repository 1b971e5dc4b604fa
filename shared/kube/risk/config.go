package risk

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// ChangesConfig reports whether the data of a ConfigMap or a Secret changes, and its name does not.
func ChangesConfig(pair manifest.Pair) bool { return changedKeys(pair) != nil }

func changedKeys(pair manifest.Pair) []string {
	if kind := kindOf(pair.To); pair.From == nil || kind != "ConfigMap" && kind != "Secret" || !sameObject(pair) {
		return nil
	}
	return manifest.ChangedKeys(manifest.Normalize(pair.From), manifest.Normalize(pair.To))
}

// FindStaleConfig names the workloads whose pods would keep an old value of the change's config.
// cluster holds the objects of all the apps that go to the same cluster, those of the change among them.
func FindStaleConfig(change Change, cluster []manifest.Pair) diag.List {
	f := finder{Change: change}
	for _, config := range change.Pairs {
		keys := changedKeys(config)
		if keys == nil {
			continue
		}
		var stale []string
		for _, workload := range cluster {
			read := manifest.ReadAtStart(workload.To)[config.To.ID()]
			isRead := func(key string) bool { return slices.Contains(read, key) || slices.Contains(read, "*") }
			if slices.ContainsFunc(keys, isRead) && keepsItsPods(workload) && !isReloaded(workload.To, config.To) {
				stale = append(stale, workload.To.ID().String())
			}
		}
		fields := lists.Map(keys, func(key string) string { return manifest.Field{}.Key("data", key).String() })
		if stale != nil {
			f.report(risk{
				rule: StaleConfig, severity: diag.Warning,
				message: fmt.Sprintf("under Argo CD or Flux, the pods of %s keep the old values of %s",
					strings.Join(lists.Unique(stale), ", "), config.To.ID()),
				fix: "generate it with generatorOptions.hashSuffix: true, so that a change restarts them",
			}, f.causes(config.To, fields...))
		}
	}
	return f.found
}

func keepsItsPods(workload manifest.Pair) bool {
	return workload.From != nil && keepsPodsRunning(workload.To) && sameObject(workload) &&
		!hasNoPods(workload.From) && !hasNoPods(workload.To) && len(below(storedChanges(workload), "spec.template")) == 0
}

// isReloaded reports whether a workload asks Stakater's Reloader to restart it when the config changes.
func isReloaded(workload, config manifest.Object) bool {
	const domain = "reloader.stakater.com/"
	prefix := strings.ToLower(config.ID().Kind) + "." + domain
	isNamed := func(name string) bool { return strings.TrimSpace(name) == config.ID().Name }
	return annotation(workload, domain+"auto") == "true" || annotation(workload, prefix+"auto") == "true" ||
		annotation(workload, domain+"search") == "true" && annotation(config, domain+"match") == "true" ||
		slices.ContainsFunc(strings.Split(annotation(workload, prefix+"reload"), ","), isNamed)
}
