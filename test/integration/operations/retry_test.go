package operations_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const badPort = 70000

// timeWrites returns a function that tells when hookd wrote to a path.
func timeWrites(e *harness.Env, path string) func() []time.Time {
	var mu sync.Mutex
	var moments []time.Time
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if harness.IsWrite(r) && strings.Contains(r.URL.Path, path) {
			mu.Lock()
			moments = append(moments, time.Now())
			mu.Unlock()
		}
		pass.ServeHTTP(w, r)
	})
	return func() []time.Time {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(moments)
	}
}

func TestRejectedContentIsTriedUpToItsLimitAndThenNeverAgain(t *testing.T) {
	e := harness.New(t)
	tries := timeWrites(e, "/services/")
	e.Launch("web", only("web", service("web", badPort)), harness.Healing,
		"spec: {syncPolicy: {retry: {limit: 2, backoff: {duration: 200ms, factor: 3}}}}")
	assert.EqualValues(t, 2, e.WaitPhase("web", failed, "(retried 2 times).").RetryCount)
	e.WaitCondition("web", v1alpha1.ConditionSyncError, "Failed last sync attempt")
	assertGaps(e, tries(), 200*time.Millisecond, 600*time.Millisecond)

	e.Push(harness.Files{"web/README.md": "no manifest"})
	e.Hookd.Restart()
	e.PatchApp("web", harness.NoRetry)
	assert.Equal(t, failed, e.Sync("web", "{dryRun: true}").Phase)
	settled(e, "web")
	assert.Len(t, tries(), 3, "neither a commit, a restart, a dry run nor self-heal tries again")

	assert.Equal(t, failed, e.Sync("web", "{}").Phase)
	assert.Len(t, tries(), 4, "a person may")

	e.PatchApp("web", "spec: {source: {directory: {recurse: true}}}")
	e.WaitApp("web", "failed with its new parameters", func(app *v1alpha1.Application) bool {
		return app.Status.OperationState.Phase == failed && app.Status.OperationState.SyncResult.Source.Directory != nil
	})
	settled(e, "web")
	assert.Len(t, tries(), 5, "new parameters are one new attempt")

	assert.Empty(t, e.WaitSynced("web", e.Push(only("web", service("web", 80)))).Status.Conditions)
}

func TestAPushedFixSupersedesAFailingOrWaitingSync(t *testing.T) {
	e := harness.New(t)
	e.Launch("web", only("web", service("web", badPort)), harness.Pruning, "spec: {syncPolicy: {retry: {limit: -1, backoff: {duration: 1h, maxDuration: 1h}}}}")
	e.WaitPhase("web", running, "Retrying attempt #1")
	first := e.Push(only("web", service("web", 80)))
	e.WaitSynced("web", first)

	e.Push(only("web", harness.Deployment("web", "web:broken"), config("late", "1", "sync-wave", "1")))
	e.WaitPhase("web", running, "waiting for healthy state of")
	second := e.Push(only("web", config("late", "2", "sync-wave", "1")))
	assert.Equal(t, []string{first, second}, revisions(waitDeployed(e, "web", second)))
	e.WaitGone(harness.Deployments, "web")
}

func TestARunningHookIsLeftToFinishWhateverEndsItsSync(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	e.Launch("web", only("web", job("first", "migrate:1", "hook", "PreSync"), config("never", "1")))
	e.WaitPhase("web", running, "hook Job")
	e.Push(only("web", job("second", "migrate:2", "hook", "PreSync"), config("a", "1")))
	e.WaitPhase("web", running, "superseded by a newer change; waiting")
	e.Hookd.Restart()
	settled(e, "web")
	assert.Equal(t, []string{"first"}, created.take())

	e.FinishJob("first", true)
	e.WaitExists(harness.Jobs, "second")
	annotate(e, "web", "hookd.io/min-sync-interval: soon")
	e.WaitCondition("web", v1alpha1.ConditionInvalidSpecError, "min-sync-interval")
	annotate(e, "web", "hookd.io/min-sync-interval: null")
	settled(e, "web")
	e.FinishJob("second", true)
	e.WaitSynced("web", "")
	assert.Equal(t, []string{"second", "a"}, created.take())
}

func TestANewDestinationSupersedesASync(t *testing.T) {
	e := harness.New(t)
	e.Launch("web", only("web", job("first", "migrate:1", "hook", "PreSync"), config("a", "1")))
	e.WaitPhase("web", running, "hook Job")
	e.PatchApp("web", fmt.Sprintf("spec: {destination: {namespace: %s-new}}", e.ID))
	e.WaitPhase("web", running, "superseded by a change of destination; waiting")
}

func TestAnOutageUsesNoRetry(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", only("web", config("a", "0")), harness.NoRetry)
	survives := func(value string, begin func() (end func()), message string) {
		end := begin()
		commit := e.Push(only("web", config("a", value)))
		e.WaitPhase("web", running, message)
		assert.Equal(t, running, settled(e, "web").Status.OperationState.Phase)
		end()
		assert.Zero(t, waitDeployed(e, "web", commit).Status.OperationState.RetryCount)
	}
	for _, code := range []int{http.StatusTooManyRequests, http.StatusInternalServerError} {
		survives(fmt.Sprint(code), func() func() { return refuseWrites(e, "/configmaps/", code) }, "waiting out an outage")
	}
	survives("webhook", func() func() { return addDeadWebhook(e) }, "failed calling webhook")
}

func refuseWrites(e *harness.Env, path string, code int) (end func()) {
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if harness.IsWrite(r) && strings.Contains(r.URL.Path, path) {
			refuse(w, code)
		} else {
			pass.ServeHTTP(w, r)
		}
	})
	return func() { e.Hookd.API.Intercept(nil) }
}

// addDeadWebhook puts the ConfigMaps of the test's namespace behind a webhook that cannot answer, as it speaks no TLS.
func addDeadWebhook(e *harness.Env) (remove func()) {
	dead := httptest.NewServer(http.NotFoundHandler())
	e.T.Cleanup(dead.Close)
	webhooks := harness.ClusterScoped("admissionregistration.k8s.io", "v1", "validatingwebhookconfigurations")
	e.Create(webhooks, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %s}
webhooks:
- name: dead.example.com
  clientConfig: {url: "https://%s"}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [UPDATE]}]
  sideEffects: None
  admissionReviewVersions: [v1]
`, e.ID, dead.Listener.Addr(), e.Namespace))
	e.Eventually(func() error {
		_, err := e.API(harness.ConfigMaps).Update(e.T.Context(), e.Get(harness.ConfigMaps, "a"), metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		return harness.Expect(err != nil, "the webhook is not in force yet")
	})
	return func() { e.Delete(webhooks, e.ID) }
}

func TestARevertIsDeployedEvenIfTheSyncBeforeItWasNeverRecorded(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", only("web", config("a", "A")))
	end := refuseWrites(e, "/applications/", http.StatusInternalServerError)
	e.Push(only("web", config("a", "B")))
	e.WaitVersion("a", "B")
	commit := e.Push(only("web", config("a", "A")))
	e.WaitVersion("a", "A")
	end()
	waitDeployed(e, "web", commit)
}

func TestAWaitForHealthTimesOutButAHookDoesNot(t *testing.T) {
	e := harness.New(t, "--sync-timeout", "1s")
	e.Launch("slow", only("slow", job("slow", "slow:1", "hook", "PreSync")))
	e.WaitPhase("slow", running, "hook Job")
	e.Launch("web", only("web", harness.Deployment("web", "web:1"), config("late", "1", "sync-wave", "1"), config("alert", "", "hook", "SyncFail")), harness.Healing)
	assert.Zero(t, e.WaitPhase("web", failed, "timed out after 1s waiting for healthy state").RetryCount)
	assert.NotNil(t, e.Get(harness.ConfigMaps, "alert"))
	assert.Equal(t, failed, settled(e, "web").Status.OperationState.Phase)
	assert.Nil(t, e.Get(harness.ConfigMaps, "late"))
	assert.Equal(t, running, settled(e, "slow").Status.OperationState.Phase)

	e.PatchApp("slow", "status: {operationState: {phase: Terminating}}")
	e.WaitPhase("slow", failed, "terminated")
	e.WaitGone(harness.Jobs, "slow")
	assert.Equal(t, failed, settled(e, "slow").Status.OperationState.Phase, "a terminated sync is not retried")
}
