package planner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/repourl"
)

// artifactRead is one session's use of one chart, image or file.
type artifactRead struct {
	loader
	set *readSet
	ref artifact.Ref

	started  time.Time // zero if the session did not get as far as the store
	digest   string    // empty if the fetch failed
	artifact atomic.Pointer[artifact.Artifact]
}

// artifactWatches follows the artifacts that are in some read set.
type artifactWatches struct {
	planner *Planner

	mu      sync.Mutex
	watches map[artifact.Ref]*artifactWatch
}

type artifactWatch struct {
	ref     artifact.Ref
	readers map[*artifactRead]struct{}
	digest  string // the latest seen, or empty for an artifact that cannot be had
	seenAt  time.Time

	checking    bool
	retry       *time.Timer // nil unless the last fetch failed
	backoff     wait.Backoff
	corrections *rate.Limiter
}

func (a *artifactWatches) fetch(ctx context.Context, read *artifactRead, notBefore time.Time) error {
	store := a.planner.cfg.Artifacts
	if store == nil {
		return errors.New("charts, images and files cannot be fetched here")
	}
	read.started = time.Now()
	found, err := store.Fetch(ctx, read.ref, notBefore)
	if err != nil {
		return err
	}
	read.digest = found.Digest
	read.artifact.Store(found)
	return nil
}

// watch follows what a closed session read, and reports whether it would still read the same.
func (a *artifactWatches) watch(read *artifactRead) (current bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.watches[read.ref]
	if w == nil {
		w = &artifactWatch{ref: read.ref, readers: map[*artifactRead]struct{}{}}
		a.watches[read.ref] = w
	}
	w.readers[read] = struct{}{}
	switch {
	case read.digest != w.digest && w.seenAt.After(read.started):
		return false
	case read.err != nil:
		if w.retry == nil {
			a.retryLater(w, read.err)
		}
	case read.digest != w.digest:
		a.observe(w, read.digest) // This session is the first to see it.
	}
	return true
}

func (a *artifactWatches) release(read *artifactRead) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.watches[read.ref]
	if w == nil {
		return
	}
	if delete(w.readers, read); len(w.readers) == 0 {
		stopTimer(w.retry)
		delete(a.watches, read.ref)
	}
}

// observe wakes those who read something else. The caller holds a.mu.
func (a *artifactWatches) observe(w *artifactWatch, digest string) {
	if digest != w.digest {
		w.digest, w.seenAt = digest, time.Now()
	}
	var sets []*readSet
	for read := range w.readers {
		if read.digest != digest {
			sets = append(sets, read.set)
		}
	}
	a.planner.wake(sets, "")
}

// checkAll resolves every artifact again. They share a start, and so one download of each index.
func (a *artifactWatches) checkAll() {
	now := time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.watches {
		a.planner.spawn(func() { a.check(w, now) })
	}
}

func (a *artifactWatches) check(w *artifactWatch, notBefore time.Time) {
	p := a.planner
	if !a.beginCheck(w) {
		return
	}
	found, err := p.cfg.Artifacts.Fetch(p.ctx, w.ref, notBefore)

	a.mu.Lock()
	defer a.mu.Unlock()
	w.checking = false
	switch {
	case p.ctx.Err() != nil || len(w.readers) == 0:
	case err == nil:
		stopTimer(w.retry)
		w.retry = nil
		a.observe(w, found.Digest)
	default:
		a.retryLater(w, err)
		a.correct(w, err)
		if !outage.Is(err) {
			a.observe(w, "")
		}
	}
}

// correct wakes those who were given another error. The caller holds a.mu.
func (a *artifactWatches) correct(w *artifactWatch, err error) {
	var sets []*readSet
	for read := range w.readers {
		if read.err != nil && supersedes(err, read.err) {
			sets = append(sets, read.set)
		}
	}
	if len(sets) > 0 && w.corrections.Allow() {
		a.planner.wake(sets, "")
	}
}

func (a *artifactWatches) beginCheck(w *artifactWatch) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	idle := !w.checking
	w.checking = true
	return idle
}

// retryLater backs off further for a refusal than for an outage. The caller holds a.mu.
func (a *artifactWatches) retryLater(w *artifactWatch, err error) {
	p := a.planner
	if w.retry == nil {
		w.backoff, w.corrections = p.backoff(max(p.cfg.PollInterval, maxRetryInterval)), newCorrections()
		p.cfg.Log.Warn("cannot fetch the artifact", zap.String("source", repourl.Redact(w.ref.RepoURL)), zap.Error(err))
	}
	delay := w.backoff.Step()
	if outage.Is(err) {
		delay = min(delay, maxRetryInterval)
	}
	// Artifacts that fail together can share an index that was read after this moment.
	failedAt := time.Now()
	stopTimer(w.retry)
	w.retry = p.after(delay, func() { a.check(w, failedAt) })
}
