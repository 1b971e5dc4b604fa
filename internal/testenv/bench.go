package testenv

import (
	"bytes"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

// Race benchmarks a command against its peer. They take turns, so that both meet the same machine.
// It reports the median times, their ratio as x-peer, and our peak memory.
func Race(b *testing.B, ours, peer func() *exec.Cmd) {
	b.Helper()
	timed(b, peer()) // warms the caches
	race(b, ours, func() float64 { return timed(b, peer()) })
}

// RaceSlowPeer is Race for a peer that takes so long that one run of it must do.
func RaceSlowPeer(b *testing.B, ours, peer func() *exec.Cmd) {
	b.Helper()
	once := timed(b, peer())
	race(b, ours, func() float64 { return once })
}

func race(b *testing.B, ours func() *exec.Cmd, peer func() float64) {
	b.Helper()
	var ourTimes, peerTimes []float64
	peak := 0.0
	timed(b, ours())
	for b.Loop() {
		cmd := ours()
		ourTimes, peerTimes = append(ourTimes, timed(b, cmd)), append(peerTimes, peer())
		peak = max(peak, PeakMB(cmd))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "ms")
	b.ReportMetric(median(peerTimes), "peer-ms")
	b.ReportMetric(median(ourTimes)/median(peerTimes), "x-peer")
	b.ReportMetric(peak, "peak-MB")
}

// PeakMB is the most memory that a finished command held, as Linux counts it.
func PeakMB(cmd *exec.Cmd) float64 {
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// timed returns milliseconds. Exit code 1 is a report that found something, unless the command also complained.
func timed(b *testing.B, cmd *exec.Cmd) float64 {
	b.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if err != nil && (cmd.ProcessState.ExitCode() != 1 || stderr.Len() > 0) {
		b.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return elapsed.Seconds() * 1000
}

func median(times []float64) float64 {
	slices.Sort(times)
	return times[len(times)/2]
}
