// Package objects_test covers what happens to single objects: options, drift, ownership, pruning and deletion.
package objects_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	synced    = v1alpha1.SyncStatusSynced
	outOfSync = v1alpha1.SyncStatusOutOfSync
	pruneHeld = "PruneHeldWarning"
	// revision is set once the Deployment controller has made a ReplicaSet.
	revision = `.metadata.annotations.deployment\.kubernetes\.io/revision`
	// container is the JSON pointer, and containerPath the JSONPath, of a workload's first container.
	container     = "/spec/template/spec/containers/0"
	containerPath = ".spec.template.spec.containers[0]"
)

var (
	networkPolicies = harness.Namespaced("networking.k8s.io", "v1", "networkpolicies")
	clusterRoles    = harness.ClusterScoped("rbac.authorization.k8s.io", "v1", "clusterroles")
	volumes         = harness.ClusterScoped("", "v1", "persistentvolumes")
)

// object returns a manifest that harness.Annotated can add to.
func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s\n", apiVersion, kind, name, rest)
}

func config(name string) string    { return harness.Versioned(name, "1") }
func namespace(name string) string { return object("v1", "Namespace", name, "") }

func claim(name, class string) string {
	return object("v1", "PersistentVolumeClaim", name, "spec: {storageClassName: "+class+", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
}

// workload returns a Deployment with no Pods, whose container has further lines of YAML.
func workload(name string, lines ...string) string {
	manifest := strings.Replace(harness.Deployment(name, "web:1"), "replicas: 1", "replicas: 0", 1)
	for _, line := range lines {
		manifest += "        " + line + "\n"
	}
	return manifest
}

func crd(group string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets."+group, `spec:
  group: `+group+`
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer}, colour: {type: string, default: red}}}`)
}

func in(namespace, manifest string) string {
	return strings.Replace(manifest, "\nmetadata:\n", "\nmetadata:\n  namespace: "+namespace+"\n", 1)
}

func with(options, manifest string) string {
	return harness.Annotated(manifest, "sync-options", options)
}

func syncOptions(options ...string) string {
	return "spec: {syncPolicy: {syncOptions: [" + strings.Join(options, ", ") + "]}}"
}

func uid(e *harness.Env, r harness.Resource, name string) string {
	e.T.Helper()
	id := e.Value(r, name, ".metadata.uid")
	require.NotEmpty(e.T, id, "%s %s does not exist", r.Resource, name)
	return id
}

func assertAlive(e *harness.Env, r harness.Resource, names ...string) {
	e.T.Helper()
	for _, name := range names {
		live := e.Get(r, name)
		assert.True(e.T, live != nil && live.GetDeletionTimestamp() == nil, "%s %s has been deleted", r.Resource, name)
	}
}

func waitDeleted(e *harness.Env, r harness.Resource, name string) {
	e.T.Helper()
	e.Eventually(func() error {
		live := e.Get(r, name)
		return harness.Expect(live == nil || live.GetDeletionTimestamp() != nil, "%s %s has not been deleted", r.Resource, name)
	})
}

func waitOwner(e *harness.Env, name, app string) {
	e.T.Helper()
	e.WaitValue(harness.ConfigMaps, name, `.metadata.annotations.argocd\.argoproj\.io/tracking-id`, app+":/ConfigMap:"+e.Namespace+"/"+name)
}

// waitDrifted waits until exactly the named objects of an app are OutOfSync.
func waitDrifted(e *harness.Env, app string, want ...string) {
	e.T.Helper()
	slices.Sort(want)
	e.Eventually(func() error {
		var got []string
		for _, r := range e.App(app).Status.Resources {
			if r.Status == outOfSync {
				got = append(got, r.Name)
			}
		}
		slices.Sort(got)
		return harness.Expect(slices.Equal(got, want), "%v are OutOfSync, not %v", got, want)
	})
}

func approve(e *harness.Env, app string) {
	e.T.Helper()
	e.PatchApp(app, fmt.Sprintf("metadata: {annotations: {argocd.argoproj.io/deletion-approved: %q}}", time.Now().UTC().Format(time.RFC3339)))
}

func deleteApp(e *harness.Env, app string) {
	e.T.Helper()
	e.In(e.Control).Delete(harness.Applications, app)
	e.In(e.Control).WaitGone(harness.Applications, app)
}
