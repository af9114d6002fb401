package timeline

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/webhook"
)

func TestAnAppThatIsLeftToArgoCDHoldsACommitUntilItsStatusShowsIt(t *testing.T) {
	commit := commitID(2)
	at := func(compared, synced, rest string) string {
		return "status: {sync: {revision: '" + compared + "'}, operationState: {syncResult: {revision: '" + synced + "'}}, " + rest + "}"
	}
	for name, c := range map[string]struct {
		change  string
		state   State
		outcome Outcome
	}{
		"not yet seen":            {"{}", StatePending, Left},
		"deployed":                {at(commit, commit, ""), StateLive, Left},
		"deployed, and degraded":  {at(commit, commit, "health: {status: Degraded}"), StateFailed, Left},
		"degraded since before":   {at(commit, "old", "health: {status: Degraded}"), StateLive, Left},
		"broken on every commit":  {"status: {sync: {status: OutOfSync, revision: '" + commit + "'}, conditions: [{type: SyncError}]}", StatePending, Left},
		"seen, but not synced":    {"status: {sync: {status: OutOfSync, revision: '" + commit + "'}}", StatePending, Left},
		"on another branch":       {"spec: {source: {targetRevision: refs/heads/other}}", StatePending, Ignored},
		"pinned":                  {"spec: {source: {targetRevision: '" + commitID(1) + "'}}", StateLive, Unmatched},
		"from another repository": {"spec: {source: {repoURL: 'https://example.com/other'}}", StateLive, Unmatched},
	} {
		app := &v1alpha1.Application{}
		for _, patch := range []string{liveApp, "{spec: {source: &s {repoURL: 'https://" + shop + "'}}, status: {sync: {comparedTo: {source: *s}}}}", c.change} {
			require.NoError(t, yaml.Unmarshal([]byte(patch), app), name)
		}
		s := newService()
		s.config.ArgoCD = func() ArgoCD { return ArgoCD{Apps: []*v1alpha1.Application{app}} }
		s.Delivered(webhook.Delivery{ID: "d", At: time.Now(), Status: http.StatusOK, Pushes: []queue.Push{
			{Repo: "ssh." + shop, Ref: "refs/heads/main", After: commit}, {Repo: shop, Ref: "refs/heads/main", After: commit},
		}})

		progress, err := s.Commit(t.Context(), commit)
		require.NoError(t, err)
		assert.Equal(t, c.state, progress.State, "%s: %+v", name, progress)
		pushes, err := s.Pushes(t.Context(), Query{})
		require.NoError(t, err)
		assert.Equal(t, c.outcome, pushes[0].Outcome, name)
	}
}
