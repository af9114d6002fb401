package objects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAdoptedObjectsLoseWhatGitDropsAndSurviveAnEmergencyApply(t *testing.T) {
	e := harness.New(t)
	both := func(name string) string { return harness.ConfigMap(name, "kept", "1", "dropped", "1") }
	one := func(name string) string { return harness.ConfigMap(name, "kept", "1") }
	web := workload("web", "env: [{name: A, value: a}]")
	e.Kubectl(harness.Documents(both("client"), both("unmigrated"), web), "apply", "-f", "-")
	e.Kubectl(both("server"), "apply", "--server-side", "-f", "-")
	e.Kubectl(harness.Annotated(both("argo"), "tracking-id", "web:/ConfigMap:"+e.Namespace+"/argo"), "apply", "--field-manager=argocd-controller", "-f", "-")
	e.Create(harness.ConfigMaps, both("named"))
	e.Kubectl("", "rollout", "restart", "deployment/web")
	template, names, uids := e.Value(harness.Deployments, "web", ".spec.template"), []string{"client", "server", "argo"}, map[string]string{}
	for _, name := range names {
		uids[name] = uid(e, harness.ConfigMaps, name)
	}

	e.Deploy("web", harness.Files{"web/all.yaml": harness.Documents(both("client"), both("server"), both("argo"), web), "web/named.yaml": one("named")}, harness.Healing,
		"metadata: {annotations: {argocd.argoproj.io/client-side-apply-migration-manager: by-hand}}")
	assert.Equal(t, `{"kept":"1"}`, e.Value(harness.ConfigMaps, "named", ".data"))
	e.Deploy("other", harness.Files{"other/a.yaml": one("unmigrated")}, syncOptions("ClientSideApplyMigration=false"))
	assert.Equal(t, template, e.Value(harness.Deployments, "web", ".spec.template"), "adoption restarts no Pod")
	assert.Equal(t, "1", e.Value(harness.ConfigMaps, "unmigrated", ".data.dropped"))

	inGit := harness.Documents(one("client"), one("server"), one("argo"), workload("web"))
	e.WaitSynced("web", e.Push(harness.Files{"web/all.yaml": inGit}))
	for _, name := range names {
		assert.Equal(t, uids[name], uid(e, harness.ConfigMaps, name))
		assert.Equal(t, `{"kept":"1"}`, e.Value(harness.ConfigMaps, name, ".data"), name)
	}
	assert.Empty(t, e.Value(harness.Deployments, "web", containerPath+".env"))

	e.Kubectl(inGit, "apply", "-f", "-")
	assert.Equal(t, synced, e.Refresh("web").Status.Sync.Status)
	e.Hookd.Kill()
	hotfix := harness.ConfigMap("client", "kept", "2", "hotfix", "1")
	e.Kubectl(harness.Documents(hotfix, both("server")), "apply", "-f", "-")
	commit := e.Commit(e.Repo, harness.Files{"web/all.yaml": harness.Documents(hotfix, one("server"), one("argo"), workload("web"))}).After
	e.Hookd.Start()
	e.WaitSynced("web", commit)
	assert.Equal(t, `{"kept":"1"}`, e.Value(harness.ConfigMaps, "server", ".data"))
	e.WaitSynced("web", e.Push(harness.Files{"web/all.yaml": inGit}))
	assert.Equal(t, `{"kept":"1"}`, e.Value(harness.ConfigMaps, "client", ".data"))
}

func TestAMovedObjectKeepsItsUIDWhicheverAppSyncsFirst(t *testing.T) {
	e := harness.New(t)
	e.Deploy("a", harness.Files{"a/own.yaml": config("a"), "a/moving.yaml": config("moving")}, harness.Pruning)
	e.Deploy("b", harness.Files{"b/own.yaml": config("b")}, harness.Pruning)
	original := uid(e, harness.ConfigMaps, "moving")
	move := func(from, to string) harness.Files {
		return harness.Files{from + "/moving.yaml": harness.Gone, to + "/moving.yaml": config("moving")}
	}
	pause := func(app, reason string) {
		e.PatchApp(app, "metadata: {annotations: {hookd.io/paused: "+reason+"}}")
		e.Refresh(app)
	}
	arrives := func(app string) {
		waitOwner(e, "moving", app)
		e.WaitSynced("a", "")
		e.WaitSynced("b", "")
		assert.Equal(t, original, uid(e, harness.ConfigMaps, "moving"))
	}

	pause("b", "later")
	e.WaitStatus("a", outOfSync, e.Push(move("a", "b")))
	e.WaitCondition("a", pruneHeld, "takes it over")
	pause("b", "null")
	arrives("b")

	pause("b", "later")
	e.Push(move("b", "a"))
	waitOwner(e, "moving", "a")
	pause("b", "null")
	arrives("a")

	broken := move("a", "b")
	broken["b/broken.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ["
	e.Push(broken)
	e.WaitCondition("a", pruneHeld, "fails to render")
	e.Hookd.Restart()
	e.Refresh("b")
	e.Refresh("a")
	e.Push(harness.Files{"b/broken.yaml": harness.Gone})
	arrives("b")

	e.Push(move("b", "a"))
	arrives("a")
}

func TestASharedObjectStaysWithItsOwner(t *testing.T) {
	e := harness.New(t)
	declared, occupied := e.ID+"-declared", e.ID+"-occupied"
	e.Deploy("owner", harness.Files{"owner/all.yaml": harness.Documents(config("shared"), config("own"), namespace(declared), namespace(occupied))}, harness.Cascading)
	e.Commit(e.Repo, harness.Files{
		"other/all.yaml":  harness.Documents(harness.Versioned("shared", "other"), namespace(declared), in(occupied, config("tenant"))),
		"strict/all.yaml": harness.Documents(config("own"), config("strict")),
	})
	e.CreateApp("other", harness.Healing)
	e.CreateApp("strict", harness.Automated, harness.NoRetry, syncOptions("FailOnSharedResource=true"))
	e.WaitCondition("other", v1alpha1.ConditionSharedResourceWarning, "owner")
	e.In(occupied).WaitExists(harness.ConfigMaps, "tenant")
	e.WaitPhase("strict", "Failed", "belongs to application owner")
	assert.Nil(t, e.Get(harness.ConfigMaps, "strict"))
	assert.Equal(t, "1", e.Version("shared"))
	deleteApp(e, "strict")

	shared := uid(e, harness.ConfigMaps, "shared")
	deleteApp(e, "owner")
	assert.Nil(t, e.Get(harness.ConfigMaps, "own"))
	assertAlive(e, harness.Namespaces, declared, occupied)
	e.WaitVersion("shared", "other")
	assert.Equal(t, shared, uid(e, harness.ConfigMaps, "shared"))
}
