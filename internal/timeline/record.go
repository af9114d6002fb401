package timeline

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/webhook"
)

const (
	maxStored = 1000
	maxJunk   = 50
	// A run weighs runWeight and one for each app that it woke: the shelf holds 1,000 runs, or 20,000 results.
	runWeight    = 20
	maxRunWeight = 1000 * runWeight

	storedLabel = "stored"
)

// receipt is one ref's part of a delivery, as its receiver knows it.
type receipt struct {
	Push
	// Repos are the keys under which it was stored: one repository can have several.
	Repos []string `json:"repos,omitempty"`
}

func (*receipt) weight() int { return 1 }

// run is a planner's round, and what the apps that it woke made of it.
type run struct {
	Repo     string    `json:"repo"`
	Started  time.Time `json:"started"`
	Planned  time.Time `json:"planned"`
	Delivery string    `json:"delivery,omitempty"`
	Sought   []sought  `json:"sought,omitempty"`
	Moves    []moved   `json:"moves,omitempty"`
	Error    string    `json:"error,omitempty"`
	// Unused means that none of the replica's apps uses the repository.
	Unused     bool `json:"unused,omitempty"`
	receivedAt time.Time
	results    []AppResult

	// These are set in the copy that goes into an answer.
	Apps     []AppResult `json:"apps,omitempty"`
	MoreApps int         `json:"moreApps,omitempty"`
}

func (r *run) weight() int { return runWeight + len(r.results) }

// sought is a push that a run dealt with.
type sought struct {
	Delivery   string `json:"delivery"`
	Ref        string `json:"ref"`
	Unfollowed bool   `json:"unfollowed,omitempty"`
	Missing    bool   `json:"missing,omitempty"`
}

type moved struct {
	Ref  string `json:"ref"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Delivered is the webhook's OnDelivery.
func (s *Service) Delivered(d webhook.Delivery) {
	base := Push{Delivery: d.ID, ReceivedAt: d.At, Host: string(d.Host), Reason: strings.TrimPrefix(d.Answer, "ignored: ")}
	into, label := &s.refused, ""
	switch {
	case len(d.Pushes) > 0 && d.Pushes[0].Ref == queue.PullRequests && d.Status == http.StatusAccepted:
		into, base.Outcome, base.Reason = &s.unmatched, Done, "passed on to the ApplicationSets that follow them"
	case d.Status == http.StatusAccepted:
		into, label, base.Outcome, base.Reason = &s.stored, storedLabel, Queued, ""
	case d.Status >= http.StatusBadRequest:
		base.Outcome, base.Status = Refused, d.Status
	case len(d.Pushes) > 0:
		into, label, base.Outcome = &s.unmatched, string(Unmatched), Unmatched
	default:
		base.Outcome = Ignored
	}
	receipts := receiptsOf(base, d.Pushes)
	if label != "" {
		s.outcomes.WithLabelValues(label).Add(float64(len(receipts)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range receipts {
		key := cmp.Or(r.Repository, r.Host+" "+r.Reason)
		if earlier := into.of(key); len(earlier) > 0 && earlier[len(earlier)-1].absorbs(r) {
			continue
		}
		into.add(key, r)
	}
	s.announce()
}

func receiptsOf(base Push, pushes []queue.Push) (receipts []*receipt) {
	if len(pushes) == 0 {
		return []*receipt{{Push: base}}
	}
	var repos []string
	for _, push := range pushes {
		if !slices.Contains(repos, push.Repo) {
			repos = append(repos, push.Repo)
		}
	}
	for _, push := range pushes {
		if push.Repo == repos[0] {
			base.Repository, base.Ref, base.Before, base.Commit = push.Repo, push.Ref, push.Before, push.After
			receipts = append(receipts, &receipt{Push: base, Repos: repos})
		}
	}
	return receipts
}

// absorbs counts a later receipt as a repeat of this one, if it is.
func (r *receipt) absorbs(later *receipt) bool {
	same := r.Outcome == later.Outcome && r.Ref == later.Ref && r.Before == later.Before && r.Commit == later.Commit
	// Without a commit, nothing tells one push from the next.
	if !same || r.Outcome == Queued && r.Commit == "" {
		return false
	}
	r.Repeats++
	if r.Outcome != Queued {
		r.Delivery, r.ReceivedAt = later.Delivery, later.ReceivedAt
	}
	return true
}

// Planned is the planner's OnRound.
func (s *Service) Planned(round planner.Round) {
	r := runOf(round)
	if len(r.Sought) == 0 && len(r.Moves) == 0 {
		return
	}
	if len(r.Moves) > 0 {
		s.config.Log.Info("push planned", zap.String("delivery", r.Delivery), zap.String("repository", r.Repo),
			zap.String("ref", r.Moves[0].Ref), zap.String("commit", r.Moves[0].To), zap.Int("apps", len(round.Woken)))
	}
	r.Unused = len(round.Moves) == 0 && !s.config.Planner.Knows(r.Repo)
	r.results = make([]AppResult, len(round.Woken))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, received := range slices.Backward(s.stored.of(r.Repo)) {
		if received.Delivery == r.Delivery {
			r.receivedAt = received.ReceivedAt
			break
		}
	}
	for i, id := range round.Woken {
		r.results[i] = AppResult{Ref: s.refOf(id), Result: ResultWaiting}
		if !appset.Owns(id) {
			s.memoryOf(id).await(r, i)
		}
	}
	s.runs.add(r.Repo, r)
	s.announce()
}

func runOf(round planner.Round) *run {
	r := &run{Repo: round.Repo, Started: round.Started, Planned: time.Now(), Delivery: round.Delivery, receivedAt: round.Started}
	if round.Err != nil {
		r.Error = brief(round.Err.Error())
	}
	for _, push := range round.Pushes {
		r.Sought = append(r.Sought, sought{Delivery: push.Delivery, Ref: push.Ref, Missing: slices.Contains(round.Missing, push)})
	}
	for _, push := range round.Unfollowed {
		r.Sought = append(r.Sought, sought{Delivery: push.Delivery, Ref: push.Ref, Unfollowed: true})
	}
	for _, move := range round.Moves {
		if move.From != "" {
			r.Moves = append(r.Moves, moved{move.Ref, move.From, move.To})
		}
	}
	return r
}
