package timeline

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/peers/peerstest"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/webhook"
	"github.com/hookd/hookd/internal/worker"
)

const shop = "example.com/acme/shop"

func newService(repos ...string) *Service {
	plans := planner.New(planner.Config{})
	for _, repo := range repos {
		plans.Declare(repo, []string{"https://" + repo})
	}
	return New(Config{
		Peers: peerstest.Alone(), Planner: plans, Names: appspec.Names{ControlNamespace: "argocd"},
		Unsettled: func(string) bool { return false }, ArgoCD: func() ArgoCD { return ArgoCD{} },
	})
}

func commitID(n int) string { return fmt.Sprintf("%07d%033d", n, 0) }

func deliver(s *Service, repo string, n int) queue.Push {
	push := queue.Push{Repo: repo, Ref: "refs/heads/main", Before: commitID(n - 1), After: commitID(n), Delivery: fmt.Sprint("d", n)}
	s.Delivered(webhook.Delivery{ID: push.Delivery, Host: webhook.GitHub, At: time.Now(), Status: http.StatusAccepted, Pushes: []queue.Push{push}})
	return push
}

func plan(s *Service, push queue.Push, from int, woken ...string) {
	s.Planned(planner.Round{
		Repo: push.Repo, Started: time.Now().Add(time.Millisecond), Pushes: []queue.Push{push}, Delivery: push.Delivery, Woken: woken,
		Moves: []planner.Move{{Ref: push.Ref, From: commitID(from), To: push.After}},
	})
}

func TestNeitherJunkNorAFloodDisplacesAPush(t *testing.T) {
	s := newService(shop)
	plan(s, deliver(s, shop, 1), 0, "web")
	for n := 10; n < 3000; n++ {
		s.Delivered(webhook.Delivery{Host: webhook.GitHub, At: time.Now(), Status: http.StatusUnauthorized, Answer: fmt.Sprint("wrong ", n)})
		plan(s, deliver(s, "example.com/acme/noisy", n), n-1, "loud")
	}

	pushes, err := s.Pushes(t.Context(), Query{Repository: "shop"})
	require.NoError(t, err)
	require.Len(t, pushes, 1)
	assert.Equal(t, Syncing, pushes[0].Outcome)
	assert.Equal(t, maxStored, s.stored.total)
	assert.Equal(t, maxJunk, s.refused.total)
	assert.LessOrEqual(t, s.runs.total, maxRunWeight)
	assert.Len(t, s.apps["loud"].awaited, maxAwaited)
}

func TestWhatReplicasKnowIsJoined(t *testing.T) {
	receiver, first, second, idle := newService(), newService(shop), newService(shop), newService()
	deliver(receiver, shop, 1)
	last, stray := deliver(receiver, shop, 2), deliver(receiver, shop+"s", 3)
	plan(first, last, 0, "web")
	plan(second, last, 0, "team_api")
	idle.Planned(planner.Round{Repo: shop, Started: time.Now(), Unfollowed: []queue.Push{last}})
	idle.Planned(planner.Round{Repo: stray.Repo, Started: time.Now(), Unfollowed: []queue.Push{stray}})

	var histories []history
	for _, replica := range []*Service{receiver, first, second, idle} {
		own, err := replica.ownHistory(t.Context(), Query{Limit: maxLimit})
		require.NoError(t, err)
		text, err := json.Marshal(own)
		require.NoError(t, err)
		var received history
		require.NoError(t, json.Unmarshal(text, &received))
		histories = append(histories, received)
	}
	pushes := map[string]Push{}
	for _, push := range join(histories, []string{shop}) {
		pushes[push.Delivery] = push
	}
	require.Len(t, pushes, 3)
	assert.Equal(t, "d2", pushes["d1"].FoldedInto)
	assert.Equal(t, []AppResult{
		{Ref: Ref{"Application", "argocd", "web"}, Result: ResultWaiting}, {Ref: Ref{"Application", "team", "api"}, Result: ResultWaiting},
	}, pushes["d2"].Apps)
	assert.Equal(t, Unmatched, pushes["d3"].Outcome)
}

func TestAPushIsSettledByALaterPassThanTheOneThatRendered(t *testing.T) {
	s := newService(shop)
	plan(s, deliver(s, shop, 1), 0, "web")
	var app v1alpha1.Application
	require.NoError(t, yaml.Unmarshal([]byte(liveApp), &app))
	outcomeAfter := func(renderedAt time.Time) Outcome {
		s.PassEnded(worker.Report{App: "web", Began: time.Now().Add(time.Minute), RenderedAt: renderedAt, Application: &app, OperationEnded: true})
		pushes, err := s.Pushes(t.Context(), Query{})
		require.NoError(t, err)
		return pushes[0].Outcome
	}
	assert.Equal(t, Syncing, outcomeAfter(time.Now().Add(-time.Minute)), "that render is from before the push")
	assert.Equal(t, Done, outcomeAfter(time.Now()))
}

func TestNewsClosesTheChangedChannel(t *testing.T) {
	s := newService(shop)
	changed := s.Changed()
	deliver(s, shop, 1)
	<-changed
	assert.NotEqual(t, changed, s.Changed())
}

func TestMalformedQuestionsAreRefused(t *testing.T) {
	s := newService()
	for _, sha := range []string{"", "main", "abc", "--all", strings.Repeat("a", 65)} {
		_, err := s.Commit(t.Context(), sha)
		assert.ErrorIs(t, err, ErrInvalid, sha)
	}
	_, err := s.Pushes(t.Context(), Query{Limit: maxLimit + 1})
	assert.ErrorIs(t, err, ErrInvalid)
}

func TestACommitIsLiveOnlyIfEveryReplicaSaysSo(t *testing.T) {
	web := func(state State) commitAnswer {
		return commitAnswer{Commit: commitID(1), Followed: true, Apps: []AppProgress{{Ref: Ref{Name: "web"}, State: state}}}
	}
	for name, c := range map[string]struct {
		other commitAnswer
		want  State
	}{
		"another has no use for the repository": {commitAnswer{}, StateLive},
		"another is starting":                   {commitAnswer{Commit: commitID(1), Unsure: true}, StatePending},
		"another sees the same app lag":         {web(StatePending), StatePending},
		"another has more than it can list":     {commitAnswer{Unlisted: map[State]int{StatePending: 1}}, StatePending},
		"another sees a failure":                {web(StateFailed), StateFailed},
	} {
		assert.Equal(t, c.want, mergeProgress(commitID(1), []commitAnswer{web(StateLive), c.other}, nil).State, name)
	}
}
