package replicas_test

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

const (
	renders = "hookd_render_duration_seconds_count"
	// takeoverWithin allows for the other tests that run meanwhile. The fault suite holds the real limit.
	takeoverWithin = 30 * time.Second
)

func workersShareAndRebalance(t *testing.T) {
	f := newFleet(t)
	receiver, workers := f.join("--role=receiver"), []*harness.Hookd{f.join("--role=worker")}
	apps := appsInEveryOtherPartition()
	deploy(f.Env, apps...)
	status, _ := webhooktest.Send(t.Context(), workers[0].URL+"/api/webhook", harness.Secret, webhooktest.Push{RepoURL: f.Repo.URL()})
	assert.Equal(t, http.StatusNotFound, status, "a worker takes no pushes")

	workers = append(workers, f.join("--role=worker"), f.join("--role=worker"))
	f.waitBalanced(3)
	f.WaitSynced(apps[0], f.Push(versions(2, apps...)))
	waitVersion(f.Env, 2, apps...)
	var before []float64
	var watched []func() int
	for _, worker := range workers {
		worker.Idle()
		before, watched = append(before, worker.Metric(renders)), append(watched, watchedPartitions(f, worker))
		worker.API.Take()
	}
	f.Push(versions(3, apps...))
	waitVersion(f.Env, 3, apps...)
	var writes int
	for i, worker := range workers {
		worker.Idle()
		rendered := worker.Metric(renders) - before[i]
		t.Logf("worker %d rendered %v of %d apps and watches %d of %d partitions", i, rendered, len(apps), watched[i](), queue.Partitions)
		assert.InDelta(t, len(apps)/3, rendered, 2)
		assert.InDelta(t, queue.Partitions/3, watched[i](), 1)
		writes += len(harness.Writes(worker.API.Take(), "/configmaps"))
	}
	assert.Equal(t, len(apps), writes, "each object is written once")
	assert.Zero(t, receiver.Metric(renders))
	assert.Empty(t, harness.Writes(receiver.API.Take(), f.Namespace+"/configmaps"))

	require.Zero(t, workers[0].Stop())
	assert.NotContains(t, f.members(), f.tokens[workers[0]], "a replica that stops gives its lease up")
	last := f.Push(versions(4, apps...))
	waitVersion(f.Env, 4, apps...)
	f.waitBalanced(2)
	assert.Len(t, f.WaitSynced(apps[0], last).Status.History, 4, "changing hands syncs nothing")
	requireReplicatedAndBounded(f)
}

var partitionList = regexp.MustCompile(`partition in \(([\d,]+)\)`)

// watchedPartitions makes a worker open its watches again, and tells how many partitions that of ConfigMaps selects.
func watchedPartitions(f *fleet, worker *harness.Hookd) func() int {
	var count atomic.Int32
	worker.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		query := r.URL.Query()
		if match := partitionList.FindStringSubmatch(query.Get("labelSelector")); match != nil && query.Has("watch") && strings.HasSuffix(r.URL.Path, "/configmaps") {
			count.Store(int32(strings.Count(match[1], ",") + 1))
		}
		pass.ServeHTTP(w, r)
	})
	worker.API.DropConnections()
	f.Eventually(func() error { return harness.Expect(count.Load() > 0, "no watch has been opened") })
	return func() int { return int(count.Load()) }
}

func requireReplicatedAndBounded(f *fleet) {
	f.Eventually(func() error {
		streams, err := cluster.Streams(f.T.Context())
		if err != nil {
			return err
		}
		var own int
		for _, stream := range streams {
			if config := stream.Config; strings.Contains(config.Name, f.Control) {
				require.Equal(f.T, 3, config.Replicas, config.Name)
				require.Positive(f.T, config.MaxBytes, config.Name)
				require.Positive(f.T, config.MaxAge, config.Name)
				own++
			}
		}
		return harness.Expect(own == 3, "%d streams answer", own)
	})
}

func deadReplicasAreReplaced(t *testing.T) {
	f := newFleet(t)
	_, killed, frozen := f.join(), f.join(), f.join()
	f.waitBalanced(3)
	apps := []string{f.appOn(killed, "killed"), f.appOn(frozen, "frozen")}
	deploy(f.Env, apps...)

	// It freezes in the middle of a sync, which goes on to create an object when it wakes.
	var caught atomic.Bool
	frozen.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") && strings.HasSuffix(r.URL.Path, "/configmaps/"+apps[1]) && !caught.Load() {
			// Frozen between the headers and the body, it would leave this request waiting for ever.
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			r.Body = io.NopCloser(bytes.NewReader(body))
			frozen.Signal(syscall.SIGSTOP)
			defer caught.Store(true)
		}
		pass.ServeHTTP(w, r)
	})
	files := versions(2, apps...)
	files[apps[1]+"/stale.yaml"] = harness.Annotated(harness.Versioned("stale", "2"), "sync-wave", "1")
	f.Push(files)
	f.Eventually(func() error { return harness.Expect(caught.Load(), "the sync has not begun") })
	killed.Kill()
	died := time.Now()

	files = versions(3, apps...)
	files[apps[1]+"/stale.yaml"] = harness.Gone
	commit := f.Push(files)
	waitVersion(f.Env, 3, apps...)
	t.Logf("the apps deployed again after %s", time.Since(died))
	assert.Less(t, time.Since(died), takeoverWithin)

	f.WaitSynced(apps[1], commit)
	frozen.API.Take()
	frozen.Signal(syscall.SIGCONT)
	f.waitBalanced(2)
	frozen.Idle()
	assert.Empty(t, harness.Writes(frozen.API.Take(), "/configmaps"), "a resumed replica does not finish its old sync")
	assert.Nil(t, f.Get(harness.ConfigMaps, "stale"))
	f.Push(versions(4, apps...))
	waitVersion(f.Env, 4, apps...)
}

func appsCooperateAcrossReplicas(t *testing.T) {
	f := newFleet(t)
	first, second := f.join(), f.join()
	f.waitBalanced(2)
	a, b := f.appOn(first, "a"), f.appOn(second, "b")
	traveller := harness.Versioned("traveller", "1")
	f.Commit(f.Repo, harness.Files{a + "/traveller.yaml": traveller})
	deploy(f.Env, a, b)
	uid := f.WaitExists(harness.ConfigMaps, "traveller").GetUID()
	waitOwner := func(app string) {
		t.Helper()
		f.WaitValue(harness.ConfigMaps, "traveller", `.metadata.annotations.argocd\.argoproj\.io/tracking-id`, app+":/ConfigMap:"+f.Namespace+"/traveller")
		f.WaitSynced(a, "")
		f.WaitSynced(b, "")
		require.Equal(t, uid, f.Get(harness.ConfigMaps, "traveller").GetUID())
	}

	f.Push(harness.Files{a + "/traveller.yaml": harness.Gone, b + "/traveller.yaml": traveller})
	waitOwner(b)

	// The receiver fails to render, so nobody knows whether it wants the object.
	f.Push(harness.Files{b + "/traveller.yaml": harness.Gone, a + "/traveller.yaml": traveller, a + "/broken.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: ["})
	f.WaitCondition(a, "ComparisonError", "broken.yaml")
	f.WaitCondition(b, "PruneHeldWarning", a)
	f.Refresh(b)
	require.Equal(t, uid, f.WaitExists(harness.ConfigMaps, "traveller").GetUID())
	f.Push(harness.Files{a + "/broken.yaml": harness.Gone})
	waitOwner(a)

	f.Push(harness.Files{a + "/traveller.yaml": harness.Gone})
	f.WaitGone(harness.ConfigMaps, "traveller")

	f.PatchApp(b, "metadata: {annotations: {hookd.io/depends-on: "+a+"}}")
	f.Refresh(b)
	files := versions(2, a, b)
	files[a+"/web.yaml"] = harness.Deployment("web", "web:1")
	f.Push(files)
	f.WaitCondition(b, "SyncHeldWarning", a)
	f.WaitExists(harness.Deployments, "web")
	f.Refresh(b)
	waitVersion(f.Env, 1, b)
	f.ReadyDeployment("web")
	waitVersion(f.Env, 2, b)
}

func TestOfTwoEmbeddedProcessesOneStandsBy(t *testing.T) {
	e := harness.New(t)
	deploy(e, "web")
	standby := e.NewHookd()
	standby.Launch()
	e.Eventually(func() error {
		_, err := webhooktest.Send(t.Context(), standby.URL+"/api/webhook", harness.Secret, webhooktest.Push{RepoURL: e.Repo.URL()})
		return harness.Expect(err != nil && strings.Contains(err.Error(), "stands by"), "its webhook gives %v", err)
	})
	e.Push(versions(2, "web"))
	waitVersion(e, 2, "web")
	e.Refresh("web")
	standby.Idle()
	requests := standby.API.Take()
	assert.Empty(t, harness.Writes(requests, "/configmaps"))
	assert.Empty(t, harness.Writes(requests, "/applications"))

	e.Hookd.Kill()
	e.Commit(e.Repo, versions(3, "web"))
	waitVersion(e, 3, "web")
	e.Hookd = standby
	e.Push(versions(4, "web"))
	waitVersion(e, 4, "web")
}
