package fleet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const image = ".spec.template.spec.containers[0].image"

func TestRollingSyncDeploysStepByStepAndDeletesInReverse(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	apps := []string{"dev-a", "prod-a", "prod-b"}
	release := func(tag string) harness.Files {
		files := harness.Files{}
		for _, app := range apps {
			files["apps/"+app+"/web.yaml"] = harness.Deployment(app, "web:"+tag)
		}
		return files
	}
	// reach waits for the apps to run these images, and shows that the rollout goes no further by itself.
	reach := func(want ...string) {
		t.Helper()
		for i, app := range apps {
			e.WaitValue(harness.Deployments, app, image, want[i])
		}
		for _, app := range apps {
			e.Refresh(app)
		}
		refreshSet(e, "apps")
		for i, app := range apps {
			require.Nil(t, e.App(app).Operation, app)
			require.Equal(t, want[i], e.Value(harness.Deployments, app, image), app)
		}
	}
	e.Commit(e.Repo, release("1"))
	e.CreateSet("apps", harness.Cascading, `spec:
  template: {metadata: {labels: {env: '{{.path.basename | splitList "-" | first}}'}}}
  strategy:
    type: RollingSync
    deletionOrder: Reverse
    rollingSync:
      steps:
      - matchExpressions: [{key: env, operator: In, values: [dev]}]
      - {matchExpressions: [{key: env, operator: In, values: [prod]}], maxUpdate: 1}`)
	reach("web:1", "", "")
	e.ReadyDeployment("dev-a")
	reach("web:1", "web:1", "")

	// A second push starts again from the first step.
	second := e.Push(release("2"))
	reach("web:2", "web:1", "")
	e.ReadyDeployment("dev-a")
	reach("web:2", "web:2", "")

	e.ReadyDeployment("prod-a")
	e.WaitValue(harness.Deployments, "prod-b", image, "web:2")
	request := e.WaitSynced("prod-b", second).Status.OperationState.Operation
	assert.Equal(t, second, request.Sync.Revision)
	e.ReadyDeployment("prod-b")
	waitSetCondition(e, "apps", "RolloutProgressing", "status", "False")
	assert.Equal(t, "Healthy Healthy Healthy", control.Value(harness.ApplicationSets, "apps", ".status.applicationStatus[*].status"))

	e.Patch(harness.Deployments, "prod-b", "metadata: {finalizers: [example.com/hold]}")
	control.Delete(harness.ApplicationSets, "apps")
	control.WaitGone(harness.Applications, "prod-a")
	e.WaitApp("prod-b", "being deleted", func(app *v1alpha1.Application) bool { return app.DeletionTimestamp != nil })
	assert.Nil(t, e.Refresh("dev-a").DeletionTimestamp)
	e.Patch(harness.Deployments, "prod-b", "metadata: {finalizers: null}")
	control.WaitGone(harness.ApplicationSets, "apps")
	assert.Empty(t, control.List(harness.Applications, ""))
}

func TestARequestedRolloutSyncKeepsItsRevision(t *testing.T) {
	e := harness.New(t)
	release := func(v string) harness.Files {
		return harness.Files{"apps/dev/cm.yaml": harness.Versioned("dev", v), "apps/prod/cm.yaml": harness.Versioned("prod", v)}
	}
	first := e.Commit(e.Repo, release("1")).After
	e.CreateSet("apps", `spec:
  template: {metadata: {labels: {env: '{{.path.basename}}'}, annotations: {hookd.io/depends-on: '{{if eq .path.basename "prod"}}gate{{end}}'}}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - matchExpressions: [{key: env, operator: In, values: [dev]}]
      - matchExpressions: [{key: env, operator: In, values: [prod]}]`)
	e.WaitPhase("prod", v1alpha1.OperationRunning, "gate")

	// This release never turns healthy in dev.
	broken := release("2")
	broken["apps/dev/web.yaml"] = harness.Deployment("web", "web:2")
	second := e.Push(broken)
	e.WaitSynced("dev", second)
	e.Deploy("gate", harness.Files{"gate/cm.yaml": harness.Versioned("gate", "1")})

	e.WaitVersion("prod", "1")
	app := e.WaitStatus("prod", v1alpha1.SyncStatusOutOfSync, "")
	assert.Equal(t, first, app.Status.OperationState.SyncResult.Revision)
	e.ReadyDeployment("web")
	e.WaitVersion("prod", "2")
}
