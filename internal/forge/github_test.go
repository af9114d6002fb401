package forge_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/outage"
)

func TestGitHubRepositoriesAndBranches(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v3/orgs/acme/repos", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"id": 7, "name": "shop", "owner": {"login": "acme"}, "default_branch": "main", "topics": ["web"], "archived": true,
			"clone_url": "https://git.invalid/acme/shop.git", "ssh_url": "git@git.invalid:acme/shop.git"},
			{"id": 8, "name": "blank", "owner": {"login": "acme"}, "default_branch": "main"}]`)
	})
	mux.HandleFunc("GET /api/v3/repos/acme/shop/branches/main", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"name": "main", "commit": {"sha": %q}}`, sha)
	})
	mux.HandleFunc("GET /api/v3/repos/acme/blank/branches", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "[]") })
	client := fakeHost(t, forge.GitHub, mux.ServeHTTP)

	repos, err := client.Repositories(t.Context(), forge.RepositoryQuery{Owner: "acme"})
	require.NoError(t, err)
	require.Len(t, repos, 2)
	assert.Equal(t, forge.Repository{
		ID: 7, Owner: "acme", Name: "shop", DefaultBranch: "main", Labels: []string{"web"}, Archived: true,
		HTTPSURL: "https://git.invalid/acme/shop.git", SSHURL: "git@git.invalid:acme/shop.git",
	}, repos[0])
	url, err := repos[0].CloneURL("")
	require.NoError(t, err)
	assert.Equal(t, repos[0].SSHURL, url)

	for i, want := range [][]forge.Branch{{{Name: "main", SHA: sha}}, nil} {
		branches, err := client.Branches(t.Context(), repos[i], false)
		require.NoError(t, err)
		assert.Equal(t, want, branches)
	}
}

func TestGitHubStatusFitsItsLimits(t *testing.T) {
	client := fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "POST /api/v3/repos/acme/shop/statuses/"+sha, r.Method+" "+r.URL.Path)
		assert.Equal(t, map[string]string{"state": "failure", "context": "deploy", "description": strings.Repeat("é", 139) + "…"}, posted(t, r))
		w.WriteHeader(http.StatusCreated)
	})
	require.NoError(t, client.SetStatus(t.Context(), "acme/shop", sha, forge.Status{State: forge.Failure, Context: "deploy", Description: "🚀" + strings.Repeat("é", 141)}))
}

func TestAStatusThatARedirectWouldDropIsAnError(t *testing.T) {
	client := fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/moved", http.StatusMovedPermanently)
		}
	})
	err := client.SetStatus(t.Context(), "acme/shop", sha, forge.Status{State: forge.Success})
	require.ErrorContains(t, err, "moved")
	assert.False(t, outage.Is(err), "trying again cannot help")
}

func TestGitHubAppOverPrivateCA(t *testing.T) {
	var minted atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v3/repos/acme/shop/installation", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id": 5}`) })
	mux.HandleFunc("POST /api/v3/app/installations/5/access_tokens", func(w http.ResponseWriter, _ *http.Request) {
		minted.Add(1)
		fmt.Fprintf(w, `{"token": %q, "expires_at": %q}`, token, time.Now().Add(time.Hour).Format(time.RFC3339))
	})
	mux.HandleFunc("GET /api/v3/", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		fmt.Fprint(w, "[]")
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	app := forge.GitHubApp{ID: 1, PrivateKey: string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))}
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	config := forge.Config{Kind: forge.GitHub, API: server.URL, App: &app, Connection: credentials.Credential{CAData: string(ca)}}

	client := newClient(t, config)
	for range 2 {
		_, err := pullNumbers(t, client)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 1, minted.Load())
	_, err = client.Repositories(t.Context(), forge.RepositoryQuery{Owner: "acme"})
	require.ErrorContains(t, err, "githubAppInstallationID")

	app.InstallationID = 5
	_, err = newClient(t, config).Repositories(t.Context(), forge.RepositoryQuery{Owner: "acme"})
	require.NoError(t, err)

	config.Connection.CAData = ""
	_, err = pullNumbers(t, newClient(t, config))
	require.ErrorContains(t, err, "certificate")
	config.Connection.Insecure = true
	_, err = pullNumbers(t, newClient(t, config))
	require.NoError(t, err)
}
