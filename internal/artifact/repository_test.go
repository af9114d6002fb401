package artifact

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/slot"
)

// anyAge accepts whatever is cached.
var anyAge time.Time

// site is a static web server with ETags. If it has a password it insists on it.
type site struct {
	*httptest.Server

	mu       sync.Mutex
	files    map[string]string
	password string
	log      []string // "path status"
}

func startSite(t *testing.T, password string) *site {
	s := &site{files: map[string]string{}, password: password}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	content, found := s.files[r.URL.Path]
	etag := `"` + digestOf([]byte(content)) + `"`
	status := http.StatusOK
	switch _, password, _ := r.BasicAuth(); {
	case password != s.password:
		status = http.StatusUnauthorized
	case !found:
		status = http.StatusNotFound
	case r.Header.Get("If-None-Match") == etag:
		status = http.StatusNotModified
	}
	s.log = append(s.log, fmt.Sprint(r.URL.Path, " ", status))
	w.Header().Set("ETag", etag)
	w.WriteHeader(status)
	_, _ = w.Write([]byte(content))
}

func (s *site) put(path, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = content
}

// requests returns those since the last call.
func (s *site) requests() (log []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	log, s.log = s.log, nil
	return log
}

// publish makes /charts a repository with these versions of chart web. An archive's content is its version.
func (s *site) publish(versions ...string) {
	index := "apiVersion: v1\nentries:\n  web:\n"
	for _, version := range versions {
		s.put("/charts/web-"+version+".tgz", version)
		index += fmt.Sprintf("  - version: %s\n    digest: %s\n    urls: [web-%[1]s.tgz]\n", version, strings.TrimPrefix(digestOf([]byte(version)), "sha256:"))
	}
	s.put("/charts/index.yaml", index)
}

func (s *site) chart(version string) Ref {
	return Ref{RepoURL: s.URL + "/charts", Chart: "web", Version: version}
}

func newStore(t *testing.T, dir string, secrets ...map[string]string) *Store {
	var data credentials.Data
	for i, keys := range secrets {
		data.Secrets = append(data.Secrets, credentials.Secret{Name: fmt.Sprint("secret-", i), Data: keys})
	}
	logins, err := credentials.NewStore(data)
	require.NoError(t, err)
	store, err := NewStore(Config{Dir: dir, Credentials: logins})
	require.NoError(t, err)
	return store
}

func fetch(t *testing.T, store *Store, ref Ref, notBefore time.Time) string {
	t.Helper()
	found, err := store.Fetch(t.Context(), ref, notBefore)
	require.NoError(t, err)
	assert.Equal(t, digestOf(found.Data), found.Digest)
	return string(found.Data)
}

func refused(t *testing.T, store *Store, ref Ref, want string) {
	t.Helper()
	_, err := store.Fetch(t.Context(), ref, anyAge)
	require.ErrorContains(t, err, want)
	assert.False(t, outage.Is(err), err)
}

func TestARangeGivesTheHighestVersionThatMatches(t *testing.T) {
	server, store := startSite(t, ""), newStore(t, t.TempDir())
	server.publish("1.2.0", "1.10.0", "1.2.3", "2.0.0-rc.1", "v0.9.0", "0.8.0+build")
	for wanted, got := range map[string]string{
		"1.2.0": "1.2.0", "1.2": "1.2.3", "1.x": "1.10.0", ">=1.0.0 <1.3.0": "1.2.3", "": "1.10.0", "*": "1.10.0",
		">=2.0.0-0": "2.0.0-rc.1", "0.9.0": "v0.9.0", "0.8.0+build": "0.8.0+build",
	} {
		found, err := store.Fetch(t.Context(), server.chart(wanted), anyAge)
		require.NoError(t, err)
		assert.Equal(t, []string{got, got}, []string{found.Revision, string(found.Data)}, wanted)
	}
	refused(t, store, server.chart("3.x"), `none of its 6 versions matches "3.x"`)
	refused(t, store, server.chart("main"), "neither a version nor a range")
	refused(t, store, Ref{RepoURL: server.URL + "/charts/", Chart: "db"}, "chart db in "+server.URL+"/charts/: not found")
	refused(t, store, Ref{RepoURL: server.URL, Chart: "web"}, "index.yaml: the server answered 404")
	refused(t, store, Ref{RepoURL: "file:///charts", Chart: "web"}, "must start with https://")
}

func TestRangeMovesWhenAskedForSomethingNewer(t *testing.T) {
	server, store := startSite(t, ""), newStore(t, t.TempDir())
	server.publish("1.0.0")
	fetch(t, store, server.chart("1.x"), anyAge)
	server.requests()
	fetch(t, store, server.chart("1.x"), time.Now())
	assert.Equal(t, []string{"/charts/index.yaml 304"}, server.requests())

	server.publish("1.0.0", "1.1.0")
	assert.Equal(t, "1.0.0", fetch(t, store, server.chart("1.x"), anyAge))
	assert.Equal(t, "1.1.0", fetch(t, store, server.chart("1.x"), time.Now()))

	server.publish("1.2.0")
	assert.Equal(t, "1.2.0", fetch(t, store, server.chart("1.2.0"), anyAge), "a version that the old index lacks")
}

func TestConcurrentCallersShareOneDownload(t *testing.T) {
	server, store := startSite(t, ""), newStore(t, t.TempDir())
	server.publish("1.0.0")
	var callers sync.WaitGroup
	start := time.Now()
	for range 50 {
		callers.Go(func() {
			_, err := store.Fetch(t.Context(), server.chart("1.x"), start)
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	assert.Equal(t, []string{"/charts/index.yaml 200", "/charts/web-1.0.0.tgz 200"}, server.requests())
}

func TestCachedExactVersionNeedsNoServer(t *testing.T) {
	server, dir := startSite(t, ""), t.TempDir()
	server.publish("1.0.0")
	fetch(t, newStore(t, dir), server.chart("1.x"), anyAge)
	server.Close()

	restarted := newStore(t, dir)
	assert.Equal(t, "1.0.0", fetch(t, restarted, server.chart("1.0.0"), time.Now()))
	_, err := restarted.Fetch(t.Context(), server.chart("1.x"), anyAge)
	assert.True(t, outage.Is(err), err)
}

func TestDamagedOrDeletedCacheCostsOnlyADownload(t *testing.T) {
	server, dir := startSite(t, ""), t.TempDir()
	server.publish("1.0.0")
	store := newStore(t, dir)
	fetch(t, store, server.chart("1.0.0"), anyAge)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.NotEmpty(t, files)
	for _, file := range files {
		content, _ := os.ReadFile(file)
		require.NoError(t, os.WriteFile(file, content[:len(content)-1], 0o600))
	}
	assert.Equal(t, "1.0.0", fetch(t, store, server.chart("1.0.0"), anyAge))
	require.NoError(t, os.RemoveAll(dir))
	assert.Equal(t, "1.0.0", fetch(t, store, server.chart("1.x"), time.Now()))
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	server, dir := startSite(t, ""), t.TempDir()
	store, err := NewStore(Config{Dir: dir, MaxCacheBytes: 2500})
	require.NoError(t, err)
	for _, path := range []string{"/a", "/b", "/a", "/c"} {
		server.put(path, strings.Repeat(path, 500))
		fetch(t, store, Ref{RepoURL: server.URL + path}, anyAge)
	}
	server.requests()
	fetch(t, store, Ref{RepoURL: server.URL + "/a"}, anyAge)
	fetch(t, store, Ref{RepoURL: server.URL + "/b"}, anyAge)
	assert.Equal(t, []string{"/b 200"}, server.requests())
	files, _ := os.ReadDir(dir)
	assert.Len(t, files, 2)
}

func TestArchiveMustMatchTheIndexDigest(t *testing.T) {
	server := startSite(t, "")
	server.publish("1.0.0")
	server.put("/charts/web-1.0.0.tgz", "something else")
	refused(t, newStore(t, t.TempDir()), server.chart("1.0.0"), "but index.yaml says")
}

func TestPrivateChartIsServedOnlyToTheSameCredential(t *testing.T) {
	server := startSite(t, "hunter2")
	server.publish("1.0.0")
	store := newStore(t, t.TempDir(), map[string]string{"url": server.URL + "/charts", "name": "private", "password": "hunter2", "project": "team"})
	for _, repoURL := range []string{server.URL + "/charts", "@private", "alias:private"} {
		assert.Equal(t, "1.0.0", fetch(t, store, Ref{RepoURL: repoURL, Chart: "web", Version: "1.0.0", Project: "team"}, anyAge))
	}
	withLogin := func(password string) Ref {
		return Ref{RepoURL: strings.Replace(server.URL, "://", "://me:"+password+"@", 1) + "/charts", Chart: "web", Version: "1.0.0"}
	}
	fetch(t, store, withLogin("hunter2"), anyAge)

	refused(t, store, server.chart("1.0.0"), "401 Unauthorized (repository Secret used: none)")
	refused(t, store, withLogin("wrong"), "chart web in "+server.URL+"/charts: index.yaml: the server answered 401")
	refused(t, store, Ref{RepoURL: "@private", Chart: "web"}, `no repository Secret has the name "private"`)
}

func TestWhatOneProjectsProxyAnsweredIsNotServedToAnother(t *testing.T) {
	server, proxy := startSite(t, "hunter2"), startSite(t, "hunter2")
	server.put("/values.yaml", "from the server")
	proxy.put("/values.yaml", "from the proxy")
	url := server.URL + "/values.yaml"
	logins, err := credentials.NewStore(credentials.Data{Secrets: []credentials.Secret{
		{Name: "shared", Template: true, Data: map[string]string{"url": server.URL, "password": "hunter2"}},
		{Name: "own", Data: map[string]string{"url": url, "project": "team", "proxy": proxy.URL}},
	}})
	require.NoError(t, err)
	store, err := NewStore(Config{Dir: t.TempDir(), Credentials: logins})
	require.NoError(t, err)

	assert.Equal(t, "from the proxy", fetch(t, store, Ref{RepoURL: url, Project: "team"}, anyAge))
	assert.Equal(t, "from the server", fetch(t, store, Ref{RepoURL: url, Project: "other"}, anyAge))
}

func TestAnIndexThatAnnouncesTooMuchIsNotDownloaded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(maxIndexBytes+1))
	}))
	defer server.Close()
	refused(t, newStore(t, t.TempDir()), Ref{RepoURL: server.URL, Chart: "web"}, "index.yaml: larger than the limit of 256 MiB")
}

func TestLoginReachesAnotherHostOnlyWithPassCredentials(t *testing.T) {
	server, downloads := startSite(t, "hunter2"), startSite(t, "hunter2")
	server.put("/charts/index.yaml", `{"apiVersion": "v1", "entries": {"web": [{"version": "1.0.0", "urls": ["`+downloads.URL+`/web.tgz"]}]}}`)
	downloads.put("/web.tgz", "elsewhere")
	store := newStore(t, t.TempDir(), map[string]string{"url": server.URL + "/charts", "password": "hunter2"})

	ref := server.chart("1.0.0")
	refused(t, store, ref, "only with helm.passCredentials: the server answered 401")
	ref.PassCredentials = true
	assert.Equal(t, "elsewhere", fetch(t, store, ref, anyAge))
}

func TestPlainFileFollowsTheServer(t *testing.T) {
	server, store := startSite(t, ""), newStore(t, t.TempDir())
	ref := Ref{RepoURL: server.URL + "/values.yaml?token=hunter2"}
	refused(t, store, ref, server.URL+"/values.yaml: the server answered 404")
	server.put("/values.yaml", "one")
	assert.Equal(t, "one", fetch(t, store, ref, anyAge))
	server.put("/values.yaml", "two")
	assert.Equal(t, "one", fetch(t, store, ref, anyAge))
	assert.Equal(t, "two", fetch(t, store, ref, time.Now()))

	server.put("/huge", strings.Repeat("x", maxFileBytes+1))
	refused(t, store, Ref{RepoURL: server.URL + "/huge"}, "limit of 10 MiB")
}

func TestPassingFailuresAreOutages(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"503":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"429":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
		"no answer":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"half a body": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
	} {
		server := httptest.NewServer(handler)
		registry := strings.Replace(server.URL, "http", "oci", 1) + "/image"
		store := newStore(t, t.TempDir(), map[string]string{"url": registry, "insecureOCIForceHttp": "true"})
		refs := []Ref{{RepoURL: server.URL + "?token=hunter2"}, {RepoURL: server.URL, Chart: "web"}, {RepoURL: registry, Chart: "web"}}
		for _, ref := range refs {
			_, err := store.Fetch(t.Context(), ref, anyAge)
			require.True(t, outage.Is(err), "%s: %v", name, err)
			assert.NotContains(t, err.Error(), "hunter2")
		}
		server.Close()
	}
}

func TestSlowServerHoldsNoWorkerAndItsOldAnswerDoesNotServeANewerQuestion(t *testing.T) {
	asked, answers := make(chan struct{}), make(chan string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked <- struct{}{}
		_, _ = w.Write([]byte(<-answers))
	}))
	defer server.Close()
	store, ref, workers := newStore(t, t.TempDir()), Ref{RepoURL: server.URL}, slot.NewPool(1)

	held, err := workers.Acquire(t.Context())
	require.NoError(t, err)
	ctx, giveUp := context.WithCancel(slot.NewContext(t.Context(), held))
	first := make(chan error)
	go func() { _, err := store.Fetch(ctx, ref, anyAge); first <- err }()
	<-asked
	assert.False(t, held.Release(), "the slot is lent out during the wait")
	giveUp()
	assert.True(t, outage.Is(<-first))

	now := time.Now()
	go func() {
		answers <- "old"
		<-asked
		answers <- "new"
	}()
	assert.Equal(t, "new", fetch(t, store, ref, now))
}
