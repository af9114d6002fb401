package artifact

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/hookd/hookd/internal/credentials"
)

// testRegistry is one registry with two doors: open over HTTP, and over HTTPS behind a token service.
type testRegistry struct{ open, private *httptest.Server }

func host(server *httptest.Server) string { return server.Listener.Addr().String() }

func startRegistry(t *testing.T) testRegistry {
	handler := ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0)))
	r := testRegistry{open: httptest.NewServer(handler)}
	r.private = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch _, password, _ := request.BasicAuth(); {
		case request.URL.Path == "/token" && password == "hunter2":
			_, _ = fmt.Fprint(w, `{"token": "granted"}`)
		case request.Header.Get("Authorization") == "Bearer granted":
			handler.ServeHTTP(w, request)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+request.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(r.open.Close)
	t.Cleanup(r.private.Close)
	return r
}

func (r testRegistry) store(t *testing.T) *Store {
	return newStore(t, t.TempDir(), map[string]string{"url": host(r.open), "insecureOCIForceHttp": "true"})
}

// push uploads an image with one layer of each media type, and returns its digest.
func (r testRegistry) push(t *testing.T, name, tag, content string, mediaTypes ...string) string {
	repo, err := remote.NewRepository(host(r.open) + "/" + name)
	require.NoError(t, err)
	repo.PlainHTTP = true
	var options oras.PackManifestOptions
	for _, mediaType := range mediaTypes {
		layer, err := oras.PushBytes(t.Context(), repo, mediaType, []byte(content))
		require.NoError(t, err)
		options.Layers = append(options.Layers, layer)
	}
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, "application/vnd.cncf.helm.config.v1+json", options)
	require.NoError(t, err)
	require.NoError(t, repo.Tag(t.Context(), manifest, tag))
	return manifest.Digest.String()
}

func TestChartsInARegistry(t *testing.T) {
	r := startRegistry(t)
	for _, tag := range []string{"1.0.0", "1.1.0_build.5", "2.0.0", "1234567", "latest"} {
		r.push(t, "charts/web", tag, tag, chartLayerType, "application/vnd.cncf.helm.chart.provenance.v1.prov")
	}
	store := r.store(t)
	chart := func(version string) Ref {
		return Ref{RepoURL: host(r.open) + "/charts", Chart: "web", Version: version}
	}
	for wanted, got := range map[string]string{"1.0.0": "1.0.0", "1.1.0+build.5": "1.1.0+build.5", "1.x": "1.1.0+build.5", "": "2.0.0"} {
		found, err := store.Fetch(t.Context(), chart(wanted), anyAge)
		require.NoError(t, err, wanted)
		assert.Equal(t, []string{got, tagOf(got)}, []string{found.Revision, string(found.Data)})
	}
	refused(t, store, chart("9.9.9"), "9.9.9: not found")
	refused(t, store, Ref{RepoURL: host(r.open) + "/charts", Chart: "../web"}, "not a valid chart name")

	r.push(t, "charts/web", "1.2.0", "1.2.0", chartLayerType)
	assert.Equal(t, "1.2.0", fetch(t, store, chart("1.x"), time.Now()))
	r.open.Close()
	assert.Equal(t, "1.2.0", fetch(t, store, Ref{RepoURL: "oci://" + host(r.open) + "/charts/", Chart: "web", Version: "1.2.0"}, time.Now()))
}

func TestImagesByTagRangeAndDigest(t *testing.T) {
	r := startRegistry(t)
	store := r.store(t)
	image := func(revision string) Ref { return Ref{RepoURL: "oci://" + host(r.open) + "/app", Version: revision} }
	first := r.push(t, "app", "latest", "first", ocispec.MediaTypeImageLayerGzip)
	found, err := store.Fetch(t.Context(), image(""), anyAge)
	require.NoError(t, err)
	assert.Equal(t, first, found.Revision)

	r.push(t, "app", "latest", "second", ocispec.MediaTypeImageLayerGzip)
	r.push(t, "app", "1.2", "the tag 1.2", ocispec.MediaTypeImageLayerGzip)
	r.push(t, "app", "v1.2.5", "1.2.5", chartLayerType)
	assert.Equal(t, "first", fetch(t, store, image("latest"), anyAge))
	for revision, want := range map[string]string{"latest": "second", first: "first", "1.2": "the tag 1.2", "1.2.*": "1.2.5"} {
		assert.Equal(t, want, fetch(t, store, image(revision), time.Now()), revision)
	}

	r.push(t, "app", "two", "x", chartLayerType, ocispec.MediaTypeImageLayerGzip)
	r.push(t, "app", "other", "x", "text/plain")
	refused(t, store, image("two"), "found 2")
	refused(t, store, image("other"), "found 0")
	refused(t, store, image("absent"), "tag absent: not found")
	refused(t, store, Ref{RepoURL: image("").RepoURL + ":latest"}, "belongs in targetRevision")
}

func TestAPrivateRegistryTakesItsProjectsLogin(t *testing.T) {
	r := startRegistry(t)
	r.push(t, "charts/web", "1.0.0", "private", chartLayerType)
	logins, err := credentials.NewStore(credentials.Data{
		Secrets: []credentials.Secret{{Name: "registry", Data: map[string]string{
			"url": host(r.private) + "/charts", "username": "me", "password": "hunter2", "project": "team", "enableOCI": "true",
		}}},
		CAs: map[string]string{"127.0.0.1": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.private.Certificate().Raw}))},
	})
	require.NoError(t, err)
	store, err := NewStore(Config{Dir: t.TempDir(), Credentials: logins})
	require.NoError(t, err)

	ref := Ref{RepoURL: strings.Replace(r.private.URL, "https", "oci", 1) + "/charts", Chart: "web", Version: "1.x", Project: "team"}
	assert.Equal(t, "private", fetch(t, store, ref, anyAge))
	ref.Project, ref.Version = "other", "1.0.0"
	refused(t, store, ref, "401 Unauthorized")
}
