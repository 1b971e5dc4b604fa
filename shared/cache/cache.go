// Package cache keeps results on disk, under the digest of all that they were computed from.
//
// That digest is also the key with which an entry is encrypted, and it is stored nowhere. So only who has the inputs
// can read an entry, and one that is damaged or has been moved does not open.
package cache

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// DefaultLimit is the size of a folder, in bytes.
	DefaultLimit = 256 << 20
	// leastSize is what a small entry counts for, which keeps the folder quick to list.
	leastSize = 128 << 10
	// headSize is the part of a program in which Go puts the digest of its build.
	headSize = 32 << 10
)

// Key is a digest of inputs.
type Key [sha256.Size]byte

// KeyOf tells ("ab", "c") from ("a", "bc").
func KeyOf(inputs ...string) Key { return sha256.Sum256(fmt.Appendf(nil, "%q", inputs)) }

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Store is a folder that several runs may use at once. A nil Store holds nothing.
// It reports no error, because whatever it cannot keep or read is computed again.
type Store struct {
	dir, program string
	limit        int64
}

// Open returns the store of this build of the program, or nil if that cannot be told from other builds.
func Open(dir, version string, limit int64) *Store {
	path, err := os.Executable()
	if err != nil || !filepath.IsAbs(dir) {
		return nil
	}
	program, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer program.Close()
	head := make([]byte, headSize)
	if _, err := io.ReadFull(program, head); err != nil {
		return nil
	}
	return &Store{dir: dir, program: fmt.Sprintf("%s %x", version, sha256.Sum256(head)), limit: limit}
}

// entry returns the file of a key, and the cipher for it.
func (s *Store) entry(key Key) (string, cipher.AEAD) {
	secret := KeyOf("secret", s.program, key.String())
	block, _ := aes.NewCipher(secret[:])           // the size is right
	aead, _ := cipher.NewGCMWithRandomNonce(block) // and so is the kind of block
	return filepath.Join(s.dir, KeyOf("name", s.program, key.String()).String()), aead
}

// Get returns what Put has kept under a key.
func Get[T any](s *Store, key Key) (value T, found bool) {
	if s == nil {
		return value, false
	}
	path, aead := s.entry(key)
	sealed, _ := os.ReadFile(path) // then it does not open
	data, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return value, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // or it is dropped sooner
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err == nil
}

// Put keeps the exported fields of a value.
func Put[T any](s *Store, key Key, value T) {
	var data bytes.Buffer
	if s == nil || gob.NewEncoder(&data).Encode(value) != nil || os.MkdirAll(s.dir, 0o700) != nil {
		return
	}
	path, aead := s.entry(key)
	// What a killed run leaves here is trimmed like any old entry.
	file, err := os.CreateTemp(s.dir, "new-")
	if err != nil {
		return
	}
	_, _ = file.Write(aead.Seal(nil, nil, data.Bytes(), nil)) // a part of it does not open
	_ = file.Close()
	_ = os.Rename(file.Name(), path)
	s.trim()
}

// trim keeps the entries that were used last.
func (s *Store) trim() {
	entries, _ := os.ReadDir(s.dir) // the next run tries again
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := s.limit
	for _, file := range files {
		if size := max(file.Size(), leastSize); size <= room {
			room -= size
		} else {
			_ = os.Remove(filepath.Join(s.dir, file.Name())) // another run may have been first
		}
	}
}
