package pipeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAPushCostsOneWriteAndOneStatusUpdate(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1"), "web/b.yaml": harness.Versioned("b", "1")})
	e.Deploy("other", harness.Files{"other/c.yaml": harness.Versioned("c", "1")})
	e.Hookd.Idle()
	e.Hookd.API.Take()

	commit := e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	app := e.WaitSynced("web", commit)
	e.Hookd.Idle()

	assert.Equal(t, "2", e.Version("a"))
	assert.Equal(t, []harness.Request{
		{Method: "PATCH", Path: "/api/v1/namespaces/" + e.Namespace + "/configmaps/a"},
		{Method: "PATCH", Path: "/apis/argoproj.io/v1alpha1/namespaces/" + e.Control + "/applications/web"},
	}, e.Hookd.API.Take())
	require.Len(t, app.Status.History, 2)
	assert.Equal(t, commit, app.Status.History[1].Revision)
}

func TestAHookRunsBeforeTheRestAndADeploymentTurnsHealthy(t *testing.T) {
	e := harness.New(t)
	commit := e.Commit(e.Repo, harness.Files{
		"web/migrate.yaml": harness.Annotated(harness.Job("migrate", "migrate:1"), "hook", "PreSync", "hook-delete-policy", "HookSucceeded"),
		"web/web.yaml":     harness.Deployment("web", "web:1"),
	}).After
	e.CreateApp("web", harness.Automated, harness.Cascading)

	e.WaitPhase("web", "Running", "hook Job")
	require.Nil(t, e.Get(harness.Deployments, "web"))
	e.FinishJob("migrate", true)
	e.WaitSynced("web", commit)
	e.WaitGone(harness.Jobs, "migrate")
	e.ReadyDeployment("web")
	e.WaitHealth("web", v1alpha1.HealthHealthy)

	e.In(e.Control).Delete(harness.Applications, "web")
	e.In(e.Control).WaitGone(harness.Applications, "web")
	assert.Nil(t, e.Get(harness.Deployments, "web"))
}
