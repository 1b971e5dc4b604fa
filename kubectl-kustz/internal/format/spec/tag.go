package spec

import (
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const tagFlag = "--tag"

// Retag is one --tag [NAME[:OLD]=]TAG.
type Retag struct {
	// Given is what stands before the =. Without that, the flag means the service's image.
	Given string
	// Name is that of the image, and Image is what it becomes.
	Name, Image string
	// From holds the versions that move. It is empty until an image of that name is met.
	From []string
	// OfService says that the name is that of the service's image, whose version is then the first of From.
	OfService bool
	// Optional says that the flag may be meant for another app of the run.
	Optional bool
}

// Retags are the --tag flags of one app.
type Retags []Retag

// TagOrigin is the place of an image that --tag has moved.
func TagOrigin() diag.Origin { return diag.Origin{Kind: diag.Set, Source: tagFlag} }

// Retagged reports whether --tag has moved the service's image.
func (s *Spec) Retagged() bool {
	at := s.Service.Image.Origin
	return at.Kind == diag.Set && at.Source == tagFlag
}

func tagError(format string, args ...any) *diag.Finding {
	return diag.Errorf(TagOrigin(), format, args...).Under("image", "")
}

// namesVersion reports whether the flag is NAME:OLD=TAG.
func (r Retag) namesVersion() bool { return r.Given != "" && r.Given != r.Name }

// Unused is the error for a flag that has moved nothing, after which the old version would be deployed in silence.
func (r Retag) Unused() *diag.Finding {
	return tagError("no container runs the image %s", r.Given).
		Fix("name the image in full, as kubectl kustz build prints it")
}

// For returns the flag that moves an image, or nil. An image without a tag has no version to keep.
func (all Retags) For(image string) *Retag {
	parsed := grammar.ParseImage(image)
	var general *Retag
	for i, r := range all {
		listed := slices.Contains(r.From, parsed.Version())
		switch {
		case r.Name != parsed.Name:
		case r.namesVersion() && listed:
			return &all[i]
		case !r.namesVersion() && (listed || parsed.Version() == ""):
			general = &all[i]
		}
	}
	return general
}

// Settle decides what each flag means among some images. One name with two tags is two programs, or a version that is
// held back, so only the service's moves. It returns a note on the others, or an error if none is the service's.
func (all Retags) Settle(images []string) diag.List {
	var findings diag.List
	for i, r := range all {
		others := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(images))), func(image string) bool {
			made := slices.ContainsFunc(all, func(r Retag) bool { return r.Image == image && r.From != nil })
			return grammar.ParseImage(image).Name != r.Name || made || all.For(image) != nil
		})
		versions := lists.Map(others, func(image string) string { return grammar.ParseImage(image).Version() })
		switch versions = slices.Compact(versions); {
		case r.namesVersion() || len(others) == 0:
		case r.OfService:
			note := tagError("%s stays as it is, because the service has another tag", strings.Join(others, ", ")).
				Fix("to move that too, add --tag %s=TAG", others[0])
			note.Severity = diag.Info
			findings.Add(note)
		case len(r.From)+len(versions) == 1:
			all[i].From = versions
		default:
			findings.Add(tagError("the app runs %s with several tags: %s", r.Name,
				strings.Join(slices.Concat(r.From, versions), ", ")).Fix("name one, as in --tag %s=TAG", others[0]))
		}
	}
	return findings
}

// retag moves the images of the file itself. Those of resources and patches show only in the built objects.
func (l *loader) retag(layers Layers) (Retags, error) {
	all, err := l.parseTags(layers)
	if err != nil || all == nil {
		return nil, err
	}
	keys := []values.Path{{"service", "image"}}
	for list, entries := range l.tree.Fields {
		if ListsContainers(list) {
			for _, entry := range entries.Names() {
				keys = append(keys, values.Path{list, entry, "image"})
			}
		}
	}
	var nodes []*values.Node
	var images []string
	for _, key := range keys {
		nodes, images = append(nodes, l.tree.Find(key...)), append(images, l.tree.TextAt(key...))
	}
	for i, r := range all {
		if r.OfService {
			all[i].From = versionsOfService(nodes[0], nodes[1:])
		}
	}
	if findings := all.Settle(images); findings.Err() != nil {
		return nil, findings
	}
	for i, key := range keys {
		if r := all.For(images[i]); r != nil {
			l.addAt(key, values.FromPlain(r.Image, TagOrigin()))
		}
	}
	return all, nil
}

// versionsOfService lists the service's version, and those that it had in weaker layers, where other containers
// may have been left behind. One that a container is given beside the service's new image is held on purpose.
func versionsOfService(service *values.Node, others []*values.Node) []string {
	now := grammar.ParseImage(service.Text)
	versions := []string{now.Version()}
	for _, old := range service.Replaced {
		held := slices.ContainsFunc(others, func(own *values.Node) bool {
			return own != nil && own.Text == old.Text && own.Origin.Source != old.Origin.Source &&
				(own.Origin.Kind == diag.Set || own.Origin.Source == service.Origin.Source)
		})
		if before := grammar.ParseImage(old.Text); before.Name == now.Name && !held {
			versions = append(versions, before.Version())
		}
	}
	return versions
}

// parseTags lets the last of the flags for one image win.
func (l *loader) parseTags(layers Layers) (Retags, error) {
	service := grammar.ParseImage(l.tree.TextAt("service", "image")).Name
	var all Retags
	for _, text := range layers.Tags {
		given, tag, isNamed := strings.Cut(text, "=")
		if !isNamed {
			given, tag = "", text
		}
		image := grammar.ParseImage(given)
		switch finding := grammar.CheckTag(tag); {
		case tag == "" || isNamed && image.Name == "":
			return nil, tagError("--tag is empty, or a part of it is").
				Fix("write TAG or NAME=TAG; a shell variable may be unset")
		case finding != nil:
			finding.Origin = TagOrigin()
			return nil, finding.Under("image", "service.image")
		case !isNamed && !l.hasService():
			return nil, tagError("%s has no service, whose image a tag alone stands for", layers.Files[0]).
				Fix("name the image, as in --tag NAME=%s", tag)
		case !isNamed && service == "":
			continue // the image is reported as missing
		case !isNamed:
			image.Name = service
		}
		r := Retag{Given: given, Name: image.Name, Image: image.Name + ":" + tag, Optional: layers.Several}
		r.OfService = r.Name == service && !r.namesVersion()
		if r.namesVersion() {
			r.From = []string{image.Version()}
		}
		all = slices.DeleteFunc(all, func(old Retag) bool { return old.Name == r.Name && slices.Equal(old.From, r.From) })
		all = append(all, r)
	}
	return all, nil
}
