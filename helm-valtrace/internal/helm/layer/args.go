package layer

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// Args spells the flags for a Helm binary. What cannot be read twice, such as a pipe, is copied into dir.
// A URL stays as it is, for the binary to fetch.
func (r *Reader) Args(flags target.Flags, dir string) ([]string, error) {
	var args []string
	var problems diag.List
	rereadable := func(path string) string {
		if strings.Contains(path, "://") {
			return path
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") {
			return path
		}
		file, _, err := r.open(path, target.Layer{})
		if err == nil {
			path = filepath.Join(dir, strconv.Itoa(len(args)))
			err = os.WriteFile(path, file.Data, 0o600)
		}
		problems.Add(err)
		return path
	}
	for _, flag := range flags.Layers() {
		switch {
		case flag.Kind == diag.File:
			args = append(args, ValuesArg(rereadable(flag.File)))
		case flag.Kind != diag.SetFile || strings.ContainsAny(flag.Assignment, `{\`):
			args = append(args, "--"+string(flag.Kind)+"="+flag.Assignment)
		default:
			for _, one := range split(flag.Kind, flag.Assignment) {
				path := strings.TrimSuffix(one.text[len(one.key)+1:], ",")
				if path != "" {
					path = filepath.ToSlash(rereadable(path))
				}
				args = append(args, "--set-file="+one.key+"="+path)
			}
		}
	}
	return args, problems.Err()
}

// ValuesArg spells -f, which Helm reads as CSV.
func ValuesArg(path string) string { return `--values="` + strings.ReplaceAll(path, `"`, `""`) + `"` }
