package planner

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/queue"
)

// announcement is a push as a hint: it says where to look and when to stop looking, never what is there.
type announcement struct {
	queue.Push
	deadline time.Time
}

// vague reports whether any ref may have moved.
func (a announcement) vague() bool { return !strings.HasPrefix(a.Ref, "refs/") }

func (a announcement) deletes() bool { return a.After != "" && strings.Trim(a.After, "0") == "" }

// announce has pushes handled in the next round, and handled called after it. It reports false if it will not be.
func (r *remote) announce(pushes []queue.Push, handled func()) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.targets) == 0 || len(pushes) == 0 {
		return false
	}
	deadline := time.Now().Add(r.planner.cfg.AnnouncementWait)
	for _, push := range pushes {
		r.next.pushes = append(r.next.pushes, announcement{push, deadline})
	}
	r.next.handled = append(r.next.handled, handled)
	r.awaitBackoff = r.planner.backoff(maxAnnouncementInterval)
	r.startNow()
	return true
}

// planPushes works out the least that a round must fetch, and drops the pushes that no target could follow.
func (r *remote) planPushes(rd *round) {
	type move struct {
		ref     string
		deletes bool
	}
	followed := map[move]bool{}
	rd.pushes = slices.DeleteFunc(rd.pushes, func(push announcement) bool {
		key := move{push.Ref, push.deletes()}
		if _, planned := followed[key]; !planned {
			followed[key] = r.planPush(rd, push)
		}
		if !followed[key] {
			rd.unfollowed = append(rd.unfollowed, push.Push)
		}
		return !followed[key]
	})
	r.includeDefaultBranch(rd)
	if len(rd.pushes) > 0 && r.failure != nil {
		rd.full = true // Anything may have been missed.
	}
}

func (r *remote) planPush(rd *round, push announcement) (followed bool) {
	for revision, t := range r.targets {
		now := t.resolution()
		switch {
		case t.settled():
			continue
		case !push.vague() && !revision.CouldFollow(push.Ref):
			if now.Commit == "" && !rd.full && revision.MayBeCommit() {
				r.next.full = true // Any push may bring the commit, but the search must not delay this one.
			}
			continue
		case t.holds == 0:
			delete(r.targets, revision)
			continue
		case !push.vague() && (now.Ref == git.Head || now.Ref == push.Ref && revision.Names(push.Ref) && !push.deletes()):
			rd.revisions[revision] = now.Ref
		default:
			rd.full = true
		}
		followed = true
	}
	return followed
}

// includeDefaultBranch fetches the default branch along with HEAD, which a push to
// another branch may find moved, so that the apps of both are woken in one call.
func (r *remote) includeDefaultBranch(rd *round) {
	if !slices.Contains(slices.Collect(maps.Values(rd.revisions)), git.Head) {
		return
	}
	for revision, t := range r.targets {
		if ref := t.resolution().Ref; ref != "" && ref == r.defaultBranch {
			rd.revisions[revision] = ref
		}
	}
}

// tip returns where a round found a pushed ref, if it looked.
func (r *remote) tip(rd *round, snapshot git.Snapshot, ref string) (tip git.Tip, looked bool) {
	tip, looked = snapshot.Refs[ref]
	if !looked && !rd.full && ref == r.defaultBranch {
		tip, looked = snapshot.Refs[git.Head]
	}
	return tip, looked || rd.full
}

func isAt(tip git.Tip, id string) bool {
	return id != "" && (strings.EqualFold(tip.Object, id) || strings.EqualFold(tip.Commit, id))
}

// delivery returns the delivery that announced what a round found, or else the latest.
func (r *remote) delivery(rd *round, snapshot git.Snapshot) string {
	for _, push := range slices.Backward(rd.pushes) {
		if tip, _ := r.tip(rd, snapshot, push.Ref); isAt(tip, push.After) {
			return push.Delivery
		}
	}
	if len(rd.pushes) == 0 {
		return ""
	}
	return rd.pushes[len(rd.pushes)-1].Delivery
}

// awaitMissing looks again soon for pushes that git does not show yet: a webhook can outrun a git host's replicas.
func (r *remote) awaitMissing(missing []announcement) {
	r.keepAwaiting(missing)
	if len(r.awaited) > 0 {
		stopTimer(r.retryTimer)
		r.retryTimer = r.planner.after(r.awaitBackoff.Step(), r.lookAgain)
	}
}

func (r *remote) keepAwaiting(pushes []announcement) {
	for _, push := range pushes {
		if time.Now().Before(push.deadline) {
			r.awaited = append(r.awaited, push)
		}
	}
}

func (r *remote) missing(rd *round, snapshot git.Snapshot, push announcement) bool {
	tip, looked := r.tip(rd, snapshot, push.Ref)
	switch {
	case push.vague() || push.After == "" || !looked || isAt(tip, push.After):
		return false
	case !r.follows(push.Ref):
		return false
	case isAt(tip, push.Before):
		return true // Even if the mirror has the commit, as after a reset to an older one.
	case push.deletes():
		return false
	case tip == git.Tip{}:
		return true // A new ref, perhaps for a commit that another ref has brought.
	}
	return !r.mirror.HasCommit(push.After) // If it has, the delivery is late or repeated.
}

// follows reports whether a ref matters as things stand, which for HEAD is less than could follow.
func (r *remote) follows(ref string) bool {
	for revision, t := range r.targets {
		onOtherBranch := t.resolution().Ref == git.Head && r.defaultBranch != "" && ref != r.defaultBranch
		if revision.CouldFollow(ref) && !onOtherBranch {
			return true
		}
	}
	return false
}

func (r *remote) lookAgain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next.pushes, r.awaited = append(r.awaited, r.next.pushes...), nil
	r.startNow()
}
