// Package ballast puts off the garbage collector, which would take a third of a short run.
// Unlike a higher GOGC, it costs large inputs no more memory than small ones.
//
// It is a package of its own so that Go initialises it before the Kubernetes libraries,
// whose start would cost three collections. So it must import nothing but runtime.
package ballast

import "runtime"

// weight is never read or written, so the system gives it no pages.
var weight = make([]byte, 48<<20)

// Keep holds the ballast until the call, and keeps the linker from dropping it.
func Keep() { runtime.KeepAlive(weight) }

// ForManyRenders adds to the ballast until the function that it returns is called.
// Each render leaves megabytes of garbage, and each collection walks the parsed charts that all of them share.
func ForManyRenders() (drop func()) {
	var now runtime.MemStats
	runtime.ReadMemStats(&now)
	const enough = 256 << 20 // a heap that is large by itself is collected seldom enough
	more := make([]byte, enough-min(now.HeapAlloc, enough))
	return func() { runtime.KeepAlive(more) }
}
