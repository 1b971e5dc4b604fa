package target

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Tags is how a controller gets a chart from a registry. The zero value leaves all to Helm.
type Tags struct {
	Reader TagReader
	// Filter is a regular expression that a tag must match to count for a range.
	Filter string
	// Insecure says that the registry may speak plain HTTP.
	Insecure bool
}

// TagReader says which tags count as versions. For Helm they are those of strict semver, with _ for +.
type TagReader int

// The readers.
const (
	HelmTags TagReader = iota
	// FluxTags have three parts, and may start with a v.
	FluxTags
	// FluxChartTags are FluxTags with _ for +, which Flux reads so only if the source selects a chart's layer.
	FluxChartTags
	// ArgoTags may start with a v, may lack parts, and have _ for +.
	ArgoTags
)

// Allows reports whether the tag that Helm gives a version would count for a range.
func (t Tags) Allows(version string) bool {
	tag := strings.ReplaceAll(version, "+", "_")
	matched, _ := regexp.MatchString(t.Filter, tag) // Newest reports a bad one
	return matched && (t.Reader == HelmTags || t.Reader.read(tag) != nil)
}

// Newest returns the tag with the highest version in a range.
func (t Tags) Newest(versions string, tags []string) (string, error) {
	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return "", err
	}
	filter, err := regexp.Compile(t.Filter)
	if err != nil {
		return "", err
	}
	var newest *semver.Version
	var found string
	for _, tag := range tags {
		version := t.Reader.read(tag)
		if version != nil && filter.MatchString(tag) && constraint.Check(version) &&
			(newest == nil || version.GreaterThan(newest)) {
			newest, found = version, tag
		}
	}
	if newest == nil {
		return "", fmt.Errorf("no tag matches %s", strings.TrimSpace(versions+" "+t.Filter))
	}
	return found, nil
}

func (r TagReader) read(tag string) *semver.Version {
	if r != ArgoTags && strings.Count(tag, ".") < 2 {
		return nil
	}
	if r != FluxTags {
		tag = strings.ReplaceAll(tag, "_", "+")
	}
	version, _ := semver.NewVersion(tag) // which is nil on an error
	return version
}

// IsVersion tells one version, perhaps with parts left out, from a range and from a name.
func IsVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}

// IsRange reports whether a text is a version or a range of them.
func IsRange(text string) bool {
	_, err := semver.NewConstraint(text)
	return err == nil
}

// AsRange spells 1.2 as 1.2.x. Flux takes it for a range, and Helm would look for a tag of that name.
func AsRange(version string) string {
	if IsVersion(version) && strings.Count(version, ".") < 2 && !strings.ContainsAny(version, "-+") {
		return version + ".x"
	}
	return version
}
