package pipeline_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/crds"
	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

// statusOf returns 0 if there is no answer.
func statusOf(url string) int {
	response, err := http.Get(url)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func waitStatus(e *harness.Env, url string, want int) {
	e.T.Helper()
	e.Eventually(func() error {
		got := statusOf(url)
		return harness.Expect(got == want, "%s answers %d, not %d", url, got, want)
	})
}

func TestCRDsArePrinted(t *testing.T) {
	out, err := exec.Command(harness.Binary(), "crds").Output()
	require.NoError(t, err)
	assert.True(t, bytes.Equal(crds.YAML(), out))
	assert.Contains(t, string(out), "name: applications.argoproj.io")
}

func TestAStartThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, nil)
	for want, variable := range map[string]string{
		"set HOOKD_WEBHOOK_SECRET":                    "HOOKD_WEBHOOK_SECRET=",
		"HOOKD_POLL_INTERVAL is not a valid duration": "HOOKD_POLL_INTERVAL=soon",
		"--workers must be more than zero":            "HOOKD_WORKERS=0",
		"hookd crds | kubectl apply":                  "HOOKD_LOG_LEVEL=error",
	} {
		hookd := e.NewHookd()
		hookd.Env = []string{variable}
		// This is how a cluster without the CRDs answers.
		hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if strings.HasPrefix(r.URL.Path, "/apis/argoproj.io") {
				http.NotFound(w, r)
			} else {
				pass.ServeHTTP(w, r)
			}
		})
		hookd.Launch()
		e.Eventually(func() error { return harness.Expect(strings.Contains(hookd.Log(), "hookd: "), "no error yet") })
		assert.Equal(t, 1, hookd.Stop(), want)
		assert.Contains(t, hookd.Log(), want)
	}
}

func TestVariablesStandInForFlags(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, nil)
	ports, err := controlplane.FreePorts(1)
	require.NoError(t, err)
	address, dataDir := fmt.Sprintf("127.0.0.1:%d", ports[0]), t.TempDir()
	cmd := exec.Command(harness.Binary(), "serve", "--workers=2")
	cmd.Env = append(os.Environ(), "KUBECONFIG="+harness.NewProxy(t, e.Plane).Kubeconfig, "HOOKD_WEBHOOK_SECRET=x",
		"HOOKD_LISTEN="+address, "HOOKD_NAMESPACE="+e.Control, "HOOKD_DATA_DIR="+dataDir, "HOOKD_WORKERS=the flag wins")
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })

	waitStatus(e, "http://"+address+"/readyz", http.StatusOK)
	assert.Equal(t, http.StatusOK, statusOf("http://"+address+"/healthz"))
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})
	assert.DirExists(t, dataDir+"/git")
}

func TestSIGTERMLetsASyncFinish(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})
	e.Eventually(func() error {
		return harness.Expect(e.Hookd.Metric(`hookd_syncs_total{phase="Succeeded"`) == 1, "the sync is not counted")
	})
	awaitWrite, release := e.HoldWrites("/configmaps/a")
	commit := e.Push(harness.Files{"web/a.yaml": version("a", 2)})
	awaitWrite()

	go func() {
		for statusOf(e.Hookd.URL+"/readyz") == http.StatusOK {
			time.Sleep(10 * time.Millisecond)
		}
		release()
	}()
	assert.Zero(t, e.Hookd.Stop())
	assert.Equal(t, "2", e.Version("a"))
	state := e.App("web").Status.OperationState
	assert.EqualValues(t, "Succeeded", state.Phase)
	assert.Equal(t, commit, state.SyncResult.Revision)
}

func startNATS(t *testing.T, port int) (stop func()) {
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	})
	require.NoError(t, err)
	server.Start()
	stop = func() { server.Shutdown(); server.WaitForShutdown() }
	t.Cleanup(stop)
	require.True(t, server.ReadyForConnections(harness.Patience))
	return stop
}

func TestAnExternalNATSMayGoAndComeBackEmpty(t *testing.T) {
	t.Parallel()
	ports, err := controlplane.FreePorts(1)
	require.NoError(t, err)
	stop := startNATS(t, ports[0])
	e := harness.Prepare(t, nil)
	e.Start(fmt.Sprintf("--nats-url=nats://127.0.0.1:%d", ports[0]))
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1)})
	e.WaitSynced("web", e.Push(harness.Files{"web/a.yaml": version("a", 2)}))

	stop()
	waitStatus(e, e.Hookd.URL+"/readyz", http.StatusServiceUnavailable)
	assert.Equal(t, http.StatusOK, statusOf(e.Hookd.URL+"/healthz"))
	lost := e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 3)})
	status, _ := webhooktest.Send(t.Context(), e.Hookd.URL+"/api/webhook", harness.Secret,
		webhooktest.Push{RepoURL: e.Repo.URL(), Ref: lost.Ref, Before: lost.Before, After: lost.After})
	assert.Equal(t, http.StatusServiceUnavailable, status)

	startNATS(t, ports[0])
	e.WaitSynced("web", lost.After)
	waitStatus(e, e.Hookd.URL+"/readyz", http.StatusOK)
	e.WaitSynced("web", e.Push(harness.Files{"web/a.yaml": version("a", 4)}))
}
