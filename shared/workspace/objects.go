package workspace

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"kustz-valtrace/shared/source"
)

// objects reads them through one git process, which starts with the first of them.
type objects struct {
	newCommand func() *exec.Cmd
	// lifetime, if set, ends each process after that long, for a reader that nobody closes.
	lifetime time.Duration

	mu      sync.Mutex
	cmd     *exec.Cmd
	request io.WriteCloser
	answer  *bufio.Reader
}

func newObjects(ctx context.Context, dir string, env []string) *objects {
	return &objects{newCommand: func() *exec.Cmd { return gitCommand(ctx, dir, env, "cat-file", "--batch") }}
}

var errNoBlob = errors.New("git does not have it; if this is a partial clone, let git fetch the files that it lacks")

func (o *objects) blob(id string) ([]byte, error) { return o.object(id, "blob") }

// object returns the content of a blob, a tree or a commit.
func (o *objects) object(id, kind string) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.start(); err != nil {
		return nil, err
	}
	data, err := o.ask(id, kind)
	if err != nil {
		o.stop() // git may have ended, or have more to say
	}
	return data, err
}

func (o *objects) ask(id, kind string) ([]byte, error) {
	var size int
	_, sendErr := fmt.Fprintln(o.request, id)
	header, _ := o.answer.ReadString('\n') // half a header does not parse
	if _, err := fmt.Sscanf(header, "%s "+kind+" %d\n", &id, &size); cmp.Or(sendErr, err) != nil {
		return nil, errNoBlob
	}
	if size > maxBytes {
		return nil, source.ErrTooBig
	}
	data := make([]byte, size+len("\n"))
	_, err := io.ReadFull(o.answer, data)
	return data[:size], err
}

func (o *objects) start() error {
	if o.cmd != nil {
		return nil
	}
	cmd := o.newCommand()
	request, inErr := cmd.StdinPipe()
	answer, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	o.cmd, o.request, o.answer = cmd, request, bufio.NewReader(answer)
	if o.lifetime > 0 {
		time.AfterFunc(o.lifetime, o.close)
	}
	return nil
}

// stop needs no answer from git, which has only read.
func (o *objects) stop() {
	if o.cmd != nil {
		_ = o.cmd.Process.Kill()
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}
