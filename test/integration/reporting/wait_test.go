package reporting_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/timeline"
	"github.com/hookd/hookd/test/harness"
)

func TestWaitFollowsACommitHoweverItArrives(t *testing.T) {
	e := harness.New(t)
	u := newUser(e)
	e.Deploy("web", settings("web", "1"))
	e.Deploy("other", settings("other", "1"))

	t.Log("with no webhook")
	lost := e.Commit(e.Repo, settings("web", "2")).After
	assert.Equal(t, []string{"web"}, u.live(lost[:8]))
	assert.Equal(t, "2", e.Version("web"))

	t.Log("when it affects nothing")
	assert.Empty(t, u.live(e.Push(harness.Files{"README.md": "words"})))
	_, err := e.Repo.SetRef("refs/heads/feature", "main")
	require.NoError(t, err)
	aside, err := e.Repo.Write("feature", settings("web", "never"))
	require.NoError(t, err)
	assert.False(t, decode[timeline.Progress](t, u.startWait(aside.After)(), 0).Followed)

	t.Log("when that same commit then reaches a followed branch")
	_, err = e.Repo.SetRef("refs/heads/main", aside.After)
	require.NoError(t, err)
	assert.Equal(t, []string{"web"}, u.live(aside.After))
	assert.Equal(t, "never", e.Version("web"))

	t.Log("when it is the last of several in one push")
	first, last := e.Commit(e.Repo, settings("web", "3")), e.Commit(e.Repo, harness.Files{"README.md": "more"})
	last.Before = first.Before
	e.Announce(last)
	assert.Equal(t, []string{"web"}, u.live(last.After))

	t.Log("and after a restart, with a push that came meanwhile")
	e.Hookd.Kill()
	e.Commit(e.Repo, settings("other", "2"))
	missed := e.Commit(e.Repo, harness.Files{"README.md": "still more"}).After
	waiting := u.startWait(missed)
	e.Hookd.Start()
	assert.Contains(t, names(decode[timeline.Progress](t, waiting(), 0)), "other")
	assert.Equal(t, "2", e.Version("other"))
	assert.Equal(t, []string{"web"}, u.live(last.After))

	unknown := u.run("wait", "--commit", strings.Repeat("a", 40), "--timeout", "3")
	assert.NotZero(t, unknown.code)
	assert.Contains(t, u.run("wait", "--commit", "main").stderr, "hexadecimal")
}

func TestWaitEndsOnlyOnHealthAndFailsWithTheCause(t *testing.T) {
	e := harness.New(t)
	u := newUser(e)
	e.Deploy("web", settings("web", "1"))
	e.Deploy("other", settings("other", "1"))
	state := func(commit string) timeline.State {
		var timedOut outcome
		e.Eventually(func() error { // On a busy machine, the time may be up before hookd's first answer.
			timedOut = u.run("wait", "--commit", commit, "--timeout", "3", "-o", "json")
			return harness.Expect(timedOut.stdout != "", "wait printed only: %s", timedOut.stderr)
		})
		return decode[timeline.Progress](t, timedOut, 1).State
	}

	folded := e.Commit(e.Repo, harness.Files{"web/web.yaml": harness.Deployment("web", "web:1")})
	later := e.Commit(e.Repo, settings("other", "2"))
	e.Announce(later)
	e.Announce(folded)
	e.WaitSynced("web", later.After)
	assert.Equal(t, timeline.StatePending, state(folded.After), "the Deployment is not ready")
	assert.Equal(t, []string{"other"}, u.live(later.After))
	waiting := u.startWait(folded.After)
	e.ReadyDeployment("web")
	assert.Equal(t, []string{"web"}, names(decode[timeline.Progress](t, waiting(), 0)))

	broken := u.startWait(e.Push(harness.Files{"other/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n bad: [\n"}))()
	assert.Equal(t, 1, broken.code)
	assert.Contains(t, broken.stderr, "a.yaml")
	assert.Equal(t, []string{"web"}, u.live(e.Push(settings("web", "2"))), "another app's failure is not this commit's")
	assert.Equal(t, 1, u.startWait(e.Push(settings("other", "3")))().code, "a change to a broken app is not live")
}

func TestWaitCoversTheApplicationsThatACommitCreates(t *testing.T) {
	e := harness.New(t)
	u := newUser(e)
	e.Commit(e.Repo, harness.Files{"all/one/settings.yaml": harness.Versioned("one", "1")})
	e.CreateSet("all")
	e.WaitSynced("one", "")
	assert.Equal(t, []string{"all", "two"}, u.live(e.Push(harness.Files{"all/two/settings.yaml": harness.Versioned("two", "1")})))
	assert.NotNil(t, e.Get(harness.ConfigMaps, "two"))

	// The child deploys a folder that its commit does not touch.
	e.Commit(e.Repo, settings("child", "1"))
	e.Deploy("parent", settings("parent", "1"), "spec: {destination: {namespace: "+e.Control+"}}")
	assert.Equal(t, []string{"child", "parent"}, u.live(e.Push(harness.Files{"parent/child.yaml": e.AppManifest("child", harness.Automated)})))
	assert.NotNil(t, e.Get(harness.ConfigMaps, "child"))
}

func TestWaitFailsForAValueFileThatABrokenChartNeverGetsToRead(t *testing.T) {
	e := harness.New(t)
	u := newUser(e)
	e.Deploy("web", harness.Files{
		"web/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"web/templates/web.yaml": harness.Versioned("web", "1"),
		"envs/first.yaml":        "a: 1",
		"envs/second.yaml":       "b: 1",
	}, "spec: {source: {helm: {valueFiles: [../envs/first.yaml, ../envs/second.yaml]}}}")
	require.Equal(t, 1, u.startWait(e.Push(harness.Files{"envs/first.yaml": "a: ["}))().code)

	assert.Equal(t, 1, u.startWait(e.Push(harness.Files{"envs/second.yaml": "b: 2"}))().code)
}
