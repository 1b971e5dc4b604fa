package risk

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/version"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// retirements returns the CRDs that stop serving a version. They count even if that is pending.
func (f *finder) retirements() (sweeps []deploy.Sweep) {
	for _, pair := range f.Pairs {
		if sweep, isOne := deploy.RetirementOf(pair); isOne {
			sweep.Origin = manifest.FirstOrigin(f.causes(pair.To, "spec.versions"))
			sweeps = append(sweeps, sweep)
		}
	}
	return sweeps
}

// retiredVersion finds an object in a version that its CRD serves no more, whichever app has that CRD.
func (f *finder) retiredVersion(object manifest.Object) (verdict deploy.Verdict, isRetired bool) {
	i := slices.IndexFunc(f.Fate.Sweeps, func(sweep deploy.Sweep) bool { return sweep.Retires(object) })
	if i < 0 || f.Fallbacks[object.ID()] {
		return verdict, false
	}
	sweep := f.Fate.Sweeps[i]
	why := deploy.Reason{Text: sweep.Object + " stops serving " + object.Text("apiVersion"), Origin: sweep.Origin}
	f.report(risk{
		rule: APINotServed, severity: diag.Warning, fix: "move the object to a version that stays, and merge that first",
		message: fmt.Sprintf("%s can no longer be applied, because %s", object.ID(), why.Text),
	}, causeOf(why))
	return deploy.Verdict{Outcome: deploy.Refused, Reason: why}, true
}

// FluxRemoval returns the minor version of Flux 2 that no longer serves an API version, or 0.
func FluxRemoval(apiVersion string) int {
	return map[string]int{
		"source.toolkit.fluxcd.io/v1beta1": 7, "kustomize.toolkit.fluxcd.io/v1beta1": 7, "helm.toolkit.fluxcd.io/v2beta1": 7,
		"image.toolkit.fluxcd.io/v1beta1": 7, "notification.toolkit.fluxcd.io/v1beta1": 7,
		"source.toolkit.fluxcd.io/v1beta2": 8, "kustomize.toolkit.fluxcd.io/v1beta2": 8, "helm.toolkit.fluxcd.io/v2beta2": 8,
	}[apiVersion]
}

// olderFluxAPI finds an object that goes back to such a version. One that has always had it shows an older Flux.
func (f *finder) olderFluxAPI(pair manifest.Pair) {
	old, now := pair.From.GroupVersionKind(), pair.To.GroupVersionKind()
	minor := FluxRemoval(now.GroupVersion().String())
	if minor > 0 && pair.From != nil && version.CompareKubeAwareVersionStrings(old.Version, now.Version) > 0 {
		f.report(risk{
			rule: APINotServed, severity: diag.Warning, fix: "keep " + old.GroupVersion().String(),
			message: fmt.Sprintf("%s: Flux has not served %s since 2.%d", pair.To.ID(), now.GroupVersion(), minor),
		}, f.causes(pair.To, "apiVersion"))
	}
}
