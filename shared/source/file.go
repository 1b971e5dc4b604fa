// Package source reads the user's files within the size limits, and parses YAML with positions.
package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// File is one input, under the name that the user knows it by.
type File struct {
	Name string
	Data []byte
	// Ignored, if set, asks git whether it ignores the file.
	Ignored func() bool

	secret atomic.Bool
	split  sync.Once
	lines  []string
}

// ErrTooBig is the error of a reader that has stopped at a limit.
var ErrTooBig = errors.New("the file is too big")

// NewFile makes a file of what a reader has returned, or else a finding that says why there is none.
func NewFile(name string, data []byte, err error) (*File, error) {
	if len(data) > MaxBytes || errors.Is(err, ErrTooBig) {
		return nil, diag.Errorf(diag.InFile(name), "the file is over the limit of %d MiB", MaxBytes>>20).
			Under("limit", "").Fix("check that this is the file you meant, or split it")
	}
	if err != nil {
		return nil, unreadable(name, err)
	}
	return &File{Name: name, Data: data}, nil
}

// IsLFSPointer spots the few lines that git stores in place of a large file.
func IsLFSPointer(data []byte) bool { return bytes.HasPrefix(data, []byte("version https://git-lfs.")) }

// IsIgnored reports whether git ignores the file, so that it belongs to no commit.
func (f *File) IsIgnored() bool { return f.Ignored != nil && f.Ignored() }

// MarkSecret says that no line of the file may be quoted in a message.
func (f *File) MarkSecret() { f.secret.Store(true) }

// IsSecret reports whether MarkSecret was called.
func (f *File) IsSecret() bool { return f.secret.Load() }

// Text is the content as UTF-8, without a byte order mark.
func (f *File) Text() string { return Decode(f.Data) }

// Lines is Text cut into lines, without their ends.
func (f *File) Lines() []string {
	f.split.Do(func() { f.lines = strings.Split(strings.ReplaceAll(f.Text(), "\r\n", "\n"), "\n") })
	return f.lines
}

// Line returns line n, counted from 1, or "" if there is none.
func (f *File) Line(n int) string {
	if lines := f.Lines(); n >= 1 && n <= len(lines) {
		return lines[n-1]
	}
	return ""
}

// Set remembers the files of one run, so that a finding can be shown with its line.
// The zero Set is ready, and safe for concurrent use.
type Set struct {
	mu    sync.Mutex
	files map[string]*File
	// reading is held while a stream is read, so that two targets do not each get half of a pipe.
	reading sync.Mutex
}

// Lookup returns the file of that name, or nil.
func (s *Set) Lookup(name string) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[name]
}

// Names lists the files of the set, in order.
func (s *Set) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return lists.Keys(s.files)
}

// Line returns the line at an origin, unmasked, or "" if there is none.
func (s *Set) Line(at diag.Origin) string {
	if file := s.Lookup(at.Source); file != nil {
		return file.Line(at.Line)
	}
	return ""
}

// Add records content that was read elsewhere. A name that was marked secret stays so.
func (s *Set) Add(name string, data []byte) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]*File{}
	}
	file := &File{Name: name, Data: data}
	if earlier := s.files[name]; earlier != nil && earlier.IsSecret() {
		file.MarkSecret()
	}
	s.files[name] = file
	return file
}

// With returns a copy of the set in which some files have other content.
func (s *Set) With(content map[string][]byte) *Set {
	s.mu.Lock()
	copied := &Set{files: maps.Clone(s.files)}
	s.mu.Unlock()
	for name, data := range content {
		copied.Add(name, data)
	}
	return copied
}

// Keep adds a file, unless the set has one of that name. It returns the one that the set has then.
func (s *Set) Keep(file *File) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]*File{}
	}
	if s.files[file.Name] == nil {
		s.files[file.Name] = file
	}
	return s.files[file.Name]
}

// Share lets a report quote a file of another set, under a name for this one.
func (s *Set) Share(name string, file *File) {
	shared := &File{Name: name, Data: file.Data}
	shared.secret.Store(file.IsSecret())
	if kept := s.Keep(shared); file.IsSecret() {
		kept.MarkSecret()
	}
}

// ReadOnce is ReadStream, unless the set has a file of that name already.
func (s *Set) ReadOnce(name string, r io.Reader) (*File, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if file := s.Lookup(name); file != nil {
		return file, nil
	}
	return s.ReadStream(name, r)
}

// ReadStream reads r as the file called name.
func (s *Set) ReadStream(name string, r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if _, err := NewFile(name, data, err); err != nil {
		return nil, err
	}
	return s.Add(name, data), nil
}

func unreadable(name string, err error) error {
	if _, isExplained := errors.AsType[*diag.Finding](err); isExplained {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	finding := diag.Errorf(diag.InFile(name), "cannot read the file: %v", err).Under("unreadable", "")
	if errors.Is(err, fs.ErrNotExist) {
		return finding.Fix("check the path")
	}
	return finding.Fix("name a file that you may read")
}
