package notify

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
)

func appWith(t *testing.T, status string) *v1alpha1.Application {
	app := &v1alpha1.Application{}
	require.NoError(t, yaml.Unmarshal([]byte("{metadata: {name: web, namespace: argocd}, status: {"+status+"}}"), app))
	return app
}

func TestEachChangeOfStatusIsAnnouncedOnce(t *testing.T) {
	const (
		healthy     = "history: [{id: 1}], health: {status: Healthy}"
		progressing = "history: [{id: 1}], health: {status: Progressing}"
		degraded    = "history: [{id: 1}], health: {status: Degraded}"
		failed      = healthy + ", operationState: {phase: Failed, message: refused}"
	)
	for name, c := range map[string]struct {
		statuses []string
		want     []Kind
	}{
		"a deployment, once healthy":   {[]string{"", progressing, healthy, progressing, healthy}, []Kind{Deployed}},
		"a Pod that restarts":          {[]string{healthy, progressing, healthy}, nil},
		"a slow recovery":              {[]string{healthy, degraded, degraded, progressing, healthy}, []Kind{Degraded, Recovered}},
		"trouble from before start-up": {[]string{degraded, degraded, healthy}, []Kind{Recovered}},
		"a failure that stays":         {[]string{healthy, failed, failed + ", sync: {revision: later}"}, []Kind{Failed}},
		"a second failure":             {[]string{failed, healthy + ", operationState: {phase: Running}", failed}, []Kind{Failed}},
		"a superseded sync":            {[]string{healthy, healthy + ", operationState: {phase: Failed, message: superseded by a newer change}"}, nil},
	} {
		n, err := New(Config{})
		require.NoError(t, err)
		var kinds []Kind
		for i := range c.statuses[1:] {
			for _, event := range n.eventsOf(appWith(t, c.statuses[i]), appWith(t, c.statuses[i+1])) {
				kinds = append(kinds, event.Kind)
			}
		}
		assert.Equal(t, c.want, kinds, name)
	}
}

func TestAnEventNamesTheRevisionThatItIsAbout(t *testing.T) {
	const (
		outOfSync  = "sync: {status: OutOfSync, revision: head}, "
		rolledBack = outOfSync + "history: [{id: 2, revision: old}], operationState: {phase: Succeeded, syncResult: {revision: old}}, "
	)
	for status, want := range map[string][]string{
		rolledBack + "health: {status: Healthy}":                                                {"recovered old", "deployed old"},
		outOfSync + "operationState: {phase: Failed, syncResult: {revisions: [a, b]}}":          {"failed a,b"},
		outOfSync + "operationState: {phase: Error}":                                            {"failed head"},
		rolledBack + "conditions: [{type: ComparisonError, message: bad}]":                      {"failed head"},
		"sync: {status: Synced, revision: head}, health: {status: Healthy}, history: [{id: 1}]": {"recovered head"},
	} {
		var events []string
		for _, event := range (&owed{recovery: true}).advance(appWith(t, "history: [{id: 1}]"), appWith(t, status)) {
			events = append(events, string(event.Kind)+" "+event.Revision)
		}
		assert.Equal(t, want, events, status)
	}
}

func TestSlackIsRetriedAndGetsTextFromGitAsText(t *testing.T) {
	var requests atomic.Int32
	texts := make(chan string, 1)
	room := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var body struct{ Text string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		texts <- body.Text
	}))
	defer room.Close()
	n, err := New(Config{Slack: []string{room.URL}, On: Kinds(), Owns: func(*v1alpha1.Application) bool { return true }, FirstRetry: time.Millisecond})
	require.NoError(t, err)
	go n.Run(t.Context())

	n.ApplicationChanged(appWith(t, ""), appWith(t, "health: {status: Degraded, message: '``` <!channel> @here'}"))
	assert.Equal(t, ":warning: *argocd/web* is degraded\n```\n''' &lt;!channel&gt; @\u200bhere\n```", <-texts)
}

func TestAStalledReceiverBlocksNothingAndOtherReplicasAppsAreLeftToThem(t *testing.T) {
	room := httptest.NewServer(http.NotFoundHandler())
	defer room.Close()
	owned := false
	n, err := New(Config{JSON: []string{room.URL}, On: Kinds(), Owns: func(*v1alpha1.Application) bool { return owned }})
	require.NoError(t, err)
	before, after := appWith(t, ""), appWith(t, "health: {status: Degraded}")
	n.ApplicationChanged(before, after)
	assert.Empty(t, n.receivers[0].queue)

	owned = true
	for range maxQueued + 10 {
		n.ApplicationChanged(before, after)
	}
	assert.Len(t, n.receivers[0].queue, maxQueued)
}

func TestErrorsNeverQuoteAURL(t *testing.T) {
	_, err := New(Config{Slack: []string{"hooks.example.com/hidden"}})
	require.EqualError(t, err, "Slack URL 1 is not an https or http URL")

	room := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer room.Close()
	retry, _, err := (&receiver{url: room.URL + "/hidden"}).post(context.Background(), nil)
	assert.True(t, retry)
	assert.NotContains(t, err.Error(), "hidden")
}
