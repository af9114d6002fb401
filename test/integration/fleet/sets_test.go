package fleet_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/test/harness"
)

func TestASetFollowsItsFolders(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	e.Commit(e.Repo, harness.Files{"apps/a/cm.yaml": harness.Versioned("a", "1")})
	e.CreateSet("apps", `spec: {templatePatch: '{{if false}}spec: {project: none}{{end}}'}`)
	e.WaitSynced("a", "")

	e.WaitSynced("b", e.Push(harness.Files{"apps/b/cm.yaml": harness.Versioned("b", "1")}))
	assert.Equal(t, "1", e.Version("b"))

	e.Push(harness.Files{"apps/b": harness.Gone})
	control.WaitGone(harness.Applications, "b")
	assert.Nil(t, e.Get(harness.ConfigMaps, "b"))

	control.WaitValue(harness.ApplicationSets, "apps", ".status.resourcesCount", "1")
	e.Hookd.Idle()
	e.Hookd.API.Take()
	e.Push(harness.Files{"src/main.go": "package main"})
	e.Hookd.Idle()
	assert.Empty(t, e.Hookd.API.Take(), "a push of code")

	e.Push(harness.Files{"apps": harness.Gone})
	waitSetCondition(e, "apps", "ResourcesUpToDate", "reason", "DeletionNeedsApproval")
	require.NotNil(t, e.Get(harness.ConfigMaps, "a"))
	require.Nil(t, e.App("a").DeletionTimestamp)
	control.Patch(harness.ApplicationSets, "apps",
		fmt.Sprintf("metadata: {annotations: {argocd.argoproj.io/deletion-approved: %q}}", time.Now().UTC().Format(time.RFC3339)))
	control.WaitGone(harness.Applications, "a")
	assert.Nil(t, e.Get(harness.ConfigMaps, "a"))
}

func TestSyncPolicyDecidesWhatOutlivesAFolder(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	policies := map[string]string{"skip": "skipPrune: true", "once": "applicationsSync: create-only", "keep": "preserveResourcesOnDeletion: true", "all": ""}
	added, removed := harness.Files{}, harness.Files{}
	for set := range policies {
		added[set+"/"+set+"-old/cm.yaml"], removed[set+"/"+set+"-old"] = harness.Versioned(set, "1"), harness.Gone
		removed[set+"/"+set+"-new/cm.yaml"] = harness.Versioned(set+"-new", "1")
	}
	e.Commit(e.Repo, added)
	for set, policy := range policies {
		e.CreateSet(set, "spec: {syncPolicy: {"+policy+"}}")
	}
	for set := range policies {
		e.WaitSynced(set+"-old", "")
	}

	e.Push(removed)
	control.WaitGone(harness.Applications, "keep-old")
	control.WaitGone(harness.Applications, "all-old")
	assert.NotNil(t, e.Get(harness.ConfigMaps, "keep"))
	assert.Nil(t, e.Get(harness.ConfigMaps, "all"))
	for _, set := range []string{"skip", "once"} {
		e.WaitSynced(set+"-new", "")
		control.Patch(harness.ApplicationSets, set, "spec: {template: {metadata: {labels: {edited: 'yes'}}}}")
		refreshSet(e, set)
		assert.Nil(t, e.App(set+"-old").DeletionTimestamp, set)
		assert.NotNil(t, e.Get(harness.ConfigMaps, set), set)
	}
	control.WaitValue(harness.Applications, "skip-new", ".metadata.labels.edited", "yes")
	assert.Empty(t, e.App("once-new").Labels)
}

func TestARenamedFolderHandsItsObjectsOver(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	object := harness.Patched(t, harness.Versioned("shared", "1"), "metadata: {namespace: "+e.Namespace+"}")
	e.Commit(e.Repo, harness.Files{"apps/first/cm.yaml": object})
	// Each app has a destination of its own, as in most sets.
	e.CreateSet("apps", "spec: {template: {spec: {destination: {namespace: '{{.path.basename}}'}}}}")
	e.WaitSynced("first", "")
	original := e.Value(harness.ConfigMaps, "shared", uid)
	handedOver := func(from, to string) {
		t.Helper()
		control.WaitGone(harness.Applications, from)
		e.WaitValue(harness.ConfigMaps, "shared", trackingID, to+":/ConfigMap:"+e.Namespace+"/shared")
		require.Equal(t, original, e.Value(harness.ConfigMaps, "shared", uid))
		e.WaitSynced(to, "")
	}

	e.Push(harness.Files{"apps/first": harness.Gone, "apps/second/cm.yaml": object})
	handedOver("first", "second")

	e.Push(harness.Files{"apps/second": harness.Gone, "apps/third/cm.yaml": object, "apps/third/bad.yaml": "apiVersion: v1\nkind: [\n"})
	e.WaitCondition("third", v1alpha1.ConditionComparisonError, "bad.yaml")
	e.Hookd.Restart()
	refreshSet(e, "apps")
	waitSetCondition(e, "apps", "ResourcesUpToDate", "reason", "DeletionAwaitsCreation")
	require.Nil(t, e.App("second").DeletionTimestamp)
	require.Equal(t, original, e.Value(harness.ConfigMaps, "shared", uid), "while the new app does not render")
	e.Push(harness.Files{"apps/third/bad.yaml": harness.Gone})
	handedOver("second", "third")
}

func TestEachGeneratedAppHasItsOwnAutomation(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	files := harness.Files{}
	for app, value := range map[string]string{"auto": "true", "manual": "false", "odd": "maybe"} {
		files["apps/"+app+"/settings.txt"], files["apps/"+app+"/cm.yaml"] = "autoSync: "+value, harness.Versioned(app, "1")
	}
	e.Commit(e.Repo, files)
	e.CreateSet("apps", fmt.Sprintf(`spec:
  generators: [{git: {repoURL: %q, revision: main, files: [{path: apps/*/settings.txt}]}}]
  template: {spec: {syncPolicy: {automated: {enabled: '{{.autoSync}}'}}}}`, e.Repo.URL()))
	e.WaitSynced("auto", "")
	e.WaitStatus("manual", v1alpha1.SyncStatusOutOfSync, "")
	waitSetCondition(e, "apps", "ErrorOccurred", "status", "True")
	assert.Nil(t, control.Get(harness.Applications, "odd"), "a value that is no boolean")

	e.PatchApp("auto", "metadata: {annotations: {hookd.io/paused: incident}}")
	e.WaitCondition("auto", status.ConditionSyncHeld, "paused")
	control.Patch(harness.ApplicationSets, "apps", "spec: {template: {metadata: {labels: {edited: 'yes'}}}}")
	control.WaitValue(harness.Applications, "auto", ".metadata.labels.edited", "yes")
	e.WaitStatus("auto", v1alpha1.SyncStatusOutOfSync, e.Push(harness.Files{"apps/auto/cm.yaml": harness.Versioned("auto", "2")}))
	e.Refresh("auto")
	assert.Equal(t, "1", e.Version("auto"), "while paused")
	e.PatchApp("auto", "metadata: {annotations: {hookd.io/paused: null}}")
	e.WaitVersion("auto", "2")

	// One commit turns automation off and changes the app: the change must not slip through first.
	commit := e.Push(harness.Files{
		"apps/auto/settings.txt": "autoSync: false", "apps/auto/cm.yaml": harness.Versioned("auto", "3"), "apps/manual/settings.txt": "autoSync: true",
	})
	e.WaitVersion("manual", "1")
	control.WaitValue(harness.Applications, "auto", enabled, "false")
	assert.Equal(t, commit, e.Refresh("auto").Status.Sync.Revision)
	assert.Equal(t, "2", e.Version("auto"))
}

func TestAGeneratorsOutageDeletesNothingAndEndsUnaided(t *testing.T) {
	e := harness.New(t)
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		e.Git.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	e.Commit(e.Repo, harness.Files{"apps/a/cm.yaml": harness.Versioned("a", "1")})
	e.CreateSet("apps", fmt.Sprintf("spec: {generators: [{git: {repoURL: %q, revision: main, directories: [{path: apps/*}]}}]}",
		strings.Replace(e.Repo.URL(), e.Git.URL(), front.URL, 1)))
	original := e.WaitSynced("a", "").UID

	down.Store(true)
	e.Commit(e.Repo, harness.Files{"apps/b/cm.yaml": harness.Versioned("b", "1")})
	refreshSet(e, "apps")
	waitSetCondition(e, "apps", "ErrorOccurred", "status", "True")
	down.Store(false)

	e.WaitVersion("b", "1")
	waitSetCondition(e, "apps", "ErrorOccurred", "status", "False")
	assert.Equal(t, original, e.App("a").UID)
	assert.Nil(t, e.App("a").DeletionTimestamp)
}
