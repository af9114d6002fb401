package operations_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAnAppThatIsPushedToFasterThanItsHookRunsStillDeploys(t *testing.T) {
	e := harness.New(t)
	version := func(n int) harness.Files {
		return harness.Files{
			"web/hook.yaml": harness.Annotated(harness.Job("migrate", fmt.Sprintf("migrate:%d", n)), "hook", "PreSync"),
			"web/a.yaml":    harness.Versioned("a", fmt.Sprint(n)),
		}
	}
	e.Commit(e.Repo, version(1))
	e.CreateApp("web", harness.Automated)
	for n := 1; n <= 2; n++ {
		e.WaitValue(harness.Jobs, "migrate", ".spec.template.spec.containers[0].image", fmt.Sprintf("migrate:%d", n))
		next := e.Push(version(n + 1))
		e.WaitApp("web", "compared with the next push", func(app *v1alpha1.Application) bool { return app.Status.Sync.Revision == next })
		e.FinishJob("migrate", true)
	}
	e.WaitVersion("a", "2")
}

func TestARevertIsDeployedAlthoughTheSyncBeforeItWasNeverRecorded(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/applications/") {
			http.Error(w, "down", http.StatusInternalServerError)
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	e.WaitVersion("a", "2")
	e.Hookd.Kill()

	e.Commit(e.Repo, harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	e.Hookd.API.Intercept(nil)
	e.Hookd.Start()
	e.WaitVersion("a", "1")
}

func TestAPruneThatWasAskedForOutlastsLaterOperations(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1"), "web/old.yaml": harness.Versioned("old", "1")})
	e.Create(harness.Deployments, harness.Deployment("user", "web:1")+"        envFrom: [{configMapRef: {name: old}}]\n")
	e.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, e.Push(harness.Files{"web/old.yaml": harness.Gone}))
	e.Sync("web", "{prune: true}")
	e.Sync("web", "{dryRun: true}")
	assert.NotNil(t, e.Get(harness.ConfigMaps, "old"))

	e.Delete(harness.Deployments, "user")
	e.WaitGone(harness.ConfigMaps, "old")

	state := e.Sync("web", `{manifests: ["kind: &a x"]}`)
	assert.Contains(t, state.Message, "operation.sync.manifests[0] is not JSON")
}

func TestASyncThatGitHasOvertakenTakesNothingOver(t *testing.T) {
	e := harness.New(t)
	hook := func(n int) string {
		return harness.Annotated(harness.Job("migrate", fmt.Sprintf("migrate:%d", n)), "hook", "PreSync")
	}
	awaitHook := func(n int) {
		e.WaitValue(harness.Jobs, "migrate", ".spec.template.spec.containers[0].image", fmt.Sprintf("migrate:%d", n))
	}
	awaitCompared := func(app, commit string) {
		e.WaitApp(app, "compared with the push", func(app *v1alpha1.Application) bool { return app.Status.Sync.Revision == commit })
	}
	e.Deploy("other", harness.Files{"other/b.yaml": harness.Versioned("b", "1"), "web/hook.yaml": hook(1), "web/a.yaml": harness.Versioned("a", "1")})
	e.CreateApp("web", harness.Automated)
	awaitHook(1)
	awaitCompared("web", e.Push(harness.Files{"web/hook.yaml": hook(2), "web/moving.yaml": harness.Versioned("moving", "old")}))
	e.FinishJob("migrate", true)
	awaitHook(2)

	e.WaitSynced("other", e.Push(harness.Files{"web/moving.yaml": harness.Gone, "other/moving.yaml": harness.Versioned("moving", "new")}))
	awaitCompared("other", e.Push(harness.Files{"other/moving.yaml": harness.Gone}))
	e.FinishJob("migrate", true)
	e.WaitExists(harness.ConfigMaps, "a")
	e.Hookd.Idle()
	assert.Equal(t, "new", e.Version("moving"))
}
