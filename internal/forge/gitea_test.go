package forge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/giteatest"
	"github.com/hookd/hookd/internal/outage"
)

func TestTheClientWorksAgainstARealGitea(t *testing.T) {
	const repo = "acme/shop"
	ctx := t.Context()
	gitea, err := giteatest.Start(ctx, giteatest.Config{Dir: t.TempDir(), PageSize: 2})
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)
	require.NoError(t, gitea.CreateOrg(ctx, "acme"))
	require.NoError(t, gitea.CreateRepo(ctx, repo, giteatest.RepoOptions{Private: true}))
	require.NoError(t, gitea.CreateRepo(ctx, "acme/blank", giteatest.RepoOptions{Empty: true}))
	require.NoError(t, gitea.CreateRepo(ctx, "acme/public", giteatest.RepoOptions{}))
	var label int64
	for _, name := range []string{"bug", "docs", "preview"} {
		label, err = gitea.CreateLabel(ctx, repo, name)
		require.NoError(t, err)
	}
	var pulls []forge.PullRequest
	for i, labels := range [][]int64{nil, nil, {label}} {
		branch := fmt.Sprint("feature/", i)
		sha, err := gitea.Commit(ctx, repo, giteatest.Change{NewBranch: branch, Write: map[string]string{"deploy/a b#.yaml": branch}})
		require.NoError(t, err)
		number, err := gitea.CreatePullRequest(ctx, repo, branch, "Try it", labels...)
		require.NoError(t, err)
		pulls = append(pulls, forge.PullRequest{Number: number, Title: "Try it", Author: giteatest.Admin, Branch: branch, TargetBranch: "main", HeadSHA: sha})
	}
	pulls[2].Labels = []string{"preview"}
	client := newClient(t, forge.Config{Kind: forge.Gitea, API: gitea.URL + "/", Token: gitea.Token + "\n"})
	shop := forge.Repository{Owner: "acme", Name: "shop", DefaultBranch: "main"}

	t.Run("lists open pull requests across pages", func(t *testing.T) {
		found, err := client.PullRequests(ctx, repo, forge.PullRequestQuery{})
		require.NoError(t, err)
		assert.Equal(t, pulls, found)
		found, err = client.PullRequests(ctx, repo, forge.PullRequestQuery{Labels: []string{"preview"}})
		require.NoError(t, err)
		assert.Equal(t, pulls[2:], found)
		require.NoError(t, gitea.ClosePullRequest(ctx, repo, pulls[0].Number))
		found, err = client.PullRequests(ctx, repo, forge.PullRequestQuery{})
		require.NoError(t, err)
		assert.Equal(t, pulls[1:], found)
	})
	t.Run("lists repositories with their labels", func(t *testing.T) {
		found, err := client.Repositories(ctx, forge.RepositoryQuery{Owner: "acme"})
		require.NoError(t, err)
		byName := map[string]forge.Repository{}
		for _, r := range found {
			byName[r.Name] = r
		}
		require.Len(t, byName, 3)
		assert.Equal(t, []string{"bug", "docs", "preview"}, byName["shop"].Labels)
		assert.Equal(t, gitea.HTTPURL(repo), byName["shop"].HTTPSURL)
		branches, err := client.Branches(ctx, byName["blank"], true)
		require.NoError(t, err)
		assert.Empty(t, branches)
	})
	t.Run("lists branches", func(t *testing.T) {
		all, err := client.Branches(ctx, shop, true)
		require.NoError(t, err)
		assert.Len(t, all, 4)
		other := shop
		other.DefaultBranch = "feature/1"
		one, err := client.Branches(ctx, other, false)
		require.NoError(t, err)
		assert.Equal(t, []forge.Branch{{Name: "feature/1", SHA: pulls[1].HeadSHA}}, one)
	})
	t.Run("finds files and directories", func(t *testing.T) {
		for path, want := range map[string]bool{"deploy": true, "./deploy/": true, "deploy/a b#.yaml": true, "deploy/a b": false} {
			found, err := client.PathExists(ctx, shop, pulls[0].HeadSHA, path)
			require.NoError(t, err, path)
			assert.Equal(t, want, found, path)
		}
	})
	t.Run("a later status replaces an earlier one", func(t *testing.T) {
		sha := pulls[1].HeadSHA
		require.NoError(t, client.SetStatus(ctx, repo, sha, forge.Status{State: forge.Pending, Description: strings.Repeat("é", 500)}))
		require.NoError(t, client.SetStatus(ctx, repo, sha, forge.Status{State: forge.Success, Description: "2 apps\nlive", URL: "https://example.com/x"}))
		statuses, err := gitea.Statuses(ctx, repo, sha)
		require.NoError(t, err)
		assert.Equal(t, []giteatest.Status{{State: "success", Context: "hookd", Description: "2 apps live", URL: "https://example.com/x"}}, statuses)
	})
	t.Run("what a user cannot see is an error, not an empty list", func(t *testing.T) {
		stranger := newClient(t, forge.Config{Kind: forge.Gitea, API: gitea.URL})
		_, err := stranger.PullRequests(ctx, repo, forge.PullRequestQuery{})
		assert.ErrorIs(t, err, forge.ErrNotFound)
		_, err = stranger.Branches(ctx, shop, false)
		assert.ErrorIs(t, err, forge.ErrNotFound)
		public, err := stranger.Repositories(ctx, forge.RepositoryQuery{Owner: "acme"})
		require.NoError(t, err)
		assert.Len(t, public, 2)
	})
	t.Run("a wrong token is refused and not repeated", func(t *testing.T) {
		_, err := newClient(t, forge.Config{Kind: forge.Gitea, API: gitea.URL, Token: token}).PullRequests(ctx, repo, forge.PullRequestQuery{})
		require.ErrorContains(t, err, "401")
		assert.NotContains(t, err.Error(), token)
		assert.False(t, outage.Is(err))
	})
	t.Run("follows a renamed repository", func(t *testing.T) {
		require.NoError(t, gitea.Call(ctx, http.MethodPatch, "/repos/"+repo, giteatest.Fields{"name": "store"}, nil))
		found, err := client.PullRequests(ctx, repo, forge.PullRequestQuery{Labels: []string{"preview"}})
		require.NoError(t, err)
		assert.Equal(t, pulls[2:], found)
	})
	t.Run("a stopped host is an outage", func(t *testing.T) {
		gitea.Stop()
		_, err := client.PullRequests(ctx, repo, forge.PullRequestQuery{})
		assert.True(t, outage.Is(err), err)
	})
}
