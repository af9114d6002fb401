package operations_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

// tripwire stops hookd at one of its writes: that write gets no answer, and no later one gets through.
type tripwire struct {
	// after lets the write take effect.
	after bool

	mu      sync.Mutex
	left    int
	tripped bool
}

func (w *tripwire) intercept(response http.ResponseWriter, r *http.Request, pass http.Handler) {
	if !harness.IsWrite(r) || strings.HasSuffix(r.URL.Path, "/events") || !w.stops(r, pass) {
		pass.ServeHTTP(response, r)
		return
	}
	<-r.Context().Done()
}

func (w *tripwire) stops(r *http.Request, pass http.Handler) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.left--; w.left == 0 {
		if w.tripped = true; w.after {
			pass.ServeHTTP(httptest.NewRecorder(), r)
		}
	}
	return w.tripped
}

// check reports whether the wire has tripped. If it has not and disarm is set, it never will.
func (w *tripwire) check(disarm bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if disarm {
		w.left = 0
	}
	return w.tripped
}

// crashShape is an app whose every version makes the same objects, each of which must be created exactly once.
type crashShape struct {
	manifests func(app, version string) []string
	creates   func(app, version string) []string
}

var hooksAndWaves = crashShape{
	manifests: func(app, version string) []string {
		return []string{
			withSpec(quickJob(app+"-pre", "pre:1", "hook", "PreSync"), "ttlSecondsAfterFinished: 0"),
			config(app+"-"+version, version),
			quickJob(app+"-forced", "forced:1", "sync-wave", "1", "sync-options", "Replace=true,Force=true"),
			config(app+"-post", "", "hook", "PostSync"),
			nameless(config(app+"-last-", "", "hook", "PostSync", "sync-wave", "1", "hook-delete-policy", "HookSucceeded")),
		}
	},
	creates: func(app, version string) []string {
		return []string{app + "-pre", app + "-" + version, app + "-forced", app + "-post", app + "-last-postsync"}
	},
}

// hookLast has a cluster that matches git before its only hook has run.
var hookLast = crashShape{
	manifests: func(app, version string) []string {
		return []string{config(app+"-"+version, version), config(app+"-post", "", "hook", "PostSync")}
	},
	creates: func(app, version string) []string { return []string{app + "-" + version, app + "-post"} },
}

// The cluster is in the same state after one write as before the next, so by default each kind of sync takes one side.
func TestASyncSurvivesACrashAtEveryWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		shape               crashShape
		update, after, slow bool
	}{
		"before each write of a first sync":     {shape: hooksAndWaves},
		"after each write of an update":         {shape: hooksAndWaves, update: true, after: true},
		"after each write when a hook is last":  {shape: hookLast, after: true},
		"after each write of a first sync":      {shape: hooksAndWaves, after: true, slow: true},
		"before each write of an update":        {shape: hooksAndWaves, update: true, slow: true},
		"before each write when a hook is last": {shape: hookLast, update: true, slow: true},
	} {
		if c.slow && !*everyCrash {
			continue
		}
		t.Run(name, func(t *testing.T) {
			run := crashRun{Env: harness.New(t), shape: c.shape, update: c.update}
			run.created = startJournal(run.Env)
			if c.update {
				run.sync(0, &tripwire{})
			}
			write := 1
			for run.sync(write, &tripwire{left: write, after: c.after}) {
				write++
			}
			require.Greater(t, write, len(c.shape.creates("", "")))
		})
	}
}

type crashRun struct {
	*harness.Env
	shape   crashShape
	update  bool
	created *journal
}

// sync deploys one version, with a crash if the wire trips, and reports whether it did.
func (c crashRun) sync(n int, wire *tripwire) (crashed bool) {
	app, version := fmt.Sprint("app", n), fmt.Sprint("v", n)
	if c.update {
		app = "app0"
	}
	c.Hookd.API.Intercept(wire.intercept)
	commit := c.Push(only(app, c.shape.manifests(app, version)...))
	if !c.update || n == 0 {
		c.CreateApp(app, harness.Automated, harness.NoRetry)
	}
	c.Eventually(func() error {
		return harness.Expect(wire.check(false) || c.isOver(app, commit), "the sync has neither ended nor reached write %d", n)
	})
	if crashed = wire.check(true); crashed {
		c.Hookd.Kill()
		c.Hookd.API.Intercept(nil)
		c.Hookd.Start()
		c.Eventually(func() error {
			return harness.Expect(c.isOver(app, commit), "the sync has not ended after a crash at write %d", n)
		})
	}
	c.Refresh(app)
	require.Equal(c.T, c.shape.creates(app, version), c.created.take(), "after a crash at write %d", n)
	if !c.update {
		// Every app that stays would slow the later restarts down.
		c.In(c.Control).Delete(harness.Applications, app)
	}
	return crashed
}

// isOver reports whether a commit is deployed and its hooks are cleared away.
func (c crashRun) isOver(app, commit string) bool {
	if !isDeployed(c.App(app), commit) || c.Get(harness.Jobs, app+"-pre") != nil {
		return false
	}
	for _, object := range c.List(harness.ConfigMaps, "") {
		if len(object.GetFinalizers()) > 0 || strings.Contains(object.GetName(), "-last-") {
			return false
		}
	}
	return true
}

func TestAHookThatStartedJustBeforeACrashIsLeftToFinish(t *testing.T) {
	e := harness.New(t)
	wire := &tripwire{left: 2, after: true} // the claim, and then the Job
	e.Hookd.API.Intercept(wire.intercept)
	e.Launch("web", only("web", job("migrate", "migrate:1", "hook", "PreSync")))
	e.WaitExists(harness.Jobs, "migrate")
	e.Hookd.Kill()
	e.Hookd.API.Intercept(nil)
	commit := e.Commit(e.Repo, only("web", config("a", "1"))).After
	e.Hookd.Start()

	e.WaitPhase("web", v1alpha1.OperationRunning, "superseded by a newer change; waiting for completion of hook")
	e.FinishJob("migrate", true)
	waitDeployed(e, "web", commit)
}

func TestAForcedJobThatExpiresDuringACrashDoesNotRunAgain(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	wire := &tripwire{left: 2, after: true} // the claim, and then the Job
	e.Hookd.API.Intercept(wire.intercept)
	e.Launch("web", only("web",
		withSpec(quickJob("report", "report:1", "sync-options", "Replace=true,Force=true"), "ttlSecondsAfterFinished: 0"),
		config("later", "1", "sync-wave", "1")))
	e.Eventually(func() error {
		tripped, job := wire.check(false), e.Get(harness.Jobs, "report")
		return harness.Expect(tripped && (job == nil || job.GetDeletionTimestamp() != nil), "the Job has not expired")
	})
	e.Hookd.Kill()
	e.Hookd.API.Intercept(nil)
	e.Hookd.Start()

	e.WaitPhase("web", succeeded, "")
	e.WaitGone(harness.Jobs, "report")
	require.Equal(t, []string{"report", "later"}, created.take())
}

func TestAForcedJobThatFailsAndExpiresDuringACrashStopsLaterWaves(t *testing.T) {
	e := harness.New(t)
	e.Launch("web", only("web",
		withSpec(job("report", "report:1", "sync-options", "Replace=true,Force=true"), "ttlSecondsAfterFinished: 0"),
		config("later", "1", "sync-wave", "1")), harness.NoRetry)
	e.WaitPhase("web", v1alpha1.OperationRunning, "waiting for healthy state")
	e.Hookd.Kill()
	e.FinishJob("report", false)
	e.Eventually(func() error {
		return harness.Expect(e.Value(harness.Jobs, "report", ".metadata.deletionTimestamp") != "", "the Job is not being held")
	})
	e.Hookd.Start()

	e.WaitPhase("web", v1alpha1.OperationFailed, "is degraded")
	e.WaitGone(harness.Jobs, "report")
	require.Nil(t, e.Get(harness.ConfigMaps, "later"))
}

func TestWatchesThatStartAgainDuringASyncDoNotRepeatIt(t *testing.T) {
	e := harness.New(t)
	created := startJournal(e)
	version := func(value string) harness.Files {
		return only("web", config("hook", "", "hook", "PreSync"), config("a", value))
	}
	e.Deploy("other", only("other", config("other", "1")))
	e.Deploy("web", version("1"))
	created.take()

	// The new connection lists the objects before the sync's last write, and its watch never shows that.
	var writing, relisted atomic.Bool
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch query := r.URL.Query(); {
		case harness.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/configmaps/a"):
			for writing.Store(true); !relisted.Load() && r.Context().Err() == nil; {
				time.Sleep(10 * time.Millisecond)
			}
		case writing.Load() && query.Has("watch") && r.URL.Path == "/api/v1/configmaps":
			relisted.Store(true)
			<-r.Context().Done()
		}
		pass.ServeHTTP(w, r)
	})
	commit := e.Push(version("2"))
	e.Eventually(func() error { return harness.Expect(writing.Load(), "the sync has not come to its last write") })
	e.In(e.Control).Create(harness.ConfigMaps, `{apiVersion: v1, kind: ConfigMap,
		metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}, data: {application.instanceLabelKey: example.com/app}}`)

	e.WaitApp("web", "recorded", func(app *v1alpha1.Application) bool { return slices.Contains(revisions(app), commit) })
	e.Refresh("web")
	e.Hookd.API.Intercept(nil)
	e.Hookd.API.DropConnections()
	require.Len(t, waitDeployed(e, "web", commit).Status.History, 2)
	require.Equal(t, []string{"hook"}, created.take())
	require.NotContains(t, e.Hookd.Log(), `"result":"failed"`)
}
