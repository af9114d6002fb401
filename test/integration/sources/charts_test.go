package sources_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/fstest"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/hookd/hookd/test/harness"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// chart returns a folder whose one ConfigMap, named after the release, holds the chart's version and its value "who".
func chart(name, version string) harness.Files {
	return harness.Files{
		name + "/Chart.yaml":       fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version),
		name + "/values.yaml":      "who: default",
		name + "/templates/a.yaml": harness.Versioned("{{ .Release.Name }}", "{{ .Chart.Version }} {{ .Values.who }}"),
	}
}

// umbrella returns a chart that consists of a dependency on the chart "web".
func umbrella(name, repository string) harness.Files {
	return harness.Files{name + "/Chart.yaml": fmt.Sprintf(
		"{apiVersion: v2, name: %s, version: 1.0.0, dependencies: [{name: web, version: 1.x, repository: %q}]}", name, repository)}
}

func pack(t *testing.T, files harness.Files) []byte {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	require.NoError(t, archive.AddFS(folder))
	require.NoError(t, archive.Close())
	require.NoError(t, zipper.Close())
	return packed.Bytes()
}

// chartRepository is a Helm repository with the one chart "web".
type chartRepository struct {
	*httptest.Server
	t *testing.T

	mu    sync.Mutex
	files map[string]string
}

// startChartRepository publishes version 1.0.0. An empty password makes the repository public.
func startChartRepository(t *testing.T, password string) *chartRepository {
	r := &chartRepository{t: t, files: map[string]string{"/index.yaml": "apiVersion: v1\nentries:\n  web:\n", "/values.yaml": "who: url"}}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		content, found := r.files[request.URL.Path]
		switch _, given, _ := request.BasicAuth(); {
		case given != password:
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, content)
		}
	}))
	t.Cleanup(r.Close)
	r.publish("1.0.0")
	return r
}

func (r *chartRepository) publish(version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files["/web-"+version+".tgz"] = string(pack(r.t, chart("web", version)))
	r.files["/index.yaml"] += fmt.Sprintf("  - name: web\n    version: %s\n    urls: [web-%[1]s.tgz]\n", version)
}

// startRegistry returns the address of an OCI registry without TLS.
func startRegistry(t *testing.T) string {
	server := httptest.NewServer(ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func pushImage(t *testing.T, name, tag, layerType string, files harness.Files) {
	repo, err := remote.NewRepository(name)
	require.NoError(t, err)
	repo.PlainHTTP = true
	layer, err := oras.PushBytes(t.Context(), repo, layerType, pack(t, files))
	require.NoError(t, err)
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, "application/vnd.cncf.helm.config.v1+json",
		oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
	require.NoError(t, err)
	require.NoError(t, repo.Tag(t.Context(), manifest, tag))
}
