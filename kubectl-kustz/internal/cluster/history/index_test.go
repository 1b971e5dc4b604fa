package history

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// indexOf reads words such as "ready" and "applied>1", which is a rollback to revision 1.
func indexOf(words string) (index Index) {
	for i, word := range strings.Fields(words) {
		status, target, _ := strings.Cut(word, ">")
		to, _ := strconv.Atoi(target)
		index.Revisions = append(index.Revisions, Revision{Number: i + 1, Status: Status(status), RollbackTo: to, Stored: true})
	}
	return index
}

func TestLastGood(t *testing.T) {
	for words, want := range map[string]int{
		"":                                0,
		"ready":                           0,
		"failed stopped failed":           0,
		"ready ready":                     1,
		"ready failed stopped applying":   1,
		"ready applied failed":            1,
		"applied applied applied":         2,
		"ready ready applying>1":          1,
		"ready ready ready>1":             1,
		"ready ready ready>1 failed":      3,
		"ready ready applied>1 failed":    1,
		"ready ready stopped>1 failed":    1,
		"applied applied applied>1 ready": 3,
	} {
		if got := indexOf(words).LastGood(); got != want {
			t.Errorf("%q: got %d, want %d", words, got, want)
		}
	}
}

// However the revisions end, a history that expires leads back to the same one as a history that keeps them all.
func TestExpiryKeepsTheWayBack(t *testing.T) {
	statuses := []Status{Ready, Applied, Failed, Stopped}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var whole, kept Index
		for number := 1; number < 60; number++ {
			r := Revision{Number: number, Status: statuses[random.IntN(len(statuses))], Stored: random.IntN(5) > 0}
			if random.IntN(8) > 0 { // long runs without a good one
				r.Status = Failed
			}
			if random.IntN(10) == 0 && number > 1 {
				r.RollbackTo = kept.Revisions[random.IntN(len(kept.Revisions))].Number
			}
			whole.Revisions, kept.Revisions = append(whole.Revisions, r), append(kept.Revisions, r)
			for _, old := range kept.Expired() {
				kept.Forget([]int{old.Number})
			}
			good := kept.LastGood()
			hasRollbacks := slices.ContainsFunc(whole.Revisions, func(r Revision) bool { return r.RollbackTo != 0 })
			if len(kept.Revisions) > limit+2 || good != 0 && kept.Find(good) == nil || !hasRollbacks && good != whole.LastGood() {
				t.Fatalf("seed %d: %+v leads to %d", seed, kept.Revisions, good)
			}
		}
	}
}

func TestWhatExpiresStillLimitsARollback(t *testing.T) {
	index := indexOf("failed ready failed failed failed")
	for i := range index.Revisions {
		index.Revisions[i].Adopted = []string{strconv.Itoa(i + 1)}
	}
	index.Revisions[2].Keep = []string{"kept"}
	index.Forget([]int{1, 3, 4})
	keep, adopted := index.KeptSince(2)
	slices.Sort(adopted)
	if !slices.Equal(keep, []string{"kept"}) || !slices.Equal(adopted, []string{"3", "4", "5"}) || len(index.Find(2).Adopted) != 1 {
		t.Errorf("it has %+v", index.Revisions)
	}
}

func TestExpiryNeverLeadsToWhatARollbackLeft(t *testing.T) {
	index := indexOf("ready ready applied>1" + strings.Repeat(" failed", 9))
	for number := 13; number < 20; number++ {
		for _, old := range index.Expired() {
			index.Forget([]int{old.Number})
		}
		index.Revisions = append(index.Revisions, Revision{Number: number, Status: Failed, Stored: true})
		if got := index.LastGood(); got != 1 {
			t.Fatalf("at %d it leads to %d", number, got)
		}
	}
}
