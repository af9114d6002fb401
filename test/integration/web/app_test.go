package web_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/web/resources"
	"github.com/hookd/hookd/test/harness"
)

func TestActionsAreTakenInTheUsersName(t *testing.T) {
	e := harness.New(t)
	first := e.Deploy("web", harness.Files{
		"web/a.yaml": harness.Versioned("a", "1"), "web/b.yaml": harness.Annotated(harness.ConfigMap("b"), "sync-options", "Prune=confirm"),
	})
	second := e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	id := e.WaitSynced("web", second).Status.History[0].ID
	alice := newUser(e, "alice", operator)
	do := func(action, body string, want int) {
		t.Helper()
		got := alice.act("web", action, body)
		require.Equal(t, want, got.status, got.body)
	}

	do("rollback", fmt.Sprintf(`{"id": %d}`, id), http.StatusConflict)
	do("rollback", `{"id": 99, "pause": true}`, http.StatusUnprocessableEntity)
	do("sync", `{"prun": true}`, http.StatusBadRequest)
	do("pause", `{"for": "soon"}`, http.StatusBadRequest)
	do("pause", strings.Repeat(" ", 70_000), http.StatusRequestEntityTooLarge)
	do("terminate", "", http.StatusConflict)
	do("delete", "", http.StatusNotFound)

	do("rollback", fmt.Sprintf(`{"id": %d, "pause": true}`, id), http.StatusOK)
	e.WaitVersion("a", "1")
	state := e.WaitApp("web", "rolled back", func(app *v1alpha1.Application) bool { return len(app.Status.History) == 3 }).Status.OperationState
	assert.Equal(t, alice.name, state.Operation.InitiatedBy.Username)
	assert.Equal(t, first, state.SyncResult.Revision)
	alice.await(appPath(e, "web")+"/events", alice.name+" asked for a rollback")
	do("resume", "", http.StatusOK)
	e.WaitVersion("a", "2")
	e.WaitSynced("web", second)

	do("auto-sync", `{"enabled": false}`, http.StatusOK)
	e.Refresh("web")
	third := e.Push(harness.Files{"web/b.yaml": harness.Gone})
	e.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, third)
	do("sync", `{"prune": true}`, http.StatusOK)
	alice.await(appPath(e, "web"), `"held":[{"kind":"ConfigMap"`)
	do("approve", `{"objects": [{"kind": "ConfigMap", "name": "another"}]}`, http.StatusUnprocessableEntity)
	require.NotNil(t, e.Get(harness.ConfigMaps, "b"))
	do("approve", fmt.Sprintf(`{"objects": [{"kind": "ConfigMap", "namespace": %q, "name": "b"}]}`, e.Namespace), http.StatusOK)
	e.WaitGone(harness.ConfigMaps, "b")
}

func TestAnAppShowsItsOwnObjectsAndNoSecrets(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/web.yaml": harness.Deployment("web", "web:1"), "web/login.yaml": harness.SecretManifest("login", "old-hunter2")})
	e.Create(harness.Deployments, harness.Deployment("foreign", "foreign:1"))
	alice := newUser(e, "alice", viewer)
	web := appPath(e, "web")

	alice.await(web+"/tree", `"kind":"Pod"`)
	deployment := read[resources.Tree](alice, web+"/tree").Nodes[0]
	require.Equal(t, "web", deployment.Name)
	require.Len(t, deployment.Children, 1)
	assert.Equal(t, []string{"0/1 ready", "web:1"}, deployment.Children[0].Facts)
	assert.Equal(t, v1alpha1.HealthProgressing, deployment.Children[0].Children[0].Health)
	assert.NotContains(t, alice.await(web+"/events", "Created pod: web-"), "foreign")

	e.PatchApp("web", "spec: {syncPolicy: null}")
	e.Refresh("web")
	e.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, e.Push(harness.Files{"web/login.yaml": harness.SecretManifest("login", "new-hunter2")}))
	e.CreateApp("leaky", fmt.Sprintf("spec: {source: {repoURL: %q, helm: {values: 'password: hunter2'}}}", strings.Replace(e.Repo.URL(), "://", "://bot:hunter2@", 1)))
	e.Refresh("leaky")
	alice.await(web+"/diff", "hidden, new value")
	paths := []string{"/api/v1/applications", "/api/v1/pushes"}
	for _, view := range []string{"", "/tree", "/events", "/diff", "/explain"} {
		paths = append(paths, web+view, appPath(e, "leaky")+view)
	}
	for _, path := range paths {
		for _, value := range []string{"hunter2", base64.StdEncoding.EncodeToString([]byte("old-hunter2")), base64.StdEncoding.EncodeToString([]byte("new-hunter2"))} {
			assert.NotContains(t, alice.get(path).body, value, path)
		}
	}
	assert.Contains(t, alice.get("/api/v1/applications?q=hunter2").body, `"matched":0`)

	// A status is only a claim: anyone who may edit the app can write it.
	e.CreateApp("claimant", "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}",
		fmt.Sprintf("status: {resources: [{group: apps, version: v1, kind: Deployment, namespace: %s, name: foreign}]}", e.Namespace))
	assert.NotContains(t, alice.await(appPath(e, "claimant")+"/tree", "foreign"), "children")
	assert.JSONEq(t, `{"items": []}`, alice.get(appPath(e, "claimant")+"/events").body)

	e.In(e.Control).Create(harness.AppProjects, `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: podless},
  spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], namespaceResourceBlacklist: [{group: "", kind: Pod}]}}`)
	e.PatchApp("web", "spec: {project: podless}")
	e.Eventually(func() error {
		tree := alice.get(web + "/tree").body
		return harness.Expect(strings.Contains(tree, "ReplicaSet") && !strings.Contains(tree, `"Pod"`), "the tree is %s", tree)
	})
}
