package operations_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestPhasesAndWavesGoInOrderAndWaitForHealth(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	commit := e.Launch("web", only("web",
		config("post", "", "hook", "PostSync", "sync-wave", "-9"),
		config("helm-post", "", "helm.sh/hook", "post-install,post-upgrade"),
		config("late", "", "sync-wave", "2"),
		job("during", "during:1", "hook", "Sync", "sync-wave", "1"),
		harness.Deployment("web", "web:1"),
		config("early", "", "sync-wave", "-1"),
		nameless(config("pre-", "one", "hook", "PreSync", "sync-wave", "5")),
		nameless(config("pre-", "two", "hook", "PreSync", "sync-wave", "6")),
		config("helm-pre", "", "helm.sh/hook", "pre-install", "helm.sh/hook-weight", "-3"),
		config("both", "", "hook", "PreSync, PostSync", "sync-wave", "9"),
		config("on-failure", "", "hook", "SyncFail"), config("skipped", "", "hook", "Skip"), config("helm-test", "", "helm.sh/hook", "test"),
	))
	e.WaitPhase("web", running, "healthy state of Deployment")
	e.WaitHealth("web", v1alpha1.HealthProgressing)
	assert.Equal(t, []string{"helm-pre", "pre-presync", "pre-2-presync", "both", "early"}, created.take())

	e.ReadyDeployment("web")
	e.WaitPhase("web", running, "hook Job")
	assert.Equal(t, []string{"during"}, created.take())

	e.FinishJob("during", true)
	app := waitDeployed(e, "web", commit)
	assert.Equal(t, []string{"late", "post", "helm-post", "both"}, created.take())
	assert.Equal(t, v1alpha1.SyncStatusSynced, app.Status.Sync.Status)
	assert.Equal(t, v1alpha1.HealthHealthy, app.Status.Health.Status)

	e.Push(harness.Files{"web/broken.yaml": brokenManifest})
	e.WaitCondition("web", v1alpha1.ConditionComparisonError, "broken.yaml")
	assert.Equal(t, v1alpha1.SyncStatusUnknown, e.App("web").Status.Sync.Status)
	assert.Equal(t, v1alpha1.HealthHealthy, e.App("web").Status.Health.Status, "a broken commit makes nothing less healthy")
}

func TestPrunesGoHighestWaveFirstAndAreAwaited(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", only("web", config("stays", "1"), config("low", "1", "sync-wave", "1"), config("high", "1", "sync-wave", "2")), harness.Pruning)
	e.Patch(harness.ConfigMaps, "high", "metadata: {finalizers: [example.com/slow]}")
	commit := e.Push(only("web", config("stays", "1")))
	e.WaitPhase("web", running, "waiting for deletion of")
	settled(e, "web")
	assert.Empty(t, e.Value(harness.ConfigMaps, "low", ".metadata.deletionTimestamp"))
	assert.Equal(t, "1", e.Version("low"))

	e.Patch(harness.ConfigMaps, "high", "metadata: {finalizers: []}")
	waitDeployed(e, "web", commit)
	e.WaitGone(harness.ConfigMaps, "low")
}

func TestDeletePoliciesFollowTheOutcomeOfTheWholeSync(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	hook := func(name, wave string, policy ...string) string {
		return config(name, "", append([]string{"hook", "PreSync", "sync-wave", wave}, policy...)...)
	}
	commit := e.Launch("web", only("web",
		hook("default", "1"),
		hook("on-success", "2", "hook-delete-policy", "HookSucceeded"),
		hook("on-failure", "3", "hook-delete-policy", "HookFailed"),
		hook("helm", "4", "helm.sh/hook-delete-policy", "hook-succeeded,hook-failed"),
		withSpec(job("check", "check:1", "hook", "PostSync"), "ttlSecondsAfterFinished: 0"),
		config("alert", "", "hook", "SyncFail"), config("a", "1"),
	), harness.NoRetry)
	assertLeft := func(gone []string, kept ...string) {
		for _, name := range gone {
			e.WaitGone(harness.ConfigMaps, name)
		}
		e.WaitGone(harness.Jobs, "check")
		settled(e, "web")
		for _, name := range kept {
			assert.Empty(t, e.WaitExists(harness.ConfigMaps, name).GetFinalizers(), name)
		}
	}

	e.FinishJob("check", false)
	e.WaitPhase("web", failed, "the PostSync hook")
	assertLeft([]string{"on-failure", "helm"}, "default", "on-success", "alert")
	assert.Equal(t, []string{"default", "on-success", "on-failure", "helm", "a", "check", "alert"}, created.take())

	e.PatchApp("web", "operation: {sync: {}}")
	e.FinishJob("check", true)
	waitDeployed(e, "web", commit)
	assertLeft([]string{"on-success", "helm"}, "default", "on-failure")
	assert.Equal(t, []string{"default", "on-success", "on-failure", "helm", "check"}, created.take())
}

func TestADegradedWaveFailsTheSyncAndEachRetryRunsItsHooksOnce(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	e.Launch("web", only("web",
		nameless(config("pre-", "", "hook", "PreSync")), job("work", "work:1"), config("never", "", "sync-wave", "1"),
		job("alert", "alert:1", "hook", "SyncFail", "hook-delete-policy", "HookFailed"),
		job("undo", "undo:1", "hook", "SyncFail", "hook-delete-policy", "HookFailed"),
	), "spec: {syncPolicy: {retry: {limit: 1, backoff: {duration: 100ms}}}}")
	e.FinishJob("work", false)
	e.FinishJob("alert", false)
	assert.Zero(t, settled(e, "web").Status.OperationState.RetryCount, "the other SyncFail hook is still running")
	e.FinishJob("undo", true)
	assert.Subset(t, created.take(), []string{"pre-presync", "work", "alert", "undo"})

	e.WaitApp("web", "in its second try's SyncFail hooks", func(app *v1alpha1.Application) bool {
		return app.Status.OperationState.RetryCount == 1 && strings.Contains(app.Status.OperationState.Message, "completion of hook")
	})
	e.FinishJob("alert", true)
	e.FinishJob("undo", true)
	e.WaitPhase("web", failed, "is degraded")
	e.WaitHealth("web", v1alpha1.HealthDegraded)
	assert.Nil(t, e.Get(harness.ConfigMaps, "never"))
}

func TestWaitingAppsHoldNoWorker(t *testing.T) {
	e := harness.New(t, "--workers", "1")
	files := harness.Files{}
	for i := range 4 {
		name := fmt.Sprint("waiting-", i)
		waitsFor := []string{job(name, "slow:1", "hook", "PreSync"), harness.Deployment(name, "slow:1")}[i%2]
		files[name+"/all.yaml"] = harness.Documents(waitsFor, config(name, "1", "sync-wave", "1"))
	}
	e.Commit(e.Repo, files)
	for i := range len(files) {
		e.CreateApp(fmt.Sprint("waiting-", i), harness.Automated)
	}
	for i := range len(files) {
		e.WaitPhase(fmt.Sprint("waiting-", i), running, "waiting for")
	}
	e.Deploy("web", only("web", config("a", "1")))
	e.WaitSynced("web", e.Push(only("web", config("a", "2"))))
	e.Hookd.Idle()
	e.FinishJob("waiting-0", true)
	e.WaitSynced("waiting-0", "")
}

func TestAWaveWaitsForAChildApplicationToDeployItsNewSpec(t *testing.T) {
	e := harness.New(t)
	parent := func(path string) harness.Files {
		return only("root", e.AppManifest("root", harness.Automated),
			e.AppManifest("child", harness.Automated, "spec: {source: {path: "+path+"}}"), config("after", path, "sync-wave", "1"))
	}
	e.Commit(e.Repo, harness.Files{
		"one/all.yaml": config("a", "1"),
		"two/all.yaml": harness.Documents(config("a", "1"), job("check", "check:1", "hook", "PostSync")),
	})
	// The parent declares itself too, and must not wait for itself.
	e.Deploy("root", parent("one"))
	e.WaitHealth("root", v1alpha1.HealthHealthy)

	commit := e.Push(parent("two"))
	e.WaitPhase("child", running, "hook Job")
	require.Equal(t, v1alpha1.HealthProgressing, settled(e, "root").Status.Health.Status)
	assert.Equal(t, "one", e.Version("after"))
	e.Hookd.Idle()

	e.FinishJob("check", true)
	waitDeployed(e, "root", commit)
	e.WaitHealth("root", v1alpha1.HealthHealthy)
}
