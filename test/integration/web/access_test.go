package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/timeline"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

func TestStrangersSeeNothingAndCannotFloodTheAPIServer(t *testing.T) {
	ports, err := controlplane.FreePorts(1)
	require.NoError(t, err)
	public := fmt.Sprintf("127.0.0.1:%d", ports[0])
	e := harness.New(t, "--webhook-listen", public)
	commit := e.Deploy("web", harness.Files{"web/a.yaml": harness.ConfigMap("a")})
	alice, nobody := newUser(e, "alice", viewer), stranger(e)
	require.Equal(t, []string{"web"}, alice.appNames())

	e.Hookd.API.Take()
	web := appPath(e, "web")
	for _, path := range []string{
		"/api/v1/applications", web, web + "/tree", web + "/events", web + "/diff", web + "/explain", "/api/v1/applicationsets",
		"/api/v1/pushes", "/api/v1/commits/" + commit, "/api/v1/changes", "/api/v1/session", "/api/v1/anything",
	} {
		assert.Equal(t, http.StatusUnauthorized, nobody.get(path).status, path)
	}
	assert.Equal(t, http.StatusUnauthorized, nobody.act("web", "sync", "").status)
	assert.Equal(t, "/login?next=%2Fpushes", nobody.get("/pushes").header.Get("Location"))
	assert.Contains(t, nobody.get("/login").header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.Zero(t, reviews(e, "reviews"), "a request with no token needs no review")

	start, throttled := time.Now(), 0
	for i := range 200 {
		if nobody.token = fmt.Sprint("wrong-", i); nobody.get(web).status == http.StatusTooManyRequests {
			throttled++
		}
	}
	assert.Positive(t, throttled)
	assert.LessOrEqual(t, reviews(e, "tokenreviews"), 21+int(2*time.Since(start).Seconds()))
	assert.Equal(t, []string{"web"}, alice.appNames(), "those who are known are not held up")

	alice.url = "http://" + public
	for _, path := range []string{"/", "/login", "/assets/main.js", "/metrics", "/api/v1/applications"} {
		assert.Equal(t, http.StatusNotFound, alice.get(path).status, path)
	}
	assert.Equal(t, http.StatusOK, alice.get("/readyz").status)
	push := e.Commit(e.Repo, harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	_, err = webhooktest.Send(t.Context(), alice.url+"/api/webhook", harness.Secret, webhooktest.Push{RepoURL: e.Repo.URL(), Ref: push.Ref, Before: push.Before, After: push.After})
	require.NoError(t, err)
	e.WaitSynced("web", push.After)
	assert.NotContains(t, e.Hookd.Log(), alice.token)
}

func TestEachUserSeesAndDoesWhatTheirRolesAllow(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": harness.ConfigMap("a")})
	e.Deploy("payroll", harness.Files{"payroll/b.yaml": harness.ConfigMap("b")}, harness.NoRetry)
	for i := range 10 {
		e.CreateApp(fmt.Sprint("idle-", i), "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}")
	}
	all, narrow, none := newUser(e, "all", viewer), newUser(e, "narrow", viewerOf("web")), newUser(e, "none")

	all.await("/api/v1/applications", `"total":12`)
	e.Hookd.API.Take()
	assert.Equal(t, []string{"web"}, narrow.appNames())
	assert.Equal(t, 4, reviews(e, "reviews"), "the token, the cluster, the namespace and its rules")
	assert.Empty(t, none.appNames())

	for _, view := range []string{"", "/tree", "/events", "/diff", "/explain"} {
		assert.Equal(t, http.StatusOK, narrow.get(appPath(e, "web")+view).status, view)
		forbidden, absent := narrow.get(appPath(e, "payroll")+view), all.get(appPath(e, "absent")+view)
		assert.Equal(t, http.StatusNotFound, forbidden.status, view)
		assert.Equal(t, absent.body, forbidden.body, view)
	}
	assert.Equal(t, http.StatusNotFound, narrow.act("payroll", "pause", "").status)
	assert.Equal(t, http.StatusForbidden, all.act("web", "pause", "").status)
	assert.Empty(t, e.App("web").Annotations)

	hidden := e.Push(harness.Files{"payroll/b.yaml": harness.Versioned("b", "2")})
	e.WaitSynced("payroll", hidden)
	mixed := e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2"), "payroll/b.yaml": harness.ConfigMap("Not_A_Name")})
	e.WaitSynced("web", mixed)
	assert.Contains(t, all.await("/api/v1/commits/"+mixed, `"state":"failed"`), "payroll")
	progress := read[timeline.Progress](narrow, "/api/v1/commits/"+mixed)
	assert.Equal(t, timeline.StateFailed, progress.State, "hiding the app that failed is no success")
	assert.Equal(t, 1, progress.MoreApps)
	assert.Contains(t, all.get("/api/v1/pushes").body, `"commit":"`+hidden)
	assert.NotContains(t, narrow.await("/api/v1/pushes", mixed), `"commit":"`+hidden)
	for _, path := range []string{"/api/v1/pushes", "/api/v1/commits/" + mixed, "/api/v1/applications"} {
		assert.NotContains(t, narrow.get(path).body, "payroll", path)
	}
	assert.Equal(t, "[]", none.get("/api/v1/pushes").body)
	assert.Equal(t, http.StatusForbidden, none.get("/api/v1/commits/"+mixed).status)
	assert.Equal(t, http.StatusBadRequest, all.get("/api/v1/commits/main").status)

	e.In(e.Control).Create(harness.ApplicationSets, `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: fleet},
  spec: {generators: [{list: {elements: []}}], template: {metadata: {name: x}, spec: {project: default, destination: {}}}}}`)
	all.await("/api/v1/applicationsets", `"name":"fleet","generators":["list"]`)
	assert.JSONEq(t, `{"items": []}`, narrow.get("/api/v1/applicationsets").body)
}

func TestASessionOutlivesTheProcessButNotItsTokenAndResistsOtherSites(t *testing.T) {
	e := harness.New(t)
	e.CreateApp("web")
	alice, browser := newUser(e, "alice", operator), stranger(e)
	login := fmt.Sprintf(`{"token": %q}`, alice.token)

	assert.Equal(t, http.StatusUnauthorized, browser.call(http.MethodPost, "/api/v1/session", `{"token": "wrong"}`).status)
	assert.Equal(t, http.StatusForbidden, browser.call(http.MethodPost, "/api/v1/session", login, "Sec-Fetch-Site", "cross-site").status)
	cookie := browser.call(http.MethodPost, "/api/v1/session", login).header.Get("Set-Cookie")
	assert.Contains(t, cookie, "HttpOnly; SameSite=Lax")
	assert.NotContains(t, cookie, alice.token)

	e.Hookd.Restart()
	assert.Equal(t, []string{"web"}, browser.appNames())
	for _, header := range [][]string{{"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}, {"Content-Type", "text/plain"}} {
		assert.Equal(t, http.StatusForbidden, browser.call(http.MethodPost, appPath(e, "web")+"/pause", "{}", header...).status, header)
	}
	assert.Empty(t, e.App("web").Annotations)
	assert.Equal(t, http.StatusOK, browser.act("web", "pause", "{}").status)

	e.In(e.Control).Delete(harness.ServiceAccounts, "alice")
	browser.await("/api/v1/applications", "not logged in")
}
