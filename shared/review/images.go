package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Image is one change of an image, with the apps that have it.
type Image struct {
	objectdiff.Image
	Apps []string `json:"apps" secret:"none"`
}

// Prepare gathers the images from the apps' objects.
func (r *Report) Prepare(*secret.Redactor) {
	var all merger[objectdiff.Image]
	for _, app := range r.Apps {
		for _, image := range app.images() {
			all.add(image.From+" "+image.To, app.ID, image)
		}
	}
	r.Images = []Image{}
	for _, entry := range all.all {
		r.Images = append(r.Images, Image{entry.item, entry.apps})
	}
	slices.SortFunc(r.Images, func(a, b Image) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.To, a.From), cmp.Or(b.To, b.From)), cmp.Compare(a.From, b.From))
	})
}

// images takes one that goes and one that comes for a change if they share a repository, as after a rename.
func (a App) images() []objectdiff.Image {
	images := lists.FlatMap(a.Objects, func(object objectdiff.Object) []objectdiff.Image { return object.Images })
	for i, gone := range images {
		j := slices.IndexFunc(images, func(other objectdiff.Image) bool { return other.From == "" && other.To == gone.From })
		if j < 0 {
			j = slices.IndexFunc(images, func(other objectdiff.Image) bool {
				return other.From == "" && repositoryOf(other.To) == repositoryOf(gone.From)
			})
		}
		if gone.From != "" && gone.To == "" && j >= 0 {
			images[i].To, images[j].To = images[j].To, ""
		}
	}
	return slices.DeleteFunc(images, func(image objectdiff.Image) bool { return image.From == image.To })
}

func repositoryOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	return name
}

// imageIn returns the change of a field that holds an image on both sides.
func imageIn(field objectdiff.Field) (Image, bool) {
	from, _ := field.Display.From.(string)
	to, _ := field.Display.To.(string)
	return Image{Image: objectdiff.Image{From: from, To: to}}, isImage(field) && from != "" && to != ""
}

var longDigest = regexp.MustCompile(`(@sha\d+:[0-9a-f]{12})[0-9a-f]{20,}`)

// Change spells both sides. If that is long, it names a repository that they share once, and the start of a digest.
func (i Image) Change() string {
	if whole := cmp.Or(i.From, "(none)") + " → " + cmp.Or(i.To, "(none)"); len(whole) <= imageLength {
		return whole
	}
	from, to := longDigest.ReplaceAllString(i.From, "$1…"), longDigest.ReplaceAllString(i.To, "$1…")
	if from == to {
		from, to = i.From, i.To
	}
	if repository := repositoryOf(from); repository == repositoryOf(to) && to != repository && from != repository {
		to = strings.TrimPrefix(to[len(repository):], ":")
	}
	return cmp.Or(from, "(none)") + " → " + cmp.Or(to, "(none)")
}

// brief is Change for a row, which leaves the registry to the list of images.
func (i Image) brief() string {
	repository := repositoryOf(i.From)
	if slash := strings.LastIndexByte(repository, '/'); slash > 0 && repository == repositoryOf(i.To) {
		return "…" + i.Change()[slash:]
	}
	return i.Change()
}

// firstImages parts the images to list from those to count.
func (r Report) firstImages() (first, rest []Image) {
	const listed = 12
	if r.All || len(r.Images) <= listed+1 {
		return r.Images, nil
	}
	return r.Images[:listed], r.Images[listed:]
}

func (r Report) printImages(p *output.Page) {
	first, rest := r.firstImages()
	if len(first) == 0 {
		return
	}
	p.Blank()
	p.Linef(output.Bold, "Images:")
	for _, image := range first {
		apps := output.Cell{Text: "  in " + firstFew(image.Apps, asIs), Style: output.Faint}
		p.Prose("    ", output.Cell{Text: "  " + image.Change()}, apps)
	}
	if len(rest) > 0 {
		p.Linef(output.Faint, "  And %s. --all lists them.", output.Count(len(rest), "more image"))
	}
}
