package planner_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/slot"
)

func TestAThousandNewAppsShareOneFetch(t *testing.T) {
	f := newFixture(t, planner.Config{})
	created := time.Now()
	var apps sync.WaitGroup
	for i := range 1000 {
		apps.Go(func() {
			_, err := f.tryRead(planner.Reader{App: strconv.Itoa(i), NotBefore: created}, f.repo.URL(), "main", "a")
			assert.NoError(t, err)
		})
	}
	apps.Wait()
	assert.Equal(t, 2, f.repo.Fetches(), "one listing and one fetch")
}

func TestARefreshSeesWhatNoWebhookAnnouncedAndWakesTheOthers(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("other", "main", "a")
	f.quietly(f.repo.Commit("main", files{"a": text("2")}))
	assert.Equal(t, "1", f.read("app", "main", "b"))
	assert.Empty(t, f.takeWoken())

	content, err := f.tryRead(planner.Reader{App: "app", NotBefore: time.Now().Add(time.Hour)}, f.repo.URL(), "main", "a")
	require.NoError(t, err)
	assert.Equal(t, "2", content)
	assert.Equal(t, []string{"other"}, f.takeWoken())
}

func TestAfterARestartOnlyAPinnedCommitNeedsNoFetch(t *testing.T) {
	f := newFixture(t, planner.Config{})
	old := f.quietly(f.repo.Commit("main", nil)).After
	f.read("app", "main", "a")
	f.stop()
	f.quietly(f.repo.Commit("main", files{"a": text("2")}))
	f.start(planner.Config{})

	requests := f.repo.Requests()
	content, err := f.tryRead(planner.Reader{App: "pinned", NotBefore: time.Now()}, f.repo.URL(), old, "a")
	require.NoError(t, err)
	assert.Equal(t, "1", content)
	assert.Equal(t, requests, f.repo.Requests())
	assert.Equal(t, "2", f.read("app", "main", "a"))
}

func TestAPushThatNoAppCouldFollowCostsNoFetch(t *testing.T) {
	f := newFixture(t, planner.Config{})
	similar := f.create("acme/shop-old")
	f.read("app", "main", "a")
	_, err := f.tryRead(planner.Reader{App: "old"}, similar.URL(), "main", "a")
	require.NoError(t, err)
	ours, theirs := f.repo.Requests(), similar.Requests()

	f.announce(f.repo.Commit("feature", nil))
	assert.Equal(t, ours, f.repo.Requests())
	f.push(nil)
	assert.Equal(t, theirs, similar.Requests())
}

func TestGitDecidesWhatAForcePushChanged(t *testing.T) {
	f := newFixture(t, planner.Config{})
	base := f.push(nil).After
	f.push(files{"a": text("2")})
	f.read("a", "main", "a")
	f.read("b", "main", "b")
	f.quietly(f.repo.SetRef("main", base))
	f.push(files{"b": text("2")})
	assert.Equal(t, []string{"a", "b"}, f.takeWoken())
}

func TestLateAndRepeatedDeliveriesRollNothingBack(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("app", "main", "a")
	late := f.quietly(f.repo.Commit("main", files{"a": text("2")}))
	f.push(files{"a": text("3")})
	f.read("app", "main", "a")
	f.takeChanges()

	f.announce(late, nil)
	fetches := f.repo.Fetches()
	assert.Never(t, func() bool { return f.repo.Fetches() > fetches }, 200*time.Millisecond, tick, "it is not waited for")
	assert.Empty(t, f.takeWoken())
	assert.Equal(t, "3", f.read("app", "main", "a"))
}

func TestAWebhookThatOutrunsGitIsWaitedFor(t *testing.T) {
	for _, revision := range []string{"main", "HEAD"} {
		f := newFixture(t, planner.Config{})
		f.read("app", revision, "a")
		push := f.quietly(f.repo.Commit("main", files{"a": text("2")}))
		undo := f.quietly(f.repo.SetRef("main", push.Before))

		f.announce(push, nil)
		f.awaitFetches(f.repo, 2)
		f.quietly(f.repo.SetRef("main", push.After))
		f.eventually(func() bool { return !f.Current("app") })
		assert.Equal(t, "2", f.read("app", revision, "a"))
		assert.Equal(t, []planner.Change{{Apps: []string{"app"}, Delivery: push.After}}, f.takeChanges())

		f.announce(undo, nil) // The mirror has this commit already.
		f.quietly(f.repo.SetRef("main", undo.After))
		f.requireWoken("app")
	}
}

func TestACommitThatNeverShowsIsGivenUp(t *testing.T) {
	f := newFixture(t, planner.Config{AnnouncementWait: time.Nanosecond})
	f.read("app", "main", "a")
	f.announce(gitserver.Push{Repo: f.repo, Ref: "refs/heads/main", After: "1234567890123456789012345678901234567890"}, nil)
	fetches := f.repo.Fetches()
	assert.Never(t, func() bool { return f.repo.Fetches() > fetches }, 200*time.Millisecond, tick)
}

func TestAPushDuringAFetchIsActedOnAfterwards(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("app", "main", "a")
	f.repo.SetDelay(200 * time.Millisecond)
	requests := f.repo.Requests()
	var first sync.WaitGroup
	defer first.Wait()
	first.Go(func() { f.push(files{"a": text("2")}) })
	f.eventually(func() bool { return f.repo.Requests() >= requests+2 }) // The refs have been listed.
	f.push(files{"a": text("3")})
	assert.Equal(t, "3", f.read("app", "main", "a"))
}

func TestThePollFindsLostPushesAndEndsWithTheLastApp(t *testing.T) {
	f := newFixture(t, planner.Config{PollInterval: 50 * time.Millisecond})
	clock := f.create("acme/clock")
	_, err := f.tryRead(planner.Reader{App: "clock"}, clock.URL(), "main", "a")
	require.NoError(t, err)
	f.read("app", "main", "a")
	f.quietly(f.repo.Commit("main", files{"a": text("2")}))
	f.requireWoken("app")

	f.Forget("app")
	f.eventually(func() bool {
		fetches := f.repo.Fetches()
		f.awaitFetches(clock, 4)
		return f.repo.Fetches() == fetches
	})
}

func TestAShortOutageIsRetriedAndTroublesNobody(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("a", "main", "a")
	f.read("b", "main", "b")
	f.repo.SetDown(true)
	f.push(files{"a": text("2")})
	f.awaitFetches(f.repo, 2)
	assert.Empty(t, f.takeWoken())
	assert.Equal(t, "1", f.read("b", "main", "b"))

	f.repo.SetDown(false)
	f.requireWoken("a")
}

func TestALongOutageReachesTheAppsAndSoDoesItsEnd(t *testing.T) {
	f := newFixture(t, planner.Config{OutageGrace: 50 * time.Millisecond})
	commit := f.push(nil).After
	f.read("app", "main", "a")
	f.read("pinned", commit, "a")
	f.repo.SetDown(true)
	f.ResolveAll()
	f.requireWoken("app")
	assert.True(t, outage.Is(f.failToRead("app", "main", "a")))
	assert.Equal(t, "1", f.read("pinned", commit, "a"))

	f.repo.SetDown(false)
	f.requireWoken("app")
	assert.Equal(t, "1", f.read("app", "main", "a"))
}

func TestAFailureIsRememberedUntilSomeoneInsists(t *testing.T) {
	f := newFixture(t, planner.Config{RetryInterval: time.Hour})
	f.repo.SetDown(true)
	for _, app := range []string{"first", "second", "third"} {
		assert.True(t, outage.Is(f.failToRead(app, "main", "a")))
	}
	assert.Equal(t, 1, f.repo.Fetches())

	f.repo.SetDown(false)
	_, err := f.tryRead(planner.Reader{App: "new", NotBefore: time.Now()}, f.repo.URL(), "main", "a")
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "second", "third"}, f.takeWoken())
}

func TestAnAppThatShowsAnErrorGetsTheNextOneAtOnce(t *testing.T) {
	f := newFixture(t, planner.Config{RetryInterval: time.Hour})
	f.read("working", "main", "a")
	f.repo.SetDown(true)
	_, err := f.tryRead(planner.Reader{App: "new", NotBefore: time.Now()}, f.repo.URL(), "main", "a")
	require.True(t, outage.Is(err), err)

	f.repo.SetDown(false)
	f.repo.RequireAuth("user", "password")
	f.push(files{"b": text("2")})
	assert.Equal(t, []string{"new"}, f.takeWoken())
}

func TestAnErrorThatKeepsChangingStopsWakingApps(t *testing.T) {
	f := newFixture(t, planner.Config{RetryInterval: time.Hour})
	f.read("working", "main", "a")
	f.repo.RequireAuth("user", "password")
	var woken []int
	for round := range 8 {
		_, err := f.tryRead(planner.Reader{App: "new", NotBefore: time.Now()}, f.repo.URL(), "main", "a")
		require.Error(t, err)
		f.repo.SetDown(round%2 == 0)
		f.push(files{"b": text(strconv.Itoa(round))})
		woken = append(woken, len(f.takeWoken()))
	}
	assert.Equal(t, []int{1, 1, 1, 0, 0, 0, 0, 0}, woken)
}

func TestResolveAllWakesTheAppsThatLackAnInput(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("fine", "main", "a")
	_, err := f.tryRead(planner.Reader{App: "denied", Permit: func(string) error { return os.ErrPermission }}, f.repo.URL(), "main", "a")
	require.ErrorIs(t, err, os.ErrPermission)
	f.ResolveAll()
	assert.Equal(t, []string{"denied"}, f.takeWoken())
}

func TestAHungRepositoryHoldsNoWorkerAndDelaysNoOther(t *testing.T) {
	f := newFixture(t, planner.Config{})
	hung := f.create("acme/hung")
	release := hung.Block()
	pool := slot.NewPool(1)
	held, err := pool.Acquire(t.Context())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(slot.NewContext(t.Context(), held))
	result := make(chan error)
	go func() {
		session := f.Begin(planner.Reader{App: "stuck"})
		_, err := session.Git(ctx, hung.URL(), "main", "")
		session.Close()
		result <- err
	}()
	f.eventually(func() bool { return hung.Waiting() == 1 })
	borrowed, err := pool.Acquire(t.Context())
	require.NoError(t, err)
	defer borrowed.Release()
	assert.False(t, held.Release(), "the slot was lent, and did not merely expire")

	f.read("app", "main", "a")
	f.push(files{"a": text("2")})
	assert.Equal(t, []string{"app"}, f.takeWoken())

	cancel()
	assert.True(t, outage.Is(<-result))
	assert.False(t, f.Current("stuck"))
	release()
	f.requireWoken("stuck")
}

func TestADeletedMirrorCostsOnlyAFetch(t *testing.T) {
	f := newFixture(t, planner.Config{})
	f.read("a", "main", "a")
	f.read("b", "main", "b")
	require.NoError(t, os.RemoveAll(f.dir))
	f.push(files{"a": text("2")})
	assert.Equal(t, []string{"a"}, f.takeWoken())
	assert.Equal(t, "2", f.read("a", "main", "a"))

	f.push(files{"unread": text("3")})
	require.NoError(t, os.RemoveAll(f.dir))
	assert.True(t, outage.Is(f.failToRead("c", "main", "unread")))
	f.requireWoken("c")
	assert.Equal(t, "3", f.read("c", "main", "unread"))
}

func TestRepositoriesTakeTurnsToBeFetchedButNobodyWaitsForOne(t *testing.T) {
	const stuckCount = 20
	f := newFixture(t, planner.Config{Fetches: 1})
	f.read("web", "main", "a")
	var stuck []*gitserver.Repo
	for i := range stuckCount {
		repo := f.create(fmt.Sprint("acme/stuck-", i))
		_, err := f.tryRead(planner.Reader{App: repo.Name()}, repo.URL(), "main", "a")
		require.NoError(t, err)
		defer repo.Block()()
		stuck = append(stuck, repo)
	}
	contacts := func() (total int) {
		for _, repo := range stuck {
			total += repo.Fetches()
		}
		return total
	}
	before := contacts()
	f.ResolveAll()
	f.eventually(func() bool { return contacts() > before })
	f.ResolveAll() // Now the pushed repository is the last in line.

	f.push(files{"a": text("2")})
	f.requireWoken("web")
	_, err := f.tryRead(planner.Reader{App: "web", NotBefore: time.Now()}, f.repo.URL(), "main", "a")
	require.NoError(t, err, "a refresh")
	otherHost := &fixture{Planner: f.Planner, t: t, repo: newFixture(t, planner.Config{}).repo}
	assert.Equal(t, "1", otherHost.read("new", "main", "a"))
	assert.Less(t, contacts()-before, stuckCount)
}
