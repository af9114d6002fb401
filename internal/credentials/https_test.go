package credentials

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/outage"
)

// get fetches a URL as hookd's own downloads do.
func get(t *testing.T, c Credential, url string) error {
	client, err := c.HTTPClient()
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	if c.Authorization() != "" {
		request.Header.Set("Authorization", c.Authorization())
	}
	response, err := client.Do(request)
	if err != nil {
		return ClassifyError(err)
	}
	return response.Body.Close()
}

func logins(t *testing.T) map[string]Credential {
	cert, key := selfSigned(t)
	return map[string]Credential{
		"password":        {Username: "deploy", Password: `p'a"s$s \n%s`},
		"token alone":     {Password: "token-1"},
		"forced password": {Username: "deploy", Password: "token-2", ForceBasicAuth: true},
		"bearer token":    {BearerToken: "token-3"},
		"certificate":     {TLSClientCertData: cert, TLSClientCertKey: key},
	}
}

func TestGitLogsInOverHTTPS(t *testing.T) {
	git, _ := startGit(t)
	for name, c := range logins(t) {
		host := startSite(t, requiring(c.Authorization(), git))
		c.CAData = host.ca
		assert.Empty(t, clone(t, c, host.url+"/shop.git"), name)
		assert.Contains(t, host.seen(), c.Authorization()+c.TLSClientCertData, name)
	}
}

func TestGitTakesTheLoginFromTheURL(t *testing.T) {
	git, _ := startGit(t)
	host := startSite(t, requiring(Credential{Username: "me", Password: "p@ss"}.Authorization(), git))
	c := Credential{CAData: host.ca}
	assert.Empty(t, clone(t, c, strings.Replace(host.url, "://", "://me:p%40ss@", 1)+"/shop.git"))
	assert.Contains(t, clone(t, c, host.url+"/shop.git"), "add a Secret labelled")
}

func TestServerCertificateIsCheckedUnlessInsecure(t *testing.T) {
	git, _ := startGit(t)
	host := startSite(t, git)
	otherCA, _ := selfSigned(t)
	for _, c := range []Credential{{}, {CAData: otherCA}} {
		assert.Contains(t, clone(t, c, host.url+"/shop.git"), tlsCertsConfigMap)
		assert.ErrorContains(t, get(t, c, host.url), tlsCertsConfigMap)
	}
	for _, c := range []Credential{{Insecure: true}, {CAData: host.ca}} {
		assert.Empty(t, clone(t, c, host.url+"/shop.git"))
		assert.NoError(t, get(t, c, host.url))
	}
}

func TestNoLoginFollowsARedirectToAnotherServer(t *testing.T) {
	git, _ := startGit(t)
	for name, c := range logins(t) {
		// It asks for a login at each step, which a careless client would answer.
		for _, elsewhere := range []*site{
			startSite(t, requiring("never", git)),
			startSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					git.ServeHTTP(w, r)
					return
				}
				requiring("never", git).ServeHTTP(w, r)
			})),
		} {
			for _, handler := range []http.Handler{redirectingTo(elsewhere.url), requiring(c.Authorization(), redirectingTo(elsewhere.url))} {
				host := startSite(t, handler)
				c.CAData = host.ca + elsewhere.ca
				c.hosts = &hostTrust{cas: map[string]string{"127.0.0.1": c.CAData}}
				assert.NotEmpty(t, clone(t, c, host.url+"/shop.git"), name)
				require.NoError(t, get(t, c, host.url), name)
				assert.NotEmpty(t, host.seen(), name)
				assert.Empty(t, elsewhere.seen(), name)
			}
		}
	}
}

func TestPasswordFollowsARedirectWithinTheServer(t *testing.T) {
	git, _ := startGit(t)
	c := Credential{Username: "deploy", Password: "token-1"}
	routes := http.NewServeMux()
	routes.Handle("/", requiring(c.Authorization(), git))
	routes.Handle("/old/", http.StripPrefix("/old", redirectingTo("/shop.git")))
	host := startSite(t, routes)
	c.CAData = host.ca
	assert.Empty(t, clone(t, c, host.url+"/old"))
}

func TestRedirectToPlainHTTPIsRefused(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	host := startSite(t, redirectingTo(plain.URL))
	err := get(t, Credential{CAData: host.ca}, host.url)
	require.ErrorContains(t, err, "from https to http")
	assert.False(t, outage.Is(err))
}

func TestARepositoryIsReachedThroughItsProxy(t *testing.T) {
	git, _ := startGit(t)
	host := startSite(t, git)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != (Credential{Username: "me", Password: "pw"}).Authorization() {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnels.Add(1)
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = client.Write([]byte("HTTP/1.1 200 OK\r\n\r\n"))
		splice(client, strings.TrimPrefix(host.url, "https://"))
	}))
	defer proxy.Close()

	c := Credential{CAData: host.ca, Proxy: strings.Replace(proxy.URL, "://", "://me:pw@", 1), NoProxy: "127.0.0.0/8"}
	assert.Empty(t, clone(t, c, host.url+"/shop.git"))
	require.NoError(t, get(t, c, host.url))
	assert.Zero(t, tunnels.Load())

	c.NoProxy = ""
	assert.Empty(t, clone(t, c, host.url+"/shop.git"))
	assert.Positive(t, tunnels.Swap(0))
	require.NoError(t, get(t, c, host.url))
	assert.Positive(t, tunnels.Load())
}

func TestKeyIsUnreadableAfterCleanup(t *testing.T) {
	c := logins(t)["certificate"]
	env, cleanup, err := c.GitEnv("https://git.example.test/shop")
	require.NoError(t, err)
	var path string
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "GIT_SSL_KEY="); ok {
			path = value
		}
	}
	content, _ := os.ReadFile(path)
	assert.Contains(t, string(content), c.TLSClientCertKey)
	cleanup()
	assert.NoFileExists(t, path)
}

func TestSweepRemovesOnlyTheFilesOfDeadProcesses(t *testing.T) {
	ended := exec.CommandContext(t.Context(), "git", "version")
	require.NoError(t, ended.Run())
	dir := t.TempDir()
	dead := filepath.Join(dir, fmt.Sprintf("%s%d-1", tempFilePrefix, ended.Process.Pid))
	alive := filepath.Join(dir, fmt.Sprintf("%s%d-1", tempFilePrefix, os.Getppid()))
	require.NoError(t, errors.Join(os.WriteFile(dead, nil, 0o600), os.WriteFile(alive, nil, 0o600)))
	sweep(dir)
	assert.NoFileExists(t, dead)
	assert.FileExists(t, alive)
}
