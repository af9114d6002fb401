package harness

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/hookd/hookd/internal/controlplane"
)

// Proxy passes requests on to a real API server, records them, and can disturb them.
type Proxy struct {
	// Kubeconfig leads to the proxy, with an administrator's token.
	Kubeconfig string
	server     *httptest.Server

	mu        sync.Mutex
	requests  []Request
	total     int
	intercept Interceptor
}

// Request is one API request.
type Request struct {
	Method, Path string
	DryRun       bool
}

// Interceptor takes the place of the API server, which it reaches by calling pass.
type Interceptor func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// NewProxy starts a proxy that lasts until the test ends.
func NewProxy(t testing.TB, to *controlplane.ControlPlane) *Proxy {
	t.Helper()
	config := to.RESTConfig()
	address, err := url.Parse(config.Host)
	require.NoError(t, err)
	upstream := httputil.NewSingleHostReverseProxy(address)
	upstream.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(config))
	require.NoError(t, err)
	upstream.FlushInterval, upstream.ErrorLog = -1, log.New(io.Discard, "", 0)

	p := &Proxy{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := p.record(r); intercept != nil {
			intercept(w, r, upstream)
		} else {
			upstream.ServeHTTP(w, r)
		}
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, upstream.ErrorLog
	p.server.StartTLS()
	t.Cleanup(func() { p.DropConnections(); p.server.Close() })
	p.UseToken(t, config.BearerToken)
	return p
}

// URL is the proxy's address.
func (p *Proxy) URL() string { return p.server.URL }

// CA is the proxy's certificate, as PEM.
func (p *Proxy) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
}

// UseToken rewrites Kubeconfig for another user.
func (p *Proxy) UseToken(t testing.TB, token string) {
	t.Helper()
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: p.URL(), CertificateAuthorityData: p.CA()}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
	}, p.Kubeconfig))
}

func (p *Proxy) record(r *http.Request) Interceptor {
	p.mu.Lock()
	defer p.mu.Unlock()
	if query := r.URL.Query(); query.Get("watch") == "" && !strings.Contains(r.URL.Path, "/leases") {
		p.requests = append(p.requests, Request{r.Method, r.URL.Path, query.Has("dryRun")})
		p.total++
	}
	return p.intercept
}

// Intercept sets the interceptor; nil removes it.
func (p *Proxy) Intercept(intercept Interceptor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = intercept
}

// DropConnections cuts every connection, watches included.
func (p *Proxy) DropConnections() { p.server.CloseClientConnections() }

// Total counts the requests ever made, less watches and leases.
func (p *Proxy) Total() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total
}

// Take returns the requests since the last call, less watches and leases.
func (p *Proxy) Take() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := p.requests
	p.requests = nil
	return taken
}

// Writes returns the requests that really change something whose path contains some text.
func Writes(requests []Request, path string) []Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r Request) bool {
		return r.Method == http.MethodGet || r.DryRun || !strings.Contains(r.Path, path)
	})
}

// IsWrite reports whether a request really changes something other than a Lease.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.Contains(r.URL.Path, "/leases")
}

// HoldWrites keeps hookd's writes to the paths that end in suffix waiting until release, if every filter accepts them.
// awaitFirst returns once one is waiting.
func (e *Env) HoldWrites(suffix string, filters ...func(*http.Request) bool) (awaitFirst, release func()) {
	var begun atomic.Bool
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	e.T.Cleanup(release)
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		rejects := func(filter func(*http.Request) bool) bool { return !filter(r) }
		if IsWrite(r) && strings.HasSuffix(r.URL.Path, suffix) && !slices.ContainsFunc(filters, rejects) {
			begun.Store(true)
			<-released
		}
		pass.ServeHTTP(w, r)
	})
	awaitFirst = func() {
		e.T.Helper()
		e.Eventually(func() error { return Expect(begun.Load(), "no write to %s has begun", suffix) })
	}
	return awaitFirst, release
}
