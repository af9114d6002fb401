package server

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// Jobs leave small, long-lived values, which pin the pages around them, so a heap that has once been twice
	// their size never shrinks again. Go's default is therefore only for answering requests, which leaves nothing.
	usualGCPercent, servingGCPercent = 35, 100

	heapCheckInterval = time.Second
	// idleAllocation is the most that leases, probes and the queue allocate between two checks.
	idleAllocation = 1 << 20
	// burstAllocation is enough work to leave garbage that is worth a collection.
	burstAllocation = 8 << 20
)

// keepHeapSmall paces the collector, and gives memory back after a burst. An idle process makes too little
// garbage to bring on a collection, and would keep the heap of its busiest moment for minutes.
// ranJobs reports whether a job has begun or ended since it was last called.
func keepHeapSmall(ctx context.Context, ranJobs func() bool) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastCheck, beforeBurst uint64
	for ticks := time.Tick(heapCheckInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if !ranJobs() && allocated-atLastCheck > burstAllocation {
			pace(servingGCPercent)
		} else {
			pace(usualGCPercent)
		}
		if allocated-atLastCheck < idleAllocation {
			if allocated-beforeBurst > burstAllocation {
				runtime.GC() // What is in a sync.Pool outlives one collection.
				debug.FreeOSMemory()
			}
			beforeBurst = allocated
		}
		atLastCheck = allocated
	}
}

// pace sets how far the heap may grow between collections, unless the user has.
func pace(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
