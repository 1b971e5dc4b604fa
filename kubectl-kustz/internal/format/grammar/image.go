package grammar

import (
	"cmp"
	"regexp"
	"strings"

	"kustz-valtrace/shared/diag"
)

// Image is NAME[:TAG][@DIGEST].
type Image struct{ Name, Tag, Digest string }

// ParseImage splits an image, and checks nothing. A colon before the last slash starts a registry's port.
func ParseImage(text string) Image {
	var image Image
	image.Name, image.Digest, _ = strings.Cut(text, "@")
	if colon := strings.LastIndex(image.Name, ":"); colon > strings.LastIndex(image.Name, "/") {
		image.Name, image.Tag = image.Name[:colon], image.Name[colon+1:]
	}
	return image
}

// Version is the tag, or else the digest. It is "" for an image that has neither.
func (i Image) Version() string { return cmp.Or(i.Tag, i.Digest) }

var imageTag = regexp.MustCompile(`^\w[\w.-]{0,127}(?:@[a-z0-9]+:[0-9a-f]{32,})?$`)

// CheckTag checks TAG[@DIGEST].
func CheckTag(tag string) *diag.Finding {
	if imageTag.MatchString(tag) {
		return nil
	}
	return errorf("%q is not a tag", tag).
		Fix("use letters, digits, dots, dashes and underscores, as in 1.4.2; --image takes a whole image")
}
