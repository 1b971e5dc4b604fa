package change

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/workspace"
)

// ledger accounts for the changed files.
type ledger struct {
	*Change
	// byRelease holds the files that a release reads, chosen or not.
	byRelease map[string]bool
}

// BuiltGaps is what the builds of one app's sides have left out, and the changed files that the app reads.
type BuiltGaps struct {
	Before, After []target.Gap
	Files         []string
}

// Account returns the changed files that feed something which is not computed, and counts those that feed nothing.
// built holds the gaps that building the touched apps has shown.
func (c *Change) Account(ctx context.Context, built []BuiltGaps) (unchecked []review.Unchecked, unused int, err error) {
	l, used := &ledger{Change: c, byRelease: map[string]bool{}}, map[string]bool{}
	for p := range c.all() {
		for _, name := range p.Files {
			used[name], l.byRelease[name] = true, l.byRelease[name] || p.Target().IsRelease()
		}
		for _, behind := range c.Withheld(*p) {
			used[behind.File] = true
		}
		for _, input := range p.Target().Parameters.ItemsAt() {
			used[input.Origin.Source] = true
		}
	}
	for _, p := range c.Pairs {
		unchecked = slices.Concat(unchecked, c.unreadLayers(p), c.encryptedEdits(p))
	}
	for _, gaps := range built {
		found, _ := l.weighGaps(ctx, gaps.Before, gaps.After, gaps.Files)
		unchecked = append(unchecked, found...)
	}
	if c.repository != nil {
		found, read := l.weighGaps(ctx, l.chosen(c.before.Gaps), l.chosen(c.after.Gaps), nil)
		unchecked = append(unchecked, found...)
		for _, name := range read {
			used[name] = true
		}
	}
	for _, problem := range c.mended {
		if problem.Severity == diag.Error && c.isEdited(problem.Origin.Source) {
			const reason = "the base cannot read it, so there is nothing to compare with"
			unchecked = append(unchecked, review.Unchecked{File: problem.Origin.Source, Reason: reason})
		}
	}
	standing := c.standingErrors()
	for _, change := range c.Files() {
		isUnchecked := slices.ContainsFunc(unchecked, func(u review.Unchecked) bool { return u.File == change.Name })
		switch hidden := c.hiddenBy(standing, change.Name, used[change.Name]); {
		case change.Unseen != "" && (used[change.Name] || c.mayHoldApps(change.Name)):
			unchecked = slices.DeleteFunc(unchecked, func(u review.Unchecked) bool { return u.File == change.Name })
			unchecked = append(unchecked, review.Unchecked{File: change.Name, Reason: change.Unseen, Fix: change.Fix})
		case isUnchecked:
		case hidden != "":
			const fix = "mend the error, which helm valtrace apps shows"
			unchecked = append(unchecked, review.Unchecked{File: change.Name, Reason: hidden, Fix: fix})
		case !used[change.Name] && change.Name != config.FileName:
			unused++
		}
	}
	return unchecked, unused, context.Cause(ctx)
}

func (l *ledger) chosen(gaps []target.Gap) []target.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap target.Gap) bool {
		return !gap.HidesApps && !l.repository.Chooses(gap.App)
	})
}

// mayHoldApps is for a path that is not checked out.
func (c *Change) mayHoldApps(name string) bool {
	if c.repository == nil {
		return false
	}
	isSubmodule := c.After.Workspace.IsDir(name) || c.Before.Workspace.IsDir(name)
	return c.repository.Covers(name) && (isSubmodule || isConfiguration(name)) ||
		c.after.Reads.Misses(c.After.Workspace, name)
}

func isConfiguration(name string) bool {
	extensions := []string{".yaml", ".yml", ".json", ".tpl", ".gotmpl", ".jsonnet", ".libsonnet", ".tgz"}
	return slices.Contains(extensions, path.Ext(name))
}

// unreadLayers spots a layer that the change adds, removes or moves, and whose content is not known.
func (c *Change) unreadLayers(p Pair) (unchecked []review.Unchecked) {
	if p.To == nil {
		return nil
	}
	add := func(layer target.Layer, reason string) {
		file := cmp.Or(layer.Origin.Source, p.To.Origin.Source)
		unchecked = append(unchecked, review.Unchecked{File: file, App: p.To.ID, Reason: reason})
	}
	for _, layer := range p.To.Layers {
		isNew := func(name string) bool { return layer.IsDeclared() && c.After.Trusts != nil && !c.After.Trusts(name) }
		isPrivate := func(name string) bool { return !p.To.IsCloned() && c.After.Workspace.Hides(name) }
		if slices.ContainsFunc(layer.URLs(), isNew) {
			add(layer, "only the change names the address of the layer "+layer.Name+", so that is not asked")
		}
		for _, name := range layer.Paths() {
			if isPrivate(name) && isNew(name) {
				add(layer, "git ignores "+name+", and only the change names it, so it is not read")
			}
		}
	}
	if p.From == nil {
		return unchecked
	}
	for _, sides := range [][2]*target.Target{{p.From, p.To}, {p.To, p.From}} {
		for _, layer := range sides[0].Layers {
			isSame := func(other target.Layer) bool { return other.Name == layer.Name && other.Unreadable != "" }
			if layer.Unreadable != "" && !slices.ContainsFunc(sides[1].Layers, isSame) {
				add(layer, "the layer "+layer.Name+" comes or goes, and cannot be read: "+layer.Unreadable)
			}
		}
	}
	return unchecked
}

// ciphertext matches a value that sops has encrypted. Its checksum has one too, which changes with every edit.
var ciphertext = regexp.MustCompile(`(\bmac"?[:=] *"?)?ENC\[AES256_GCM,[^\]]*\]`)

// encryptedEdits finds the files in which a release's encrypted values differ.
func (c *Change) encryptedEdits(p Pair) (unchecked []review.Unchecked) {
	if p.From == nil || p.To == nil {
		return nil
	}
	for _, name := range p.Files {
		if !slices.Equal(ciphertexts(c.Before.Workspace, p.From, name), ciphertexts(c.After.Workspace, p.To, name)) {
			unchecked = append(unchecked, review.Unchecked{File: name, App: p.To.ID, Reason: "its encrypted values change"})
		}
	}
	return unchecked
}

// ciphertexts returns those on the lines that a release reads.
func ciphertexts(w *workspace.Workspace, t *target.Target, name string) (found []string) {
	file, err := w.ReadRaw(name)
	if err != nil || !sops.HasCiphertext(file.Data) {
		return nil
	}
	lines := t.Footprint()
	for _, layer := range t.Layers {
		if !layer.IsDeclared() && w.Name(layer.File) == name { // a flag's path starts at the working folder
			lines[name] = nil
		}
	}
	for i, line := range file.Lines() {
		for _, match := range ciphertext.FindAllStringSubmatch(line, -1) {
			if match[1] == "" && lines.Has(diag.InFile(name).At(i+1, 0)) {
				found = append(found, match[0])
			}
		}
	}
	slices.Sort(found)
	return found
}
