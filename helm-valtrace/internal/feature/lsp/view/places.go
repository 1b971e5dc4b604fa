package view

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"

	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// Definitions returns the line that the key at a place overrides in each app, which at the last is the default.
func (v *View) Definitions(name string, at buffer.Place) []diag.Origin {
	return v.layersAt(name, at, func(layers []diag.Origin, own int) []diag.Origin {
		return layers[own+1 : min(own+2, len(layers))]
	})
}

// References returns the other lines that set the key at a place. withOwn adds the place itself.
func (v *View) References(name string, at buffer.Place, withOwn bool) []diag.Origin {
	return v.layersAt(name, at, func(layers []diag.Origin, own int) []diag.Origin {
		if withOwn {
			return layers
		}
		return slices.Delete(slices.Clone(layers), own, own+1)
	})
}

// layersAt lets pick choose among the lines that set a key in each app, of which own is the one that was asked about.
func (v *View) layersAt(
	name string, at buffer.Place, pick func(layers []diag.Origin, own int) []diag.Origin,
) (found []diag.Origin) {
	seen := map[spot]bool{}
	for _, one := range v.usesAt(name, at) {
		layers := one.layers
		own := slices.IndexFunc(layers, func(o diag.Origin) bool { return spotOf(o) == spotOf(one.at) })
		if own < 0 { // it lies inside a list, or inside a value that has lost
			own = max(0, slices.IndexFunc(layers, func(o diag.Origin) bool { return o.Source == name }))
		}
		if len(layers) == 0 {
			continue
		}
		for _, origin := range v.masked(one.app, pick(layers, own)) {
			if !seen[spotOf(origin)] && origin.Line > 0 {
				seen[spotOf(origin)], found = true, append(found, origin)
			}
		}
	}
	return found
}

func (v *View) masked(app target.Target, origins []diag.Origin) []diag.Origin {
	return session.Mask(v.survey().session, []target.Target{app}, origins)
}

// File is a file that an editor can open.
type File struct {
	Path string
	*buffer.Buffer
}

// Locate returns the file of an origin, and the range there. A file that is not on disk, as one in a packed chart,
// is copied to Helm's cache, masked and read-only.
func (v *View) Locate(at diag.Origin) (File, buffer.Range, bool) {
	file := v.files.Get(at.Source, func() File { return v.open(at.Source) })
	if file.Buffer == nil {
		return File{}, buffer.Range{}, false
	}
	return file, file.RangeOf(at), true
}

func (v *View) open(name string) File {
	run := v.survey().session
	onDisk := run.Workspace.OnDisk(name)
	if text := v.Open[name]; text != nil {
		return File{onDisk, text}
	}
	file := run.Workspace.Files.Lookup(name)
	if file == nil && run.Charts != nil {
		file = run.Charts.Workspace.Files.Lookup(name)
	}
	if file == nil {
		file, _ = run.Workspace.ReadRaw(name) // what cannot be read has no place
	}
	switch {
	case file == nil:
		return File{}
	case workspace.Current().IsFile(onDisk):
		return File{onDisk, buffer.New(file.Text())}
	}
	text := maskedText(run, file)
	copied := helmpath.CachePath("valtrace", "views", fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))), path.Base(name))
	if !workspace.Current().IsFile(copied) &&
		atomicfile.Write(atomicfile.File{Path: copied, Data: []byte(text), Mode: 0o400}) != nil {
		return File{}
	}
	return File{copied, buffer.New(text)}
}

// maskedText keeps each line in its place.
func maskedText(run *session.Session, file *source.File) string {
	lines := lists.Map(session.Mask(run, nil, secret.YAMLFile(file)).Lines, func(line secret.YAMLLine) string {
		return strings.Join(line.Text, " ")
	})
	return strings.Join(lines, "\n") + "\n"
}
