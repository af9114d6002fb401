package operations_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestARequestedSyncDoesWhatItNamesAndNoMore(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	hook := config("hook", "", "hook", "PreSync")
	first := e.Commit(e.Repo, only("web", hook, config("a", "1"), config("b", "1"))).After
	e.CreateApp("web")

	dryRun := e.Sync("web", "{dryRun: true}")
	assert.Equal(t, succeeded, dryRun.Phase)
	assert.Len(t, dryRun.SyncResult.Resources, 3)
	assert.Empty(t, harness.Writes(e.Hookd.API.Take(), "/configmaps"))

	assert.Equal(t, succeeded, e.Sync("web", "{resources: [{kind: ConfigMap, name: a}]}").Phase)
	assert.Equal(t, []string{"a"}, created.take())
	assert.Contains(t, e.Sync("web", "{resources: [{kind: ConfigMap, name: typo}]}").Message, "has no ConfigMap")
	assert.Empty(t, e.App("web").Status.History)

	assert.Equal(t, succeeded, e.Sync("web", "{syncStrategy: {apply: {}}}").Phase)
	assert.Equal(t, []string{"b"}, created.take())

	second := e.Commit(e.Repo, only("web", hook, config("a", "2"))).After
	assert.Equal(t, second, e.Sync("web", "{}").SyncResult.Revision, "a request fetches first")
	assert.Equal(t, []string{"hook"}, created.take())
	assert.Equal(t, "1", e.Version("b"))
	e.Sync("web", "{prune: true}")
	e.WaitGone(harness.ConfigMaps, "b")
	created.take()

	e.Sync("web", "{revision: '"+first+"', syncStrategy: {apply: {}}}")
	app := settled(e, "web")
	assert.Equal(t, []string{"b"}, created.take())
	assert.Equal(t, "1", e.Version("a"))
	assert.Equal(t, []string{first, second, second, first}, revisions(app))
	assert.Equal(t, "tester", app.Status.History[3].InitiatedBy.Username)
	assert.Equal(t, outOfSync, app.Status.Sync.Status)
	assert.Equal(t, second, app.Status.Sync.Revision, "the status is of what was compared")

	assert.Equal(t, v1alpha1.OperationError, e.Sync("web", "{revision: no-such-branch}").Phase)
	e.PatchApp("web", "operation: {sync: {}, retry: {limit: 3, backoff: {duration: soon}}}")
	e.WaitPhase("web", failed, "operation.retry.backoff.duration")

	e.PatchApp("web", "spec: {revisionHistoryLimit: 2}")
	history := e.Refresh("web").Status.History
	require.Len(t, history, 2)
	assert.EqualValues(t, 3, history[1].ID)
	e.PatchApp("web", "spec: {revisionHistoryLimit: 0}")
	assert.Equal(t, succeeded, e.Sync("web", "{}").Phase)
	assert.Empty(t, e.App("web").Status.History)
}

func TestARequestInheritsTheSpecsOptionsUnlessItHasItsOwn(t *testing.T) {
	e := harness.New(t)
	e.Commit(e.Repo, only("web", config("a", "1")))
	e.CreateApp("web", fmt.Sprintf("spec: {destination: {namespace: %s-new}, syncPolicy: {syncOptions: [CreateNamespace=true]}}", e.ID))
	assert.Equal(t, failed, e.Sync("web", "{syncOptions: [Validate=false]}").Phase)
	assert.Equal(t, succeeded, e.Sync("web", "{}").Phase)
	assert.NotNil(t, e.In(e.ID+"-new").Get(harness.ConfigMaps, "a"))
}

func TestARollbackGetsPastAStuckSyncAndABrokenBranch(t *testing.T) {
	e := harness.New(t)
	good := e.Deploy("web", only("web", config("a", "good")))
	e.Push(only("web", config("a", "bad"), harness.Deployment("web", "web:broken"), config("late", "", "sync-wave", "1")))
	e.WaitPhase("web", running, "waiting for healthy state")
	e.Push(only("web", brokenManifest))
	e.WaitCondition("web", v1alpha1.ConditionComparisonError, "all.yaml")
	e.Hookd.Idle()

	assert.Equal(t, succeeded, e.Sync("web", "{revision: '"+good+"', prune: true}").Phase)
	assert.Equal(t, "good", e.Version("a"))
	e.WaitGone(harness.Deployments, "web")
}

func TestARequestThatWaitsForGitSaysSoAndBacksOff(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", only("web", config("a", "1")))
	fork := e.NewRepo("acme/fork")
	e.Commit(fork, only("web", config("a", "fork")))
	fork.SetDown(true)
	e.PatchApp("web", fmt.Sprintf("operation: {sync: {source: {repoURL: %q, path: web, targetRevision: main}}}", fork.URL()))
	e.WaitCondition("web", syncHeld, "waiting out an outage")
	commit := e.Push(only("web", config("a", "2")))
	e.WaitApp("web", "behind", func(app *v1alpha1.Application) bool { return app.Status.Sync.Revision == commit })
	e.Hookd.Idle()

	fork.SetDown(false)
	annotate(e, "web", "example.com/nudge: now")
	assert.Len(t, waitDeployed(e, "web", commit).Status.History, 3, "the request, and then the automated sync")
}

func TestARequestsRetriesKeepItsRevisionUnlessItAsksToRefresh(t *testing.T) {
	e := harness.New(t)
	e.Commit(e.Repo, only("web", service("web", badPort)))
	e.CreateApp("web")
	const retry = "limit: -1, backoff: {duration: 1h, maxDuration: 1h}"
	e.PatchApp("web", "operation: {sync: {}, retry: {"+retry+"}}")
	e.WaitPhase("web", running, "Retrying attempt #1")
	e.Push(only("web", service("web", 80)))
	assert.Equal(t, running, settled(e, "web").Status.OperationState.Phase)

	e.Push(only("web", service("web", badPort+1)))
	e.PatchApp("web", "operation: {retry: {refresh: true}}")
	e.WaitApp("web", "retrying the newer request", func(app *v1alpha1.Application) bool {
		state := app.Status.OperationState
		return state.Operation.Retry.Refresh && state.RetryCount == 1
	})
	assert.Nil(t, waitDeployed(e, "web", e.Push(only("web", service("web", 81)))).Operation)
}
