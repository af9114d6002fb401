package timeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/agnivade/levenshtein"
)

const (
	defaultLimit = 50
	maxLimit     = 200
)

// Pushes returns recent deliveries, and changes that were found without one, newest first.
// If a replica does not answer, it returns what the others know along with the error.
func (s *Service) Pushes(ctx context.Context, q Query) ([]Push, error) {
	if q.Limit < 0 || q.Limit > maxLimit {
		return nil, fmt.Errorf("%w: the limit must be between 1 and %d", ErrInvalid, maxLimit)
	}
	q.Limit = cmp.Or(q.Limit, defaultLimit)
	histories, err := s.history.Ask(ctx, q)
	var known []string
	for _, h := range histories {
		known = append(known, h.Repos...)
	}
	pushes := slices.DeleteFunc(join(histories, known), func(push Push) bool { return !q.matches(push) || q.App != "" && len(push.Apps) == 0 })
	slices.SortStableFunc(pushes, func(a, b Push) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
	pushes = pushes[:min(len(pushes), q.Limit)]
	s.explainLeft(pushes)
	for i, push := range pushes {
		if push.Outcome == Unmatched {
			pushes[i].Nearest = nearest(push.Repository, known)
		}
	}
	return pushes, err
}

// join matches what receivers know with what planners know.
func join(histories []history, known []string) []Push {
	var receipts []receipt
	runs := map[string][]*run{} // by repository, oldest first
	for _, h := range histories {
		receipts = append(receipts, h.Receipts...)
		for i := range h.Runs {
			runs[h.Runs[i].Repo] = append(runs[h.Runs[i].Repo], &h.Runs[i])
		}
	}
	for _, list := range runs {
		slices.SortFunc(list, func(a, b *run) int { return a.Planned.Compare(b.Planned) })
	}
	pushes, explained := []Push{}, map[*run]bool{}
	for _, r := range receipts {
		used := slices.ContainsFunc(r.Repos, func(repo string) bool { return slices.Contains(known, repo) })
		if r.repos = r.Repos; r.Outcome == Unmatched && used {
			r.Outcome, r.Reason = Ignored, "hookd did not follow this repository yet"
		}
		if r.Outcome == Queued {
			var related []*run
			for _, repo := range r.Repos {
				related = append(related, runs[repo]...)
			}
			for _, acted := range r.conclude(related) {
				explained[acted] = true
			}
			// With an external queue every delivery is stored, as its receiver cannot know what the others use.
			if r.Outcome == Queued && len(related) > 0 && !slices.ContainsFunc(related, func(r *run) bool { return !r.Unused }) && !used {
				r.Outcome, r.Reason = Unmatched, "no application uses this repository"
			}
		}
		pushes = append(pushes, r.Push)
	}
	for _, list := range runs {
		pushes = append(pushes, polled(list, explained)...)
	}
	return pushes
}

// conclude fills in what became of a stored push, and returns the runs that acted on it.
func (r *receipt) conclude(runs []*run) (acted []*run) {
	handlers, unfollowed := r.handlers(runs)
	for _, candidate := range runs {
		brought := slices.ContainsFunc(candidate.Moves, func(m moved) bool {
			return m.Ref == r.Ref && m.To == r.Commit && (m.From == r.Before || candidate.Delivery == r.Delivery)
		})
		handled := slices.Contains(handlers, candidate) && slices.ContainsFunc(candidate.Moves, func(m moved) bool { return r.Ref == "" || m.Ref == r.Ref })
		if brought || handled {
			acted = append(acted, candidate)
		}
	}
	// A push that comes again has not done what it did the first time.
	if slices.ContainsFunc(acted, func(a *run) bool { return a.Delivery == r.Delivery }) {
		acted = slices.DeleteFunc(acted, func(a *run) bool { return a.Delivery != r.Delivery && a.Planned.Before(r.ReceivedAt) })
	}
	if len(acted) == 0 && len(handlers) > 0 {
		acted = r.overtakers(runs, handlers[len(handlers)-1])
	}
	switch {
	case len(acted) > 0:
		r.take(acted)
		if into := acted[0].Delivery; into != "" && into != r.Delivery {
			r.Outcome, r.FoldedInto = Folded, into
		}
	case len(handlers) > 0:
		r.takeIdle(handlers[len(handlers)-1])
	case unfollowed:
		r.Outcome, r.Reason = Ignored, "no application follows this ref"
	}
	return acted
}

// overtakers returns the runs that had fetched past a push before its delivery came.
func (r *receipt) overtakers(runs []*run, handler *run) []*run {
	if handler.Error != "" || handler.misses(r.Ref) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(runs), func(candidate *run) bool {
		return candidate.Planned.After(handler.Planned) ||
			!slices.ContainsFunc(candidate.Moves, func(m moved) bool { return m.Ref == r.Ref && m.From == r.Before })
	})
}

func (r *run) misses(ref string) bool {
	return slices.ContainsFunc(r.Sought, func(s sought) bool { return s.Missing && s.Ref == ref })
}

// handlers returns the runs that looked for a push: those that name it, or else, since debouncing
// keeps only the last delivery of each ref, those that name the next delivery that was looked for.
func (r *receipt) handlers(runs []*run) (handlers []*run, unfollowed bool) {
	delivery := r.Delivery
	if !slices.ContainsFunc(runs, func(candidate *run) bool { _, ok := candidate.seeks(delivery, r.Ref); return ok }) {
		delivery = r.successor(runs)
	}
	for _, candidate := range runs {
		if s, ok := candidate.seeks(delivery, r.Ref); ok && !s.Unfollowed {
			handlers = append(handlers, candidate)
		} else if ok && !candidate.Unused {
			unfollowed = true
		}
	}
	return handlers, unfollowed
}

func (r *receipt) successor(runs []*run) string {
	for _, candidate := range runs {
		for _, s := range candidate.Sought {
			if (s.Ref == r.Ref || s.Ref == "") && candidate.Started.After(r.ReceivedAt) {
				return s.Delivery
			}
		}
	}
	return r.Delivery
}

func (r *run) seeks(delivery, ref string) (sought, bool) {
	i := slices.IndexFunc(r.Sought, func(s sought) bool { return s.Delivery == delivery && (s.Ref == ref || s.Ref == "") })
	if i < 0 {
		return sought{}, false
	}
	return r.Sought[i], true
}

// takeIdle describes a push whose latest run found its ref unmoved.
func (p *Push) takeIdle(last *run) {
	switch {
	case last.Error != "":
		p.Outcome, p.Reason = Failed, last.Error
	case last.misses(p.Ref):
		p.Reason = "git does not show this commit yet"
	default:
		p.Outcome, p.Reason = Unaffected, "git has nothing new on this ref"
		p.PlannedMillis = max(last.Planned.Sub(p.ReceivedAt).Milliseconds(), 0)
	}
}

// take describes a push by the runs that acted on it.
func (p *Push) take(runs []*run) {
	latest, more := map[Ref]AppResult{}, 0
	for _, r := range runs {
		p.PlannedMillis = max(p.PlannedMillis, r.Planned.Sub(p.ReceivedAt).Milliseconds())
		more += r.MoreApps
		for _, app := range r.Apps {
			if !app.At.IsZero() {
				app.Millis = max(app.At.Sub(p.ReceivedAt).Milliseconds(), 0)
			}
			latest[app.Ref] = app
		}
	}
	for _, app := range latest {
		p.Apps = append(p.Apps, app)
	}
	p.Apps, p.MoreApps = worstFirst(p.Apps)
	p.MoreApps += more
	switch {
	case len(p.Apps) == 0:
		p.Outcome, p.Reason = Unaffected, "no application reads what changed"
	case p.Apps[0].Result == ResultFailed:
		p.Outcome = Failed
	case p.Apps[0].Result == ResultSynced || p.Apps[0].Result == ResultSkipped:
		p.Outcome = Done
	default:
		p.Outcome = Syncing
	}
}

// polled returns the moves of one repository that no delivery announced. Each replica may have found the same.
func polled(runs []*run, explained map[*run]bool) (pushes []Push) {
	finders := map[moved][]*run{}
	for _, r := range runs {
		if len(r.Moves) > 0 && r.Delivery == "" && !explained[r] {
			finders[r.Moves[0]] = append(finders[r.Moves[0]], r)
		}
	}
	for move, found := range finders {
		push := Push{ReceivedAt: found[0].Started, Repository: found[0].Repo, Ref: move.Ref, Before: move.From, Commit: move.To}
		push.repos = []string{push.Repository}
		push.take(found)
		pushes = append(pushes, push)
	}
	return pushes
}

func nearest(repo string, known []string) (best string) {
	least := math.MaxInt
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(repo, candidate); distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best
}
