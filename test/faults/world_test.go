package faults

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/test/harness"
	"github.com/hookd/hookd/test/natscluster"
)

// world is three replicas and all that they depend on.
type world struct {
	*harness.Env
	nats     *natscluster.Cluster
	replicas []*replica
	storm    *storm
	checker  *Checker
	random   *rand.Rand
	injected map[string]int
	began    time.Time
}

type replica struct {
	*harness.Hookd
	api  *apiFaults
	disk disk
}

func newWorld(t *testing.T) *world {
	w := &world{
		Env: harness.Prepare(t, startPlane(t)), checker: NewChecker(takeoverLimit()),
		random: rand.New(rand.NewPCG(*seed, 0)), injected: map[string]int{},
	}
	var err error
	w.nats, err = natscluster.Start(w.patiently(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(w.nats.Kill)
	for range 3 {
		h := w.NewHookd("--nats-url", w.nats.URL(), "--poll-interval=20s")
		w.replicas = append(w.replicas, &replica{h, interceptAPI(h.API), newDisk(t, h)})
		h.Start()
	}
	w.storm = newStorm(w)
	w.recordHistory()
	w.storm.createApps()
	w.began = time.Now()
	t.Cleanup(w.printFigures)
	w.converge()
	return w
}

// startPlane replaces the harness's control plane. Without a watch cache, the checker's watches go on across
// a restart with no gap. Without controllers, the run is lighter, and deletions must not wait for a collector.
func startPlane(t *testing.T) *controlplane.ControlPlane {
	harness.Connect(t, nil, "").Plane.Stop()
	plane, err := controlplane.Start(t.Context(), controlplane.Config{
		Dir: t.TempDir(), APIServerArgs: []string{"--watch-cache=false", "--enable-garbage-collector=false"},
	})
	require.NoError(t, err)
	t.Cleanup(plane.Stop)
	require.NoError(t, plane.InstallCRDs(t.Context()))
	return plane
}

func (w *world) patiently() context.Context {
	ctx, cancel := context.WithTimeout(w.T.Context(), harness.Patience)
	w.T.Cleanup(cancel)
	return ctx
}

// converge waits until the cluster has exactly what the last push declares.
func (w *world) converge() {
	w.T.Helper()
	w.Eventually(func() error {
		differences := w.checker.Differences()
		return harness.Expect(len(differences) == 0, "the cluster has not ended on the last push:\n%s", strings.Join(differences, "\n"))
	})
}

// awaitVersion waits until every app has deployed a version or a later one.
func (w *world) awaitVersion(version int) {
	w.T.Helper()
	w.Eventually(func() error {
		behind := w.checker.Behind(version)
		return harness.Expect(len(behind) == 0, "%v have not deployed push %d", behind, version)
	})
}

// awaitBalance waits until each replica has its third, so that any victim has apps to lose.
func (w *world) awaitBalance() {
	w.T.Helper()
	control := w.In(w.Control)
	w.Eventually(func() error {
		holders := control.Value(harness.Leases, "hookd-partitions", `.metadata.annotations.hookd\.io/holders`)
		var served int
		for _, lease := range control.List(harness.Leases, "") {
			if strings.Count(holders, string(lease.GetUID())) >= queue.Partitions/len(w.replicas) {
				served++
			}
		}
		return harness.Expect(served == len(w.replicas), "%d replicas have their share", served)
	})
}

func (w *world) faultCount() (total int) {
	for _, count := range w.injected {
		total += count
	}
	return total
}

func (w *world) printFigures() {
	report := w.checker.Report()
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d: %d pushes and %d faults in %s\n", *seed, w.storm.count(), w.faultCount(), time.Since(w.began).Round(time.Second))
	for _, name := range slices.Sorted(maps.Keys(w.injected)) {
		fmt.Fprintf(&text, "%5d  %s\n", w.injected[name], name)
	}
	fmt.Fprintf(&text, "webhooks that no replica took: %d\nseen in the watches: %+v\n", w.storm.lost.Load(), report.Counts)
	if n := len(report.Takeovers); n > 0 {
		fmt.Fprintf(&text, "from a death to every app deploying again: median %.1f s, longest %.1f s, of %d\n",
			report.Takeovers[(n-1)/2].Seconds(), report.Takeovers[n-1].Seconds(), n)
	}
	w.T.Logf("%sviolations: %d\n%s", &text, len(report.Violations), strings.Join(report.Violations, "\n"))
	for i, r := range w.replicas {
		if *logsTo != "" {
			require.NoError(w.T, os.MkdirAll(*logsTo, 0o700))
			require.NoError(w.T, os.WriteFile(filepath.Join(*logsTo, fmt.Sprintf("replica-%d.log", i)), []byte(r.Log()), 0o600))
		}
	}
}
