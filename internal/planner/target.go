package planner

import (
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/internal/git"
)

// gitRead is one session's use of one revision of one repository.
type gitRead struct {
	loader
	set      *readSet
	url      string
	revision git.Revision

	remote  *remote
	target  *target // nil if the session did not get as far as the remote
	commit  string  // empty if it got none
	blocked bool    // it was given the remote's failure
	tree    atomic.Pointer[git.Tree]

	// These take the tree's place when the session closes.
	accesses    []git.Access
	wholeCommit bool
}

// reads is a set.
type reads map[*gitRead]struct{}

func (rs reads) appendTo(sets []*readSet) []*readSet {
	for read := range rs {
		sets = append(sets, read.set)
	}
	return sets
}

// target is a revision that is being followed. It is guarded by its remote's lock.
type target struct {
	revision git.Revision
	holds    int // open sessions and read sets that use it

	resolved  atomic.Pointer[git.Resolution] // nil at first; may be read without the lock
	fetchedAt time.Time                      // the start of the last fetch that covered it
	warning   forewarning
	moves     []Move // oldest first; entries never change

	readers     reads
	everyCommit reads // readers that any other commit concerns
	index       index
}

func newTarget(revision git.Revision) *target {
	return &target{revision: revision, readers: reads{}, everyCommit: reads{}, index: index{}}
}

func (t *target) resolution() git.Resolution {
	if resolved := t.resolved.Load(); resolved != nil {
		return *resolved
	}
	return git.Resolution{}
}

func (t *target) moveTo(resolution git.Resolution, fetchedAt time.Time) {
	if resolution.Commit != t.resolution().Commit || fetchedAt.After(t.warning.at) {
		t.warning = forewarning{}
	}
	t.resolved.Store(&resolution)
	t.fetchedAt = fetchedAt
}

// settled reports whether the target is a commit in the mirror, which nothing at the remote can change.
func (t *target) settled() bool { return t.revision.Pinned() && t.resolution().Commit != "" }

func (t *target) add(read *gitRead) {
	t.readers[read] = struct{}{}
	switch {
	case read.wholeCommit:
		t.everyCommit[read] = struct{}{}
	case !t.settled():
		t.index.add(read)
	}
}

func (t *target) remove(read *gitRead) {
	delete(t.readers, read)
	delete(t.everyCommit, read)
	t.index.remove(read)
}

// affected returns the read sets that a target's move concerns. When in doubt, that is all of them.
func (r *remote) affected(t *target, from, to git.Resolution) []*readSet {
	switch {
	case from.Commit == to.Commit && fmt.Sprint(from.Err) == fmt.Sprint(to.Err):
		return nil
	case from.Commit == "" || to.Commit == "":
		return t.readers.appendTo(nil)
	}
	sets, err := t.index.affected(r.mirror, from.Commit, to.Commit)
	if err != nil {
		r.log.Warn("cannot compare commits, so every app of the revision is woken", zap.Stringer("revision", t.revision), zap.Error(err))
		return t.readers.appendTo(nil)
	}
	return t.everyCommit.appendTo(sets)
}
