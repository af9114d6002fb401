package sources_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/test/harness"
)

// assertNoTrace looks for secrets in hookd's log and data folder, and in its Applications and Events.
func assertNoTrace(e *harness.Env, secrets ...string) {
	e.T.Helper()
	control := e.In(e.Control)
	objects, err := json.Marshal(append(control.List(harness.Applications, ""), control.List(harness.Events, "")...))
	require.NoError(e.T, err)
	places := map[string]string{"the log": e.Hookd.Log(), "an Application or Event": string(objects)}
	e.Hookd.Kill()
	require.NoError(e.T, filepath.WalkDir(e.Hookd.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			places[path] = string(content)
		}
		if errors.Is(err, fs.ErrNotExist) && path != e.Hookd.DataDir {
			return nil // a git that outlives hookd has removed it
		}
		return err
	}))
	for place, content := range places {
		for i, secret := range secrets {
			assert.False(e.T, strings.Contains(content, secret), "secret %d is in %s", i, place)
		}
	}
}

func TestCredentialsAreAddedAndRotatedAtRunTimeAndLeaveNoTrace(t *testing.T) {
	e := harness.New(t, shortDebounce)
	const wrong, first, second, ofCharts = "wrong-0a1b2c", "first-3d4e5f", "second-6a7b8c", "charts-9d0e1f"
	setPassword := func(password string) {
		e.In(e.Control).Patch(harness.Secrets, "shop", "stringData: {password: "+password+"}")
	}
	charts := startChartRepository(t, ofCharts)
	e.Repo.RequireAuth("robot", first)
	e.Commit(e.Repo, harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	e.CreateApp("web", harness.Automated)
	e.CreateApp("chart", harness.Automated, source("repoURL: %q, chart: web, targetRevision: 1.x, path: null", charts.URL))
	e.WaitCondition("web", "ComparisonError", e.Repo.URL())
	e.WaitCondition("chart", "ComparisonError", "401")

	requests := e.Repo.Requests()
	createRepository(e, "shop", e.Repo.URL(), "username: robot, password: "+wrong)
	e.Eventually(func() error { return harness.Expect(e.Repo.Requests() > requests, "the Secret is not tried") })
	e.Refresh("web")
	setPassword(first)
	createRepository(e, "charts", charts.URL, "username: robot, password: "+ofCharts)
	e.WaitVersion("a", "1")
	e.WaitVersion("chart", "1.0.0 default")

	e.Repo.RequireAuth("robot", second)
	commit := e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	e.Refresh("web") // A failure in the background is shown only after a grace period.
	e.WaitCondition("web", "ComparisonError", e.Repo.URL())
	setPassword(second)
	e.WaitSynced("web", commit)

	e.In(e.Control).Delete(harness.Secrets, "shop")
	e.WaitCondition("web", "ComparisonError", e.Repo.URL())

	var secrets []string
	for _, password := range []string{wrong, first, second, ofCharts} {
		secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte("robot:"+password)))
	}
	assertNoTrace(e, secrets...)
}

func TestAProjectLimitsWhatIsRead(t *testing.T) {
	e := harness.New(t)
	control := e.In(e.Control)
	platform, public, private := e.NewRepo("acme/platform"), startChartRepository(t, ""), startChartRepository(t, "hunter2")
	createRepository(e, "charts", private.URL, "name: internal, username: robot, password: hunter2")
	control.Create(harness.AppProjects, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: team},
  spec: {sourceRepos: [%q], destinations: [{server: "*", namespace: "*"}]}}`, e.Repo.URL()))
	setSourceRepos := func(repos string) { control.Patch(harness.AppProjects, "team", "spec: {sourceRepos: ["+repos+"]}") }
	e.Commit(platform, harness.Files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": harness.Versioned("base", "1")})
	create := func(name string, files harness.Files, patches ...string) {
		e.Commit(e.Repo, files)
		e.CreateApp(name, append(patches, harness.Automated, "spec: {project: team}")...)
	}
	create("overlay", harness.Files{"overlay/kustomization.yaml": fmt.Sprintf("resources: [%q]", platform.URL()+"//base?ref=main")})
	create("chart", nil, source("repoURL: %q, chart: web, targetRevision: 1.x, path: null", public.URL))
	create("public", umbrella("public", public.URL))
	create("values", chart("values", "1.0.0"), source("helm: {valueFiles: [%q]}", public.URL+"/values.yaml"))
	create("private", umbrella("private", private.URL))
	create("alias", umbrella("alias", "@internal"))

	e.WaitCondition("overlay", "InvalidSpecError", platform.URL()+" is not permitted")
	e.WaitCondition("chart", "InvalidSpecError", public.URL+" is not permitted")
	e.WaitCondition("alias", "InvalidSpecError", private.URL+" is not permitted")
	assert.Zero(t, platform.Requests())
	e.WaitCondition("values", "InvalidSpecError", "/values.yaml is not permitted")
	// A chart's dependency needs no entry, but without one it gets no credentials.
	e.WaitVersion("public", "1.0.0 default")
	assert.Contains(t, e.WaitCondition("private", "ComparisonError", "401"), "spec.sourceRepos")

	setSourceRepos(fmt.Sprintf("%q, %q, %q", e.Repo.URL(), private.URL, public.URL+"/values.yaml"))
	e.WaitVersion("values", "1.0.0 url")
	e.WaitVersion("private", "1.0.0 default")
	e.WaitVersion("alias", "1.0.0 default")

	createRepository(e, "platform", platform.URL(), "project: team")
	e.WaitVersion("base", "1")
	control.Delete(harness.Secrets, "platform")
	e.WaitCondition("overlay", "InvalidSpecError", "not permitted")

	createRepository(e, "platform", platform.URL(), "project: team")
	e.WaitSynced("overlay", "")
	setSourceRepos(fmt.Sprintf("%q, %q", "!"+platform.URL(), "!"+public.URL))
	e.WaitCondition("overlay", "InvalidSpecError", "denies")
	e.WaitCondition("public", "InvalidSpecError", "denies")
}
