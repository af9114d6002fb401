package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAnAppIsSyncedRolledBackAndDeleted(t *testing.T) {
	s := newShell(harness.New(t))
	ignored := func(name string) string {
		return harness.Annotated(harness.Versioned(name, "1"), "sync-options", "Prune=false", "compare-options", "IgnoreExtraneous")
	}
	first := s.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "1"), "web/b.yaml": harness.Versioned("b", "1"), "web/k.yaml": ignored("k")})
	s.run("app create web --path web --revision main -l tier=web --repo "+s.Repo.URL()+" --dest-namespace "+s.Namespace, 0, "created")
	s.run("app history web", 0, "no deployments")
	s.run("app rollback web", 20, "no earlier deployment", "app history web")
	s.run("app sync web --dry-run", 0, "dry run of "+first[:7])
	assert.Nil(t, s.Get(harness.ConfigMaps, "a"))
	s.run("app sync web", 0, "Succeeded")

	t.Log("What is marked IgnoreExtraneous never fails a sync")
	second := s.Push(harness.Files{"web/k.yaml": harness.Gone, "web/a.yaml": harness.Versioned("a", "2")})
	s.run("app sync web --prune", 0, "the app is Synced")
	assert.Empty(t, s.run("app diff web", 0, "1 kept"))
	s.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, s.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "3")}))
	s.run("app sync web --revision "+second, 0, "the app is OutOfSync")
	assert.Equal(t, "2", s.Version("a"))
	s.Push(harness.Files{"web/b.yaml": harness.Gone})
	s.run("app sync web", 1, "1 object requires pruning", "--prune")
	s.run("app sync web --resource :ConfigMap:a", 0)
	s.run("app sync web --resource apps:*:*", 1, "no object of web matches")
	s.run("app wait web --sync --resource :ConfigMap:a", 0)
	s.timesOut("app wait web", "timed out")

	t.Log("A selector gives a list, however many apps it finds")
	require.Len(t, decode[[]v1alpha1.Application](s, "app sync -l tier=web --prune", 0), 1)
	require.Len(t, decode[[]v1alpha1.Application](s, "app wait -l tier=web", 0), 1)
	assert.Equal(t, v1alpha1.SyncStatusSynced, decode[v1alpha1.Application](s, "app wait web", 0).Status.Sync.Status)
	s.run("app sync -l tier=none", 1, "no application")
	s.run("app list --problems", 0, "No problems")

	t.Log("A rollback holds until the pause is lifted")
	s.run("app history web", 0, first[:7], second[:7])
	assert.Equal(t, first, decode[[]v1alpha1.RevisionHistory](s, "app history web", 0)[0].Revision)
	s.run("app set web --sync-policy automated --auto-prune --self-heal", 0, "updated")
	s.run("app sync web --revision "+first, 20, "auto-sync is on", "app pause web")
	s.run("app rollback web 0", 20, "--pause")
	s.run("app rollback web 99 --pause", 20, "no deployment with ID 99")
	s.run("app rollback web 0 --pause", 0, "Succeeded", "app resume web")
	s.run("app get web --refresh --show-operation", 0, "rolled back to deployment 0", "app resume web")
	assert.Equal(t, "1", s.Version("a"))
	s.run("app list --problems", 0, "paused by")
	s.run("app resume web", 0, "resumed")
	s.run("app wait web", 0, "Synced", "Healthy")
	assert.Equal(t, "3", s.Version("a"))
	s.run("app resume web", 20, "not paused")
	s.run("app pause web --reason hotfix --for 2h", 0, "until", "hotfix")

	t.Log("What stays although it has left git says why")
	s.Push(harness.Files{"web/used.yaml": harness.Versioned("used", "1"), "web/kept.yaml": harness.Annotated(harness.Versioned("kept", "1"), "sync-options", "Prune=false")})
	s.run("app sync web", 0)
	s.Create(harness.Pods, "{apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {containers: [{name: a, image: a, envFrom: [{configMapRef: {name: used}}]}]}}")
	s.Push(harness.Files{"web/used.yaml": harness.Gone})
	s.Refresh("web")
	s.run("app sync web --prune", 0)
	s.run("app get web", 0, "the last sync left it, as it is in use by Pod")
	s.Push(harness.Files{"web/kept.yaml": harness.Gone, "web/used.yaml": harness.Versioned("used", "1")})
	s.run("app sync web", 1, "No sync deletes these")

	s.run("app delete -l tier=web --wait", 0, "web: gone")
	assert.Nil(t, s.Get(harness.ConfigMaps, "a"))
	s.run("app wait web --delete", 0)
	s.run("app delete web", 20, "no application web")
}

func TestAnIncidentIsHandledOnATerminal(t *testing.T) {
	s := newShell(harness.New(t))
	s.Deploy("web", harness.Files{
		"web/a.yaml":    harness.Versioned("a", "1"),
		"web/dear.yaml": harness.Annotated(harness.Versioned("dear", "1"), "sync-options", "Prune=confirm"),
	})
	assert.Contains(t, s.onTerminal("app list").ends(0), "\x1b[32mSynced\x1b[0m")
	assert.NotContains(t, s.onTerminal("app list", "NO_COLOR=1").ends(0), "\x1b")
	s.run("app set web --sync-policy manual", 0, "updated")
	s.Refresh("web")

	t.Log("A deletion waits for a yes")
	s.run("app approve web", 20, "no deletion")
	s.WaitStatus("web", "OutOfSync", s.Push(harness.Files{"web/dear.yaml": harness.Gone}))
	syncing := s.onTerminal("app sync web --prune").answer("needs approval", "")
	s.run("app list --problems", 0, "waiting for approval")
	s.onTerminal("app approve web").answer("dear? [y/N]", "\n").ends(1)
	assert.NotNil(t, s.Get(harness.ConfigMaps, "dear"))
	s.onTerminal("app approve web").answer("[y/N]", "y\n").ends(0)
	assert.Contains(t, syncing.ends(0), "\x1b[J", "progress is redrawn in place")
	assert.Nil(t, s.Get(harness.ConfigMaps, "dear"))

	t.Log("Ctrl-C ends only the waiting; terminate-op ends the sync")
	s.run("app terminate-op web", 20, "no operation")
	s.Push(harness.Files{"web/hook.yaml": harness.Annotated(harness.Job("migrate", "migrate:1"), "hook", "PreSync")})
	assert.Contains(t, s.onTerminal("app sync web").answer("migrate", "\x03").ends(130), "Only the waiting has stopped")
	s.run("app sync web", 20, "app terminate-op web")
	s.run("app terminate-op web", 0, "terminating")
	s.run("app wait web --operation", 0)
	s.WaitGone(harness.Jobs, "migrate")
	s.run("app list --problems", 0, "last sync failed")

	failing := s.onTerminal("app sync web")
	s.FinishJob("migrate", false)
	assert.Contains(t, failing.ends(1), "the sync of web failed")

	s.onTerminal("app delete web").answer("Delete web, and 1 object in the cluster?", "n\n").ends(1)
	s.onTerminal("app delete web --cascade=false --wait").answer("leave 1 object running?", "y\n").ends(0)
	assert.Empty(t, s.App("web").Name)
	assert.NotNil(t, s.Get(harness.ConfigMaps, "a"))
}
