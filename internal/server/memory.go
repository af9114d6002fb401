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
	// Nearly all of the heap is small, long-lived values, which pin the pages around them, so a heap that has
	// once been twice their size never shrinks again. Collections are therefore more frequent than Go's
	// default of 100 makes them. The higher figure is for a process that is busy but keeps little of what it makes.
	usualGCPercent, churningGCPercent = 25, 50
	// growthPeriod is how long a rise of the live heap by a tenth counts as growth, unless the process comes to rest.
	growthPeriod = time.Minute

	heapCheckInterval = time.Second
	// idleAllocation is the most that leases, probes and the queue allocate between two checks.
	idleAllocation = 1 << 20
	// burstAllocation is enough work to leave garbage that is worth a collection.
	burstAllocation = 8 << 20
)

// heapReading is the heap at one moment: all that has ever been allocated, and what the last collection kept.
type heapReading struct {
	at              time.Time
	allocated, live uint64
}

func readHeap() heapReading {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return heapReading{time.Now(), samples[0].Value.Uint64(), samples[1].Value.Uint64()}
}

// keepHeapSmall paces the collector, unless GOGC does, and gives memory back after a burst. An idle process makes
// too little garbage to bring on a collection, and would keep the heap of its busiest moment for minutes.
func keepHeapSmall(ctx context.Context) {
	var previous, beforeBurst, beforeGrowth heapReading
	for ticks := time.Tick(heapCheckInterval); ; {
		now := readHeap()
		if now.allocated-previous.allocated < idleAllocation {
			if now.allocated-beforeBurst.allocated > burstAllocation {
				runtime.GC() // What is in a sync.Pool outlives one collection.
				debug.FreeOSMemory()
				now = readHeap()
			}
			beforeBurst, beforeGrowth = now, now
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent(now, previous, beforeGrowth))
		}
		if previous = now; now.at.Sub(beforeGrowth.at) > growthPeriod {
			beforeGrowth = now
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func gcPercent(now, previous, beforeGrowth heapReading) int {
	if now.allocated-previous.allocated > burstAllocation && now.live <= beforeGrowth.live+beforeGrowth.live/10 {
		return churningGCPercent
	}
	return usualGCPercent
}
