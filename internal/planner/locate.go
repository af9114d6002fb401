package planner

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/queue"
)

// Location is where a commit stands among the revisions that are followed.
type Location struct {
	// Commit and Repos are empty if no mirror has it.
	Commit git.Commit
	Repos  []string
	// Landings has one entry for each followed revision that contains it.
	Landings []Landing
	// Elsewhere means that its repository has a followed ref that does not contain it.
	Elsewhere bool
}

// Landing is a commit's arrival on one followed revision.
type Landing struct {
	// At is when it was seen to arrive. It is zero if that was before this process followed the revision.
	At time.Time
	// Affected are the apps that read something that the commit, or the push that brought it, changed,
	// and those that have yet to read some earlier change. Others are the rest of the revision's apps.
	Affected, Others []string
	// Changed holds each path that differs, and each directory above one.
	Changed map[string]bool
}

// position is a target at one moment.
type position struct {
	target *target
	tip    string
	pinned bool
	moves  []Move
}

// Locate finds a commit, given by at least the start of its ID, without asking any remote.
// before is where a push has said that the ref stood before it, or empty. It counts only if git bears it out.
func (p *Planner) Locate(ctx context.Context, digits, before string) (Location, error) {
	var location Location
	for _, r := range p.candidates(digits) {
		positions := r.positions()
		if len(positions) == 0 {
			continue
		}
		commit, ok := r.mirror.FindCommit(digits)
		if !ok {
			continue
		}
		location.Commit = commit
		if !slices.Contains(location.Repos, r.key) {
			location.Repos = append(location.Repos, r.key)
		}
		for _, at := range positions {
			landing, landed, err := r.landing(ctx, at, commit, before)
			if err != nil {
				return location, err
			}
			if landed {
				location.Landings = append(location.Landings, landing)
			}
			location.Elsewhere = location.Elsewhere || !landed && !at.pinned
		}
	}
	for _, key := range location.Repos {
		location.Elsewhere = location.Elsewhere || slices.ContainsFunc(p.remotesOf(key), func(r *remote) bool {
			return len(r.positions()) > 0 && !r.mirror.HasCommit(location.Commit.ID)
		})
	}
	return location, nil
}

// candidates spares reading every mirror for a commit that has been some repository's tip.
func (p *Planner) candidates(digits string) []*remote {
	is := func(commit string) bool { return strings.HasPrefix(commit, digits) }
	wasTip := func(at position) bool {
		return is(at.tip) || slices.ContainsFunc(at.moves, func(m Move) bool { return is(m.From) })
	}
	all, keys := p.allRemotes(), map[string]bool{}
	for _, r := range all {
		if slices.ContainsFunc(r.positions(), wasTip) {
			keys[r.key] = true
		}
	}
	return slices.DeleteFunc(all, func(r *remote) bool { return len(keys) > 0 && !keys[r.key] })
}

func (p *Planner) allRemotes() (remotes []*remote) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, repo := range p.repositories {
		remotes = append(remotes, repo.remotes...)
	}
	return remotes
}

func (r *remote) positions() (positions []position) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.targets {
		if t.holds > 0 {
			now := t.resolution()
			positions = append(positions, position{target: t, tip: now.Commit, pinned: now.Commit != "" && now.Ref == "", moves: t.moves})
		}
	}
	return positions
}

func (r *remote) landing(ctx context.Context, at position, commit git.Commit, before string) (landing Landing, landed bool, err error) {
	if at.tip == "" || at.pinned && at.tip != commit.ID {
		return landing, false, nil
	}
	if landed, err = r.contains(ctx, at.tip, commit.ID); !landed {
		return landing, false, err
	}
	arrival, err := r.arrival(ctx, at.moves, commit.ID)
	if err != nil {
		return landing, false, err
	}
	base := arrival.From
	// A move can be several pushes, folded into one fetch.
	if base != "" && before != "" && before != commit.ID && r.isBetween(ctx, before, base, commit.ID) {
		base = before
	}
	changes, all := r.changesSince(commit, base)
	landing = Landing{At: arrival.At, Changed: pathsTouchedBy(changes)}
	affected, others := r.sortReaders(at.target, changes, all || at.pinned)
	for _, read := range others {
		if read.set.stale.Load() && r.lags(ctx, read, commit.ID) {
			affected[read.set.app] = true
		} else {
			landing.Others = append(landing.Others, read.set.app)
		}
	}
	landing.Affected = slices.Collect(maps.Keys(affected))
	return landing, true, nil
}

// arrival returns the move that brought a commit which the target contains now, or none if that is not remembered.
func (r *remote) arrival(ctx context.Context, moves []Move, commit string) (Move, error) {
	for _, move := range slices.Backward(moves) {
		if move.To == commit {
			return move, nil
		}
	}
	for _, move := range slices.Backward(moves) {
		if had, err := r.contains(ctx, move.From, commit); err != nil || !had {
			return move, err
		}
	}
	return Move{}, nil
}

func (r *remote) isBetween(ctx context.Context, middle, first, last string) bool {
	if !r.mirror.HasCommit(middle) {
		return false
	}
	follows, _ := r.contains(ctx, middle, first) // After an error the wider range stands.
	precedes, _ := r.contains(ctx, last, middle)
	return follows && precedes
}

// changesSince returns what a commit changes against its parent and against a base, which may be empty.
// If that cannot be told, all is true.
func (r *remote) changesSince(commit git.Commit, base string) (changes []git.Access, all bool) {
	if commit.Parent == "" {
		return nil, true
	}
	for _, from := range slices.Compact([]string{commit.Parent, base}) {
		if from == "" {
			continue
		}
		found, err := r.mirror.Diff(from, commit.ID, func(string) bool { return true })
		changes, all = append(changes, found...), all || err != nil
	}
	return changes, all
}

// ChangedBy returns each path that a fetched push says it has changed, and each directory above one. It is a hint, and may be empty.
func (p *Planner) ChangedBy(push queue.Push) map[string]bool {
	for _, r := range p.remotesOf(push.Repo) {
		if commit, ok := r.mirror.FindCommit(push.After); ok {
			before, _ := r.mirror.LocalCommit(push.Before)
			changes, _ := r.changesSince(commit, before)
			return pathsTouchedBy(changes)
		}
	}
	return nil
}

// pathsTouchedBy returns the changed paths and every folder above them.
func pathsTouchedBy(changes []git.Access) map[string]bool {
	paths := map[string]bool{}
	for _, change := range changes {
		paths["."] = true
		for at := change.Path; !paths[at]; at = at[:max(strings.LastIndexByte(at, '/'), 0)] {
			paths[at] = true
		}
	}
	return paths
}

func (r *remote) sortReaders(t *target, changes []git.Access, all bool) (affected map[string]bool, others []*gitRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	affected = map[string]bool{}
	for _, change := range changes {
		for _, set := range t.index.readersOf(change) {
			affected[set.app] = true
		}
	}
	for read := range t.readers {
		if all || read.wholeCommit {
			affected[read.set.app] = true
		} else if !affected[read.set.app] {
			others = append(others, read)
		}
	}
	// What these would read is not known.
	for read := range r.blocked {
		if read.target == t {
			affected[read.set.app] = true
		}
	}
	return affected, others
}

// lags reports whether a read is from before a commit, at which the app may well read other paths.
func (r *remote) lags(ctx context.Context, read *gitRead, commit string) bool {
	if read.commit == "" {
		return true
	}
	if has, _ := r.contains(ctx, read.commit, commit); has { // After an error the diff decides.
		return false
	}
	changed, err := read.changedBetween(read.commit, commit)
	return err != nil || len(changed) > 0
}

// contains remembers git's answers, which never change.
func (r *remote) contains(ctx context.Context, tip, commit string) (bool, error) {
	key := [2]string{tip, commit}
	if answer, ok := r.planner.ancestry.Get(key); ok {
		return answer, nil
	}
	answer, err := r.mirror.Contains(ctx, tip, commit)
	if err == nil {
		r.planner.ancestry.Add(key, answer)
	}
	return answer, err
}

// Contains reports whether a repository's mirrors show a commit to be tip, or one of its ancestors.
func (p *Planner) Contains(ctx context.Context, repoKey, tip, commit string) bool {
	return slices.ContainsFunc(p.remotesOf(repoKey), func(r *remote) bool {
		if !r.mirror.HasCommit(tip) {
			return false
		}
		has, _ := r.contains(ctx, tip, commit) // After an error nothing is shown.
		return has
	})
}

// Ancestors returns a commit's first parent, that one's and so on, as far as a repository's mirrors have them.
func (p *Planner) Ancestors(repoKey, commit string, limit int) (ancestors []string) {
	for _, r := range p.remotesOf(repoKey) {
		for at, ok := r.mirror.FindCommit(commit); ok && at.Parent != "" && len(ancestors) < limit; at, ok = r.mirror.FindCommit(at.Parent) {
			ancestors = append(ancestors, at.Parent)
		}
		if len(ancestors) > 0 {
			break
		}
	}
	return ancestors
}
