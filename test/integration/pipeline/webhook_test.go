package pipeline_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/webhook"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

// deliver posts a body with headers, whose names and values alternate, and returns the status.
func deliver(e *harness.Env, body string, headers ...string) int {
	e.T.Helper()
	request, err := http.NewRequestWithContext(e.T.Context(), http.MethodPost, e.Hookd.URL+"/api/webhook", strings.NewReader(body))
	require.NoError(e.T, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(e.T, err)
	_ = response.Body.Close()
	return response.StatusCode
}

func sign(body string) string { return webhooktest.Sign(harness.Secret, []byte(body)) }

func fromGitHub(e *harness.Env, event, body string, headers ...string) int {
	e.T.Helper()
	return deliver(e, body, append(headers, "X-GitHub-Event", event, "X-Hub-Signature-256", "sha256="+sign(body))...)
}

func TestDeliveriesThatMoveNothingAreAnsweredAndFetchNothing(t *testing.T) {
	e := harness.New(t)
	commit := e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})
	e.Hookd.Idle()
	fetches := e.Repo.Fetches()
	moved := fmt.Sprintf(`"ref":"refs/heads/main","before":%q,"after":%[1]q`, commit)
	pushTo := func(repo string) string { return fmt.Sprintf(`{%s,"repository":{"clone_url":%q}}`, moved, repo) }
	fromDataCenter := func(event, body string) int {
		return deliver(e, body, "X-Event-Key", event, "X-Request-Id", "1", "X-Hub-Signature", "sha256="+sign(body))
	}
	good := pushTo(e.Repo.URL())

	assert.Equal(t, 401, deliver(e, good, "X-GitHub-Event", "push"))
	assert.Equal(t, 401, deliver(e, good, "X-GitHub-Event", "push", "X-Hub-Signature-256", "sha256="+sign("other")))
	assert.Equal(t, 401, deliver(e, good, "X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", "wrong"))
	assert.Equal(t, 400, fromGitHub(e, "push", good[:40]))
	assert.Equal(t, 400, fromGitHub(e, "push", "{"+moved+`,"repository":{}}`))
	assert.Equal(t, 400, fromDataCenter("repo:refs_changed", `{"repository":{"links":{"clone":"text"}},"changes":[{"refId":"refs/heads/main"}]}`))
	assert.Equal(t, 413, fromGitHub(e, "push", strings.Repeat(" ", webhook.MaxBodyBytes+1), "Expect", "100-continue"))
	assert.Equal(t, 200, fromGitHub(e, "ping", `{"zen":"Ship it."}`))
	assert.Equal(t, 200, fromGitHub(e, "issues", `{}`))
	assert.Equal(t, 200, fromDataCenter("diagnostics:ping", `{"test":true}`))
	assert.Equal(t, 200, fromGitHub(e, "push", pushTo(e.Git.URL()+"/acme/sho")))
	e.Hookd.Idle()
	assert.Equal(t, fetches, e.Repo.Fetches())
	assert.EqualValues(t, 2, e.Hookd.Metric(`hookd_webhook_deliveries_total{code="401",host="github"`))

	e.WaitSynced("web", e.Push(harness.Files{"web/a.yaml": version("a", 2)}))
}

func TestEveryFormOfAPushDeploysAndFetchesOnlyItsRepository(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	old := e.NewRepo("acme/shop-old")
	e.Commit(old, harness.Files{"old/o.yaml": version("o", 1)})
	e.CreateApp("old", harness.Automated, "spec: {source: {repoURL: "+old.URL()+"}}")
	e.WaitSynced("old", "")
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 0)})
	fetchesOfOld := old.Fetches()
	web := strings.TrimSuffix(e.Repo.URL(), ".git")
	fromGitLab := func(event, start string) func(string) int {
		return func(moved string) int {
			body := fmt.Sprintf(`{%s,%s,"project":{"git_http_url":%q}}`, start, moved, e.Repo.URL())
			return deliver(e, body, "X-Gitlab-Event", event, "X-Gitlab-Token", harness.Secret)
		}
	}

	for i, send := range []func(moved string) int{
		func(moved string) int {
			return fromGitHub(e, "push", fmt.Sprintf(`{%s,"repository":{"html_url":"%s/"}}`, moved, strings.Replace(web, "acme/shop", "Acme/SHOP", 1)))
		},
		func(moved string) int {
			form := url.Values{"payload": {fmt.Sprintf(`{%s,"repository":{"html_url":%q}}`, moved, web)}}
			return fromGitHub(e, "push", form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
		},
		func(moved string) int {
			body := fmt.Sprintf(`{%s,"commits":[{"timestamp":"2026-01-02T03:04:05Z","added":null,"removed":null,"modified":null}],
				"repository":{"created_at":"2026-01-02T03:04:05+01:00","html_url":%q}}`, moved, web)
			return fromGitHub(e, "push", body, "X-Gitea-Event", "push", "X-Gitea-Signature", sign(body))
		},
		fromGitLab("Push Hook", `"object_kind":"push"`),
		fromGitLab("System Hook", `"event_name":"push"`),
	} {
		push := e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", i+1)})
		require.Equal(t, 202, send(fmt.Sprintf(`"ref":%q,"before":%q,"after":%q`, push.Ref, push.Before, push.After)), "form %d", i)
		e.WaitSynced("web", push.After)
	}
	assert.Equal(t, fetchesOfOld, old.Fetches())
}

func TestGitDecidesWhatChangedAndWhen(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	base := e.Commit(e.Repo, harness.Files{"a/a.yaml": version("a", 1), "b/b.yaml": version("b", 1)}).After
	e.Deploy("a", harness.Files{"a/a.yaml": version("a", 2)})
	e.Deploy("b", nil)

	// A force-push takes back a's change, and its payload lists only b's.
	rewind, err := e.Repo.SetRef("main", base)
	require.NoError(t, err)
	forced := e.Commit(e.Repo, harness.Files{"b/b.yaml": version("b", 2)})
	require.Equal(t, 202, fromGitHub(e, "push", fmt.Sprintf(
		`{"ref":"refs/heads/main","forced":true,"before":%q,"after":%q,"commits":[{"modified":["b/b.yaml"]}],"repository":{"clone_url":%q}}`,
		rewind.Before, forced.After, e.Repo.URL())))
	e.WaitVersion("a", "1")
	e.WaitVersion("b", "2")

	// The webhook comes before the server shows the commit.
	early := e.Commit(e.Repo, harness.Files{"a/a.yaml": version("a", 3)})
	_, err = e.Repo.SetRef("main", early.Before)
	require.NoError(t, err)
	fetches := e.Repo.Fetches()
	e.Announce(early)
	e.Eventually(func() error { return harness.Expect(e.Repo.Fetches() >= fetches+2, "the fetch is not repeated") })
	_, err = e.Repo.SetRef("main", early.After)
	require.NoError(t, err)
	e.WaitSynced("a", early.After)

	// A late delivery takes nothing back.
	e.Announce(forced)
	e.Hookd.Idle()
	assert.Equal(t, "3", e.Version("a"))
}
