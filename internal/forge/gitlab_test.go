package forge_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/outage"
)

const gitlabShop = "/api/v4/projects/acme%2Fweb%2Fshop"

func TestGitLabMergeRequestsAcrossPages(t *testing.T) {
	client := fakeHost(t, forge.GitLab, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, gitlabShop+"/merge_requests", r.URL.EscapedPath())
		assert.Equal(t, "opened a,b", r.FormValue("state")+" "+r.FormValue("labels"))
		page := cmp.Or(r.FormValue("page"), "1")
		w.Header().Set("X-Next-Page", map[string]string{"1": "2"}[page])
		fmt.Fprintf(w, `[{"id": 99, "iid": %s, "title": "T", "sha": %q, "author": {"username": "ann"}, "source_branch": "x", "target_branch": "main", "labels": ["a", "b"]}]`, page, sha)
	})
	pulls, err := client.PullRequests(t.Context(), "acme/web/shop", forge.PullRequestQuery{State: "opened", Labels: []string{"a", "b"}})
	require.NoError(t, err)
	require.Len(t, pulls, 2)
	assert.Equal(t, forge.PullRequest{Number: 2, Title: "T", Author: "ann", Branch: "x", TargetBranch: "main", HeadSHA: sha, Labels: []string{"a", "b"}}, pulls[1])
}

func TestGitLabProjectsBranchesAndPaths(t *testing.T) {
	client := fakeHost(t, forge.GitLab, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.EscapedPath() + " " + r.FormValue("path") {
		case "/api/v4/groups/acme/projects ":
			assert.Equal(t, "true false web", r.FormValue("include_subgroups")+" "+r.FormValue("with_shared")+" "+r.FormValue("topic"))
			fmt.Fprint(w, `[{"id": 7, "name": "The Shop", "path": "shop", "namespace": {"full_path": "acme/web"}, "default_branch": "release/1", "topics": ["web"]}]`)
		case gitlabShop + "/repository/branches/release%2F1 ":
			fmt.Fprintf(w, `{"name": "release/1", "commit": {"id": %q}}`, sha)
		case gitlabShop + "/repository/files/deploy%2Fapp.yaml ":
		case gitlabShop + "/repository/tree deploy":
			fmt.Fprint(w, `[{"name": "app.yaml"}]`)
		case gitlabShop + "/repository/tree absent-on-old-servers":
			fmt.Fprint(w, `[]`)
		default:
			refuse(w, http.StatusNotFound, "404 Not Found")
		}
	})
	repos, err := client.Repositories(t.Context(), forge.RepositoryQuery{Owner: "acme", IncludeSubgroups: true, Topic: "web"})
	require.NoError(t, err)
	require.Equal(t, []forge.Repository{{ID: 7, Owner: "acme/web", Name: "shop", DefaultBranch: "release/1", Labels: []string{"web"}}}, repos)
	branches, err := client.Branches(t.Context(), repos[0], false)
	require.NoError(t, err)
	assert.Equal(t, []forge.Branch{{Name: "release/1", SHA: sha}}, branches)
	for path, want := range map[string]bool{"deploy/app.yaml": true, "deploy": true, "absent": false, "absent-on-old-servers": false} {
		found, err := client.PathExists(t.Context(), repos[0], sha, path)
		require.NoError(t, err)
		assert.Equal(t, want, found, path)
	}
}

func TestStatusesAreFittedToWhatGitLabAccepts(t *testing.T) {
	client := fakeHost(t, forge.GitLab, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, gitlabShop+"/statuses/"+sha, r.URL.EscapedPath())
		switch body := posted(t, r); body["state"] {
		case "pending":
			refuse(w, http.StatusBadRequest, "Cannot transition status via :enqueue from :pending")
		case "success":
			refuse(w, http.StatusConflict, "Another update to this commit status is in progress")
		default:
			assert.Equal(t, map[string]string{"state": "failed", "context": "hookd", "ref": "main", "description": strings.Repeat("x", 254) + "…"}, body)
		}
	})
	set := func(status forge.Status) error { return client.SetStatus(t.Context(), "acme/web/shop", sha, status) }
	long := strings.Repeat("x", 300)
	assert.NoError(t, set(forge.Status{State: forge.Pending}), "repeating pending")
	assert.True(t, outage.Is(set(forge.Status{State: forge.Success})), "a locked commit")
	assert.NoError(t, set(forge.Status{State: forge.Error, Ref: "refs/heads/main", Description: long, URL: "https://example.com/" + long}))
}
