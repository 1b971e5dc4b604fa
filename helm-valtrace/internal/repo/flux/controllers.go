package flux

import (
	"regexp"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/values"
)

// controllers is what a repository shows of the Flux that runs it.
type controllers struct {
	// helmVersion is "" if it is not known.
	helmVersion string
	// minor is that of Flux 2, or 0.
	minor int
	// shownBy is the object that tells it.
	shownBy *object
	// isStrict says that an undefined variable stops a Kustomization.
	isStrict bool
	// patchesHooks says that post-renderers get the hooks by default, and hasHelm3Defaults that this is switched off.
	patchesHooks, hasHelm3Defaults bool
}

// The minor versions from which substitution is strict: of kustomize-controller, and of Flux as a whole.
const strictController, strictFlux = 9, 9

// The Helm in the go.mod of helm-controller, by its own version and by that of Flux. A later one gets the newest.
var (
	helmOfController = provider.Timeline[string]{
		"0":     "3.16.1",
		"1.2":   "3.17.1",
		"1.3":   "3.17.3",
		"1.4":   "3.19.0",
		"1.4.4": "3.19.2",
		"1.5":   "4.1.1",
		"1.5.2": "4.1.3",
		"1.5.3": "4.1.4",
		"1.5.5": "4.2.0",
		"1.6":   "4.2.1",
		"1.6.1": "4.2.2",
		"1.6.3": "4.2.4",
		"1.7":   "4",
	}
	helmOfFlux = provider.Timeline[string]{
		"0":     "3.16.1",
		"2.5":   "3.17.1",
		"2.6":   "3.17.3",
		"2.7":   "3.19.0",
		"2.7.4": "3.19.2",
		"2.8":   "4.1.1",
		"2.8.2": "4.1.3",
		"2.8.3": "4.1.4",
		"2.8.8": "4.2.0",
		"2.9":   "4.2.2",
		"2.9.3": "4.2.4",
		"2.10":  "4",
	}
)

// Whether post-renderers get the hooks, by the same two versions.
var (
	hooksOfController = provider.Timeline[bool]{"0": false, "1.5": true, "1.5.4": false, "1.6": true}
	hooksOfFlux       = provider.Timeline[bool]{"0": false, "2.8": true, "2.8.6": false, "2.9": true}
)

var (
	imageVersion = regexp.MustCompile(`/(helm|kustomize)-controller:v?(\d+)\.(\d+)(\.\d+)?`)
	fluxVersion  = regexp.MustCompile(`^[v~]?2\.(\d+)\b`)
)

func (c *controllers) learn(o *object) {
	switch o.kind() {
	case kindInstance:
		c.hasHelm3Defaults = c.hasHelm3Defaults || asksForHelm3Defaults(o.Find("spec", "kustomize"))
		if match := fluxVersion.FindStringSubmatch(o.TextAt("spec", "distribution", "version")); match != nil {
			minor, _ := strconv.Atoi(match[1]) // digits
			c.helmVersion = helmOfFlux.At(o.TextAt("spec", "distribution", "version"))
			c.patchesHooks = hooksOfFlux.At(o.TextAt("spec", "distribution", "version"))
			c.minor, c.isStrict, c.shownBy = minor, minor >= strictFlux, o
		}
	case kindDeployment:
		for _, container := range o.ItemsAt("spec", "template", "spec", "containers") {
			match := imageVersion.FindStringSubmatch(container.TextAt("image"))
			switch {
			case match == nil:
			case match[1] == "helm":
				c.helmVersion = helmOfController.At(match[2] + "." + match[3] + match[4])
				c.patchesHooks = hooksOfController.At(match[2] + "." + match[3] + match[4])
				c.hasHelm3Defaults, c.shownBy = asksForHelm3Defaults(container), o
				if minor, _ := strconv.Atoi(match[3]); match[2] == "1" { // digits
					c.minor = minor + 3 // 1.0 came with Flux 2.3
				}
			default:
				c.isStrict = isAtLeast(match[2], match[3], strictController)
				for _, argument := range container.ItemsAt("args") {
					if _, setting, found := strings.Cut(argument.Text, "StrictPostBuildSubstitutions="); found {
						c.isStrict = strings.HasPrefix(setting, "true")
					}
				}
			}
		}
	}
}

// asksForHelm3Defaults looks for the feature gate in a container's arguments, or in the patches that add one.
func asksForHelm3Defaults(node *values.Node) bool {
	return strings.Contains(strings.Join(provider.TextsUnder(node, "args", "patch"), " "), "UseHelm3Defaults=true")
}

// isAtLeast compares a version with 1.minorOf1.
func isAtLeast(major, minor string, minorOf1 int) bool {
	n, _ := strconv.Atoi(minor) // digits
	return major != "0" && (major != "1" || n >= minorOf1)
}
