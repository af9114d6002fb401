package objects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestObjectsOutlastTheTroublesOfOtherApps(t *testing.T) {
	e := harness.New(t)

	// An object that moves to an app whose spec is invalid stays.
	e.Deploy("from", harness.Files{"from/a.yaml": harness.Versioned("a", "1"), "from/moved.yaml": harness.Versioned("moved", "1")}, harness.Pruning)
	e.Deploy("to", harness.Files{"to/b.yaml": strings.Replace(harness.Versioned("b", "1"), "name: b", "name: b\n  namespace: "+e.Namespace, 1)},
		"spec: {destination: {namespace: null}}")
	e.Push(harness.Files{"from/moved.yaml": harness.Gone, "to/moved.yaml": harness.Versioned("moved", "1")})
	e.WaitCondition("to", v1alpha1.ConditionInvalidSpecError, "no namespace")
	e.WaitCondition("from", "PruneHeldWarning", "application to")
	assert.NotNil(t, e.Get(harness.ConfigMaps, "moved"))
	e.PatchApp("to", "spec: {destination: {namespace: "+e.Namespace+"}}")

	// A Namespace stays while an app that is being deleted has objects in it.
	shared := e.ID + "-shared"
	e.Deploy("owner", harness.Files{"owner/ns.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: " + shared + "}}"}, harness.Cascading)
	e.Deploy("guest", harness.Files{"guest/c.yaml": harness.Annotated(harness.Versioned("c", "1"), "sync-options", "Delete=confirm")},
		harness.Cascading, "spec: {destination: {namespace: "+shared+"}}")
	e.In(e.Control).Delete(harness.Applications, "guest")
	e.WaitCondition("guest", "PruneHeldWarning", "confirmation")
	e.In(e.Control).Delete(harness.Applications, "owner")
	e.In(e.Control).WaitGone(harness.Applications, "owner")
	assert.Equal(t, "Active", e.Value(harness.Namespaces, shared, ".status.phase"))
}

func TestWhatGitSaysIsNeitherLostNorAssumed(t *testing.T) {
	e := harness.New(t)

	// A null in a child's values arrives.
	child := e.AppManifest("child", "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}", "spec: {source: {helm: {valuesObject: {resources: NULL_HERE}}}}")
	child = strings.ReplaceAll(strings.Replace(child, "NULL_HERE", "null", 1), e.Control, e.Namespace)
	e.Deploy("parent", harness.Files{"parent/child.yaml": child})
	assert.JSONEq(t, `{"resources":null}`, e.Value(harness.Applications, "child", ".spec.source.helm.valuesObject"))

	// ConfigGC leaves what an object that has yet to be synced refers to.
	ingress := func(secret string) harness.Files {
		return harness.Files{
			"web/tls.yaml": harness.Annotated("apiVersion: v1\nkind: Secret\nmetadata:\n  name: "+secret+"\n", "sync-options", "ConfigGC=enabled"),
			"web/ingress.yaml": "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: " +
				"{tls: [{secretName: " + secret + "}], defaultBackend: {service: {name: web, port: {number: 80}}}}}",
			"web/a.yaml": harness.Versioned("a", "1"),
		}
	}
	e.Deploy("web", ingress("tls-1"))
	e.PatchApp("web", "spec: {syncPolicy: null}")
	e.Refresh("web")
	e.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, e.Push(ingress("tls-2")))
	e.Refresh("web")
	assert.NotNil(t, e.Get(harness.Secrets, "tls-1"))
	e.Sync("web", "{}")
	e.WaitGone(harness.Secrets, "tls-1")

	// A version that the cluster does not serve is not in sync.
	e.WaitStatus("web", v1alpha1.SyncStatusOutOfSync, e.Push(harness.Files{"web/a.yaml": strings.Replace(harness.Versioned("a", "1"), "v1", "v9", 1)}))
}

func TestAForgedStatusClaimsNothingThatItsProjectForbids(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": harness.ConfigMap("a"), "web/b.yaml": harness.ConfigMap("b")}, harness.Pruning)
	e.In(e.Control).Create(harness.AppProjects, `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: tenant},
		spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: tenant}]}}`)
	e.CreateApp("forger", "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}",
		"spec: {project: tenant, destination: {namespace: tenant}}",
		"status: {resources: [{version: v1, kind: ConfigMap, name: a, status: Synced, namespace: "+e.Namespace+"}]}")
	e.Hookd.Restart()

	e.Push(harness.Files{"web/a.yaml": harness.Gone})
	e.WaitGone(harness.ConfigMaps, "a")
}
