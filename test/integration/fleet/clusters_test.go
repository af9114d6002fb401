package fleet_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func onCluster(name string) string { return "spec: {destination: {server: null, name: " + name + "}}" }

// access is a cluster Secret's config for a proxy, with the given JSON fields as its login.
func access(through *harness.Proxy, login string) string {
	return fmt.Sprintf(`{%s, "tlsClientConfig": {"caData": %q}}`, login, base64.StdEncoding.EncodeToString(through.CA()))
}

func bearer(token string) string { return fmt.Sprintf(`"bearerToken": %q`, token) }

func register(e *harness.Env, name string, through *harness.Proxy, login string, patches ...string) {
	e.T.Helper()
	e.In(e.Control).Create(harness.Secrets, harness.Patched(e.T, fmt.Sprintf(`{apiVersion: v1, kind: Secret,
  metadata: {name: %[1]s, labels: {argocd.argoproj.io/secret-type: cluster, fleet: %[1]s}},
  stringData: {name: %[1]s, server: %[2]q, config: %[3]q}}`, name, through.URL(), access(through, login)), patches...))
}

func TestAppsDeployToASecondClusterAndOutliveItsOutage(t *testing.T) {
	// One worker shows that no wait for a cluster holds it.
	e := harness.New(t, "--workers", "1")
	plane := harness.StartControlPlane(t, false)
	remote, proxy := harness.Connect(t, plane, e.Namespace), harness.NewProxy(t, plane)
	remote.CreateNamespace(e.Namespace)
	release := func(v string) harness.Files {
		return harness.Files{"near/cm.yaml": harness.Versioned("near", v), "by-server/cm.yaml": harness.Versioned("by-server", v), "by-name/cm.yaml": harness.Versioned("by-name", v)}
	}
	e.Deploy("near", release("1"))
	e.CreateApp("by-server", harness.Automated, fmt.Sprintf("spec: {destination: {server: %q}}", proxy.URL()))
	e.WaitCondition("by-server", v1alpha1.ConditionInvalidSpecError, "no such cluster")
	e.CreateSet("fleet", `spec:
  generators: [{clusters: {selector: {matchLabels: {fleet: prod}}}}]
  template: {metadata: {name: by-name}, spec: {source: {path: by-name}, destination: {name: '{{.name}}'}}}`)

	register(e, "prod", proxy, bearer("expired"))
	e.WaitStatus("by-name", v1alpha1.SyncStatusUnknown, "")
	e.In(e.Control).Patch(harness.Secrets, "prod", fmt.Sprintf("stringData: {config: %q}", access(proxy, bearer(plane.RESTConfig().BearerToken))))
	for _, app := range []string{"by-server", "by-name"} {
		e.WaitSynced(app, "")
		assert.Equal(t, "1", remote.Version(app))
		assert.Nil(t, e.Get(harness.ConfigMaps, app))
	}

	// The cluster stops answering, and then refuses.
	refusing := make(chan struct{})
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		select {
		case <-refusing:
			w.WriteHeader(http.StatusServiceUnavailable)
		case <-r.Context().Done():
		}
	})
	proxy.DropConnections()
	e.WaitSynced("near", e.Push(release("2")))
	e.WaitSynced("near", e.Push(release("3")))
	close(refusing)
	e.In(e.Control).WaitValue(harness.Applications, "by-name", ".status.sync.status", "Unknown")
	proxy.Intercept(nil)
	remote.WaitVersion("by-server", "3")
	remote.WaitVersion("by-name", "3")

	// An account with rights in one namespace only.
	remote.CreateNamespace("narrow")
	narrow := remote.In("narrow")
	narrow.Kubectl("", "create", "serviceaccount", "hookd")
	narrow.Kubectl("", "create", "rolebinding", "hookd", "--clusterrole=cluster-admin", "--serviceaccount=narrow:hookd")
	register(e, "narrow", harness.NewProxy(t, plane), bearer(strings.TrimSpace(narrow.Kubectl("", "create", "token", "hookd"))), "stringData: {namespaces: narrow}")
	e.Deploy("inside", harness.Files{"inside/cm.yaml": harness.Versioned("inside", "1"), "outside/cm.yaml": harness.Versioned("outside", "1")},
		harness.Healing, onCluster("narrow"), "spec: {destination: {namespace: narrow}}")
	narrow.Delete(harness.ConfigMaps, "inside")
	narrow.WaitVersion("inside", "1")
	e.CreateApp("outside", harness.Automated, harness.NoRetry, onCluster("narrow"))
	waitRefusal(e, "outside", e.Namespace)
	assert.Nil(t, remote.Get(harness.ConfigMaps, "outside"))
}

func TestCredentialPluginsRunOnlyIfAllowedAndHoldUpNoOther(t *testing.T) {
	dir := t.TempDir()
	script := func(name, body string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\necho $$ >> \"$0.ran\"\n"+body+"\n"), 0o700))
		return path
	}
	const answer = `printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$TOKEN"`
	plugins := map[string]string{
		"good": script("good", answer), "barred": script("barred", answer),
		"stuck": script("stuck", `while [ -e "$0" ] && [ ! -e "$0.go" ]; do sleep 0.2; done`+"\n"+answer),
	}
	e := harness.New(t, "--workers", "1", "--allow-exec", plugins["good"]+","+plugins["stuck"])
	files := harness.Files{"near/cm.yaml": harness.Versioned("near", "1")}
	for name, command := range plugins {
		files[name+"/cm.yaml"] = harness.Versioned(name, "1")
		register(e, name, harness.NewProxy(t, e.Plane), fmt.Sprintf(`"execProviderConfig": {"command": %q, "env": {"TOKEN": %q}}`, command, e.Plane.RESTConfig().BearerToken))
	}
	e.Commit(e.Repo, files)

	e.CreateApp("stuck", harness.Automated, onCluster("stuck"))
	e.Eventually(func() error { _, err := os.Stat(plugins["stuck"] + ".ran"); return err })
	e.CreateApp("barred", harness.Automated, onCluster("barred"))
	e.CreateApp("good", harness.Automated, onCluster("good"))
	e.CreateApp("near", harness.Automated)
	e.WaitSynced("good", "")
	e.WaitSynced("near", "")
	e.WaitCondition("barred", v1alpha1.ConditionInvalidSpecError, "--allow-exec")
	assert.NoFileExists(t, plugins["barred"]+".ran")

	require.NoError(t, os.WriteFile(plugins["stuck"]+".go", nil, 0o600))
	e.WaitSynced("stuck", "")
}
