// Package install_test applies what is in deploy/ to a real API server, and runs hookd with the rights that it grants.
package install_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/toolchain"
	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func deployPath(name string) string { return filepath.Join(harness.Root(), "deploy", name) }

// The variants share names, so they are installed one after the other.
func TestEachKustomizationInstallsAHookdThatDeploys(t *testing.T) {
	t.Parallel()
	control := harness.Connect(t, nil, "argocd")
	control.Kubectl("", "apply", "-k", deployPath("prerequisites"))
	control.Patch(harness.Namespaces, "argocd", "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
	control.CreateNamespace("apps")

	t.Run("namespaced", func(t *testing.T) {
		e := install(t, "namespaced")
		e.Namespace = "apps"
		startAsInstalled(e)
		followMainPath(e)

		e.Commit(e.Repo, harness.Files{"stray/a.yaml": harness.Versioned("a", "1")})
		e.CreateApp("stray", harness.Automated, "spec: {destination: {namespace: default}}")
		e.WaitCondition("stray", v1alpha1.ConditionSyncError, "limited to the namespaces")
		e.In(e.Control).Delete(harness.Applications, "stray")
		assert.NotContains(t, e.Hookd.Log(), "forbidden")
		assert.Equal(t, 0, e.Hookd.Stop())
	})
	t.Run("default", func(t *testing.T) {
		e := install(t, ".")
		startAsInstalled(e)
		followMainPath(e)
		assert.Equal(t, 0, e.Hookd.Stop())
	})
	t.Run("high availability", func(t *testing.T) {
		c := install(t, "ha").In("argocd")
		// The Pods exist, so they meet the restricted security standard.
		c.Eventually(func() error {
			c.ReadyPods("app.kubernetes.io/name=hookd")
			return harness.Expect(c.Value(harness.Deployments, "hookd", ".status.updatedReplicas") == "3", "hookd has not rolled out")
		})
		c.WaitValue(harness.StatefulSets, "hookd-nats", ".status.replicas", "3")
		assert.Contains(t, variablesOf(c), "HOOKD_NATS_URL=nats://hookd:$(NATS_PASSWORD)@hookd-nats:4222")
	})
}

func TestTheChartInstallsAHookdThatDeploys(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, nil)
	helm(e, "install", "hookd", deployPath("chart"), "--set", "namespaces={"+e.Namespace+"}", "--set", "env.HOOKD_LOG_LEVEL=debug")
	startAsInstalled(e)
	followMainPath(e)
	assert.Contains(t, e.Hookd.Log(), `"level":"debug"`)
}

func TestTheChartsNATSConfigurationIsOneThatNATSTakes(t *testing.T) {
	e := harness.Prepare(t, nil)
	helm(e, "install", "hookd", deployPath("chart"), "--set", "nats.enabled=true,replicas=3")
	c := e.In(e.Control)
	const password = "0123abc"
	t.Setenv("SERVER_NAME", "hookd-nats-0")
	for _, name := range []string{"PASSWORD", "ROUTES"} {
		value := c.Value(harness.StatefulSets, "hookd-nats", fmt.Sprintf(`.spec.template.spec.containers[0].env[?(@.name==%q)].value`, name))
		t.Setenv(name, strings.ReplaceAll(value, "$(NATS_PASSWORD)", password))
	}
	file := filepath.Join(t.TempDir(), "nats.conf")
	require.NoError(t, os.WriteFile(file, []byte(c.Value(harness.ConfigMaps, "hookd-nats", `.data.nats\.conf`)), 0o600))

	options, err := natsserver.ProcessConfigFile(file)
	require.NoError(t, err)
	assert.Equal(t, password, options.Password)
	assert.Equal(t, password, options.Cluster.Password)
	assert.True(t, options.SyncAlways)
	require.Len(t, options.Routes, 3)
	assert.Equal(t, "nats://route:"+password+"@hookd-nats-2.hookd-nats:6222", options.Routes[2].String())
}

func install(t *testing.T, variant string) *harness.Env {
	e := harness.Prepare(t, nil)
	e.Control = "argocd"
	e.In(e.Control).Kubectl("", "apply", "--validate=strict", "--namespace=", "-k", deployPath(variant))
	return e
}

func helm(e *harness.Env, args ...string) {
	e.T.Helper()
	path, err := toolchain.Find(e.T.Context(), "helm")
	require.NoError(e.T, err)
	out, err := exec.Command(path, append(args, "--namespace", e.Control, "--kubeconfig", e.Plane.Kubeconfig)...).CombinedOutput()
	require.NoError(e.T, err, "%s", out)
}

func variablesOf(c *harness.Cluster) (variables []string) {
	var deployment appsv1.Deployment
	require.NoError(c.T, runtime.DefaultUnstructuredConverter.FromUnstructured(c.Get(harness.Deployments, "hookd").Object, &deployment))
	for _, variable := range deployment.Spec.Template.Spec.Containers[0].Env {
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	return variables
}

// startAsInstalled runs hookd with the Deployment's variables and its ServiceAccount's token. Only its ports and folder differ.
func startAsInstalled(e *harness.Env) {
	e.T.Helper()
	control := e.In(e.Control)
	e.Hookd = e.NewHookd()
	e.Hookd.Env = slices.DeleteFunc(variablesOf(control), func(variable string) bool { return strings.HasPrefix(variable, "HOOKD_WEBHOOK_LISTEN=") })
	e.Hookd.API.UseToken(e.T, strings.TrimSpace(control.Kubectl("", "create", "token", "hookd")))
	e.Hookd.Start()
}

// followMainPath has hookd use each of its rights: a set, a hook, a push, a heal, a prune and a cascade.
func followMainPath(e *harness.Env) {
	e.T.Helper()
	control := e.In(e.Control)
	e.Commit(e.Repo, harness.Files{
		"all/web/hook.yaml": harness.Annotated(harness.Versioned("hook", "1"), "hook", "PreSync"),
		"all/web/a.yaml":    harness.Versioned("a", "1"),
		"all/web/b.yaml":    harness.Versioned("b", "1"),
	})
	e.CreateSet("all", "spec: {template: {spec: {syncPolicy: {automated: {selfHeal: true}}}}}")
	e.WaitSynced("web", "")

	e.WaitSynced("web", e.Push(harness.Files{"all/web/a.yaml": harness.Versioned("a", "2"), "all/web/b.yaml": harness.Gone}))
	e.WaitGone(harness.ConfigMaps, "b")
	e.Patch(harness.ConfigMaps, "a", "data: {v: edited}")
	e.WaitVersion("a", "2")
	e.WaitEvent("Deleted ConfigMap")

	control.Delete(harness.ApplicationSets, "all")
	control.WaitGone(harness.Applications, "web")
	assert.Nil(e.T, e.Get(harness.ConfigMaps, "a"))
}
