package sources_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/test/harness"
)

func commitFiles(e *harness.Env, files gitserver.Files) string {
	e.T.Helper()
	push, err := e.Repo.Commit("main", files)
	require.NoError(e.T, err)
	e.Announce(push)
	return push.After
}

func TestAChangeToAnyInputReachesTheCluster(t *testing.T) {
	e := harness.New(t, shortDebounce)
	platform := e.NewRepo("acme/platform")
	first := e.Commit(platform, harness.Files{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": harness.Versioned("base", "1"), "plain/a.yaml": harness.Versioned("submodule", "1"),
	}).After
	commitFiles(e, gitserver.Files{
		".gitmodules":                gitserver.Text("[submodule \"platform\"]\n\tpath = platform\n\turl = ../platform.git\n"),
		"platform":                   gitserver.Gitlink(first),
		"overlay/kustomization.yaml": gitserver.Text(fmt.Sprintf("resources: [%q]", platform.URL()+"//base?ref=main")),
		"link/a.yaml":                gitserver.Symlink("../shared/a.yaml"),
		"shared/a.yaml":              gitserver.Text(harness.Versioned("link", "1")),
		"lib/v.libsonnet":            gitserver.Text(`"1"`),
		"jsonnet/a.jsonnet": gitserver.Text(
			`{apiVersion: "v1", kind: "ConfigMap", metadata: {name: std.extVar("app")}, data: {v: import "v.libsonnet"}}`),
	})
	e.CreateApp("overlay", harness.Automated, source("kustomize: {namePrefix: prod-}"))
	e.CreateApp("submodule", harness.Automated, source("path: platform/plain"))
	e.CreateApp("link", harness.Automated)
	e.CreateApp("jsonnet", harness.Automated, source("directory: {jsonnet: {libs: [lib], extVars: [{name: app, value: $ARGOCD_APP_NAME}]}}"))
	for _, name := range []string{"prod-base", "submodule", "link", "jsonnet"} {
		e.WaitVersion(name, "1")
	}

	second := e.Commit(platform, harness.Files{"base/a.yaml": harness.Versioned("base", "2"), "plain/a.yaml": harness.Versioned("submodule", "2")})
	e.Announce(second)
	e.WaitVersion("prod-base", "2")
	e.Refresh("submodule")
	assert.Equal(t, "1", e.Version("submodule"))

	commitFiles(e, gitserver.Files{
		"platform": gitserver.Gitlink(second.After), "lib/v.libsonnet": gitserver.Text(`"2"`), "shared/a.yaml": gitserver.Text(harness.Versioned("link", "2")),
	})
	for _, name := range []string{"submodule", "link", "jsonnet"} {
		e.WaitVersion(name, "2")
	}

	e.Push(harness.Files{"overlay/.argocd-source.yaml": "kustomize: {namePrefix: override-}"})
	e.WaitVersion("override-base", "2")
}

func TestASourceThatIsGonePrunesNothing(t *testing.T) {
	e := harness.New(t, shortDebounce)
	files := harness.Files{"web/a.yaml": harness.Versioned("a", "1"), "web/b.yaml": harness.Versioned("b", "1")}
	commit := e.Deploy("web", files, "spec: {syncPolicy: {automated: {prune: true, allowEmpty: true}}}")
	uid := e.Value(harness.ConfigMaps, "a", ".metadata.uid")
	failsWith := func(text string) {
		t.Helper()
		e.WaitCondition("web", "ComparisonError", text)
		assert.EqualValues(t, "Unknown", e.Refresh("web").Status.Sync.Status)
		require.Equal(t, uid, e.Value(harness.ConfigMaps, "a", ".metadata.uid"), text)
	}

	deletion, err := e.Repo.DeleteRef("main")
	require.NoError(t, err)
	e.Announce(deletion)
	failsWith("main")
	restoration, err := e.Repo.SetRef("main", commit)
	require.NoError(t, err)
	e.Announce(restoration)
	e.WaitSynced("web", commit)

	e.Push(harness.Files{"web": harness.Gone})
	failsWith("does not exist")
	e.Push(harness.Files{
		"web/a.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("4d", 32) + "\nsize 12345\n",
		"web/b.yaml": harness.Versioned("b", "1"),
	})
	failsWith("LFS")

	status := e.WaitSynced("web", e.Push(files)).Status
	assert.Empty(t, status.Conditions)
	assert.Len(t, status.History, 1)
}
