package pipeline_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestWhatChangesNothingStartsNoSync(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1), "web/web.yaml": harness.Deployment("web", "web:1")})
	push := e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 2)})
	e.Announce(push)
	e.WaitSynced("web", push.After)
	e.ReadyDeployment("web")
	e.WaitHealth("web", v1alpha1.HealthHealthy)
	e.Hookd.Idle()
	e.Hookd.API.Take()
	before, passes := e.App("web").Status, e.Hookd.Metric("hookd_pass_duration_seconds_count")

	e.Announce(push)
	e.Announce(push)
	e.Push(harness.Files{"src/main.go": "package main"})
	e.Push(nil)
	e.Hookd.Idle()
	assert.Empty(t, e.Hookd.API.Take())
	assert.Equal(t, passes, e.Hookd.Metric("hookd_pass_duration_seconds_count"), "no app is woken")

	e.Push(harness.Files{"web/a.yaml": "# Only a comment.\n" + version("a", 2)})
	e.Refresh("web")
	e.Hookd.Idle()
	assert.Empty(t, harness.Writes(e.Hookd.API.Take(), "/namespaces/"+e.Namespace+"/"))

	for _, loseData := range []bool{false, true} {
		e.Hookd.Kill()
		if loseData {
			require.NoError(t, os.RemoveAll(e.Hookd.DataDir))
		}
		e.Hookd.Start()
		e.Eventually(func() error {
			return harness.Expect(e.Hookd.Metric("hookd_dedupe_decisions_total") > 0, "the app has not been looked at")
		})
		e.Hookd.Idle()
		assert.Empty(t, harness.Writes(e.Hookd.API.Take(), ""), "data folder lost: %v", loseData)
	}
	after := e.App("web").Status
	assert.Equal(t, before.History, after.History)
	assert.Equal(t, before.OperationState, after.OperationState)

	// Only the last attempt counts: earlier content is deployed again.
	e.WaitSynced("web", e.Push(harness.Files{"web/a.yaml": version("a", 1)}))
	assert.Equal(t, "1", e.Version("a"))
}
