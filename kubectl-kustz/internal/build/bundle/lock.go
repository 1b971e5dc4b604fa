package bundle

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"kustz-valtrace/shared/diag"
)

const lockPoll = 20 * time.Millisecond

// Lock waits until no other render uses the bundle's folder. It makes a missing folder if create is set,
// and unlock takes that away again if it is still empty.
func (b *Bundle) Lock(ctx context.Context, create bool) (unlock func(), err error) {
	for {
		missing := missingFolders(b.dir)
		if missing != nil && !create {
			return func() {}, nil
		}
		if err := os.MkdirAll(b.dir, 0o755); err != nil {
			return nil, unusable(b.dir, err)
		}
		lock := folderLock(b.dir)
		unlock = func() {
			for _, dir := range missing {
				_ = os.Remove(dir) // fails, as it should, on a folder that is not empty
			}
			_ = lock.Unlock() // the end of the process does it too
		}
		_, err := lock.TryLockContext(ctx, lockPoll)
		switch {
		case ctx.Err() != nil:
			_ = lock.Unlock()
			return nil, diag.Errorf(diag.InFile(b.dir), "interrupted; no file was changed").Under("output", "")
		case err == nil && !stillThere(lock), errors.Is(err, fs.ErrNotExist) && missingFolders(b.dir) != nil:
			_ = lock.Unlock() // the render before us made the folder, failed, and removed it
		default:
			// Some network file systems have no locks for folders. One render at a time still works there.
			return unlock, nil
		}
	}
}

// folderLock locks the folder itself, which leaves no file in it and works on a read-only disk.
func folderLock(dir string) *flock.Flock {
	if runtime.GOOS == "windows" { // it locks only files
		return flock.New(filepath.Join(os.TempDir(), "kustz-"+hash([]byte(resolved(dir)))+".lock"))
	}
	return flock.New(dir, flock.SetFlag(os.O_RDONLY))
}

func stillThere(lock *flock.Flock) bool {
	held, errHeld := lock.Stat()
	named, errNamed := os.Stat(lock.Path())
	return errHeld == nil && errNamed == nil && os.SameFile(held, named)
}

// missingFolders lists dir and those above it that do not exist, the deepest first.
func missingFolders(dir string) (missing []string) {
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}
