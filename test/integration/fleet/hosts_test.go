package fleet_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/giteatest"
	"github.com/hookd/hookd/test/harness"
)

const tokenRef = "tokenRef: {secretName: host, key: password}"

func TestPullRequestsAndRepositoriesOnGitea(t *testing.T) {
	e, ctx := harness.New(t), t.Context()
	control := e.In(e.Control)
	gitea, err := giteatest.Start(ctx, giteatest.Config{Dir: t.TempDir(), PageSize: 1})
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)
	require.NoError(t, gitea.CreateOrg(ctx, "acme"))
	for _, repo := range []string{"acme/docs", "acme/shop"} {
		require.NoError(t, gitea.CreateRepo(ctx, repo, giteatest.RepoOptions{Private: true}))
	}
	commit := func(change giteatest.Change, path, manifest string) {
		change.Write = map[string]string{path: manifest}
		_, err := gitea.Commit(ctx, "acme/shop", change)
		require.NoError(t, err)
	}
	commit(giteatest.Change{}, "deploy/cm.yaml", harness.Versioned("shop", "1"))
	require.NoError(t, gitea.CreateWebhook(ctx, "acme/shop", e.Hookd.URL+"/api/webhook", harness.Secret))
	control.Create(harness.Secrets, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: host, labels: {argocd.argoproj.io/secret-type: repo-creds}},
  stringData: {url: %q, username: %s, password: %q}}`, gitea.URL, giteatest.Admin, gitea.Token))
	host := fmt.Sprintf("api: %q, owner: acme, %s", gitea.URL, tokenRef)

	e.CreateSet("repositories", `spec:
  generators: [{scmProvider: {cloneProtocol: https, gitea: {`+host+`}, filters: [{pathsExist: [deploy]}]}}]
  template: {metadata: {name: '{{.repository}}'}, spec: {source: {repoURL: '{{.url}}', targetRevision: '{{.branch}}', path: deploy}}}`)
	e.CreateSet("previews", `spec:
  generators: [{pullRequest: {gitea: {`+host+`, repo: shop}}}]
  template: {metadata: {name: 'pr-{{.number}}'}, spec: {source: {repoURL: "`+gitea.HTTPURL("acme/shop")+`", targetRevision: '{{.head_sha}}', path: preview}}}`)
	e.WaitVersion("shop", "1")
	waitSetCondition(e, "previews", "ParametersGenerated", "status", "True")
	assert.Len(t, control.List(harness.Applications, ""), 1)

	// The next poll is half an hour away, so only webhooks can do the rest.
	commit(giteatest.Change{NewBranch: "cart"}, "preview/cm.yaml", harness.Versioned("preview", "1"))
	number, err := gitea.CreatePullRequest(ctx, "acme/shop", "cart", "Add a cart")
	require.NoError(t, err)
	e.WaitVersion("preview", "1")
	commit(giteatest.Change{Branch: "cart"}, "preview/cm.yaml", harness.Versioned("preview", "2"))
	e.WaitVersion("preview", "2")
	require.NoError(t, gitea.ClosePullRequest(ctx, "acme/shop", number))
	control.WaitGone(harness.Applications, "pr-1")
	assert.Nil(t, e.Get(harness.ConfigMaps, "preview"))
}

// fakeHost serves two pages of pull requests, and one repository, at GitHub's and at GitLab's paths.
func fakeHost(t *testing.T, secondPageFails *atomic.Bool) string {
	const sha = "0123456789abcdef0123456789abcdef01234567"
	answers := map[string]string{
		"/repos/acme/shop/pulls":         `[{"number": PAGE, "head": {"ref": "fix/PAGE", "sha": "SHA"}, "base": {"ref": "main"}}]`,
		"/orgs/acme/repos":               `[{"id": 1, "name": "shop", "owner": {"login": "acme"}, "default_branch": "main", "ssh_url": "git@git.invalid:acme/shop.git"}]`,
		"/repos/acme/shop/branches/main": `{"name": "main", "commit": {"sha": "SHA"}}`,

		"/projects/acme%2Fshop/merge_requests":           `[{"iid": PAGE, "source_branch": "fix/PAGE", "target_branch": "main", "sha": "SHA"}]`,
		"/groups/acme/projects":                          `[{"id": 1, "path": "shop", "namespace": {"full_path": "acme"}, "default_branch": "main", "ssh_url_to_repo": "git@git.invalid:acme/shop.git"}]`,
		"/projects/acme%2Fshop/repository/branches/main": `{"name": "main", "commit": {"id": "SHA"}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, page := answers[strings.NewReplacer("/api/v3", "", "/api/v4", "").Replace(r.URL.EscapedPath())], "1"
		switch {
		case !strings.HasSuffix(r.Header.Get("Authorization")+r.Header.Get("Private-Token"), "host-token"):
			w.WriteHeader(http.StatusUnauthorized)
		case answer == "":
			w.WriteHeader(http.StatusNotFound)
		case r.URL.Query().Get("page") == "2" && secondPageFails.Load():
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Query().Get("page") == "2":
			page = "2"
		case strings.Contains(answer, "PAGE"):
			w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=2>; rel="next"`, r.Host, r.URL.EscapedPath()))
		}
		_, _ = strings.NewReplacer("PAGE", page, "SHA", sha).WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestGitHubAndGitLabGenerators(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	var secondPageFails atomic.Bool
	host := fmt.Sprintf("api: %q, %s", fakeHost(t, &secondPageFails), tokenRef)
	control.Create(harness.Secrets, "{apiVersion: v1, kind: Secret, metadata: {name: host}, stringData: {password: host-token}}")
	e.Commit(e.Repo, harness.Files{"web/cm.yaml": harness.Versioned("web", "1")})
	for set, generator := range map[string]string{
		"hub-pulls": "pullRequest: {github: {owner: acme, repo: shop, ", "hub-repos": "scmProvider: {github: {organization: acme, ",
		"lab-pulls": "pullRequest: {gitlab: {project: acme/shop, ", "lab-repos": "scmProvider: {gitlab: {group: acme, ",
	} {
		name := "{{branch_slug}}-{{head_short_sha}}"
		if strings.HasSuffix(set, "repos") {
			name = "{{repository}}-{{short_sha}}"
		}
		e.CreateSet(set, fmt.Sprintf(`spec: {goTemplate: false, generators: [{%s%s}}}], template: {metadata: {name: '%s-%s'}, spec: {source: {path: web}, syncPolicy: null}}}`,
			generator, host, set[:3], name))
	}
	for _, name := range []string{"hub-fix-1", "hub-fix-2", "hub-shop", "lab-fix-1", "lab-fix-2", "lab-shop"} {
		control.WaitExists(harness.Applications, name+"-01234567")
	}

	secondPageFails.Store(true)
	for _, set := range []string{"hub-pulls", "lab-pulls"} {
		refreshSet(e, set)
		waitSetCondition(e, set, "ErrorOccurred", "status", "True")
		app := control.Get(harness.Applications, set[:3]+"-fix-2-01234567")
		require.NotNil(t, app)
		assert.Nil(t, app.GetDeletionTimestamp())
	}
	secondPageFails.Store(false)
	waitSetCondition(e, "hub-pulls", "ErrorOccurred", "status", "False")
	assert.NotContains(t, e.Hookd.Log(), "host-token")
}
