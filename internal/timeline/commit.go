package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/internal/planner"
)

const (
	// maxListed bounds the apps in one answer about a commit.
	maxListed = 500
	// lookPatience is how long one question waits for git. A slower fetch serves a later question.
	lookPatience = 2 * time.Second
	maxSearches  = 1000
)

var commitDigits = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// CheckCommit refuses what is not a commit's ID, or enough of its start.
func CheckCommit(sha string) error {
	if !commitDigits.MatchString(sha) {
		return errors.New("a commit is 7 to 64 hexadecimal digits, as git rev-parse HEAD prints")
	}
	return nil
}

type commitQuestion struct {
	Digits string `json:"digits"`
	// Before is where a delivery said that the ref stood before the commit.
	Before string `json:"before,omitempty"`
	// Fetch lets the replica ask git hosts.
	Fetch bool `json:"fetch,omitempty"`
}

// commitAnswer is one replica's view of a commit.
type commitAnswer struct {
	Commit   string `json:"commit,omitempty"`
	Repo     string `json:"repo,omitempty"`
	Followed bool   `json:"followed,omitempty"`
	// Unsure means that more apps may yet turn out to be affected; Blind that some repository has not answered.
	Unsure bool          `json:"unsure,omitempty"`
	Blind  bool          `json:"blind,omitempty"`
	Apps   []AppProgress `json:"apps,omitempty"`
	// Unlisted counts the apps that are left out.
	Unlisted map[State]int `json:"unlisted,omitempty"`
	// Descendants are the revisions of Argo CD's apps that contain the commit.
	Descendants []string `json:"descendants,omitempty"`
}

// Commit says whether a commit, given by seven or more digits of its ID, is live.
// It asks git hosts where it must, so it is right before the webhook arrives and without it.
func (s *Service) Commit(ctx context.Context, sha string) (Progress, error) {
	return s.commit(ctx, sha, true)
}

// FetchedCommit is Commit by what has been fetched already. It asks no git host.
func (s *Service) FetchedCommit(ctx context.Context, sha string) (Progress, error) {
	return s.commit(ctx, sha, false)
}

func (s *Service) commit(ctx context.Context, sha string, fetch bool) (Progress, error) {
	question := commitQuestion{Digits: strings.ToLower(sha), Fetch: fetch}
	if err := CheckCommit(sha); err != nil {
		return Progress{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	pushes, err := s.Pushes(ctx, Query{Commit: question.Digits, Limit: 10})
	if err != nil {
		return Progress{}, err
	}
	for _, push := range pushes {
		if push.Delivery != "" && push.Outcome != Ignored {
			question.Before = cmp.Or(question.Before, push.Before)
		}
	}
	// Read first: an app that is adopted after this is judged twice, and not overlooked.
	argoCD := s.config.ArgoCD()
	answers, err := s.progress.Ask(ctx, question)
	if err != nil {
		return Progress{}, err
	}
	if standby := cmp.Or(argoCD.Standby, s.config.ArgoCD().Standby); standby != "" {
		return Progress{Commit: question.Digits, State: StatePending, Summary: standby, Apps: []AppProgress{}}, nil
	}
	answers = append(answers, s.answerFor(argoCD, question.Digits, answers, pushes))
	return mergeProgress(question.Digits, answers, pushes), nil
}

func (s *Service) ownProgress(ctx context.Context, q commitQuestion) (commitAnswer, error) {
	answer, location, err := s.survey(ctx, q)
	settled := !slices.ContainsFunc(answer.Apps, func(app AppProgress) bool { return app.State != StateLive })
	// A ref that lacks the commit may have been given it a moment ago, and no success may overlook that.
	if err != nil || !q.Fetch || !settled || answer.Followed && !location.Elsewhere {
		return answer, err
	}
	looking, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	sighting := s.config.Planner.Look(looking, location.Repos, q.Digits, s.searchStart(q.Digits))
	if sighting.Complete || sighting.Ref != "" {
		s.endSearch(q.Digits)
	}
	answer, _, err = s.survey(ctx, q)
	if answer.Commit == "" {
		answer.Commit, answer.Repo = sighting.Commit, sighting.Repo
	}
	answer.Blind = answer.Blind || !sighting.Complete
	// A dead repository that has nothing to do with the commit holds nothing up.
	answer.Unsure = answer.Unsure || !sighting.Complete && sighting.Ref == "" && answer.Commit != ""
	return answer, err
}

func (s *Service) searchStart(digits string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.searches) >= maxSearches {
		clear(s.searches)
	}
	if time.Since(s.searches[digits]) > time.Minute {
		s.searches[digits] = time.Now()
	}
	return s.searches[digits]
}

func (s *Service) endSearch(digits string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.searches, digits)
}

// survey judges the apps that this replica owns, by the mirrors as they are.
func (s *Service) survey(ctx context.Context, q commitQuestion) (commitAnswer, planner.Location, error) {
	// Read first: an app that gets its read set after this is caught here, and one that got it before is caught below.
	unread := s.unread()
	location, err := s.config.Planner.Locate(ctx, q.Digits, q.Before)
	answer := commitAnswer{Commit: location.Commit.ID, Followed: len(location.Landings) > 0}
	if err != nil {
		return answer, location, err
	}
	answer.Blind = len(unread) > 0
	for _, repo := range location.Repos {
		answer.Repo, answer.Unsure = repo, answer.Unsure || unread[repo]
		answer.Descendants = append(answer.Descendants, s.descendants(ctx, repo, answer.Commit)...)
	}
	found := &findings{Service: s, commit: location.Commit, apps: map[string]AppProgress{}}
	for _, landing := range location.Landings {
		found.addLanding(landing)
	}
	answer.Unsure = answer.Unsure || found.unsure
	answer.Apps, answer.Unlisted = shortlist(slices.Collect(maps.Values(found.apps)))
	return answer, location, nil
}

// unread returns the repositories of which some app or set has yet to have its first look.
func (s *Service) unread() map[string]bool {
	repos := map[string]bool{}
	for id, keys := range s.config.Planner.Unread() {
		if s.config.Peers.Owns(id) && s.aboutToRead(id) {
			for _, key := range keys {
				repos[key] = true
			}
		}
	}
	return repos
}

var stateOrder = []State{StateFailed, StatePending, StateLive}

func (s State) compare(other State) int {
	return slices.Index(stateOrder, s) - slices.Index(stateOrder, other)
}

// shortlist sorts apps worst first, and counts those for which there is no room.
func shortlist(apps []AppProgress) (listed []AppProgress, unlisted map[State]int) {
	slices.SortFunc(apps, func(a, b AppProgress) int { return cmp.Or(a.State.compare(b.State), a.compare(b.Ref)) })
	unlisted = map[State]int{}
	for _, app := range apps[min(len(apps), maxListed):] {
		unlisted[app.State]++
	}
	return apps[:min(len(apps), maxListed)], unlisted
}

func mergeProgress(digits string, answers []commitAnswer, pushes []Push) Progress {
	progress := Progress{}
	apps, counts := map[Ref]AppProgress{}, map[State]int{}
	var unsure, blind bool
	for _, answer := range answers {
		progress.Commit, progress.Repository = cmp.Or(progress.Commit, answer.Commit), cmp.Or(progress.Repository, answer.Repo)
		progress.Followed, unsure, blind = progress.Followed || answer.Followed, unsure || answer.Unsure, blind || answer.Blind
		for _, app := range answer.Apps {
			if known, ok := apps[app.Ref]; !ok || app.State.compare(known.State) < 0 {
				apps[app.Ref] = app
			}
		}
		for state, n := range answer.Unlisted {
			counts[state] += n
		}
	}
	for _, app := range apps {
		counts[app.State]++
	}
	progress.Apps, _ = shortlist(slices.AppendSeq([]AppProgress{}, maps.Values(apps)))
	progress.MoreApps = counts[StateFailed] + counts[StatePending] + counts[StateLive] - len(progress.Apps)
	progress.State, progress.Summary = sumUp(counts, progress.Followed || len(apps) > 0, unsure || !progress.Followed && isAwaited(pushes))
	if progress.Commit == "" {
		progress.Commit = digits
		// Without a mirror, any apps are Argo CD's.
		if state, summary := unseen(pushes, blind); state != StateLive || len(apps) == 0 {
			progress.State, progress.Summary = state, summary
		}
	}
	return progress
}

// isAwaited reports whether a push has announced the commit on a followed ref, where git does not show it yet.
func isAwaited(pushes []Push) bool {
	return slices.ContainsFunc(pushes, func(push Push) bool { return push.Outcome == Queued })
}

// unseen judges a commit that is in no mirror and at the tip of no ref.
func unseen(pushes []Push, blind bool) (State, string) {
	switch {
	case len(pushes) == 0:
		return StateUnknown, "No repository that an application uses has this commit yet"
	case pushes[0].Outcome == Failed:
		return StateUnknown, "The repository cannot be fetched"
	case blind || slices.ContainsFunc(pushes, func(push Push) bool { return !slices.Contains([]Outcome{Unmatched, Ignored, Left}, push.Outcome) }):
		return StateUnknown, "A webhook has announced this commit, but git does not show it yet"
	case pushes[0].Outcome == Unmatched:
		return StateLive, "No application is affected: none uses this commit's repository"
	}
	return sumUp(nil, pushes[0].Outcome == Left, false)
}

func sumUp(counts map[State]int, followed, unsure bool) (State, string) {
	total := counts[StateFailed] + counts[StatePending] + counts[StateLive]
	all := fmt.Sprintf("%d applications", total)
	if total == 1 {
		all = "1 application"
	}
	switch {
	case counts[StateFailed] > 0:
		return StateFailed, fmt.Sprintf("Failed in %d of %s", counts[StateFailed], all)
	case counts[StatePending] > 0:
		return StatePending, fmt.Sprintf("Live in %d of %s", counts[StateLive], all)
	case unsure:
		return StatePending, "Finding the applications that are affected"
	case !followed:
		return StateLive, "No application is affected: none follows a branch or tag that has this commit"
	case total == 0:
		return StateLive, "No application is affected"
	}
	return StateLive, "Live in " + all
}
