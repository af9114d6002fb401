package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
)

// Patches for AppManifest and CreateApp.
const (
	Automated = "spec: {syncPolicy: {automated: {}}}"
	Pruning   = "spec: {syncPolicy: {automated: {prune: true}}}"
	Healing   = "spec: {syncPolicy: {automated: {selfHeal: true}}}"
	NoRetry   = "spec: {syncPolicy: {retry: {limit: 0}}}"
	Cascading = "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}"
)

// AppManifest returns an Application that deploys the folder of its own name in Repo, with YAML merge patches applied.
func (e *Env) AppManifest(name string, patches ...string) string {
	e.T.Helper()
	return Patched(e.T, fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  project: default
  source: {repoURL: %[3]q, targetRevision: main, path: %[1]s}
  destination: {server: "https://kubernetes.default.svc", namespace: %[4]s}
`, name, e.Control, e.Repo.URL(), e.Namespace), patches...)
}

// CreateApp creates the Application that AppManifest describes.
func (e *Env) CreateApp(name string, patches ...string) {
	e.T.Helper()
	e.In(e.Control).Create(Applications, e.AppManifest(name, patches...))
}

// SetManifest returns a set with an automated app for each folder under the one of its own name.
func (e *Env) SetManifest(name string, patches ...string) string {
	e.T.Helper()
	return Patched(e.T, fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  goTemplate: true
  generators: [{git: {repoURL: %[3]q, revision: main, directories: [{path: %[1]s/*}]}}]
  template:
    metadata: {name: '{{.path.basename}}'}
    spec:
      project: default
      source: {repoURL: %[3]q, targetRevision: main, path: '{{.path.path}}'}
      destination: {name: in-cluster, namespace: %[4]s}
      syncPolicy: {automated: {prune: true}}
`, name, e.Control, e.Repo.URL(), e.Namespace), patches...)
}

// CreateSet creates the ApplicationSet that SetManifest describes.
func (e *Env) CreateSet(name string, patches ...string) {
	e.T.Helper()
	e.In(e.Control).Create(ApplicationSets, e.SetManifest(name, patches...))
}

// Launch commits files and creates an automated app, without waiting. It returns the commit.
func (e *Env) Launch(name string, files Files, patches ...string) string {
	e.T.Helper()
	commit := e.Commit(e.Repo, files).After
	e.CreateApp(name, append([]string{Automated}, patches...)...)
	return commit
}

// Deploy is Launch, and waits until the app has synced the commit.
func (e *Env) Deploy(name string, files Files, patches ...string) string {
	e.T.Helper()
	commit := e.Launch(name, files, patches...)
	e.WaitSynced(name, commit)
	return commit
}

// PatchApp edits an Application.
func (e *Env) PatchApp(name, patch string) {
	e.T.Helper()
	e.In(e.Control).Patch(Applications, name, patch)
}

// App returns an Application, which is empty if there is none.
func (e *Env) App(name string) *v1alpha1.Application {
	e.T.Helper()
	app := &v1alpha1.Application{}
	if object := e.In(e.Control).Get(Applications, name); object != nil {
		require.NoError(e.T, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, app))
	}
	return app
}

// WaitApp waits until an Application is as described, and returns it.
func (e *Env) WaitApp(name, description string, is func(*v1alpha1.Application) bool) (app *v1alpha1.Application) {
	e.T.Helper()
	e.Eventually(func() error {
		app = e.App(name)
		return Expect(is(app), "application %s is not %s", name, description)
	})
	return app
}

// WaitSynced waits until an app is Synced, with no operation under way, at a commit; "" stands for any.
func (e *Env) WaitSynced(name, commit string) *v1alpha1.Application {
	e.T.Helper()
	return e.WaitStatus(name, v1alpha1.SyncStatusSynced, commit)
}

// WaitStatus is WaitSynced for any sync status.
func (e *Env) WaitStatus(name string, want v1alpha1.SyncStatusCode, commit string) *v1alpha1.Application {
	e.T.Helper()
	return e.WaitApp(name, fmt.Sprintf("%s at %q", want, commit), func(app *v1alpha1.Application) bool {
		sync, state := app.Status.Sync, app.Status.OperationState
		return sync.Status == want && (commit == "" || sync.Revision == commit || slices.Contains(sync.Revisions, commit)) &&
			app.Operation == nil && (state == nil || state.FinishedAt != nil)
	})
}

// WaitHealth waits until an app has a health.
func (e *Env) WaitHealth(name string, want v1alpha1.HealthStatusCode) {
	e.T.Helper()
	e.WaitApp(name, string(want), func(app *v1alpha1.Application) bool { return app.Status.Health.Status == want })
}

// WaitEvent waits for an event in the control namespace that contains some text.
func (e *Env) WaitEvent(text string) {
	e.T.Helper()
	e.Eventually(func() error {
		events := fmt.Sprint(e.In(e.Control).List(Events, ""))
		return Expect(strings.Contains(events, text), "no event says %q", text)
	})
}

// WaitPhase waits until an app's operation is in a phase, with a message that contains some text, and returns it.
func (e *Env) WaitPhase(name string, phase v1alpha1.OperationPhase, message string) *v1alpha1.OperationState {
	e.T.Helper()
	return e.WaitApp(name, fmt.Sprintf("in phase %s with %q", phase, message), func(app *v1alpha1.Application) bool {
		state := app.Status.OperationState
		return state != nil && state.Phase == phase && strings.Contains(state.Message, message)
	}).Status.OperationState
}

// WaitCondition waits for a condition whose message contains some text, and returns that message.
func (e *Env) WaitCondition(name string, kind v1alpha1.ConditionType, text string) (message string) {
	e.T.Helper()
	e.WaitApp(name, fmt.Sprintf("showing %s with %q", kind, text), func(app *v1alpha1.Application) bool {
		return slices.ContainsFunc(app.Status.Conditions, func(c v1alpha1.ApplicationCondition) bool {
			message = c.Message
			return c.Type == kind && strings.Contains(c.Message, text)
		})
	})
	return message
}

// Sync requests an operation, given as the YAML of operation.sync, and returns its state once it has ended.
func (e *Env) Sync(name, sync string) *v1alpha1.OperationState {
	e.T.Helper()
	e.PatchApp(name, "operation: {initiatedBy: {username: tester}, sync: "+sync+"}")
	return e.WaitApp(name, "done with its operation", func(app *v1alpha1.Application) bool { return app.Operation == nil }).Status.OperationState
}

// Refresh has hookd fetch and look at an app, and waits until it has. It shows that something will not happen.
func (e *Env) Refresh(name string) *v1alpha1.Application {
	e.T.Helper()
	return e.refresh(name, "normal")
}

// HardRefresh is Refresh with nothing taken from a cache.
func (e *Env) HardRefresh(name string) *v1alpha1.Application {
	e.T.Helper()
	return e.refresh(name, "hard")
}

func (e *Env) refresh(name, kind string) *v1alpha1.Application {
	e.T.Helper()
	const annotation = "argocd.argoproj.io/refresh"
	e.PatchApp(name, "metadata: {annotations: {"+annotation+": "+kind+"}}")
	return e.WaitApp(name, "refreshed", func(app *v1alpha1.Application) bool { return app.Annotations[annotation] == "" })
}

func (e *Env) describeFailure() {
	if !e.T.Failed() {
		return
	}
	// The test's own context has ended by now.
	list, err := e.In(e.Control).API(Applications).List(context.Background(), metav1.ListOptions{Limit: 5})
	if err != nil {
		return
	}
	for _, app := range list.Items {
		app.SetManagedFields(nil)
		text, _ := yaml.Marshal(app.Object)
		e.T.Logf("%.5000s", text)
	}
}
