package operations_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestEachSwitchOfAutomatedSyncDoesOnlyItsOwnJob(t *testing.T) {
	e := harness.New(t)
	commit := e.Launch("web", only("web", config("a", "1"), config("b", "1")),
		"spec: {syncPolicy: {automated: {enabled: false, prune: true, selfHeal: true}}}")
	e.WaitStatus("web", outOfSync, commit)
	require.Nil(t, settled(e, "web").Status.OperationState, "enabled: false is off")

	e.PatchApp("web", "spec: {syncPolicy: {automated: {enabled: true, prune: false, selfHeal: false}}}")
	e.WaitSynced("web", commit)
	e.WaitStatus("web", outOfSync, e.Push(only("web", config("a", "2"))))
	assert.Equal(t, []string{"2", "1"}, []string{e.Version("a"), e.Version("b")}, "without prune")

	e.PatchApp("web", harness.Pruning)
	e.WaitGone(harness.ConfigMaps, "b")
	e.WaitSynced("web", "")

	edit(e, "a", "hotfix")
	e.WaitStatus("web", outOfSync, "")
	deployments := len(settled(e, "web").Status.History)
	assert.Equal(t, "hotfix", e.Version("a"), "without self-heal")
	e.PatchApp("web", harness.Healing)
	assert.Len(t, e.WaitSynced("web", "").Status.History, deployments, "a heal is no deployment")
	assert.Equal(t, "2", e.Version("a"))

	e.Push(only("web"))
	e.WaitCondition("web", v1alpha1.ConditionSyncError, "wipe out all resources")
	settled(e, "web")
	assert.Equal(t, "2", e.Version("a"), "without allowEmpty")
	e.PatchApp("web", "spec: {syncPolicy: {automated: {allowEmpty: true}}}")
	e.WaitGone(harness.ConfigMaps, "a")
	assert.Empty(t, e.WaitSynced("web", "").Status.Conditions)
}

func TestOnlyAChangeToWhatAnAppRendersIsANewAttempt(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	version := func(value, image string) harness.Files {
		return only("web", config("a", value), quickJob("migrate", image, "hook", "PreSync"))
	}
	e.Deploy("other", only("other", config("other", "1")))
	history := []string{e.Deploy("web", version("A", "migrate:1"))}
	for _, files := range []harness.Files{version("B", "migrate:1"), version("A", "migrate:1"), version("A", "migrate:2")} {
		history = append(history, e.Push(files))
		waitDeployed(e, "web", history[len(history)-1])
	}
	assert.Equal(t, []string{"other", "migrate", "a", "migrate", "migrate", "migrate"}, created.take(),
		"going back deploys again, and so does a change to a hook alone")

	edit(e, "a", "hotfix")
	e.WaitSynced("other", e.Push(only("other", config("other", "2"))))
	commit := e.Push(harness.Files{"web/README.md": "no manifest"})
	e.Hookd.Restart()
	app := settled(e, "web")
	assert.Equal(t, "hotfix", e.Version("a"))
	assert.Equal(t, outOfSync, app.Status.Sync.Status)
	assert.Equal(t, commit, app.Status.Sync.Revision)
	assert.Equal(t, history, revisions(app))
	assert.Equal(t, e.Control, app.Status.ControllerNamespace)
	assert.Empty(t, created.take())
}

// waitHealed waits for the end of the nth heal in a row of the app "web".
func waitHealed(e *harness.Env, n int64) *v1alpha1.OperationState {
	return e.WaitApp("web", "healed", func(app *v1alpha1.Application) bool {
		state := app.Status.OperationState
		return state.Operation.Sync.SelfHealAttemptsCount == n && state.Phase == succeeded
	}).Status.OperationState
}

func TestSelfHealRestoresOnlyWhatDriftedAndBacksOffInAFight(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	e.Deploy("web", only("web", config("a", "git"), service("web", 80), config("hook", "", "hook", "PreSync"),
		quickJob("seed", "seed:1", "sync-options", "Replace=true,Force=true")), harness.Healing)
	e.WaitHealth("web", v1alpha1.HealthHealthy)
	created.take()
	e.Hookd.API.Take()

	e.Patch(harness.Services, "web", "[{op: replace, path: /spec/ports/0/port, value: 81}]")
	e.WaitValue(harness.Services, "web", ".spec.ports[*].port", "80")
	first := waitHealed(e, 1)
	assert.Empty(t, harness.Writes(e.Hookd.API.Take(), "/configmaps/"))

	edit(e, "a", "rival")
	e.WaitVersion("a", "git")
	second := waitHealed(e, 2)
	assertGaps(e, []time.Time{first.FinishedAt.Time, second.StartedAt.Time}, 2*time.Second)

	edit(e, "a", "rival")
	e.WaitApp("web", "backing off or past its backoff", func(app *v1alpha1.Application) bool {
		if state := app.Status.OperationState; state.Operation.Sync.SelfHealAttemptsCount == 3 {
			assertGaps(e, []time.Time{second.FinishedAt.Time, state.StartedAt.Time}, 6*time.Second)
			return true
		}
		return len(app.Status.Conditions) == 1 && app.Status.Conditions[0].Type == syncHeld
	})
	assert.Empty(t, created.take(), "a heal runs no hook and no forced Job")
}

func TestTheNewestCommitIsSyncedWhenTheMinimumIntervalEnds(t *testing.T) {
	e := harness.New(t)
	first := e.Deploy("web", only("web", config("a", "1")), "metadata: {annotations: {hookd.io/min-sync-interval: 1h}}")
	e.WaitStatus("web", outOfSync, e.Push(only("web", config("a", "2"))))
	e.WaitCondition("web", syncHeld, "minimum sync interval")
	e.Hookd.Restart()
	last := e.Push(only("web", config("a", "3")))
	began := e.WaitStatus("web", outOfSync, last).Status.History[0].DeployStartedAt.Time
	assert.Equal(t, "1", e.Version("a"))

	interval := time.Since(began).Truncate(time.Second) + 2*time.Second
	annotate(e, "web", fmt.Sprint("hookd.io/min-sync-interval: ", interval))
	app := e.WaitSynced("web", last)
	require.Equal(t, []string{first, last}, revisions(app))
	assertGaps(e, []time.Time{began, app.Status.History[1].DeployStartedAt.Time}, interval-time.Second)
}

func TestAnAppThatStaysOutOfSyncShowsTheCommitThatCameWhileHookdWasDown(t *testing.T) {
	e := harness.New(t)
	e.CreateApp("web")
	e.WaitStatus("web", outOfSync, e.Push(only("web", config("a", "1"))))
	e.Hookd.Kill()
	missed := e.Commit(e.Repo, only("web", config("a", "2"))).After
	e.Hookd.Start()
	assert.Empty(t, e.WaitStatus("web", outOfSync, missed).Status.History)
}

func TestAPausedAppKeepsItsStatusCurrentAndASkippedOneIsLeftAlone(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", only("web", config("a", "1")), harness.Healing, harness.Cascading)
	annotate(e, "web", "hookd.io/paused: incident")
	e.WaitCondition("web", syncHeld, "paused: incident")
	e.WaitStatus("web", outOfSync, e.Push(only("web", config("a", "2"))))
	assert.Equal(t, "1", e.Version("a"))
	assert.Equal(t, succeeded, e.Sync("web", "{}").Phase, "a person may still sync")

	edit(e, "a", "hotfix")
	e.WaitStatus("web", outOfSync, "")
	until := time.Now().Add(2 * time.Second).Truncate(time.Second)
	annotate(e, "web", fmt.Sprintf("hookd.io/paused-until: %q", until.Format(time.RFC3339)))
	e.WaitVersion("a", "2")
	assert.False(t, time.Now().Before(until))
	e.WaitSynced("web", "")

	annotate(e, "web", "argocd.argoproj.io/skip-reconcile: 'true'")
	e.Hookd.Idle()
	version := e.App("web").ResourceVersion
	commit := e.Push(only("web", config("a", "3")))
	e.Hookd.Idle()
	assert.Equal(t, version, e.App("web").ResourceVersion)
	assert.Equal(t, "2", e.Version("a"))
	annotate(e, "web", "argocd.argoproj.io/skip-reconcile: perhaps")
	e.WaitSynced("web", commit)

	annotate(e, "web", "hookd.io/paused-until: null")
	e.WaitCondition("web", syncHeld, "paused: incident")
	e.In(e.Control).Delete(harness.Applications, "web")
	e.In(e.Control).WaitGone(harness.Applications, "web")
	assert.Nil(t, e.Get(harness.ConfigMaps, "a"))
}
