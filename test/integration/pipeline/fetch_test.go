package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestALostWebhookOrAFailedFetchOnlyDelays(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})

	e.Repo.SetDown(true)
	requests := e.Repo.Requests()
	commit := e.Push(harness.Files{"web/a.yaml": version("a", 2)})
	e.Eventually(func() error { return harness.Expect(e.Repo.Requests() >= requests+2, "the fetch is not repeated") })
	e.Repo.SetDown(false)
	e.WaitSynced("web", commit)

	commit = e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 3)}).After
	e.Hookd.Restart()
	e.WaitSynced("web", commit)

	e.Hookd.Flags = []string{"--poll-interval=300ms"}
	e.Hookd.Restart()
	e.Refresh("web")
	e.WaitSynced("web", e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 4)}).After)
}

func TestABurstSharesFetchesAndEndsAtItsLastPush(t *testing.T) {
	e := harness.New(t)
	e.Deploy("a", harness.Files{"a/a.yaml": version("a", 0)})
	e.Deploy("b", harness.Files{"b/b.yaml": version("b", 0)})
	e.Hookd.Idle()
	fetches := e.Repo.Fetches()

	release := e.Repo.Block()
	defer release()
	var last string
	for i := 1; i <= 10; i++ {
		last = e.Push(harness.Files{"a/a.yaml": version("a", i), "b/b.yaml": version("b", i)})
		e.Eventually(func() error { return harness.Expect(e.Repo.Waiting() == 1, "not exactly one fetch is under way") })
	}
	release()

	for _, name := range []string{"a", "b"} {
		history := e.WaitSynced(name, last).Status.History
		assert.Equal(t, last, history[len(history)-1].Revision)
	}
	e.Hookd.Idle()
	assert.LessOrEqual(t, e.Repo.Fetches()-fetches, 3, "the leading fetch, and one for each window that was open at the release")
}

func TestAPushThatArrivesDuringASyncIsActedOnAfterwards(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 0)})
	awaitWrite, release := e.HoldWrites("/configmaps/a")

	e.Push(harness.Files{"web/a.yaml": version("a", 1)})
	awaitWrite()
	woken := e.Hookd.Metric("hookd_planner_woken_apps_total")
	last := e.Push(harness.Files{"web/a.yaml": version("a", 2)})
	e.Eventually(func() error {
		return harness.Expect(e.Hookd.Metric("hookd_planner_woken_apps_total") > woken, "the second push is not planned")
	})
	release()

	history := e.WaitSynced("web", last).Status.History
	assert.Equal(t, last, history[len(history)-1].Revision)
	assert.Equal(t, "2", e.Version("a"))
}

func TestDeadRepositoriesDelayNoOther(t *testing.T) {
	e := harness.New(t, "--workers=1")
	for i := range 3 {
		hung := e.NewRepo(fmt.Sprint("acme/hung", i))
		defer hung.Block()()
		e.CreateApp(fmt.Sprint("hung", i), harness.Automated, "spec: {source: {repoURL: "+hung.URL()+"}}")
		e.Eventually(func() error { return harness.Expect(hung.Waiting() > 0, "%s is not being fetched", hung.Name()) })
	}
	down := e.NewRepo("acme/down")
	commit := e.Commit(down, harness.Files{"down/d.yaml": version("d", 1)}).After
	down.SetDown(true)
	e.CreateApp("down", harness.Automated, "spec: {source: {repoURL: "+down.URL()+"}}")

	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})
	e.WaitSynced("web", e.Push(harness.Files{"web/a.yaml": version("a", 2)}))

	e.WaitCondition("down", "ComparisonError", "503")
	down.SetDown(false)
	assert.Empty(t, e.WaitSynced("down", commit).Status.Conditions)
}

func TestEachAppFollowsItsOwnRevision(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	announce := announcer(e)
	names := []string{"head", "branch", "tag", "range", "sha"}
	files := func(n int) map[string]string {
		files := map[string]string{}
		for _, name := range names {
			files[name+"/a.yaml"] = version(name, n)
		}
		return files
	}
	first := e.Commit(e.Repo, files(1)).After
	announce(e.Repo.SetRef("release", first))
	announce(e.Repo.AnnotatedTag("stable", first))
	announce(e.Repo.Tag("v1.0.0", first))
	for i, revision := range []string{"HEAD", "release", "stable", "1.x", first} {
		e.CreateApp(names[i], harness.Automated, fmt.Sprintf("spec: {source: {targetRevision: %q}}", revision))
	}
	expect := func(commits ...string) {
		t.Helper()
		for i, commit := range commits {
			require.Equal(t, v1alpha1.OperationSucceeded, e.WaitSynced(names[i], commit).Status.OperationState.Phase)
		}
	}
	expect(first, first, first, first, first)

	second := e.Push(files(2))
	expect(second, first, first, first, first)
	announce(e.Repo.SetRef("release", second))
	expect(second, second, first, first, first)
	announce(e.Repo.AnnotatedTag("stable", second))
	announce(e.Repo.Tag("v1.1.0", second))
	expect(second, second, second, second, first)
	e.Refresh("sha")
	assert.Equal(t, "1", e.Version("sha"))
}
