// Package promote writes the images of one environment into the file of another.
package promote

import (
	"context"
	"slices"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

const rule = "promote"

// Promotion is what promoting some apps would write.
type Promotion struct {
	Report Report
	Files  []atomicfile.File

	files   *workspace.Workspace
	secrets *secret.Collector
	// edited holds the new content of each file.
	edited map[string][]byte
}

// app is one app on its way. to is as the files on disk have it.
type app struct {
	source, target monorepo.Target
	from, to       *spec.Config
	// file is the target environment's own, which is the strongest layer.
	file string
}

// Plan works out the edits for the selected apps, and proves them by reading the result. It writes nothing.
func Plan(
	ctx context.Context, s *monorepo.Selection, from string, files *workspace.Workspace, secrets *secret.Collector,
) (*Promotion, error) {
	p := &Promotion{files: files, secrets: secrets, edited: map[string][]byte{}}
	p.Report = Report{From: from, To: s.Env, Images: []Image{}, Skipped: s.Skipped, Findings: diag.List{}}
	var apps []*app
	var problems diag.List
	for _, target := range s.Targets {
		a := &app{source: s.Target(target.Config, from), target: target}
		err := p.load(a)
		if err == nil {
			err = p.edit(a)
		}
		problems.Add(err)
		apps = append(apps, a)
	}
	if problems.Err() == nil {
		problems = p.checkReaders(ctx, s)
	}
	for i := 0; i < len(apps) && problems.Err() == nil; i++ { // only now, since one app may extend another
		problems.Add(p.prove(apps[i]))
		problems.Add(p.checkBuilds(ctx, apps[i]))
	}
	return p, problems.Sorted().Err()
}

func (p *Promotion) load(a *app) (err error) {
	if a.from, err = p.read(a.source, p.files); err != nil {
		return err
	}
	if a.to, err = p.read(a.target, p.files); err != nil {
		return err
	}
	a.file = a.to.Files[len(a.to.Files)-1]
	return nil
}

// read refuses an app that only its defaults put into the environment, because those are shared.
func (p *Promotion) read(target monorepo.Target, files *workspace.Workspace) (*spec.Config, error) {
	config, err := spec.Load(target.Layers, files, p.secrets)
	switch {
	case err != nil:
		return nil, err
	case config.Unlisted != nil:
		return nil, config.Unlisted
	}
	return config, config.Findings.Err()
}

// edit takes one image at a time, so that a worker which inherits the service's gets no line of its own.
func (p *Promotion) edit(a *app) error {
	now := a.to
	for _, wanted := range imagesOf(&a.from.Spec) {
		old, isThere := find(&a.to.Spec, wanted.key)
		switch current, _ := find(&now.Spec, wanted.key); {
		case !isThere:
			continue
		case wanted.Value == "":
			return wanted.Errorf("required", "%s is missing in %s", wanted.key, a.source.Env).
				Fix("write it into the files; promote does not see --image and --tag")
		case current.Value != wanted.Value:
			var err error
			if now, err = p.set(a, wanted); err != nil {
				return err
			}
		}
		if old.Value != wanted.Value {
			p.note(a, old, wanted)
		}
	}
	if data := p.edited[a.file]; data != nil {
		p.Files = append(p.Files, atomicfile.File{Path: p.files.OnDisk(a.file), Data: data})
	}
	return nil
}

func (p *Promotion) set(a *app, wanted image) (*spec.Config, error) {
	data, err := p.files.With(p.edited).Bytes(a.file)
	if err == nil {
		p.edited[a.file], err = setImage(&source.File{Name: a.file, Data: data}, wanted.key, wanted.Value)
	}
	if err != nil {
		return nil, err
	}
	config, err := p.read(a.target, p.files.With(p.edited))
	if err != nil {
		return nil, byHand(a, "promote cannot write %s into this file as it is laid out", wanted.key)
	}
	return config, nil
}

func byHand(a *app, format string, args ...any) error {
	return diag.Errorf(diag.InFile(a.file), format, args...).Under(rule, "").
		Fix("write each image as a plain value of its own, without an anchor or an alias, and promote again")
}

func (p *Promotion) note(a *app, old, wanted image) {
	p.Report.Images = append(p.Report.Images, Image{a.target.ID, a.file, wanted.key.String(), old.Value, wanted.Value})
	if before, after := grammar.ParseImage(old.Value).Name, grammar.ParseImage(wanted.Value).Name; before != after &&
		before != "" {
		p.Report.Findings.Add(wanted.Warnf(rule, "%s gets another image, not only another tag: %s in place of %s",
			a.target.ID, after, before).Fix("check that its cluster may pull that"))
	}
}

// prove checks that the edited files give the wanted images, and all else as it was.
func (p *Promotion) prove(a *app) error {
	result, err := p.read(a.target, p.files.With(p.edited))
	if err != nil {
		return err
	}
	for _, got := range imagesOf(&result.Spec) {
		wanted, isPromoted := find(&a.from.Spec, got.key)
		if old, _ := find(&a.to.Spec, got.key); !isPromoted && got.Key.String() == got.key.String() {
			wanted = old
		} else if !isPromoted {
			continue // only this environment has it, and it follows the service
		}
		if got.Value != wanted.Value {
			return byHand(a, "%s would end up as %s, and not as %s", got.key, got.Value, wanted.Value)
		}
	}
	if !values.Equal(withoutImages(&a.to.Spec), withoutImages(&result.Spec)) {
		return byHand(a, "writing the images would change another value of this file too")
	}
	return nil
}

// image is that of one container. Its Text is the service's if it is inherited.
type image struct {
	spec.Text
	key values.Path
}

func imagesOf(s *spec.Spec) (images []image) {
	for _, process := range s.Processes() {
		own := image{process.Image, process.Key.Child("image")}
		if !process.Given() {
			continue // an app without a service
		}
		if !own.Given() && !slices.Contains([]string{"sidecars", "initContainers"}, own.key[0]) {
			own.Text = s.Service.Image
		}
		images = append(images, own)
	}
	return images
}

func find(s *spec.Spec, key values.Path) (image, bool) {
	found := lists.Find(imagesOf(s), func(other image) bool { return other.key.Equal(key) })
	return found, found.key != nil
}

// withoutImages also leaves out the names of the entries, which only one of the two forms of a list repeats.
func withoutImages(s *spec.Spec) map[string]any {
	tree, _ := spec.AsTyped(s.Node).(map[string]any)
	for _, own := range imagesOf(s) {
		tree = values.Without(tree, own.key)
		if spec.ListsContainers(own.key[0]) {
			tree = values.Without(tree, own.key[:2].Child("name"))
		}
	}
	return tree
}
