package cli_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/preview"
	"github.com/hookd/hookd/test/harness"
)

func TestDiffAgreesWithTheWorkerWhileItIsDown(t *testing.T) {
	e := harness.New(t)
	s := newShell(e)
	e.In(e.Control).Create(harness.ConfigMaps, `
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}
data: {resource.customizations.ignoreDifferences.ConfigMap: "jsonPointers: [/data/ignored]"}`)
	first := e.Deploy("web", harness.Files{"web/a.yaml": harness.ConfigMap("a", "v", "1", "ignored", "1"), "web/s.yaml": harness.SecretManifest("s", "first-password")})
	e.Deploy("random", chart("random", harness.SecretManifest("random", "{{ randAlpha 16 }}")))
	e.Patch(harness.ConfigMaps, "a", "data: {ignored: edited}")
	e.Refresh("web")
	e.WaitSynced("web", "")
	e.Hookd.Stop()

	s.run("app diff web", 0, "matches")
	s.run("app diff random", 0, "matches")
	viewer := newViewer(e)
	viewer.run("app diff random", 0, "random or time functions", "1 not compared")

	e.Patch(harness.ConfigMaps, "a", "data: {v: edited}")
	e.Commit(e.Repo, harness.Files{"web/s.yaml": harness.SecretManifest("s", "second-password")})
	shown := s.run("app diff web", 1, "data.v was set by by-hand", "password: (hidden, new value)") +
		s.run("app diff web -o yaml --diff-exit-code 7", 7) +
		s.run("app manifests web", 0, "password: (hidden)") +
		s.run("app manifests web --source live -o json", 0, `"v": "edited"`)
	for _, password := range []string{"first-password", "second-password"} {
		assert.NotContains(t, shown, password)
		assert.NotContains(t, shown, base64.StdEncoding.EncodeToString([]byte(password)))
	}
	report := decode[preview.Report](s, "app diff web --exit-code=false --revision "+first, 0)
	assert.Equal(t, []string{first}, report.Revisions)
	assert.Len(t, report.Changes, 1)
	s.run("app diff web --revision absent", 20, "absent")

	var together sync.WaitGroup
	for range 2 {
		together.Go(func() { s.run("app diff web", 1, "2 to update") })
	}
	together.Wait()
	assert.Empty(t, harness.Writes(s.api.Take(), "/"))

	viewer.run("app diff web", 1, "data.v was set by by-hand", "1 not compared", "argocd-cm")
	viewer.run("app manifests web --source live", 0, "v: edited", "you may not read")
	viewer.run("app sync web", 20, "forbidden", "can-i")
}

// newViewer returns the shell of someone who may read Applications and the deployed ConfigMaps, and nothing else.
func newViewer(e *harness.Env) *shell {
	e.Kubectl(fmt.Sprintf(`
apiVersion: v1
kind: ServiceAccount
metadata: {name: viewer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: viewer}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}
subjects: [{kind: ServiceAccount, name: viewer, namespace: %s}]`, e.Namespace), "create", "-f", "-")
	e.In(e.Control).Kubectl("", "create", "role", "viewer", "--verb=get,list,watch", "--resource=applications")
	e.In(e.Control).Kubectl("", "create", "rolebinding", "viewer", "--role=viewer", "--serviceaccount="+e.Namespace+":viewer")
	s := newShell(e)
	s.api.UseToken(e.T, strings.TrimSpace(e.Kubectl("", "create", "token", "viewer")))
	return s
}

func TestLocalFilesAndSeveralSourcesAreComparedAndSynced(t *testing.T) {
	s := newShell(harness.New(t))
	first := s.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	folder := t.TempDir()
	for name, content := range map[string]string{"a.yaml": harness.Versioned("a", "local"), "s.yaml": harness.SecretManifest("s", "local-password")} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	s.run("app diff web --local "+folder, 1, "v: local", "differs from the local files", "1 to create, 1 to update")
	s.run("app diff web --local "+t.TempDir(), 20, "no objects")
	s.run("app sync web --local "+folder, 20, "app pause web")
	s.run("app pause web", 0, "paused")
	assert.NotContains(t, s.run("app sync web -o json --local "+folder, 0), "local-password")
	assert.Equal(t, "local", s.Version("a"))
	s.run("app history web", 0, first[:7], "(local)")
	s.run("app rollback web 1", 20, "local files")

	values := s.NewRepo("acme/values")
	old := s.Commit(values, harness.Files{"values.yaml": "v: old"}).After
	s.Commit(values, harness.Files{"values.yaml": "v: new"})
	s.Commit(s.Repo, chart("chart", harness.Versioned("multi", "{{ .Values.v }}")))
	s.CreateApp("multi", fmt.Sprintf(`spec: {source: null, sources: [
		{repoURL: %q, targetRevision: main, path: chart, helm: {valueFiles: [$values/values.yaml]}},
		{repoURL: %q, targetRevision: main, ref: values, name: values}]}`, s.Repo.URL(), values.URL()))
	s.run("app manifests multi", 0, "v: new")
	s.run("app manifests multi --source-names values --revisions "+old, 0, "v: old")
	s.run("app diff multi --revision main", 2, "--source-positions")
	s.run("app diff multi --local "+folder, 20, "one source")
	s.run("app sync multi --source-positions 2 --revisions "+old, 0, old[:7])
	assert.Equal(t, "old", s.Version("multi"))
	s.run("app set multi -p v=set", 1, "say which")
	s.run("app set multi -p v=set --source-position 1", 0, "updated")
	s.run("app sync multi", 0, "the app is Synced")
	assert.Equal(t, "set", s.Version("multi"))
	s.run("app rollback multi", 0, old[:7])
	assert.Equal(t, "old", s.Version("multi"))
}

func TestLocalFilesAreRenderedWithTheInstallationsSettings(t *testing.T) {
	s := newOfflineShell(t)
	s.In(s.Control).Create(harness.ConfigMaps, `
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}
data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}`)
	s.CreateApp("web")
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"web/kustomization.yaml": {Data: []byte("resources: [../outside.yaml]")},
		"outside.yaml":           {Data: []byte(harness.Versioned("a", "outside"))},
	}))
	s.run(fmt.Sprintf("app diff web --local %s/web --local-repo-root %[1]s", root), 1, "v: outside")
}

func TestDiffKnowsTheRepositoriesThatASecretAddsToAProject(t *testing.T) {
	s := newOfflineShell(t)
	control := s.In(s.Control)
	control.Create(harness.AppProjects, `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: team}, spec: {destinations: [{server: "*", namespace: "*"}]}}`)
	s.Commit(s.Repo, harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	s.CreateApp("web", "spec: {project: team}")
	s.run("app diff web", 20, "sourceRepos")
	s.Repo.RequireAuth("team", "team-password")
	control.Create(harness.Secrets, fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: repo, labels: {argocd.argoproj.io/secret-type: repository}}
stringData: {url: %q, project: team, username: team, password: team-password}`, s.Repo.URL()))
	s.run("app diff web", 1, "1 to create")
}
