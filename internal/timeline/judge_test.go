package timeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/status"
)

const liveApp = `
spec: {source: {path: web}, syncPolicy: {automated: {}}}
status:
  sync: {status: Synced, revision: new, comparedTo: {source: {path: web}}}
  health: {status: Healthy}
  operationState: {phase: Succeeded, operation: {sync: {}}, syncResult: {revision: new}}
`

func TestAnAppIsLiveOnlyWhenItIsHealthyOnWhatGitHas(t *testing.T) {
	const outdated = "sync: {status: OutOfSync}, operationState: {syncResult: {revision: old}}"
	for name, c := range map[string]struct {
		change, decision string
		want             State
	}{
		"synced":                      {"{}", "skip", StateLive},
		"its spec is newer":           {"spec: {source: {path: moved}}", "skip", StatePending},
		"syncing":                     {"status: {operationState: {phase: Running}}", "sync", StatePending},
		"progressing":                 {"status: {health: {status: Progressing}}", "skip", StatePending},
		"degraded":                    {"status: {health: {status: Degraded}}", "skip", StateFailed},
		"a hook has failed":           {"status: {operationState: {phase: Failed}}", "skip", StateFailed},
		"an older sync had failed":    {"status: {operationState: {phase: Failed, syncResult: {revision: old}}}", "note", StateLive},
		"it cannot be rendered":       {"status: {conditions: [{type: ComparisonError, message: bad}]}", "", StateFailed},
		"manual, and not yet synced":  {"{spec: {syncPolicy: null}, status: {" + outdated + "}}", "skip", StatePending},
		"paused on an older commit":   {"status: {conditions: [{type: " + string(status.ConditionSyncHeld) + ", message: paused}], " + outdated + "}", "wait", StatePending},
		"applied, but not yet pruned": {"status: {sync: {status: OutOfSync}, resources: [{status: OutOfSync, requiresPruning: true}]}", "sync", StateLive},
	} {
		var app v1alpha1.Application
		require.NoError(t, yaml.Unmarshal([]byte(liveApp), &app))
		require.NoError(t, yaml.Unmarshal([]byte(c.change), &app), name)
		state, reason := judge(&app, false, Decision{Action: c.decision})
		assert.Equal(t, c.want, state, "%s: %s", name, reason)
		state, _ = judge(&app, true, Decision{Action: c.decision})
		assert.Equal(t, StatePending, state, "%s, but unsettled", name)
	}
}

func TestASetIsPendingWhileADeletionWaits(t *testing.T) {
	var set v1alpha1.ApplicationSet
	require.NoError(t, yaml.Unmarshal([]byte("status: {conditions: [{type: ResourcesUpToDate, status: 'False', message: approve it}]}"), &set))
	state, reason := judgeSet(&set)
	assert.Equal(t, StatePending, state)
	assert.Equal(t, "approve it", reason)
}
