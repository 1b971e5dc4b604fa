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
	var peerTimes []float64
	timed(b, peer()) // warms the caches
	ourTimes := repeat(b, ours, func() { peerTimes = append(peerTimes, timed(b, peer())) })
	report(b, ourTimes, peerTimes)
}

// RaceSlowPeer is Race for a peer that takes so long that one run of it, at the end, must do.
func RaceSlowPeer(b *testing.B, ours, peer func() *exec.Cmd) {
	b.Helper()
	ourTimes := repeat(b, ours, func() {})
	report(b, ourTimes, []float64{timed(b, peer())})
}

func repeat(b *testing.B, ours func() *exec.Cmd, between func()) (times []float64) {
	b.Helper()
	peak := 0.0
	timed(b, ours())
	for b.Loop() {
		cmd := ours()
		times = append(times, timed(b, cmd))
		peak = max(peak, PeakMB(cmd))
		between()
	}
	b.ReportMetric(peak, "peak-MB")
	return times
}

func report(b *testing.B, ourTimes, peerTimes []float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "ms")
	b.ReportMetric(median(peerTimes), "peer-ms")
	b.ReportMetric(median(ourTimes)/median(peerTimes), "x-peer")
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
