package pipeline_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAManualAppReportsAndSyncsOnRequest(t *testing.T) {
	e := harness.New(t)
	commit := e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 1)}).After
	e.CreateApp("web")
	e.WaitStatus("web", "OutOfSync", commit)
	require.Nil(t, e.Get(harness.ConfigMaps, "a"))

	// Neither a sync nor a refresh needs a webhook to see the latest commit.
	commit = e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 2)}).After
	state := e.Sync("web", "{}")
	assert.Equal(t, v1alpha1.OperationSucceeded, state.Phase)
	assert.Equal(t, commit, state.SyncResult.Revision)
	status := e.WaitSynced("web", commit).Status
	require.Len(t, status.History, 1)
	require.Len(t, status.Resources, 1)
	assert.Equal(t, "web:/ConfigMap:"+e.Namespace+"/a", e.Get(harness.ConfigMaps, "a").GetAnnotations()["argocd.argoproj.io/tracking-id"])
	assert.Regexp(t, `web +Synced +Healthy`, e.In(e.Control).Kubectl("", "get", "applications"))

	e.Patch(harness.ConfigMaps, "a", "data: {v: edited}")
	e.WaitStatus("web", "OutOfSync", commit)
	e.Patch(harness.ConfigMaps, "a", `data: {v: "2"}`)
	e.WaitSynced("web", commit)

	commit = e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 3)}).After
	sync := e.Refresh("web").Status.Sync
	assert.Equal(t, []string{"OutOfSync", commit}, []string{string(sync.Status), sync.Revision})
	assert.Equal(t, "2", e.Version("a"))

	e.PatchApp("web", harness.Automated)
	e.WaitVersion("a", "3")
}

func TestSpecChangesAreActedOnAndPruningIsOptIn(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	e.Deploy("web", harness.Files{"web/a.yaml": version("a", 1), "web/b.yaml": version("b", 1)})

	app := e.WaitStatus("web", "OutOfSync", e.Push(harness.Files{"web/b.yaml": harness.Gone, "web/a.yaml": version("a", 2)}))
	assert.Equal(t, "2", e.Version("a"))
	require.NotNil(t, e.Get(harness.ConfigMaps, "b"))
	assert.True(t, app.Status.Resources[1].RequiresPruning)
	e.PatchApp("web", harness.Pruning)
	e.WaitGone(harness.ConfigMaps, "b")

	e.Commit(e.Repo, harness.Files{"next/a.yaml": version("a", 3), "next/deep/c.yaml": version("c", 1)})
	e.PatchApp("web", "spec: {source: {path: next}}")
	e.WaitVersion("a", "3")
	e.PatchApp("web", "spec: {source: {directory: {recurse: true}}}")
	e.WaitExists(harness.ConfigMaps, "c")

	e.Patch(harness.ConfigMaps, "a", "data: {v: edited}")
	e.WaitStatus("web", "OutOfSync", "")
	e.Refresh("web")
	assert.Equal(t, "edited", e.Version("a"))
	e.PatchApp("web", harness.Healing)
	e.WaitVersion("a", "3")

	e.CreateNamespace(e.ID + "-next")
	e.PatchApp("web", "spec: {destination: {namespace: "+e.ID+"-next}}")
	e.In(e.ID+"-next").WaitExists(harness.ConfigMaps, "a")
	e.WaitGone(harness.ConfigMaps, "a")
}

func TestWhatIsNotImplementedBlocksTheAppAndIsNamed(t *testing.T) {
	e := harness.New(t)
	e.Commit(e.Repo, harness.Files{"web/a.yaml": version("a", 1), "web/kustomization.yaml": "resources: [a.yaml]"})
	for field, patch := range map[string]string{
		"plugin":            "spec: {source: {plugin: {name: sops}}}",
		"kustomize.version": "spec: {source: {kustomize: {version: v3.5.4}}}",
		"Teleport":          "spec: {syncPolicy: {syncOptions: [Teleport=true]}}",
		"sourceHydrator": "spec: {sourceHydrator: {drySource: {repoURL: " + e.Repo.URL() + ", targetRevision: main, path: web}," +
			" syncSource: {targetBranch: live, path: web}}}",
	} {
		name := strings.ToLower(field)
		e.CreateApp(name, harness.Automated, "spec: {source: {path: web}}", patch)
		e.WaitCondition(name, "InvalidSpecError", field)
	}
	assert.Nil(t, e.Get(harness.ConfigMaps, "a"))

	e.PatchApp("plugin", "spec: {source: {plugin: null}}")
	assert.Empty(t, e.WaitSynced("plugin", "").Status.Conditions)
}

func TestAwkwardFilesApplyAndABrokenOneDeletesNothing(t *testing.T) {
	e := harness.New(t, "--debounce=20ms")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+version("wide-1", 1)+"---\n"+version("wide-2", 1))))
	require.NoError(t, err)
	name := strings.Repeat("long-", 14) + "name"
	e.Deploy(name, harness.Files{
		"web/a.yaml":      version("a", 1),
		"web/wide.yaml":   string(wide),
		"web/big.yaml":    harness.Versioned("big", strings.Repeat("x", 300<<10)),
		"web/values.yaml": "extraObjects:\n- apiVersion: v1\n  kind: Secret\n  metadata: {name: nested}\n",
		"web/list.json":   `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"listed"}}]}`,
		"web/legacy.yaml": harness.Annotated(version("legacy", 1), "helm.sh/hook", "crd-install"),
	}, harness.Pruning, "spec: {source: {path: web}}")
	all := []string{"a", "wide-1", "wide-2", "big", "listed", "legacy"}
	assert.Len(t, e.App(name).Status.Resources, len(all))

	e.Push(harness.Files{"web/a.yaml": strings.Replace(version("a", 2), "data:\n  v", "data:\n    w: x\n  v", 1), "web/big.yaml": harness.Gone})
	assert.Regexp(t, `web/a\.yaml.*line \d`, e.WaitCondition(name, "ComparisonError", "a.yaml"))
	e.Refresh(name)
	for _, object := range all {
		assert.NotNil(t, e.Get(harness.ConfigMaps, object), object)
	}

	assert.Empty(t, e.WaitSynced(name, e.Push(harness.Files{"web/a.yaml": version("a", 2)})).Status.Conditions)
	e.WaitGone(harness.ConfigMaps, "big")
}
