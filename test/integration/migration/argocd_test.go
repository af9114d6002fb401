// Package migration tests moving between Argo CD and hookd. It starts from what Argo CD leaves: objects written by
// kubectl's own code under Argo CD's field managers, and its status.
package migration

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	adopted       = "hookd.io/adopted"
	skipReconcile = "argocd.argoproj.io/skip-reconcile"
	instanceLabel = "app.kubernetes.io/instance"
)

// The ways in which Argo CD writes an object. A create, as under Replace=true, goes by the name of the program.
var (
	clientSide = []string{"apply", "--field-manager=argocd-controller", "--validate=false"}
	serverSide = []string{"apply", "--server-side", "--force-conflicts", "--field-manager=argocd-controller", "--validate=false"}
	replacing  = []string{"create", "--field-manager=argocd-application-controller", "--validate=false"}
)

// world is a namespace in which Argo CD has been at work, and hookd has yet to start.
type world struct{ *harness.Env }

func newWorld(t *testing.T) world {
	t.Parallel()
	return world{harness.Prepare(t, nil)}
}

// deployment is one app as Argo CD has deployed it.
type deployment struct {
	name      string
	manifests []string
	patches   []string
	// write is clientSide unless it is set.
	write   []string
	byLabel bool
	// failure, if set, is the message of the last operation, which wrote nothing.
	failure string
}

func (d deployment) files() harness.Files {
	return harness.Files{d.name + "/all.yaml": strings.Join(d.manifests, "\n---\n")}
}

// deploy commits the apps' manifests and does to the cluster what Argo CD's sync of that commit does.
func (w world) deploy(apps ...deployment) (commit string) {
	w.T.Helper()
	for _, d := range apps {
		commit = w.Commit(w.Repo, d.files()).After
	}
	for _, d := range apps {
		if w.App(d.name).Name == "" {
			w.CreateApp(d.name, append([]string{harness.Automated}, d.patches...)...)
		}
		w.record(d, commit, w.write(d))
	}
	return commit
}

// write applies an app's objects, and returns its status.resources.
func (w world) write(d deployment) (resources []map[string]any) {
	var documents []string
	for _, manifest := range d.manifests {
		object := &unstructured.Unstructured{}
		require.NoError(w.T, yaml.Unmarshal([]byte(manifest), object))
		if object.GetNamespace() == "" {
			object.SetNamespace(w.Namespace)
		}
		gvk := object.GroupVersionKind()
		mark, value := []string{"metadata", "annotations", "argocd.argoproj.io/tracking-id"},
			fmt.Sprintf("%s:%s/%s:%s/%s", d.name, gvk.Group, gvk.Kind, object.GetNamespace(), object.GetName())
		if d.byLabel {
			mark, value = []string{"metadata", "labels", instanceLabel}, d.name
		}
		require.NoError(w.T, unstructured.SetNestedField(object.Object, value, mark...))
		documents = append(documents, encode(w.T, object.Object))
		resource := map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind, "namespace": object.GetNamespace(), "name": object.GetName()}
		if object.GetAnnotations()["argocd.argoproj.io/hook"] != "" {
			resource["hook"], resource["requiresPruning"] = true, true
		} else if resource["status"] = "Synced"; d.failure != "" {
			resource["status"] = "OutOfSync"
		}
		resources = append(resources, resource)
	}
	if d.write == nil {
		d.write = clientSide
	}
	if d.failure == "" {
		_, err := w.Plane.RunKubectl(w.T.Context(), []byte(strings.Join(documents, "\n")), slices.Concat(d.write, []string{"-f", "-"})...)
		require.NoError(w.T, err)
	}
	return resources
}

// record writes the status of an automated sync.
func (w world) record(d deployment, commit string, resources []map[string]any) {
	app := w.App(d.name)
	source, phase, message, sync := encode(w.T, app.Spec.Source), "Succeeded", "successfully synced (all tasks run)", "Synced"
	if d.failure != "" {
		phase, message, sync = "Failed", d.failure, "OutOfSync"
	}
	w.PatchApp(d.name, fmt.Sprintf(`status:
  controllerNamespace: %[1]s
  sourceType: Directory
  resourceHealthSource: appTree
  reconciledAt: "2024-05-01T10:00:09Z"
  health: {status: Healthy, lastTransitionTime: "2024-05-01T10:00:09Z"}
  sync: {status: %[2]s, revision: %[3]q, comparedTo: {source: %[4]s, destination: %[5]s}}
  resources: %[6]s
  history:
  - {id: 7, revision: %[3]q, source: %[4]s, deployStartedAt: "2024-05-01T10:00:00Z", deployedAt: "2024-05-01T10:00:05Z", initiatedBy: {automated: true}}
  operationState:
    phase: %[7]s
    message: %[8]q
    startedAt: "2024-05-01T10:00:00Z"
    finishedAt: "2024-05-01T10:00:05Z"
    operation: {info: null, initiatedBy: {automated: true}, retry: {limit: 5}, sync: {revision: %[3]q, source: %[4]s}}
    syncResult: {revision: %[3]q, source: %[4]s}
`, w.Control, sync, commit, source, encode(w.T, app.Spec.Destination), encode(w.T, resources), phase, message))
}

func encode(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// stillArgoCDs reports whether an app's last operation is the one that record wrote.
func stillArgoCDs(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return state != nil && state.StartedAt.Year() == 2024 && len(app.Status.History) == 1
}

// startArgoCD creates the application controller's workload as the Helm chart does, under a name of the user's.
func (w world) startArgoCD() {
	w.In(w.Control).Create(harness.StatefulSets, `
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: gitops
  labels: &labels {app.kubernetes.io/name: cd-engine, app.kubernetes.io/component: engine}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      containers: [{name: engine, image: argocd, args: [/usr/local/bin/argocd-application-controller]}]`)
}

// run runs a hookd command on the control namespace.
func (w world) run(api *harness.Proxy, args ...string) (output string, succeeded bool) {
	cmd := exec.CommandContext(w.T.Context(), harness.Binary(), append(args, "--kubeconfig", api.Kubeconfig, "-n", w.Control)...)
	cmd.Env = append(cmd.Environ(), "XDG_CACHE_HOME="+w.T.TempDir())
	if w.Hookd != nil {
		cmd.Env = append(cmd.Env, "HOOKD_SERVER="+w.Hookd.URL)
	}
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// identity is what a move must leave as it was: each object's UID and spec.
func (w world) identity(resources ...harness.Resource) map[string]string {
	found := map[string]string{}
	for _, resource := range resources {
		for _, object := range w.List(resource, "") {
			found[resource.Resource+"/"+object.GetName()] = encode(w.T, []any{object.GetUID(), object.Object["spec"]})
		}
	}
	return found
}

func (w world) waitMarked(r harness.Resource, name string) {
	w.T.Helper()
	w.WaitValue(r, name, `.metadata.labels.hookd\.io/installation`, w.Control)
}

// set returns an ApplicationSet that generates one automated app.
func (w world) set(name, app, moreSpec string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %s, namespace: %s}
spec:
  generators: [{list: {elements: [{app: %s}]}}]
  template:
    metadata: {name: "{{app}}"}
    spec:
      project: default
      source: {repoURL: %q, targetRevision: main, path: "{{app}}"}
      destination: {server: "https://kubernetes.default.svc", namespace: %s}
      syncPolicy: {automated: {}}
  %s
`, name, w.Control, app, w.Repo.URL(), w.Namespace, moreSpec)
}

// generatedBy is the patch that makes an app as Argo CD's ApplicationSet controller creates it.
func (w world) generatedBy(set string) string {
	return fmt.Sprintf(`metadata:
  finalizers: [resources-finalizer.argocd.argoproj.io]
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: %s, uid: %s, controller: true, blockOwnerDeletion: true}]`,
		set, w.In(w.Control).Get(harness.ApplicationSets, set).GetUID())
}
