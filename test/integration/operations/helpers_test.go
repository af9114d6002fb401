package operations_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const (
	running   = v1alpha1.OperationRunning
	succeeded = v1alpha1.OperationSucceeded
	failed    = v1alpha1.OperationFailed
	outOfSync = v1alpha1.SyncStatusOutOfSync
	syncHeld  = v1alpha1.ConditionType("SyncHeldWarning")
)

const brokenManifest = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: [\n"

// config returns a ConfigMap with one value. As a hook it succeeds at once.
func config(name, value string, annotations ...string) string {
	return harness.Annotated(harness.Versioned(name, value), annotations...)
}

// job returns a Job that runs until the test ends it.
func job(name, image string, annotations ...string) string {
	return harness.Annotated(harness.Job(name, image), annotations...)
}

// quickJob returns a Job that completes by itself, as it needs no Pod.
func quickJob(name, image string, annotations ...string) string {
	return withSpec(job(name, image, annotations...), "completions: 0")
}

func withSpec(manifest, field string) string {
	return strings.Replace(manifest, "\nspec:\n", "\nspec:\n  "+field+"\n", 1)
}

// nameless turns a manifest's name into its generateName.
func nameless(manifest string) string {
	return strings.Replace(manifest, "\n  name: ", "\n  generateName: ", 1)
}

// service returns a Service, which the API server rejects if the port is above 65535.
func service(name string, port int) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata:\n  name: %s\nspec:\n  clusterIP: None\n  ports: [{port: %d}]\n", name, port)
}

// only returns the files of an app that has the given manifests and no others.
func only(app string, manifests ...string) harness.Files {
	return harness.Files{app + "/all.yaml": harness.Documents(manifests...)}
}

func edit(e *harness.Env, name, value string) {
	e.Patch(harness.ConfigMaps, name, fmt.Sprintf("data: {v: %q}", value))
}

func annotate(e *harness.Env, app, annotations string) {
	e.PatchApp(app, "metadata: {annotations: {"+annotations+"}}")
}

func waitDeployed(e *harness.Env, app, commit string) *v1alpha1.Application {
	e.T.Helper()
	return e.WaitApp(app, "deployed at "+commit, func(app *v1alpha1.Application) bool { return isDeployed(app, commit) })
}

func isDeployed(app *v1alpha1.Application, commit string) bool {
	history := revisions(app)
	return len(history) > 0 && history[len(history)-1] == commit && app.Status.OperationState.Phase == succeeded
}

func revisions(app *v1alpha1.Application) (all []string) {
	for _, entry := range app.Status.History {
		all = append(all, entry.Revision)
	}
	return all
}

// settled returns an app once hookd has looked at it twice, so that whatever the first look began shows.
func settled(e *harness.Env, app string) *v1alpha1.Application {
	e.Refresh(app)
	return e.Refresh(app)
}

func refuse(w http.ResponseWriter, code int) { http.Error(w, http.StatusText(code), code) }

// assertGaps checks that each of some moments came no sooner than a delay after the one before.
func assertGaps(e *harness.Env, moments []time.Time, delays ...time.Duration) {
	e.T.Helper()
	if assert.Len(e.T, moments, len(delays)+1) {
		for i, delay := range delays {
			assert.GreaterOrEqual(e.T, moments[i+1].Sub(moments[i]), delay)
		}
	}
}
