package planner_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/planner"
)

// valuesFile is a file on a web server, which is down while the content is empty, and missing while it is "gone".
type valuesFile struct {
	url     string
	content atomic.Value
}

func newArtifactFixture(t *testing.T, cfg planner.Config) (*fixture, *valuesFile) {
	file := &valuesFile{}
	file.content.Store("1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		content := file.content.Load().(string)
		switch content {
		case "":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "gone":
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, content)
	}))
	t.Cleanup(server.Close)
	file.url = server.URL + "/values.yaml"
	store, err := artifact.NewStore(artifact.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	cfg.Artifacts = store
	return newFixture(t, cfg), file
}

func (f *fixture) readArtifact(reader planner.Reader, url string) (string, error) {
	session := f.Begin(reader)
	defer session.Close()
	found, err := session.Artifact(f.t.Context(), artifact.Ref{RepoURL: url})
	if err != nil {
		return "", err
	}
	return string(found.Data), nil
}

func TestThePollWakesAppsWhoseArtifactChanged(t *testing.T) {
	f, file := newArtifactFixture(t, planner.Config{PollInterval: 50 * time.Millisecond})
	_, err := f.readArtifact(planner.Reader{App: "app"}, file.url)
	require.NoError(t, err)
	assert.Never(t, func() bool { return !f.Current("app") }, 200*time.Millisecond, tick)

	file.content.Store("2")
	f.requireWoken("app")
	content, err := f.readArtifact(planner.Reader{App: "app"}, file.url)
	require.NoError(t, err)
	assert.Equal(t, "2", content)
}

func TestOneAppsRefreshOfAnArtifactWakesItsOtherReaders(t *testing.T) {
	f, file := newArtifactFixture(t, planner.Config{})
	_, err := f.readArtifact(planner.Reader{App: "closed"}, file.url)
	require.NoError(t, err)
	open := f.Begin(planner.Reader{App: "open"})
	_, err = open.Artifact(t.Context(), artifact.Ref{RepoURL: file.url})
	require.NoError(t, err)

	file.content.Store("2")
	_, err = f.readArtifact(planner.Reader{App: "refreshed", NotBefore: time.Now()}, file.url)
	require.NoError(t, err)
	open.Close()
	assert.Equal(t, []string{"closed", "open"}, f.takeWoken())
}

func TestAFailedArtifactIsRetriedUnaided(t *testing.T) {
	f, file := newArtifactFixture(t, planner.Config{})
	file.content.Store("")
	_, err := f.readArtifact(planner.Reader{App: "app"}, file.url)
	require.True(t, outage.Is(err), err)
	file.content.Store("2")
	f.requireWoken("app")
}

func TestAnArtifactsReadersHearOfItsNextError(t *testing.T) {
	f, file := newArtifactFixture(t, planner.Config{})
	file.content.Store("gone")
	_, err := f.readArtifact(planner.Reader{App: "app"}, file.url)
	require.ErrorContains(t, err, "404")
	file.content.Store("")
	f.requireWoken("app")
}
