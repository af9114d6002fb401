package appset

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/gitserver"
)

const (
	place    = `project: default, destination: {name: in-cluster}`
	template = `template: {metadata: {name: "{{k}}", labels: {k: "{{k}}"}, finalizers: []}, spec: {` + place + `, source: {repoURL: r}}}`
	listed2  = `{spec: {syncPolicy: {preserveResourcesOnDeletion: true}, generators: [{list: {elements: [{k: a}, {k: b}]}}], ` + template + `}}`
	folders  = `{spec: {generators: [{git: {repoURL: "REPO", revision: HEAD, directories: [{path: apps/*}]}}],
  template: {metadata: {name: "{{path.basename}}"}, spec: {` + place + `, source: {repoURL: r, path: "{{path}}"}}}}}`

	create   = "POST applications"
	errored  = v1alpha1.ApplicationSetConditionErrorOccurred
	upToDate = v1alpha1.ApplicationSetConditionResourcesUpToDate
)

var file = gitserver.Text("x")

func withFolders(t *testing.T) *harness {
	h := newHarness(t)
	h.push(gitserver.Files{"apps/a/f": file, "apps/b/f": file})
	h.putSet(folders)
	require.Equal(t, []string{create, create}, h.pass(), h.condition(errored).Message)
	return h
}

func TestAPushCostsWhatItChanged(t *testing.T) {
	h := withFolders(t)
	h.push(gitserver.Files{"src/main.go": file, "apps/a/g": file})
	assert.True(t, h.planner.Current("set:fleet"))
	assert.Empty(t, h.passRequests())

	h.push(gitserver.Files{"apps/c/f": file})
	assert.Equal(t, create, h.passRequests()[0])
	h.push(gitserver.Files{"apps/c": gitserver.Deleted(), "apps/renamed/f": file})
	assert.Equal(t, []string{create}, h.pass())
	h.putApp("renamed", `{status: {sync: {status: OutOfSync}}}`)
	assert.Equal(t, []string{"DELETE applications/c"}, h.pass())
}

func TestAnAppOutlivesARenameWhoseNewAppCannotBeMade(t *testing.T) {
	h := withFolders(t)
	h.push(gitserver.Files{"apps/b": gitserver.Deleted(), "apps/B_2/f": file})
	assert.Empty(t, h.pass())
	assert.Equal(t, reasonNeedsSuccessor, h.condition(upToDate).Reason)
}

func TestAGitOutageDeletesNothingAndEndsUnaided(t *testing.T) {
	h := withFolders(t)
	h.repo.SetDown(true)
	h.putSet(`{metadata: {annotations: {` + RefreshAnnotation + `: "true"}}}`)
	assert.Empty(t, h.pass())
	assert.Equal(t, reasonGenerationError, h.condition(errored).Reason)
	assert.Empty(t, h.sets.Get(h.namespace, "fleet").Annotations)

	h.repo.SetDown(false)
	require.Eventually(t, func() bool { return len(h.pass()) == 0 && h.condition(errored).Status == "False" }, time.Minute, 50*time.Millisecond)
}

func TestDeletingEveryAppWaitsForApproval(t *testing.T) {
	h := withFolders(t)
	h.putSet(`{metadata: {annotations: {` + appspec.DeletionApprovedAnnotation + `: "2020-01-01T00:00:00Z"}}}`)
	h.push(gitserver.Files{"apps": gitserver.Deleted(), "README": file})
	assert.Empty(t, h.pass())
	assert.Equal(t, reasonNeedsApproval, h.condition(upToDate).Reason)
	h.putSet(`{metadata: {annotations: {` + appspec.DeletionApprovedAnnotation + `: "` + time.Now().Format(time.RFC3339) + `"}}}`)
	assert.ElementsMatch(t, []string{"DELETE applications/a", "DELETE applications/b"}, h.pass())
}

func TestSyncPolicyLimitsUpdatesAndDeletions(t *testing.T) {
	for policy, want := range map[string][]string{
		"skipPrune: true":                 {"PATCH applications/a"},
		"applicationsSync: create-delete": {"DELETE applications/b"},
		"applicationsSync: create-only":   {},
	} {
		h := newHarness(t)
		h.putSet(listed2)
		h.pass()
		h.putSet(`{spec: {syncPolicy: {` + policy + `}, generators: [{list: {elements: [{k: a}]}}], template: {spec: {source: {path: new}}}}}`)
		assert.ElementsMatch(t, want, h.pass(), policy)
	}
}

func TestAppsOfOthersAreLeftAlone(t *testing.T) {
	h := newHarness(t)
	h.putApp("a", `{metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: other, uid: u, controller: true}]}, spec: {`+place+`}}`)
	h.putApp("b", `{metadata: {annotations: {argocd.argoproj.io/tracking-id: "root:argoproj.io/Application:NAMESPACE/b"}}, spec: {`+place+`}}`)
	h.putSet(listed2)
	assert.Empty(t, h.pass())
	assert.Equal(t, "a: it belongs to ApplicationSet other; b: it is deployed by Application root", h.condition(errored).Message)
}

func TestAnAppThatItsParentTracksByLabelIsLeftAlone(t *testing.T) {
	h := newHarness(t)
	h.putApp("root", `{spec: {`+place+`}, status: {resources: [{group: argoproj.io, kind: Application, namespace: NAMESPACE, name: a}]}}`)
	h.putApp("a", `{metadata: {labels: {example.com/deployed-by: root}}, spec: {`+place+`}}`)
	h.putSet(listed2)
	h.pass()
	assert.Equal(t, "a: it is deployed by Application root", h.condition(errored).Message)
}

func TestHandEditsAreUndoneExceptWherePreserved(t *testing.T) {
	h := newHarness(t)
	h.putSet(listed2)
	h.putSet(`{spec: {preservedFields: {labels: [kept]}, ignoreApplicationDifferences: [{jsonPointers: [/spec/source/targetRevision]},
    {jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name == "tag")']}]}}`)
	h.pass()
	h.putApp("a", `{metadata: {labels: {kept: x, stray: x}, annotations: {hookd.io/paused: why, hookd.io/adopted: "true", argocd.argoproj.io/skip-reconcile: "true"}},
    operation: {sync: {}}, spec: {source: {path: edited, targetRevision: v2, helm: {parameters: [{name: other, value: "1"}, {name: tag, value: "2"}]}}}}`)
	assert.Equal(t, []string{"PATCH applications/a"}, h.pass())
	app := h.app("a")
	assert.Equal(t, map[string]string{"k": "a", "kept": "x"}, app.Labels)
	assert.Subset(t, app.Annotations, map[string]string{"hookd.io/paused": "why", appspec.AdoptedAnnotation: "true", appspec.SkipReconcileAnnotation: "true"})
	assert.NotNil(t, app.Operation)
	helm := &v1alpha1.ApplicationSourceHelm{Parameters: []v1alpha1.HelmParameter{{Name: "tag", Value: "2"}}}
	assert.Equal(t, &v1alpha1.ApplicationSource{RepoURL: "r", TargetRevision: "v2", Helm: helm}, app.Spec.Source)
	assert.Empty(t, h.pass())
}

func TestTakingOverMatchingAppsWritesNothing(t *testing.T) {
	h := newHarness(t)
	h.putSet(listed2)
	h.putSet(`{spec: {template: {spec: {syncPolicy: {}, source: {kustomize: {}, helm: {valuesObject: {z: 1, a: 1000000}}}}}}}`)
	for _, name := range []string{"a", "b"} {
		h.putApp(name, `{metadata: {labels: {k: `+name+`}, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: fleet, controller: true,
      uid: "`+string(h.sets.Get(h.namespace, "fleet").UID)+`"}]}, spec: {`+place+`, source: {repoURL: r, directory: {jsonnet: {}}, helm: {valuesObject: {a: 1000000, z: 1}}}}}`)
	}
	assert.Empty(t, h.pass())
	assert.EqualValues(t, "True", h.condition(upToDate).Status)
}

func TestAutoSyncTurnedOnByHandIsForbiddenUntilUndone(t *testing.T) {
	h := newHarness(t)
	h.putSet(listed2)
	h.putSet(`{spec: {generators: [{list: {elements: [{k: a, auto: "false"}, {k: b, auto: "true"}]}}], template: {spec: {syncPolicy: {automated: {enabled: "{{auto}}"}}}}}}`)
	h.pass()
	h.putApp("a", `{spec: {syncPolicy: {automated: {enabled: true}}}}`)
	assert.True(t, h.ForbidsAutoSync(h.app("a")))
	assert.False(t, h.ForbidsAutoSync(h.app("b")))

	h.Forget("set:fleet")
	h.config.Reconciles = func(string) bool { return false }
	assert.True(t, h.ForbidsAutoSync(h.app("a")), "on another replica too")
	assert.False(t, h.ForbidsAutoSync(h.app("b")))
	h.pass()
	assert.Nil(t, appspec.Automated(h.app("a")))

	h.putSet(`{spec: {ignoreApplicationDifferences: [{jsonPointers: [/spec/syncPolicy]}]}}`)
	assert.False(t, h.ForbidsAutoSync(h.app("a")))
}

func TestATemplateTurnedOnAgainstItsParentIsNotPropagated(t *testing.T) {
	h := newHarness(t)
	h.putApp("root", `{spec: {`+place+`, syncPolicy: {automated: {selfHeal: true}}}}`)
	h.putSet(listed2)
	h.pass()
	h.putSet(`{metadata: {annotations: {hookd.io/auto-sync-declared-off: "true", argocd.argoproj.io/tracking-id: "root:argoproj.io/ApplicationSet:NAMESPACE/fleet"}},
    spec: {template: {spec: {syncPolicy: {automated: {}}}}}}`)
	assert.Empty(t, h.pass())
	h.putApp("root", `{spec: {syncPolicy: null}}`)
	assert.Len(t, h.pass(), 2)
}

func TestRollingSyncWaitsForEarlierSteps(t *testing.T) {
	h := newHarness(t)
	h.putSet(listed2)
	h.putSet(`{spec: {template: {spec: {syncPolicy: {automated: {prune: true}, syncOptions: [Validate=false]}}}, strategy: {type: RollingSync, rollingSync: {steps: [
    {matchExpressions: [{key: k, operator: In, values: [a]}]}, {matchExpressions: [{key: k, operator: NotIn, values: [a]}], maxUpdate: 10%}]}}}}`)
	h.pass()
	assert.Nil(t, appspec.Automated(h.app("a")))
	report := func(app, sync, health string) {
		h.putApp(app, `{operation: null, status: {health: {status: `+health+`}, sync: {status: `+sync+`, revision: c2, comparedTo: {source: {repoURL: r}, destination: {name: in-cluster}}}}}`)
	}
	report("a", "Synced", "Healthy")
	report("b", "OutOfSync", "Healthy")
	h.unsettled = "a"
	assert.Empty(t, h.pass(), "a still shows its status from before the push")

	report("a", "OutOfSync", "Healthy")
	h.unsettled = ""
	require.Equal(t, []string{"PATCH applications/a"}, h.pass())
	assert.Equal(t, &v1alpha1.SyncOperation{Revision: "c2", Prune: true, SyncOptions: []string{"Validate=false"}}, h.app("a").Operation.Sync)
	report("a", "Synced", "Progressing")
	assert.Empty(t, h.pass())
	report("a", "Synced", "Healthy")
	assert.Equal(t, []string{"PATCH applications/b"}, h.pass())
}

func TestDeletingASetThatMayNotDeleteReleasesItsApps(t *testing.T) {
	h := newHarness(t)
	h.putSet(listed2)
	h.putSet(`{metadata: {finalizers: [` + appspec.ResourcesFinalizer + `]}, spec: {syncPolicy: {applicationsSync: create-update}}}`)
	h.pass()
	_, err := plane.RunKubectl(t.Context(), nil, "delete", "appset", "fleet", "--wait=false", "--namespace", h.namespace)
	require.NoError(t, err)
	require.Eventually(t, func() bool { h.pass(); return h.sets.Get(h.namespace, "fleet") == nil }, time.Minute, 20*time.Millisecond)
	assert.Empty(t, h.app("a").OwnerReferences)
}
