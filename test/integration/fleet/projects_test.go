package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/test/harness"
)

const inTeam = "spec: {project: team}"

// createProject creates "team", which may deploy namespaced objects from Repo to the test's namespace.
func createProject(e *harness.Env, patches ...string) {
	e.T.Helper()
	e.In(e.Control).Create(harness.AppProjects, harness.Patched(e.T, fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team}
spec: {sourceRepos: [%q], destinations: [{name: in-cluster, namespace: %s}]}`, e.Repo.URL(), e.Namespace), patches...))
}

func editProject(e *harness.Env, spec string) {
	e.T.Helper()
	e.In(e.Control).Patch(harness.AppProjects, "team", "spec: "+spec)
}

// waitRefusal waits until an app's conditions or operation say something.
func waitRefusal(e *harness.Env, name, text string) {
	e.T.Helper()
	e.WaitApp(name, "refused with "+text, func(app *v1alpha1.Application) bool {
		said := fmt.Sprint(app.Status.Conditions)
		if state := app.Status.OperationState; state != nil && state.FinishedAt != nil {
			said += state.Message
		}
		return strings.Contains(said, text)
	})
}

func TestAProjectRulesEveryObject(t *testing.T) {
	e := harness.New(t)
	assert.Equal(t, "*", e.In(e.Control).Value(harness.AppProjects, "default", ".spec.sourceRepos[0]"))
	createProject(e, "spec: {namespaceResourceBlacklist: [{group: '', kind: Secret}], destinations: [{name: in-cluster, namespace: '"+e.ID+"'}, {name: in-cluster, namespace: '*-new'}]}")
	other := e.NewRepo("acme/other")
	e.Commit(other, harness.Files{"source/cm.yaml": harness.Versioned("source", "1")})
	cases := []struct{ app, patch, object, refusal string }{
		{"source", fmt.Sprintf("spec: {source: {repoURL: %q}}", other.URL()), "", "is not permitted in project team"},
		{"destination", "spec: {destination: {namespace: " + e.Control + "}}", "", "is not permitted in project team"},
		{"missing", "spec: {project: nobody}", "", "no such AppProject"},
		{"kind", "{}", harness.SecretManifest("forbidden", "hunter2"), "namespaceResourceBlacklist"},
		{"hook", "{}", harness.Annotated(harness.SecretManifest("forbidden", "hunter2"), "hook", "PostSync"), "namespaceResourceBlacklist"},
		{"elsewhere", "{}", harness.Patched(t, harness.Versioned("forbidden", "1"), "metadata: {namespace: "+e.Control+"}"), "is not permitted in project team"},
		{"namespace", "spec: {destination: {namespace: " + e.ID + "-new}, syncPolicy: {syncOptions: [CreateNamespace=true]}}", "", "clusterResourceWhitelist"},
	}
	files := harness.Files{}
	for _, c := range cases {
		files[c.app+"/cm.yaml"] = harness.Versioned(c.app, "1") + "---\n" + c.object
	}
	e.Commit(e.Repo, files)
	e.Hookd.API.Take()
	for _, c := range cases {
		e.CreateApp(c.app, harness.Automated, harness.NoRetry, inTeam, c.patch)
	}
	for _, c := range cases {
		waitRefusal(e, c.app, c.refusal)
	}
	for _, request := range e.Hookd.API.Take() {
		assert.NotContains(t, request.Path, "/forbidden", "a forbidden object is not even read")
		if strings.HasPrefix(request.Path, "/api/v1/") && !strings.Contains(request.Path, "/events") {
			assert.Empty(t, harness.Writes([]harness.Request{request}, ""))
		}
	}

	editProject(e, "{namespaceResourceBlacklist: null}")
	e.In(e.Control).WaitValue(harness.Applications, "kind", `.status.resources[?(@.kind=="Secret")].status`, "OutOfSync")
	assert.Equal(t, v1alpha1.OperationSucceeded, e.Sync("kind", "{}").Phase)
}

func TestAnObjectThatBecomesForbiddenIsNeverDeleted(t *testing.T) {
	e := harness.New(t)
	createProject(e)
	e.Deploy("web", harness.Files{"web/cm.yaml": harness.Versioned("web", "1"), "web/secret.yaml": harness.SecretManifest("kept", "hunter2")}, inTeam, harness.Pruning, harness.Cascading, harness.NoRetry)
	editProject(e, "{namespaceResourceWhitelist: [{group: '', kind: ConfigMap}]}")
	waitRefusal(e, "web", "namespaceResourceWhitelist")

	e.Push(harness.Files{"web/secret.yaml": harness.Gone})
	e.Refresh("web")
	require.NotNil(t, e.Get(harness.Secrets, "kept"))
	e.In(e.Control).Delete(harness.Applications, "web")
	e.In(e.Control).WaitGone(harness.Applications, "web")
	assert.Nil(t, e.Get(harness.ConfigMaps, "web"))
	assert.NotNil(t, e.Get(harness.Secrets, "kept"))
}

func TestApplicationsLiveWhereTheirProjectAllows(t *testing.T) {
	e := harness.New(t)
	home := e.ID + "-apps"
	e.CreateNamespace(home)
	e.Commit(e.Repo, harness.Files{
		"web/Chart.yaml":        "{apiVersion: v2, name: chart, version: 1.0.0}",
		"web/templates/cm.yaml": harness.ConfigMap("web", "release", "{{.Release.Name}}", "app", "{{.Values.app}}"),
	})
	const parameters = "spec: {source: {helm: {parameters: [{name: app, value: $ARGOCD_APP_NAME}]}}}"
	tenant := e.In(home)
	tenant.Create(harness.Applications, e.AppManifest("web", harness.Automated, inTeam, parameters, "metadata: {namespace: "+home+"}"))
	tenant.Create(harness.Applications, e.AppManifest("intruder", harness.Automated, "metadata: {namespace: "+home+"}"))
	createProject(e, "spec: {sourceNamespaces: ["+home+"]}")

	e.WaitValue(harness.ConfigMaps, "web", trackingID, home+"_web:/ConfigMap:"+e.Namespace+"/web")
	assert.Equal(t, "web", e.Value(harness.ConfigMaps, "web", ".data.release"))
	assert.Equal(t, home+"_web", e.Value(harness.ConfigMaps, "web", ".data.app"))
	tenant.WaitValue(harness.Applications, "intruder", ".status.conditions[0].type", string(v1alpha1.ConditionInvalidSpecError))
}

func TestWritesHaveTheRightsOfTheProjectsServiceAccount(t *testing.T) {
	e := harness.New(t)
	e.Create(harness.Roles, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [create, patch]}]}`)
	e.Create(harness.RoleBindings, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}, subjects: [{kind: ServiceAccount, name: deployer}]}`)
	createProject(e, "spec: {destinationServiceAccounts: [{server: '*', namespace: '*', defaultServiceAccount: deployer}]}")
	e.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1"), "web/b.yaml": harness.Versioned("b", "1")}, inTeam, harness.Pruning, harness.NoRetry)
	account := "system:serviceaccount:" + e.Namespace + ":deployer"

	e.Push(harness.Files{"web/secret.yaml": harness.SecretManifest("denied", "hunter2")})
	waitRefusal(e, "web", account+`" cannot`)
	assert.Nil(t, e.Get(harness.Secrets, "denied"))

	e.Push(harness.Files{"web/secret.yaml": harness.Gone, "web/b.yaml": harness.Gone})
	waitRefusal(e, "web", account+`" cannot delete`)
	assert.NotNil(t, e.Get(harness.ConfigMaps, "b"))
}

func TestWindowsOrphansAndUnenforceablePolicies(t *testing.T) {
	e := harness.New(t)
	e.Create(harness.ConfigMaps, harness.Versioned("stray", "1"))
	e.Create(harness.ConfigMaps, harness.Versioned("known", "1"))
	createProject(e, "spec: {orphanedResources: {warn: true, ignore: [{kind: ConfigMap, name: known}]}}")
	e.Deploy("web", harness.Files{"web/cm.yaml": harness.Versioned("web", "1")}, inTeam)
	assert.Contains(t, e.WaitCondition("web", v1alpha1.ConditionOrphanedResourceWarning, ""), "1 orphaned")

	editProject(e, "{signatureKeys: [{keyID: 4AEE18F83AFDEB23}]}")
	e.WaitCondition("web", v1alpha1.ConditionInvalidSpecError, "signatureKeys")
	e.Push(harness.Files{"web/cm.yaml": harness.Versioned("web", "2")})
	e.Refresh("web")
	require.Equal(t, "1", e.Version("web"))

	zone, err := time.LoadLocation("Asia/Kathmandu")
	require.NoError(t, err)
	start := time.Now().Add(-time.Minute).Truncate(time.Minute).In(zone)
	denyUntil := func(end time.Time) string {
		return fmt.Sprintf("{signatureKeys: null, syncWindows: [{kind: deny, schedule: '%d %d * * *', timeZone: %s, duration: %s, applications: [web]}]}",
			start.Minute(), start.Hour(), zone, end.Sub(start))
	}
	editProject(e, denyUntil(start.Add(time.Hour)))
	e.WaitCondition("web", status.ConditionSyncHeld, "window")
	require.Equal(t, "1", e.Version("web"))

	end := time.Now().Add(2 * time.Second)
	editProject(e, denyUntil(end))
	e.WaitVersion("web", "2")
	assert.False(t, time.Now().Before(end), "the sync began before the window had ended")
}
