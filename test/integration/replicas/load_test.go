package replicas_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/webhook"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

func TestNeitherANoisyRepositoryNorAFanOutStarvesALonePush(t *testing.T) {
	e := harness.New(t, "--workers=2")
	apps := appsInEveryOtherPartition()
	deploy(e, apps...)
	quiet := e.NewRepo("acme/quiet")
	commit := e.Commit(quiet, versions(1, "lone")).After
	e.CreateApp("lone", harness.Automated, fmt.Sprintf("spec: {source: {repoURL: %q}}", quiet.URL()))
	e.WaitSynced("lone", commit)

	// No app of the fan-out can finish until the lone push has.
	var held atomic.Int32
	proceed := make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	defer release()
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/configmaps/app-") {
			held.Add(1)
			<-proceed
		}
		pass.ServeHTTP(w, r)
	})
	fanOut := e.Commit(e.Repo, versions(2, apps...))
	e.Announce(fanOut)
	e.Eventually(func() error { return harness.Expect(held.Load() >= 2, "the fan-out has not filled its lane") })
	defer e.Repo.Block()()
	for i := range 200 {
		fanOut.After = fmt.Sprintf("%040x", i+1)
		e.Announce(fanOut)
	}

	e.Announce(e.Commit(quiet, versions(2, "lone")))
	waitVersion(e, 2, "lone")
	assert.Equal(t, "1", e.Version(apps[0]))
	release()
	waitVersion(e, 2, apps...)
}

func TestAfterARestartAPushIsServedBeforeTheBacklog(t *testing.T) {
	e := harness.New(t, "--workers=1")
	backlog, pushed := appsInEveryOtherPartition(), []string{"a", "b", "c", "d", "e", "f"}
	deploy(e, slices.Concat(backlog, pushed)...)
	e.Hookd.Kill()
	e.Commit(e.Repo, versions(2, backlog...))

	// Each app of the backlog keeps the one worker for as long as it may.
	var held atomic.Int32
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/configmaps/app-") {
			held.Add(1)
			<-r.Context().Done()
		}
		pass.ServeHTTP(w, r)
	})
	e.Hookd.Start()
	e.Eventually(func() error { return harness.Expect(held.Load() > 0, "the backlog has not begun") })
	e.Push(versions(2, pushed...))
	waitVersion(e, 2, pushed...)
	assert.Less(t, int(held.Load()), len(backlog)/2)
}

func TestSignedPushesGetPastSlowHugeAndUnsignedOnes(t *testing.T) {
	const slowClients, hugeBodies, unsigned, memoryCap = 200, 40, 2000, 384 << 20
	t.Parallel()
	e := harness.Prepare(t, nil)
	e.Hookd = e.NewHookd()
	e.Hookd.Env = []string{"GOMEMLIMIT=200MiB"}
	e.Hookd.Start()
	deploy(e, "web")
	const resident = "process_resident_memory_bytes"
	before := e.Hookd.Metric(resident)

	var senders sync.WaitGroup
	for i := range slowClients {
		conn, err := net.Dial("tcp", strings.TrimPrefix(e.Hookd.URL, "http://"))
		require.NoError(t, err)
		start := "POST /api/webhook HTTP/1.1\r\nHost: hookd\r\nX-GitHub-Event: push\r\nX-Hub-Signature-256: sha256=00\r\nContent-Length: 1000000\r\n\r\n{"
		_, err = io.WriteString(conn, start[:len(start)-i%2*40]) // half stall in the headers
		require.NoError(t, err)
		senders.Go(func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(harness.Patience))
			_, err := io.ReadAll(conn)
			assert.NoError(t, err, "hookd hangs up on a slow client")
		})
	}
	huge := make([]byte, webhook.MaxBodyBytes)
	for range hugeBodies {
		senders.Go(func() { assert.Contains(t, []int{0, 401, 408, 503}, sendUnsigned(e, huge)) })
	}
	for range 4 {
		senders.Go(func() {
			for range unsigned / 4 {
				assert.Equal(t, http.StatusUnauthorized, sendUnsigned(e, webhooktest.Push{RepoURL: e.Repo.URL()}.Payload()))
			}
		})
	}
	defer senders.Wait()

	var refused atomic.Bool
	go func() { senders.Wait(); refused.Store(true) }()
	var peak float64
	for n := 2; !refused.Load(); n++ {
		e.Push(versions(n, "web"))
		waitVersion(e, n, "web")
		for range 10 {
			peak = max(peak, e.Hookd.Metric(resident))
			time.Sleep(100 * time.Millisecond)
		}
	}
	t.Logf("resident memory went from %.0f to %.0f MiB while %d MiB were offered", before/(1<<20), peak/(1<<20), hugeBodies*len(huge)>>20)
	assert.Less(t, peak, float64(memoryCap))
}

// sendUnsigned returns the status, or 0 if hookd hung up before the body was sent.
func sendUnsigned(e *harness.Env, body []byte) int {
	request := must(http.NewRequestWithContext(e.T.Context(), http.MethodPost, e.Hookd.URL+"/api/webhook", bytes.NewReader(body)))
	request.Header.Set("X-GitHub-Event", "push")
	request.Header.Set("X-Hub-Signature-256", "sha256="+strings.Repeat("0", 64))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}
