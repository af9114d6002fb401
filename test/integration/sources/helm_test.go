package sources_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/version"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestAChartInGitSeesItsClusterAndWakesOnlyItsReaders(t *testing.T) {
	e := harness.New(t, shortDebounce)
	files := chart("web", "1.0.0")
	files["web/one.yaml"], files["web/two.yaml"] = "who: one", "who: two"
	files["web/templates/cluster.yaml"] = harness.Versioned("{{ .Release.Name }}-cluster", "{{ .Capabilities.KubeVersion.Minor }}"+
		" {{ .Capabilities.APIVersions.Has `argoproj.io/v1alpha1/Application` }} {{ .Capabilities.APIVersions.Has `example.com/v1` }}")
	e.Deploy("one", files, source("path: web, helm: {valueFiles: [one.yaml]}"))
	commit := e.Deploy("two", nil, source("path: web, helm: {valueFiles: [two.yaml]}"))
	var server version.Info
	require.NoError(t, json.Unmarshal([]byte(e.Kubectl("", "get", "--raw", "/version")), &server))
	e.WaitVersion("one-cluster", server.Minor+" true false")
	assert.EqualValues(t, "Helm", e.App("one").Status.SourceType)

	woken := e.Hookd.Metric("hookd_planner_woken_apps_total")
	e.WaitSynced("one", e.Push(harness.Files{"web/one.yaml": "who: changed"}))
	e.WaitVersion("one", "1.0.0 changed")
	assert.Equal(t, woken+1, e.Hookd.Metric("hookd_planner_woken_apps_total"))
	assert.Equal(t, commit, e.App("two").Status.Sync.Revision)

	// Helm limits the name of a release, but not that of the app.
	long := strings.Repeat("long-", 13) + "name"
	e.CreateApp(long, harness.Automated, source("path: web"))
	e.WaitCondition(long, "ComparisonError", "helm.releaseName")
	e.PatchApp(long, source("helm: {releaseName: short}"))
	e.WaitVersion("short", "1.0.0 default")
}

func TestRangesAndTagsOutsideGitAreFollowedByThePoll(t *testing.T) {
	e := harness.New(t, "--poll-interval=500ms")
	charts, registry := startChartRepository(t, ""), startRegistry(t)
	createRepository(e, "registry", registry, `insecureOCIForceHttp: "true"`)
	publish := func(version string) {
		pushImage(t, registry+"/charts/web", version, chartLayer, chart("web", version))
		pushImage(t, registry+"/config", "latest", ocispec.MediaTypeImageLayerGzip, harness.Files{"image/a.yaml": harness.Versioned("image", version+" default")})
	}
	publish("1.0.0")
	e.CreateApp("repository", harness.Automated, source("repoURL: %q, chart: web, targetRevision: 1.x, path: null", charts.URL))
	e.CreateApp("exact", harness.Automated, source("repoURL: %q, chart: web, targetRevision: 1.0.0, path: null", charts.URL))
	e.CreateApp("registry", harness.Automated, source("repoURL: %q, chart: web, targetRevision: 1.x, path: null", registry+"/charts"))
	e.CreateApp("image", harness.Automated, source("repoURL: %q, targetRevision: latest", "oci://"+registry+"/config"))
	e.Deploy("umbrella", umbrella("umbrella", charts.URL))
	moving := []string{"repository", "registry", "image", "umbrella"}
	for _, name := range moving {
		e.WaitVersion(name, "1.0.0 default")
	}

	charts.publish("2.0.0")
	charts.publish("1.1.0")
	publish("1.1.0")
	for _, name := range moving {
		e.WaitVersion(name, "1.1.0 default")
	}
	e.WaitSynced("repository", "1.1.0")
	e.WaitSynced("exact", "1.0.0")
}

func TestAChartTakesItsValuesFromAnotherSource(t *testing.T) {
	e := harness.New(t)
	charts := startChartRepository(t, "")
	e.Deploy("web", harness.Files{"env/prod.yaml": "who: prod", "extra/a.yaml": harness.Versioned("extra", "1")}, fmt.Sprintf(`spec:
  source: null
  sources:
  - {repoURL: %q, chart: web, targetRevision: 1.0.0, helm: {valueFiles: [$values/env/prod.yaml]}}
  - {repoURL: %q, ref: values, path: extra}`, charts.URL, e.Repo.URL()))
	e.WaitVersion("web", "1.0.0 prod")
	e.WaitVersion("extra", "1")

	commit := e.Push(harness.Files{"env/prod.yaml": "who: changed"})
	status := e.WaitSynced("web", commit).Status
	e.WaitVersion("web", "1.0.0 changed")
	assert.Equal(t, []string{"1.0.0", commit}, status.History[1].Revisions)
	assert.Equal(t, []v1alpha1.ApplicationSourceType{"Helm", "Directory"}, status.SourceTypes)
}

func TestARandomPasswordLastsAsLongAsItsInputs(t *testing.T) {
	e := harness.New(t, shortDebounce)
	files := chart("db", "1.0.0")
	files["db/templates/secret.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: '{{ randAlphaNum 24 }}'}}"
	e.Deploy("db", files, harness.Healing)
	password := e.Value(harness.Secrets, "db", ".data.password")
	require.NotEmpty(t, password)
	unchanged := func(after string) {
		t.Helper()
		status := e.Refresh("db").Status
		assert.EqualValues(t, "Synced", status.Sync.Status, after)
		assert.Equal(t, password, e.Value(harness.Secrets, "db", ".data.password"), after)
	}

	e.Push(harness.Files{"src/main.go": "package main"})
	unchanged("an unrelated commit")
	e.Delete(harness.Secrets, "db")
	e.WaitExists(harness.Secrets, "db")
	e.WaitSynced("db", "")
	unchanged("self-heal")
	e.Hookd.Restart()
	unchanged("a restart")
	e.Hookd.Kill()
	require.NoError(t, os.RemoveAll(e.Hookd.DataDir))
	e.Hookd.Start()
	unchanged("the loss of the data folder")

	e.WaitSynced("db", e.Push(harness.Files{"db/values.yaml": "who: changed"}))
	assert.NotEqual(t, password, e.Value(harness.Secrets, "db", ".data.password"))

	control := e.In(e.Control)
	renders := control.List(harness.Secrets, "hookd.io/render-of")
	require.Len(t, renders, 2)
	control.Delete(harness.Applications, "db")
	for _, render := range renders {
		control.WaitGone(harness.Secrets, render.GetName())
	}
}
