package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The versions of the two SDKs. Whoever raises one reads its changes for dialectOf.
const (
	linked3 = "3.22.1"
	linked4 = "4.3.2"
)

// dialect is how one release of Helm differs from the others of its major version, from 3.17 on.
type dialect struct {
	version string
	merger
	// isLinked says that the SDK merges by the same rules, and so does the work.
	isLinked bool
	// kubeMinor is that of the Kubernetes which helm template assumes, and whose API versions it lists.
	kubeMinor int
	// shortensKubeVersion cuts the suffix off a given version, and padsKubeVersion adds the patch number.
	shortensKubeVersion, padsKubeVersion bool
	// trimsDocuments drops the white space at the end of each manifest.
	trimsDocuments bool
	// lacks names the template functions of the linked Helm 4 that it does not have, with spaces between them.
	lacks string
}

// dialectOf is the table of all changes. Each names the first release that has it, in each major that has it.
func dialectOf(version *semver.Version) dialect {
	since := func(firsts ...string) bool {
		return slices.ContainsFunc(firsts, func(text string) bool {
			first := semver.MustParse(text)
			return first.Major() == version.Major() && !version.LessThan(first)
		})
	}
	d := dialect{
		merger: merger{
			handsNullsDown:    since("3.17.1", "4.0.0"),
			spreadsNulls:      since("3.19.5", "4.0.0"),
			keepsIdleNulls:    since("3.20.1", "4.1.3"),
			dropsDefaultNulls: since("4.2.0"),
			copiesAliases:     since("4.0.0"),
		},
		isLinked:            since("3.20.1", "4.2.0"),
		kubeMinor:           32,
		padsKubeVersion:     !since("3.19.0", "4.0.0"),
		shortensKubeVersion: since("3.19.0", "4.0.0") && !since("4.1.0"),
		trimsDocuments:      !since("4.2.0"),
	}
	for minor, firsts := range map[int][]string{
		33: {"3.18.0"}, 34: {"3.19.0", "4.0.0"}, 35: {"3.20.0", "4.1.0"}, 36: {"3.21.2", "4.2.0"}, 37: {"3.22.0", "4.3.0"},
	} {
		if since(firsts...) {
			d.kubeMinor = max(d.kubeMinor, minor)
		}
	}
	for _, added := range []struct{ first, functions string }{
		{"4.0.0", "mustToYaml"},
		{"4.2.0", "mustToToml"},
		{"4.3.0", "mustToDuration durationSeconds durationMilliseconds durationMicroseconds durationNanoseconds " +
			"durationMinutes durationHours durationDays durationWeeks durationRoundTo durationTruncateTo"},
	} {
		if !since(added.first) {
			d.lacks += " " + added.functions
		}
	}
	return d
}

// apiLifetimes holds the API versions that only some Helms list, with the first and the last kubeMinor that do.
var apiLifetimes = []struct {
	name        string
	first, last int
}{
	{"autoscaling/v2beta1", 0, 35},
	{"autoscaling/v2beta2", 0, 35},
	{"lifecycle.k8s.io/v1alpha1", 37, 37},
	{"networking.k8s.io/v1alpha1", 0, 33},
	{"resource.k8s.io/v1", 34, 37},
	{"resource.k8s.io/v1beta2", 33, 37},
	{"scheduling.k8s.io/v1alpha1", 0, 35},
	{"scheduling.k8s.io/v1alpha2", 36, 36},
	{"scheduling.k8s.io/v1alpha3", 37, 37},
	{"storagemigration.k8s.io/v1", 37, 37},
	{"storagemigration.k8s.io/v1alpha1", 0, 34},
	{"storagemigration.k8s.io/v1beta1", 35, 37},
}

// New returns the linked Helm 3 for 3, and otherwise the linked Helm 4.
func New(major int) Engine { return Of(strconv.Itoa(major)) }

// Of returns the Helm of a version such as v3.19.4. A version with parts left out means the newest that has the others,
// and one that is not known at all means the linked Helm 4.
func Of(version string) Engine {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	version, _, _ = strings.Cut(version, "-")
	linked := linked4
	if strings.HasPrefix(version+".", "3.") {
		linked = linked3
	}
	parsed, err := semver.NewVersion(version)
	if err != nil || strings.HasPrefix(linked, version+".") || parsed.Major() != semver.MustParse(linked).Major() {
		version, parsed = linked, semver.MustParse(linked)
	} else if strings.Count(version, ".") == 1 {
		parsed = semver.New(parsed.Major(), parsed.Minor(), lastPatch, "", "")
	}
	d := dialectOf(parsed)
	d.version = "v" + version
	if linked == linked3 {
		return Engine{helm3{}, d}
	}
	return Engine{helm4{}, d}
}

const lastPatch = 99

// Version is such as v3.19.4.
func (d dialect) Version() string { return d.version }

// kubeVersion defaults to that of client-go, as in Helm's released binaries. The Helm 3 SDK alone would say 1.20.
func (d dialect) kubeVersion(given string) string {
	return cmp.Or(given, "v1."+strconv.Itoa(d.kubeMinor)+".0")
}

// apiVersions turns the list of the linked Helm into this one's.
func (d dialect) apiVersions(linked []string) []string {
	list := slices.Clone(linked)
	for _, api := range apiLifetimes {
		if d.kubeMinor < api.first || d.kubeMinor > api.last {
			list = slices.DeleteFunc(list, func(name string) bool { return name == api.name })
		} else if !slices.Contains(list, api.name) {
			list = append(list, api.name)
		}
	}
	return list
}
