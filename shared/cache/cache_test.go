package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAnEntryOpensOnlyWholeAndUnderItsKey(t *testing.T) {
	for name, test := range map[string]struct {
		harm  func(own, other []byte) []byte
		found bool
	}{
		"untouched":     {func(own, _ []byte) []byte { return own }, true},
		"empty":         {func(_, _ []byte) []byte { return nil }, false},
		"cut short":     {func(own, _ []byte) []byte { return own[:len(own)-1] }, false},
		"one bit":       {func(own, _ []byte) []byte { own[len(own)/2] ^= 1; return own }, false},
		"another entry": {func(_, other []byte) []byte { return other }, false},
	} {
		s := Open(t.TempDir(), "1", DefaultLimit)
		read := func(input string) (string, []byte) {
			Put(s, KeyOf(input), "made-up-password")
			path, _ := s.entry(KeyOf(input))
			data, _ := os.ReadFile(path)
			return path, data
		}
		path, own := read("own")
		_, other := read("other")
		if len(own) == 0 || bytes.Contains(own, []byte("made-up")) {
			t.Fatalf("the file holds %q", own)
		}
		if err := os.WriteFile(path, test.harm(own, other), 0o600); err != nil {
			t.Fatal(err)
		}
		if value, found := Get[string](s, KeyOf("own")); found != test.found || found && value != "made-up-password" {
			t.Errorf("%s: got %q, %v", name, value, found)
		}
	}
}

func TestAnotherVersionSharesNothing(t *testing.T) {
	dir := t.TempDir()
	Put(Open(dir, "1", DefaultLimit), KeyOf("a", "bc"), "value")
	_, byVersion := Get[string](Open(dir, "2", DefaultLimit), KeyOf("a", "bc"))
	_, byInputs := Get[string](Open(dir, "1", DefaultLimit), KeyOf("ab", "c"))
	if byVersion || byInputs || Open("relative", "1", DefaultLimit) != nil {
		t.Error(byVersion, byInputs)
	}
}

func TestTheLimitDropsWhatWasUsedLongestAgo(t *testing.T) {
	s := Open(t.TempDir(), "1", 2*leastSize)
	for i, input := range []string{"used", "idle"} {
		Put(s, KeyOf(input), input)
		path, _ := s.entry(KeyOf(input))
		if err := os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	Get[string](s, KeyOf("used"))
	Put(s, KeyOf("new"), "new")
	Put(s, KeyOf("huge"), strings.Repeat("x", 3*leastSize))
	for input, want := range map[string]bool{"used": true, "idle": false, "new": true, "huge": false} {
		if _, found := Get[string](s, KeyOf(input)); found != want {
			t.Errorf("%s: found is %v", input, found)
		}
	}
}

func TestRunsAtOnce(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			s := Open(dir, "1", 5*leastSize)
			for i := range 50 {
				input := fmt.Sprint(i % 7)
				Put(s, KeyOf(input), strings.Repeat(input, 1000))
				if value, found := Get[string](s, KeyOf(input)); found && value != strings.Repeat(input, 1000) {
					t.Errorf("%s gives %.10q", input, value)
				}
			}
		})
	}
	runs.Wait()
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 5 {
		t.Errorf("%d files are left", len(left))
	}
}
