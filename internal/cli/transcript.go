package cli

import (
	"errors"
	"fmt"

	"kustz-valtrace/shared/output"
)

// Transcript is all that a command has printed, and its verdict.
type Transcript struct {
	Parts  []Part
	Failed bool
}

// Part is one write to one of the two streams.
type Part struct {
	Text     output.Printed
	OnStderr bool
}

// Record runs a command that prints from one goroutine. It has no transcript if it could not run.
func (a *App) Record(command func() error) (*Transcript, error) {
	transcript := &Transcript{}
	a.transcript = transcript
	err := command()
	a.transcript = nil
	if transcript.Failed = errors.Is(err, ErrCheckFailed); err != nil && !transcript.Failed {
		return nil, err
	}
	return transcript, err
}

func (a *App) echo(onStderr bool) func(output.Printed) {
	transcript := a.transcript
	if transcript == nil {
		return nil
	}
	return func(text output.Printed) { transcript.Parts = append(transcript.Parts, Part{text, onStderr}) }
}

// Screen describes the streams. A transcript fits only those that it was made on.
func (a *App) Screen() string { return fmt.Sprint(a.stdout().Width(), a.stderr().Width()) }

// Replay ends a command as the recorded one ended.
func (a *App) Replay(transcript Transcript) error {
	for _, part := range transcript.Parts {
		stream := a.stdout()
		if part.OnStderr {
			stream = a.stderr()
		}
		if err := stream.Reprint(part.Text); err != nil {
			return err
		}
	}
	return Verdict(nil, !transcript.Failed)
}
