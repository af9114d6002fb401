package fleet_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/test/harness"
)

func wave(n string) string {
	return "metadata: {annotations: {argocd.argoproj.io/sync-wave: '" + n + "'}}"
}

func TestWavesOrderChildrenAndAParentTakesThemAlong(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	children := func(v string) harness.Files {
		return harness.Files{
			"root/db.yaml":  e.AppManifest("db", harness.Automated, harness.Cascading, wave("0"), "spec: {source: {path: db/"+v+"}}"),
			"root/web.yaml": e.AppManifest("web", harness.Automated, harness.Cascading, wave("1"), "spec: {source: {path: web/"+v+"}}"),

			"db/" + v + "/db.yaml":  harness.Deployment("db", "db:"+v),
			"web/" + v + "/cm.yaml": harness.Versioned("web", v),
		}
	}
	e.Commit(e.Repo, children("1"))
	e.CreateApp("root", harness.Pruning, harness.Cascading)
	e.WaitSynced("db", "")
	e.Refresh("root")
	require.Nil(t, control.Get(harness.Applications, "web"))
	e.ReadyDeployment("db")
	e.WaitVersion("web", "1")
	e.WaitSynced("root", "")

	// The first child still shows Synced and Healthy for its old spec when the parent has just changed it.
	commit := e.Push(children("2"))
	e.WaitSynced("db", commit)
	e.Refresh("root")
	require.Equal(t, "web/1", e.App("web").Spec.Source.Path)
	e.ReadyDeployment("db")
	e.WaitVersion("web", "2")
	e.WaitSynced("root", commit)
	control.WaitValue(harness.Applications, "root", health, "Healthy")

	control.Delete(harness.Applications, "root")
	control.WaitGone(harness.Applications, "root")
	assert.Empty(t, control.List(harness.Applications, ""))
	assert.Nil(t, e.Get(harness.ConfigMaps, "web"))
	assert.Nil(t, e.Get(harness.Deployments, "db"))
}

func TestAnObjectMovesToANewChildInOneCommit(t *testing.T) {
	e := harness.New(t)
	e.Deploy("root", harness.Files{
		"root/own.yaml": harness.Versioned("own", "1"), "root/old.yaml": e.AppManifest("old", harness.Pruning),
		"old/stays.yaml": harness.Versioned("stays", "1"), "old/moves.yaml": harness.Versioned("moves", "1"), "old/far.yaml": harness.Versioned("far", "1"),
	}, harness.Pruning)
	e.WaitSynced("old", "")
	original := map[string]string{}
	for _, name := range []string{"own", "moves", "far"} {
		original[name] = e.Value(harness.ConfigMaps, name, uid)
	}

	e.Push(harness.Files{
		"root/new.yaml": e.AppManifest("new", harness.Pruning), "root/set.yaml": e.SetManifest("apps"),
		"root/own.yaml": harness.Gone, "new/own.yaml": harness.Versioned("own", "1"),
		"old/moves.yaml": harness.Gone, "new/moves.yaml": harness.Versioned("moves", "1"),
		"old/far.yaml": harness.Gone, "apps/generated/far.yaml": harness.Versioned("far", "1"),
	})
	for name, owner := range map[string]string{"own": "new", "moves": "new", "far": "generated"} {
		e.WaitValue(harness.ConfigMaps, name, trackingID, owner+":/ConfigMap:"+e.Namespace+"/"+name)
		assert.Equal(t, original[name], e.Value(harness.ConfigMaps, name, uid), name)
	}
	e.WaitSynced("root", "")
	e.WaitSynced("old", "")
}

func isApply(r *http.Request) bool { return strings.Contains(r.Header.Get("Content-Type"), "apply") }

// rewritesSpec tells a write that could undo an edit from one of the status.
func rewritesSpec(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body) // a short body fails at the API server
	r.Body = io.NopCloser(bytes.NewReader(body))
	return isApply(r) || bytes.Contains(body, []byte(`"/spec`))
}

func TestAutomatedSyncThatGitDeclaresOffStaysOff(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	withPolicy := func(manifest, policy string) string {
		return strings.Replace(manifest, "  syncPolicy: POLICY", "  syncPolicy: "+policy, 1)
	}
	child := func(name, policy string) string {
		return withPolicy(e.AppManifest(name, "spec: {syncPolicy: POLICY}"), policy)
	}
	set := func(name, policy string) string {
		return withPolicy(e.SetManifest(name, "spec: {template: {spec: {syncPolicy: POLICY}}}"), policy)
	}
	const disabled, absent, on = "{automated: {enabled: false}}", "{automated: null}", "spec: {syncPolicy: {automated: {enabled: true}}}"
	e.Deploy("root", harness.Files{
		"root/a.yaml": child("disabled", disabled), "disabled/cm.yaml": harness.Versioned("disabled", "1"),
		"root/b.yaml": child("absent", absent), "absent/cm.yaml": harness.Versioned("absent", "1"),
		"root/c.yaml": set("disabling", disabled), "disabling/c/cm.yaml": harness.Versioned("c", "1"),
		"root/d.yaml": set("omitting", absent), "omitting/d/cm.yaml": harness.Versioned("d", "1"),
	}, harness.Healing)

	for _, c := range []struct {
		resource                    harness.Resource
		name, app, edit, path, want string
	}{
		{harness.Applications, "disabled", "disabled", on, enabled, "false"},
		{harness.Applications, "absent", "absent", on, ".spec.syncPolicy.automated", ""},
		{harness.Applications, "c", "c", on, enabled, "false"},
		{harness.ApplicationSets, "disabling", "c", "spec: {template: {" + on + "}}", ".spec.template" + enabled, "false"},
		{harness.ApplicationSets, "omitting", "d", "spec: {template: {" + on + "}}", ".spec.template.spec.syncPolicy.automated", ""},
	} {
		e.WaitStatus(c.app, v1alpha1.SyncStatusOutOfSync, "")
		awaitRevert, revert := e.HoldWrites("/"+c.resource.Resource+"/"+c.name, rewritesSpec)
		control.Patch(c.resource, c.name, c.edit)
		awaitRevert()
		if c.resource == harness.ApplicationSets {
			waitSetCondition(e, c.name, "ResourcesUpToDate", "reason", "AutoSyncDeclaredOff")
		}
		e.Refresh(c.app)
		revert()
		control.WaitValue(c.resource, c.name, c.path, c.want)
		assert.Nil(t, e.Refresh(c.app).Status.OperationState, c.name)
		assert.Nil(t, e.Get(harness.ConfigMaps, c.app), c.name)
	}

	// Without self-heal the edit is drift, and stands.
	e.WaitSynced("root", "")
	e.PatchApp("root", "spec: {syncPolicy: {automated: {selfHeal: false}}}")
	e.PatchApp("absent", on)
	e.WaitVersion("absent", "1")
	e.WaitStatus("root", v1alpha1.SyncStatusOutOfSync, "")
}

func TestDependenciesHoldASync(t *testing.T) {
	e := harness.New(t)
	dependsOn := func(names string) string { return "metadata: {annotations: {hookd.io/depends-on: '" + names + "'}}" }
	e.Commit(e.Repo, harness.Files{"db/db.yaml": harness.Deployment("db", "db:1"), "web/cm.yaml": harness.Versioned("web", "1")})
	e.CreateApp("web", harness.Automated, dependsOn("db"))
	e.WaitCondition("web", status.ConditionSyncHeld, "db, which does not exist")
	e.CreateApp("db", harness.Automated)
	e.WaitCondition("web", status.ConditionSyncHeld, "waiting for application db")
	e.ReadyDeployment("db")
	e.WaitVersion("web", "1")

	commit := e.Push(harness.Files{"db/db.yaml": harness.Deployment("db", "db:2"), "web/cm.yaml": harness.Versioned("web", "2")})
	e.WaitSynced("db", commit)
	e.WaitCondition("web", status.ConditionSyncHeld, "waiting for application db")
	require.Equal(t, "1", e.Version("web"))
	e.ReadyDeployment("db")
	e.WaitSynced("web", commit)

	e.WaitSynced("web", e.Push(harness.Files{"web/cm.yaml": harness.Versioned("web", "3")}))
	assert.Equal(t, commit, e.App("db").Status.Sync.Revision, "an untouched dependency need not reach the commit")

	e.PatchApp("db", dependsOn("web"))
	e.Refresh("db")
	e.Push(harness.Files{"web/cm.yaml": harness.Versioned("web", "4")})
	e.WaitCondition("web", status.ConditionSyncHeld, "web → db → web")
	e.PatchApp("db", "metadata: {annotations: {hookd.io/depends-on: null}}")
	e.WaitVersion("web", "4")
}
