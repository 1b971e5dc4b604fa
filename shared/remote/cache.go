package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// layout is the folder of this version of the cache. Another version takes another one.
const layout = "remote-1"

var (
	errNotCached = errors.New("it is not in the cache, and --offline fetches nothing")
	errNoFolder  = errors.New("there is no folder for a cache, so set HOME")
)

// Cache fetches each address once in a run. It is safe for concurrent use, and so is its folder: all that it holds is
// made aside and then renamed into place, so neither another run nor a kill leaves half of anything.
type Cache struct {
	// Dir may be deleted between runs. Without one, nothing is fetched.
	Dir string
	// Offline leaves only what Dir holds.
	Offline bool

	commits workers.Results[fetch, *workspace.Commit]
	files   workers.Results[string, []byte]
}

// pathOf names no address, which may hold a password.
func (c *Cache) pathOf(section, address string) string {
	return filepath.Join(c.Dir, layout, section, digest(address))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// aside returns a new folder that only this user can enter, and deletes those that killed runs have left.
func (c *Cache) aside() (string, error) {
	parent := filepath.Join(c.Dir, layout, "tmp")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(parent) // the next run tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	return os.MkdirTemp(parent, "")
}

func (c *Cache) write(path string, data []byte) error {
	dir, err := c.aside()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a later run deletes it
	written := filepath.Join(dir, "file")
	if err := os.WriteFile(written, data, 0o600); err != nil {
		return err
	}
	return move(written, path)
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// File returns what an http or https URL holds now or, offline, what it held last. Its error quotes no address.
func (c *Cache) File(ctx context.Context, address string) ([]byte, error) {
	if c.Dir == "" {
		return nil, errNoFolder
	}
	return c.files.Get(address, func() ([]byte, error) {
		path := c.pathOf("files", address)
		if c.Offline {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, errNotCached
			}
			return data, nil
		}
		data, err := download(ctx, address)
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		if err == nil {
			_ = c.write(path, data) // only --offline misses it
		}
		return data, err
	})
}

// download sends no credentials but those in the address, as in kustomize.
func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("this is not a valid URL") // the parser's error quotes a part of it
	}
	response, err := (&http.Client{Timeout: defaultTimeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the server answers with the status %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, source.MaxBytes+1))
	if len(data) > source.MaxBytes {
		return nil, source.ErrTooBig
	}
	return data, err
}
