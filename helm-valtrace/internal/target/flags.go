package target

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Flags are -f and the five --set flags.
type Flags struct {
	Files, SetJSON, Set, SetString, SetFile, SetLiteral []string
}

// Layers lists the flags in the order in which Helm applies them: by kind, and not by their place on the command line.
func (f Flags) Layers() []Layer {
	layers := lists.Map(f.Files, func(path string) Layer { return Layer{Kind: diag.File, File: path} })
	assign := func(kind diag.Kind, arguments []string) {
		for _, argument := range arguments {
			layers = append(layers, Layer{Kind: kind, Assignment: argument})
		}
	}
	assign(diag.SetJSON, f.SetJSON)
	assign(diag.Set, f.Set)
	assign(diag.SetString, f.SetString)
	assign(diag.SetFile, f.SetFile)
	assign(diag.SetLiteral, f.SetLiteral)
	return layers
}

// WithFiles returns the flags with more files after those of -f.
func (f Flags) WithFiles(paths ...string) Flags {
	f.Files = slices.Concat(f.Files, paths)
	return f
}
