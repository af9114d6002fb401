package planner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/queue"
)

// round is one visit to a remote.
type round struct {
	full     bool // resolve every target, and not only the refs that pushes name
	urgent   bool // someone is waiting for it, so it needs no turn
	maintain bool
	look     bool // Look waits for it
	pushes   []announcement
	handled  []func() // called when it is over

	started    time.Time
	unfollowed []queue.Push
	// revisions is what it covers. Unless it is full, each comes with the ref to fetch.
	revisions map[git.Revision]string
}

// covers reports whether the round, which may be nil, will give a fresh enough answer for a target.
func (rd *round) covers(t *target, notBefore time.Time) bool {
	if rd == nil || rd.started.Before(notBefore) {
		return false
	}
	_, ok := rd.revisions[t.revision]
	return ok
}

// start has the next round run soon. The caller holds r.mu.
func (r *remote) start() {
	if !r.working {
		r.working = true
		r.planner.spawn(r.work)
	}
}

// startNow is start for a round that must not wait for a turn.
func (r *remote) startNow() {
	r.next.urgent = true
	r.hurry()
	r.start()
}

func (r *remote) work() {
	for {
		endTurn := r.awaitTurn()
		rd := r.begin()
		if rd == nil {
			endTurn()
			return
		}
		snapshot, err := r.fetch(rd)
		endTurn()
		if r.planner.ctx.Err() != nil {
			return
		}
		r.finish(rd, snapshot, err)
		for _, handled := range rd.handled {
			handled()
		}
		if rd.maintain && err == nil {
			r.planner.spawn(r.maintain)
		}
	}
}

// awaitTurn keeps a start or a reconnection from running git for every repository at once. Each host
// has its own turns, so one that hangs holds up no other.
func (r *remote) awaitTurn() (endTurn func()) {
	ctx, hurry := context.WithCancel(r.planner.ctx)
	defer hurry()
	r.mu.Lock()
	r.hurry = hurry
	needsTurn := r.next.full && !r.next.urgent
	r.mu.Unlock()
	if !needsTurn {
		return func() {}
	}
	turn, _ := r.turns.Acquire(ctx) // A round that is hurried goes ahead without one.
	return func() { turn.Release() }
}

// begin takes what has been asked for as the current round. It returns nil if that is nothing.
func (r *remote) begin() *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.next.full && len(r.next.pushes) == 0 {
		r.working = false
		return nil
	}
	rd := r.next
	r.next, r.current = round{}, &rd
	rd.started, rd.revisions = time.Now(), map[git.Revision]string{}
	rd.pushes, r.awaited = append(r.awaited, rd.pushes...), nil
	r.planPushes(&rd)
	if rd.full {
		r.widen(&rd)
	}
	return &rd
}

// widen makes a round cover every target. The caller holds r.mu.
func (r *remote) widen(rd *round) {
	rd.full = true
	for revision := range r.targets {
		rd.revisions[revision] = ""
	}
}

// fetch takes the fast path if it can. Whatever stops that, a full round finds out and reports.
func (r *remote) fetch(rd *round) (git.Snapshot, error) {
	if len(rd.revisions) == 0 {
		return git.Snapshot{}, nil
	}
	if !rd.full {
		snapshot, err := r.fetchRefs(rd.revisions)
		if err == nil || errors.Is(err, git.ErrTimeout) {
			return snapshot, err
		}
		r.mu.Lock()
		r.widen(rd)
		r.mu.Unlock()
	}
	return r.mirror.Resolve(r.planner.ctx, slices.Collect(maps.Keys(rd.revisions)))
}

func (r *remote) fetchRefs(refs map[git.Revision]string) (git.Snapshot, error) {
	tips, err := r.mirror.FetchRefs(r.planner.ctx, slices.Compact(slices.Sorted(maps.Values(refs))))
	snapshot := git.Snapshot{Refs: tips, Revisions: make(map[git.Revision]git.Resolution, len(refs))}
	for revision, ref := range refs {
		snapshot.Revisions[revision] = git.Resolution{Ref: ref, Commit: tips[ref].Commit}
	}
	return snapshot, err
}

func (r *remote) finish(rd *round, snapshot git.Snapshot, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch found := r.describe(rd); {
	case err != nil:
		found.Err = err
		r.planner.observe(found)
		r.fail(rd, err)
	case len(rd.revisions) > 0:
		r.publish(rd, snapshot, found)
	default:
		r.planner.observe(found)
		if len(r.targets) == 0 {
			r.endFailure() // Nothing is left to retry for, and the next reader should try afresh.
		}
	}
	if rd.look {
		r.look = look{started: rd.started, refs: snapshot.Refs}
	}
	r.current = nil
	close(r.roundOver)
	r.roundOver = make(chan struct{})
}

// publish wakes the apps that a round's findings concern, and then lets sessions see them.
func (r *remote) publish(rd *round, snapshot git.Snapshot, found Round) {
	if rd.full {
		r.defaultBranch = snapshot.DefaultBranch
	}
	woken := r.endFailure()
	for revision, resolution := range snapshot.Revisions {
		if t := r.targets[revision]; t != nil && !t.settled() {
			from := t.resolution()
			sets := slices.DeleteFunc(r.affected(t, from, resolution), func(set *readSet) bool { return t.warning.woken[set] })
			woken = append(append(woken, sets...), r.forewarn(from, resolution)...)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(rd.pushes), func(push announcement) bool { return !r.missing(rd, snapshot, push) })
	found.Delivery, found.Moves, found.Woken = r.delivery(rd, snapshot), r.recordMoves(snapshot), appsOf(woken)
	found.Missing = pushesOf(missing)
	r.sortOutOtherBranches(&found)
	r.planner.observe(found)
	r.planner.wake(woken, found.Delivery)
	for revision, resolution := range snapshot.Revisions {
		if t := r.targets[revision]; t != nil {
			t.moveTo(resolution, rd.started)
		}
	}
	r.awaitMissing(missing)
}

func (r *remote) maintain() {
	if err := r.mirror.Maintain(r.planner.ctx); err != nil && r.planner.ctx.Err() == nil {
		r.log.Warn("cannot maintain the mirror", zap.Error(err))
	}
}
