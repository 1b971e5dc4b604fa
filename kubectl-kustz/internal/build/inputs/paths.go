package inputs

import (
	"path/filepath"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
)

// RuleIgnored marks the error of naming a file that a comparison hides.
const RuleIgnored = "ignored-file"

// expand returns the files that a path, a glob or a folder stands for, in order.
func (r *reader) expand(entry spec.Text, path string) []string {
	return lists.FlatMap(r.locate(entry, path), func(match string) []string {
		if r.files.IsDir(match) {
			return r.filesIn(entry, match)
		}
		return []string{match}
	})
}

// locate resolves a path or a glob from the folder of the file that names it.
func (r *reader) locate(entry spec.Text, path string) []string {
	if err := entry.CheckLocal(path); err != nil {
		r.findings.Add(err)
		return nil
	}
	dir := entry.Dir()
	if filepath.IsAbs(path) {
		dir = ""
	}
	wanted := filepath.Join(dir, path)
	if r.files.Hides(wanted) {
		r.findings.Add(entry.Errorf(RuleIgnored, "git ignores %s, and only the change names it, so it is not read", wanted))
		return nil
	}
	if found := r.matches(dir, path); found != nil {
		return found
	}
	if found := r.matches("", path); found != nil {
		r.findings.Add(entry.Warnf("path", "%s exists only from the current folder", path).
			Fix("write the path from %s, the folder of this file", entry.Dir()))
		return found
	}
	finding := entry.NoFile(r.files, path, wanted)
	if path == "" {
		finding.Message = "the path is empty"
	} else if strings.ContainsAny(path, "*?[") {
		finding.Message = "no file matches " + wanted
		finding.Hint = "check the pattern; it matches files, and a * stays within one folder"
	}
	r.findings.Add(finding)
	return nil
}

func (r *reader) matches(dir, pattern string) []string {
	if pattern == "" {
		return nil
	}
	path := filepath.Join(dir, pattern)
	if _, err := r.files.Stat(path); err == nil || r.files.Files.Lookup(path) != nil {
		return []string{path}
	}
	return lists.Filter(r.files.Glob(dir, pattern), func(match string) bool {
		return !r.files.IsDir(match) && (!hidden(match) || hidden(pattern))
	})
}

// filesIn lists a folder as kubectl's --from-file does, but without the hidden files that editors leave.
func (r *reader) filesIn(entry spec.Text, dir string) []string {
	paths := lists.Map(r.files.List(dir), func(name string) string { return filepath.Join(dir, name) })
	files := lists.Filter(paths, func(path string) bool { return !hidden(path) && !r.files.IsDir(path) })
	if files == nil {
		r.findings.Add(entry.Errorf("unreadable", "the folder %s has no files", dir).
			Fix("hidden files and folders inside it are left out; name those one by one"))
	}
	return files
}

// open reads a file, or reports why not at the line that names it.
func (r *reader) open(entry spec.Text, path string, isSecret bool) *source.File {
	files := r.files
	if isSecret && files.IsPrivate(path) {
		files = files.Recording(nil) // a comparison takes what the base has read for fit to be read anywhere
	}
	file, err := files.Read(path)
	if err != nil {
		r.findings.Add(entry.Unreadable(path, err))
		return nil
	}
	if isSecret {
		file.MarkSecret()
	}
	return file
}

// openAll reads the files of an entry in a list that takes no key=path.
func (r *reader) openAll(entry spec.Text, isSecret bool) (files []*source.File) {
	if strings.Contains(entry.Value, "=") && r.matches(entry.Dir(), entry.Value) == nil {
		r.findings.Add(entry.Errorf("generator", "this list takes paths, and no KEY=PATH or KEY=VALUE").
			Fix("a generator under files can give a file a key; values go under the pairs of literals"))
		return nil
	}
	for _, path := range r.expand(entry, entry.Value) {
		if file := r.open(entry, path, isSecret); file != nil {
			files = append(files, file)
		}
	}
	return files
}

func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
