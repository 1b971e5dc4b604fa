package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// budget keeps a run under 1 GB, the program's own pages included.
const budget = 900 << 20

// keepWithinBudget has the collector run before the heap passes the budget. A fixed limit would make it run without
// pause on a repository that needs more, so each collection moves the limit to half again what is in use.
func keepWithinBudget() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(budget)
	afterEachCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(budget, int64(live[0].Value.Uint64()/2*3)))
	})
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*int), func(do func()) {
		do()
		afterEachCollection(do)
	}, do)
}
