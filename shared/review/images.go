package review

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/objectdiff"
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
func (a App) images() (images []objectdiff.Image) {
	for _, object := range a.Objects {
		images = append(images, object.Images...)
	}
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

// Change spells both sides.
func (i Image) Change() string { return cmp.Or(i.From, "(none)") + " → " + cmp.Or(i.To, "(none)") }

// In names the first few apps.
func (i Image) In() string { return firstFew(i.Apps, func(id string) string { return id }) }

func (r Report) printImages(p *output.Page) {
	if len(r.Images) == 0 {
		return
	}
	p.Linef(output.Bold, "Images:")
	for _, image := range r.Images {
		p.Line(output.Cell{Text: "  " + image.Change()}, output.Cell{Text: "  in " + image.In(), Style: output.Faint})
	}
	p.Blank()
}

func (r Report) imageList(c *comment) {
	size := c.Len() + findingsSize/6
	for _, image := range r.Images {
		line := "- **image** " + code(cut(image.Change(), lineWidth)) + " in " + firstFew(image.Apps, code) + "\n"
		c.add(min(size, commentSize), "image", line)
	}
	if len(r.Images) > 0 {
		c.WriteString("\n")
	}
}
