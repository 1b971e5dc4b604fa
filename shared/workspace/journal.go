package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// Journal records all that a whole run learns from the disk and from git, beneath every view. If each lookup still has
// the same answer, the run would give the same result. The zero Journal is ready, and a nil one records nothing.
type Journal struct {
	mu      sync.Mutex
	answers map[Lookup][sha256.Size]byte
	// isAbandoned says that the run has learned something that no lookup can check.
	isAbandoned bool
}

// Lookup is one question about a name in a folder. Dir is "" for a path that may lead anywhere.
type Lookup struct {
	Kind      LookupKind
	Dir, Name string
}

// LookupKind is what a Lookup asks for.
type LookupKind int

const (
	lookupMode LookupKind = iota
	lookupListing
	lookupContent
	lookupRealPath
	lookupIgnored
	lookupIndex
	lookupRefs
	// lookupChanges has a base's ref for its Name.
	lookupChanges
)

// Current is the working folder, as a view that the journal follows. So it does each view that is made from that.
func (j *Journal) Current() *Workspace {
	return &Workspace{
		Files: &source.Set{}, Journal: j, outside: &disk{journal: j}, mounts: &sync.Map{}, derived: &sync.Map{},
	}
}

// Abandon must be called by whatever reads past the workspace: a server, another program, or standard input.
func (j *Journal) Abandon() {
	if j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.isAbandoned = true
	}
}

func (j *Journal) note(lookup Lookup, answer []byte, err error) {
	if j == nil {
		return
	}
	digest := sha256.Sum256(answer)
	if err != nil {
		digest = sha256.Sum256(fmt.Append(digest[:], err))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if earlier, isKnown := j.answers[lookup]; isKnown && earlier != digest {
		j.isAbandoned = true // a file has changed meanwhile
	}
	if j.answers == nil {
		j.answers = map[Lookup][sha256.Size]byte{}
	}
	j.answers[lookup] = digest
}

// noteRefs covers the commits that names stand for, and the addresses of the remotes.
func (j *Journal) noteRefs(ctx context.Context, dir string) {
	if j == nil {
		return
	}
	commands := [][]string{
		{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, {"rev-parse", "HEAD"}, {"config", "--list"},
	}
	answers := make([]string, len(commands))
	err := workers.Each(ctx, commands, func(i int, args []string) {
		answers[i], _ = git(ctx, dir, nil, args...) // outside a repository, no answer is the answer
	})
	j.note(Lookup{lookupRefs, dir, ""}, fmt.Appendf(nil, "%q", answers), err)
}

// Sum returns the lookups and a digest of their answers. isWhole is false for a journal that was abandoned.
func (j *Journal) Sum() (lookups []Lookup, digest string, isWhole bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	lookups = slices.SortedFunc(maps.Keys(j.answers), func(a, b Lookup) int {
		return cmp.Or(int(b.Kind-a.Kind), cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Name, b.Name)) // the slow ones first
	})
	sum := sha256.New()
	var line []byte
	for _, lookup := range lookups {
		answer := j.answers[lookup]
		line = append(append(line[:0], byte(lookup.Kind)), answer[:]...)
		for _, text := range []string{lookup.Dir, lookup.Name} {
			line = append(binary.AppendUvarint(line, uint64(len(text))), text...)
		}
		_, _ = sum.Write(line) // a hash takes all
	}
	return lookups, string(sum.Sum(nil)), !j.isAbandoned
}

// Repeat makes the lookups of an earlier run again, and returns their journal.
func Repeat(ctx context.Context, lookups []Lookup) *Journal {
	j := &Journal{}
	var checkouts workers.Memo[string, *checkout]
	err := workers.Each(ctx, lookups, func(_ int, lookup Lookup) {
		j.repeat(ctx, lookup, checkouts.Get(lookup.Dir, func() *checkout { return newCheckout(lookup.Dir, j) }))
	})
	if err != nil {
		j.Abandon()
	}
	return j
}

// repeat ignores errors, which are noted as answers.
func (j *Journal) repeat(ctx context.Context, lookup Lookup, c *checkout) {
	switch lookup.Kind {
	case lookupMode:
		_, _ = c.mode(lookup.Name)
	case lookupListing:
		_, _ = c.list(lookup.Name)
	case lookupContent:
		// To read a pipe would take its content from the run that follows.
		if mode, _ := c.mode(lookup.Name); !isStream(mode) {
			_, _ = c.read(lookup.Name)
		}
	case lookupRealPath:
		_, _ = j.realPath(lookup.Name)
	case lookupIgnored:
		j.ignores(ctx, lookup.Name)
	case lookupIndex:
		c.index()
	case lookupRefs:
		j.noteRefs(ctx, lookup.Dir)
	case lookupChanges:
		if _, base, err := openBase(ctx, c, lookup.Name, offlineEnv(true)); err == nil {
			base.close()
		}
	}
}
