package history

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/wait"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
)

const (
	// lifetime is how long a lock outlasts its last renewal. Whoever waits measures that, so no two clocks must agree.
	lifetime     = 15 * time.Second
	renewal      = lifetime / 5
	pollInterval = 250 * time.Millisecond
)

// Lock names the run that is changing the app.
type Lock struct {
	ID   string `json:"id"`
	User string `json:"user"`
}

var lockID = regexp.MustCompile(`^[A-Z2-7]+$`)

// witness is a file that the holder keeps locked. The system frees it when the process ends, however that happens,
// which spares the next run on the same machine the wait.
func (l *Lock) witness(flag int) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), "kustz-run-"+l.ID+".lock"), flock.SetFlag(flag))
}

// hasDiedHere is false for a run on another machine, which has no file here.
func (l *Lock) hasDiedHere() bool {
	if !lockID.MatchString(l.ID) {
		return false
	}
	witness := l.witness(os.O_RDWR)
	isFree, _ := witness.TryLock() // if that fails, the lock's lifetime decides
	_ = witness.Unlock()
	return isFree
}

// holding is the lock while this run has it.
type holding struct {
	witness *flock.Flock
	// renewed is by the wall clock, which also runs while the machine sleeps.
	renewed time.Time
	stop    context.CancelFunc
}

// IsLocked reports whether another run may be at work, as far as this one has seen.
func (j *Journal) IsLocked() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.isLocked()
}

func (j *Journal) isLocked() bool {
	index, _ := IndexOf(j.inventory) // a write reports that
	return index.Lock != nil && indexText(j.inventory) != j.abandoned
}

// Update edits the index in one write, for which it needs no lock of its own. It may return ErrOvertaken.
func (j *Journal) Update(ctx context.Context, edit func(*Index)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isLocked() {
		return ErrOvertaken
	}
	var broken *Lock
	err := j.write(ctx, func(index *Index) {
		if broken, index.Lock = index.Lock, nil; index.Latest().Status == Applying {
			index.Mark(index.Latest().Number, Stopped)
		}
		edit(index)
	})
	if err == nil && broken != nil && broken.hasDiedHere() {
		_ = os.Remove(broken.witness(os.O_RDWR).Path()) // it is empty, and in the temporary folder
	}
	return err
}

// Lock is Update that also takes the lock, and renews it until Unlock.
func (j *Journal) Lock(ctx context.Context, user string, edit func(*Index)) error {
	lock := &Lock{ID: rand.Text(), User: user}
	held := &holding{witness: lock.witness(os.O_CREATE | os.O_RDWR), renewed: time.Now().Round(0)}
	if isOurs, _ := held.witness.TryLock(); !isOurs {
		_ = os.Remove(held.witness.Path()) // it would bear false witness
	}
	err := j.Update(ctx, func(index *Index) {
		index.Lock = lock
		edit(index)
	})
	if err != nil {
		held.end(err)
		return err
	}
	ctx, held.stop = context.WithCancel(ctx)
	j.setHeld(held)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		_ = j.renewAfter(ctx, renewal) // Confirm tries again, and reports it
	}, renewal/2)
	return nil
}

// end leaves the witness behind only if the cluster may still have the lock.
func (h *holding) end(err error) {
	_ = h.witness.Unlock()
	if code := client.StatusOf(err).Code; err == nil || errors.Is(err, ErrOvertaken) || code > 0 && code < 500 {
		_ = os.Remove(h.witness.Path()) // it is empty, and in the temporary folder
	}
}

// Confirm comes before each change to the app. It fails for a run that has stalled and lost the lock meanwhile.
func (j *Journal) Confirm(ctx context.Context) error { return j.renewAfter(ctx, lifetime/2) }

func (j *Journal) renewAfter(ctx context.Context, age time.Duration) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now().Round(0)
	if j.held == nil || now.Sub(j.held.renewed).Abs() < age {
		return nil
	}
	err := j.writeHeld(ctx, func(*Index) {})
	if err == nil {
		j.held.renewed = now
	}
	return err
}

// writeHeld is write for the holder, whose last renewal may have arrived although its answer did not.
func (j *Journal) writeHeld(ctx context.Context, edit func(*Index)) error {
	err := j.write(ctx, edit)
	if !errors.Is(err, ErrOvertaken) {
		return err
	}
	current, err := j.read(ctx)
	if err != nil {
		return err
	}
	ours, _ := IndexOf(j.inventory) // this run has written it
	if now, _ := IndexOf(current); now.Lock == nil || *now.Lock != *ours.Lock {
		return ErrOvertaken
	}
	j.inventory = current
	return j.write(ctx, edit)
}

// Unlock edits the index and frees the lock, if this run has taken it.
func (j *Journal) Unlock(ctx context.Context, edit func(*Index)) error {
	if j.held == nil {
		return nil
	}
	j.held.stop()
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.writeHeld(ctx, func(index *Index) {
		index.Lock = nil
		edit(index)
	})
	j.held.end(err)
	j.held = nil
	return err
}

// Abandon stands in for Unlock once the inventory has been deleted.
func (j *Journal) Abandon() {
	if j.held != nil {
		j.held.stop()
		j.setHeld(nil).end(nil)
	}
}

func (j *Journal) setHeld(held *holding) (before *holding) {
	j.mu.Lock()
	defer j.mu.Unlock()
	before, j.held = j.held, held
	return before
}

// Await reads the index until no living run has the lock, and tells once whom it waits for. The timeout, of which 0
// is none, counts only against a holder that shows signs of life.
func (j *Journal) Await(ctx context.Context, timeout time.Duration, tell func(user string)) error {
	start, last, changed := time.Now(), "", time.Now()
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		inventory, err := j.read(ctx)
		if err != nil {
			return false, err
		}
		j.See(inventory)
		index, err := IndexOf(inventory)
		switch text := indexText(inventory); {
		case err != nil || !j.IsLocked():
			return true, err
		case index.Lock.hasDiedHere() || text == last && time.Since(changed) > lifetime:
			j.abandoned = text
			return true, nil
		case last == "":
			tell(index.Lock.User)
			last, changed = text, time.Now()
		case text != last && timeout > 0 && time.Since(start) > timeout:
			return false, diag.Errorf(diag.Origin{}, "a run by %s is still changing the app", index.Lock.User).
				Under("locked", "").Fix("run the command again when it has ended; --timeout waits longer")
		case text != last:
			last, changed = text, time.Now()
		}
		return false, nil
	})
}
