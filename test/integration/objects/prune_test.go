package objects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/test/harness"
)

func TestAnObjectsOptionsDecideWhetherAndWhenItIsPruned(t *testing.T) {
	e := harness.New(t)
	ignored := func(name string, more ...string) string {
		return harness.Annotated(config(name), append(more, "compare-options", "IgnoreExtraneous")...)
	}
	e.Deploy("web", harness.Files{
		"web/stays.yaml": config("stays"), "web/ignored.yaml": ignored("ignored"), "web/both.yaml": ignored("both", "sync-options", "Prune=false"),
		"web/kept.yaml": with("Prune=false", config("kept")), "web/confirm.yaml": with("Prune=confirm", config("confirm")),
		"web/last.yaml": with("PruneLast=true", config("last")), "web/skipped.yaml": config("skipped"),
	})
	e.WaitSynced("web", e.Push(harness.Files{"web/ignored.yaml": harness.Gone, "web/both.yaml": harness.Gone}))
	assertAlive(e, harness.ConfigMaps, "ignored", "both")
	e.PatchApp("web", harness.Pruning)
	e.WaitGone(harness.ConfigMaps, "ignored")
	e.WaitEvent("Deleted ConfigMap " + e.Namespace + "/ignored: it is no longer in git")
	e.WaitSynced("web", "")

	commit := e.Push(harness.Files{"web/last.yaml": harness.Gone, "web/job.yaml": harness.Job("work", "work:1"), "web/skipped.yaml": harness.Annotated(config("skipped"), "hook", "Skip")})
	e.WaitPhase("web", "Running", "work")
	assertAlive(e, harness.ConfigMaps, "last")
	e.FinishJob("work", true)
	e.WaitGone(harness.ConfigMaps, "last")
	e.WaitSynced("web", commit)

	e.Push(harness.Files{"web/confirm.yaml": harness.Gone, "web/kept.yaml": harness.Gone})
	e.WaitPhase("web", "Running", "confirmation")
	assertAlive(e, harness.ConfigMaps, "confirm")
	approve(e, "web")
	e.WaitGone(harness.ConfigMaps, "confirm")
	e.WaitPhase("web", "Succeeded", "")
	assert.Equal(t, outOfSync, e.Refresh("web").Status.Sync.Status)
	assertAlive(e, harness.ConfigMaps, "both", "kept", "skipped")

	e.Create(harness.ConfigMaps, object("v1", "ConfigMap", "dependent",
		"  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: stays, uid: "+uid(e, harness.ConfigMaps, "stays")+"}]"))
	e.PatchApp("web", syncOptions("PrunePropagationPolicy=orphan"))
	e.Refresh("web")
	e.Push(harness.Files{"web/stays.yaml": harness.Gone})
	e.WaitGone(harness.ConfigMaps, "stays")
	assertAlive(e, harness.ConfigMaps, "dependent")
}

func TestWhatMayHoldDataWaitsForApproval(t *testing.T) {
	e := harness.New(t)
	space, group := e.ID+"-extra", e.ID+".example.com"
	volume := object("v1", "PersistentVolume", e.ID, "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}")
	e.Deploy("web", harness.Files{
		"web/a.yaml":    config("a"),
		"web/data.yaml": harness.Documents(namespace(space), volume, claim("data", "slow"), with("Prune=true", claim("scratch", "slow")), crd(group)),
	}, harness.Pruning)

	e.WaitStatus("web", outOfSync, e.Push(harness.Files{"web/data.yaml": harness.Gone}))
	e.WaitCondition("web", pruneHeld, "waits for approval")
	waitDeleted(e, harness.Claims, "scratch")
	assertAlive(e, harness.Namespaces, space)
	assertAlive(e, volumes, e.ID)
	assertAlive(e, harness.Claims, "data")

	approve(e, "web")
	waitDeleted(e, harness.Namespaces, space)
	waitDeleted(e, volumes, e.ID)
	waitDeleted(e, harness.Claims, "data")
	assertAlive(e, harness.CRDs, "widgets."+group)
}

func TestAConfigOutlivesItsLastUser(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/config.yaml": harness.Documents(config("env-1"), object("v1", "Secret", "pull-1", ""))}, harness.Pruning)
	e.Create(harness.Pods, object("v1", "Pod", "old", "spec: {containers: [{name: a, image: a, envFrom: [{configMapRef: {name: env-1}}]}]}"))
	cronJobs := harness.Namespaced("batch", "v1", "cronjobs")
	e.Create(cronJobs, object("batch/v1", "CronJob", "nightly", `spec:
  schedule: "0 0 1 1 *"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          imagePullSecrets: [{name: pull-1}]
          containers: [{name: a, image: a, envFrom: [{configMapRef: {name: env-1}}]}]`))
	e.Kubectl("", "create", "job", "tonight", "--from=cronjob/nightly")
	e.Patch(cronJobs, "nightly", "spec: {jobTemplate: {spec: {template: {spec: {imagePullSecrets: null, containers: [{name: a, image: a}]}}}}}")

	e.Push(harness.Files{"web/config.yaml": config("env-2")})
	e.WaitExists(harness.ConfigMaps, "env-2")
	e.WaitPhase("web", "Succeeded", "")
	e.Refresh("web")
	assertAlive(e, harness.ConfigMaps, "env-1")
	assertAlive(e, harness.Secrets, "pull-1")

	e.FinishJob("tonight", true)
	e.WaitGone(harness.Secrets, "pull-1")
	assertAlive(e, harness.ConfigMaps, "env-1")
	e.Patch(harness.Pods, "old", "status: {phase: Succeeded}", "status")
	e.WaitGone(harness.ConfigMaps, "env-1")
	assert.Len(t, e.WaitSynced("web", "").Status.History, 2)
}

func TestConfigGCCollectsWithoutPruningAndSparesRollbacks(t *testing.T) {
	e := harness.New(t)
	version := func(name string) harness.Files {
		return harness.Files{"web/all.yaml": harness.Documents(
			with("ConfigGC=enabled,Prune=false", config(name)), workload("web", "envFrom: [{configMapRef: {name: "+name+"}}]"))}
	}
	replicaSets := harness.Namespaced("apps", "v1", "replicasets")
	e.Deploy("web", version("env-1"))
	e.WaitValue(harness.Deployments, "web", revision, "1")
	old := e.List(replicaSets, "")
	require.Len(t, old, 1)

	e.WaitSynced("web", e.Push(version("env-2")))
	e.Refresh("web")
	assertAlive(e, harness.ConfigMaps, "env-1")
	e.Delete(replicaSets, old[0].GetName())
	e.WaitGone(harness.ConfigMaps, "env-1")
	assertAlive(e, harness.ConfigMaps, "env-2")
}

func TestAWipedStatusLosesNoObjectAndCopiesAreNeverOurs(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": config("a"), "web/old.yaml": harness.Documents(config("old"), object("v1", "ServiceAccount", "old", ""))}, harness.Pruning, harness.Cascading)
	marks := e.Value(harness.ConfigMaps, "old", ".metadata.labels") + "\n  annotations: " + e.Value(harness.ConfigMaps, "old", ".metadata.annotations")
	e.Create(harness.ConfigMaps, object("v1", "ConfigMap", "copy", "  labels: "+marks))
	e.Create(harness.Secrets, object("v1", "Secret", "old", "  labels: "+marks))
	e.In(e.Control).Create(harness.ConfigMaps, object("v1", "ConfigMap", "old", "  labels: "+marks))
	assert.Equal(t, synced, e.Refresh("web").Status.Sync.Status)

	e.Hookd.Kill()
	e.PatchApp("web", "status: null")
	commit := e.Commit(e.Repo, harness.Files{"web/old.yaml": harness.Gone}).After
	e.Hookd.Start()
	e.WaitGone(harness.ConfigMaps, "old")
	e.WaitGone(harness.ServiceAccounts, "old")
	e.WaitSynced("web", commit)

	// Another installation, which has an app of the same name, takes over an object that is still in this one's status.
	e.Hookd.Kill()
	e.Patch(harness.ConfigMaps, "a", "metadata: {labels: {hookd.io/installation: elsewhere}}")
	e.In(e.Control).Delete(harness.Applications, "web")
	e.Hookd.Start()
	e.In(e.Control).WaitGone(harness.Applications, "web")
	assertAlive(e, harness.ConfigMaps, "copy", "a")
	assertAlive(e, harness.Secrets, "old")
	assert.NotNil(t, e.In(e.Control).Get(harness.ConfigMaps, "old"))
}
