package planner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/slot"
)

var errStopped = errors.New("hookd is shutting down")

// remote follows the revisions that are read through one mirror. It fetches in rounds,
// one at a time, in a goroutine that lives only while there is something to do.
type remote struct {
	planner *Planner
	key     string
	mirror  *git.Mirror
	log     *zap.Logger
	turns   *slot.Pool   // shared with the other repositories of its host
	holds   atomic.Int64 // the sum over its targets

	// mu is held from the planning of a move until it is visible, Wake included,
	// so a session sees either the old commit and no wake, or the new one.
	mu            *sync.Mutex
	targets       map[git.Revision]*target
	defaultBranch string
	failure       *failure // nil unless the last round failed
	blocked       reads    // readers that were given the failure

	working   bool
	hurry     func()         // ends the wait for a turn
	next      round          // what has been asked of the next round
	current   *round         // nil between rounds
	roundOver chan struct{}  // closed and replaced after each round
	awaited   []announcement // pushes that git has not shown yet

	look look

	awaitBackoff          wait.Backoff
	pollTimer, retryTimer *time.Timer
}

func newRemote(p *Planner, key string, mirror *git.Mirror, mu *sync.Mutex) *remote {
	return &remote{
		planner: p, key: key, turns: p.turnsAt(key), mirror: mirror, mu: mu, log: p.cfg.Log.With(zap.String("repository", mirror.URL())),
		targets: map[git.Revision]*target{}, blocked: reads{}, roundOver: make(chan struct{}), hurry: func() {},
	}
}

// resolve finds the commit for a read, which holds its target from then on, even after an error.
func (r *remote) resolve(ctx context.Context, read *gitRead, notBefore time.Time) error {
	if r.mirror.Damaged() {
		notBefore = time.Now()
	}
	r.hold(read)
	roundOver, err := r.answer(read, notBefore)
	if roundOver == nil {
		return err
	}
	defer slot.Yield(ctx)()
	for roundOver != nil {
		select {
		case <-roundOver:
			roundOver, err = r.answer(read, notBefore)
		case <-ctx.Done():
			return outage.Mark(fmt.Errorf("waiting for %s: %w", r.mirror.URL(), context.Cause(ctx)))
		case <-r.planner.ctx.Done():
			return outage.Mark(errStopped)
		}
	}
	return err
}

func (r *remote) hold(read *gitRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.targets[read.revision]
	if t == nil {
		t = newTarget(read.revision)
		if commit, ok := r.mirror.LocalCommit(read.revision.String()); ok {
			t.resolved.Store(&git.Resolution{Commit: commit})
		}
		r.targets[read.revision] = t
	}
	t.holds++
	r.holds.Add(1)
	read.target = t
	if r.pollTimer == nil {
		r.pollTimer = r.planner.after(r.planner.untilPoll(), r.poll)
	}
}

// answer gives a read its commit or its error, or else sees that a round will, and returns what to wait for.
func (r *remote) answer(read *gitRead, notBefore time.Time) (roundOver <-chan struct{}, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := read.target
	if t.warning.at.After(notBefore) {
		notBefore = t.warning.at
	}
	fresh := !t.fetchedAt.IsZero() && !t.fetchedAt.Before(notBefore)
	switch {
	case t.settled() && !r.mirror.Damaged(), fresh && !r.failure.reported():
		resolution := t.resolution()
		read.commit = resolution.Commit
		return nil, resolution.Err
	case r.failure != nil && !r.failure.triedAt.Before(notBefore):
		read.blocked = true
		return nil, r.failure.err
	case !r.current.covers(t, notBefore):
		// Start-up asks for the first fetch of every repository, and only a person or an edit for a later one.
		if r.next.full = true; t.fetchedAt.IsZero() {
			r.start()
		} else {
			r.startNow()
		}
	}
	return r.roundOver, nil
}

// watch indexes what a closed session read, and reports whether it would still read the same.
func (r *remote) watch(read *gitRead) (current bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := read.target
	switch {
	case read.blocked && r.failure == nil:
		return false
	case read.blocked:
		r.blocked[read] = struct{}{}
		return !supersedes(r.failure.err, read.err)
	case outage.Is(read.err): // It gave up waiting, and is tried again in any case.
		return true
	}
	t.add(read)
	if r.failure.reported() && !t.settled() {
		return false
	}
	if read.commit == t.resolution().Commit {
		return true
	}
	alone := newTarget(t.revision)
	alone.add(read)
	return len(r.affected(alone, git.Resolution{Commit: read.commit}, t.resolution())) == 0
}

// release undoes resolve and watch. A target that is in order stays until the
// next poll or push, so that sessions that leave no read set can share fetches too.
func (r *remote) release(read *gitRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := read.target
	t.remove(read)
	delete(r.blocked, read)
	t.holds--
	r.holds.Add(-1)
	if t.holds == 0 && t.resolution().Commit == "" {
		delete(r.targets, t.revision)
	}
}

// poll drops the targets that nothing holds, and fetches the rest.
func (r *remote) poll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for revision, t := range r.targets {
		if t.holds == 0 {
			delete(r.targets, revision)
		}
	}
	r.pollTimer, r.look.refs = nil, nil
	if len(r.targets) == 0 {
		return
	}
	r.pollTimer = r.planner.after(r.planner.untilPoll(), r.poll)
	for _, t := range r.targets {
		if !t.settled() {
			r.next.full, r.next.maintain = true, true
			r.start()
			return
		}
	}
}

// refresh fetches every target now.
func (r *remote) refresh() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next.full = true
	r.start()
}

// movableReaders returns every read set that depends on what the remote says.
func (r *remote) movableReaders() []*readSet {
	sets := r.blocked.appendTo(nil)
	for _, t := range r.targets {
		if !t.settled() {
			sets = t.readers.appendTo(sets)
		}
	}
	return sets
}
