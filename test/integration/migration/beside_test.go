package migration

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

// writes returns what hookd has written since the last call, but for its key.
func (w world) writes() []harness.Request {
	w.Hookd.Idle()
	return slices.DeleteFunc(harness.Writes(w.Hookd.API.Take(), ""), func(r harness.Request) bool {
		return strings.HasSuffix(r.Path, w.Control+"/secrets")
	})
}

func (w world) waitStandby(want float64) {
	w.Eventually(func() error {
		return harness.Expect(w.Hookd.Metric("hookd_argocd_standby") == want, "hookd_argocd_standby is not %v", want)
	})
}

// waitSays runs a command until it prints a text, and reports whether it succeeded then.
func (w world) waitSays(api *harness.Proxy, text string, args ...string) (succeeded bool) {
	w.T.Helper()
	w.Eventually(func() error {
		var output string
		output, succeeded = w.run(api, args...)
		return harness.Expect(strings.Contains(output, text), "%v does not say %q: %s", args, text, output)
	})
	return succeeded
}

func TestHookdWritesNothingWhileArgoCDRunsAndTakesOverWhenItStops(t *testing.T) {
	w := newWorld(t)
	control := w.In(w.Control)
	w.deploy(deployment{name: "web", manifests: []string{harness.ConfigMap("web", "colour", "red")}})
	control.Create(harness.ApplicationSets, w.set("fleet", "generated", ""))
	w.startArgoCD()
	control.WaitExists(harness.Pods, "gitops-0")
	control.Patch(harness.Pods, "gitops-0", "metadata: {finalizers: [example.com/stopping]}")

	w.Start()
	commit := w.Push(harness.Files{"web/all.yaml": harness.ConfigMap("web", "colour", "blue"), "generated/all.yaml": harness.ConfigMap("generated")})
	control.Patch(harness.StatefulSets, "gitops", "spec: {replicas: 0}")
	assert.Empty(t, w.writes(), "the controller's Pod has yet to stop")
	assert.Contains(t, w.Hookd.Log(), "--beside-argocd")
	api := harness.NewProxy(t, w.Plane)
	assert.False(t, w.waitSays(api, "standing by while", "wait", "--commit", commit, "--timeout=1"))
	w.waitSays(api, "standing by while", "pushes")
	diagnosis, _ := w.run(api, "doctor")
	assert.Contains(t, diagnosis, "standing by while")
	assert.NotRegexp(t, "no application uses|has not been read", diagnosis)

	control.Patch(harness.Pods, "gitops-0", "metadata: {finalizers: null}")
	w.WaitSynced("web", commit)
	w.WaitSynced("generated", commit)
	control.WaitExists(harness.AppProjects, "default")

	control.Patch(harness.StatefulSets, "gitops", "spec: {replicas: 1}")
	w.waitStandby(1)
	w.writes()
	w.Push(harness.Files{"web/all.yaml": harness.ConfigMap("web", "colour", "green")})
	w.PatchApp("web", "operation: {sync: {}}")
	assert.Empty(t, w.writes())
}

func TestBesideArgoCDOnlyAdoptedAppsAreHandled(t *testing.T) {
	w := newWorld(t)
	control, api := w.In(w.Control), harness.NewProxy(t, w.Plane)
	migrate := func(args ...string) {
		t.Helper()
		output, ok := w.run(api, append([]string{"migrate"}, args...)...)
		require.True(t, ok, output)
	}
	colour := func(name, value string) string { return harness.ConfigMap(name, "colour", value) }
	control.Create(harness.ApplicationSets, w.set("fleet", "ours", ""))
	control.Create(harness.ApplicationSets, w.set("later", "unmade", ""))
	w.deploy(
		deployment{name: "ours", manifests: []string{colour("ours", "red")}, patches: []string{enforcing, w.generatedBy("fleet"), "metadata: {labels: {team: a}}"}},
		deployment{name: "theirs", manifests: []string{colour("theirs", "red"), colour("dropped", "red")}},
		deployment{name: "labelled", manifests: []string{colour("labelled", "red")}, byLabel: true})
	// Argo CD's app has stopped declaring an object, which is still its own.
	w.PatchApp("theirs", "[{op: add, path: /status/resources/1/requiresPruning, value: true}]")
	w.startArgoCD()
	w.Start("--beside-argocd")
	assert.Empty(t, w.writes())

	w.PatchApp("ours", "operation: {sync: {}}")
	output, ok := w.run(api, "migrate", "adopt", "ours", "--timeout=1ms")
	assert.False(t, ok)
	assert.Contains(t, output, "an operation is under way")
	api.Take()
	result := make(chan bool)
	go func() { _, ok := w.run(api, "migrate", "adopt", "-l", "team=a"); result <- ok }()
	var looks int
	w.Eventually(func() error {
		looks += len(slices.DeleteFunc(api.Take(), func(r harness.Request) bool { return !strings.HasSuffix(r.Path, "/applications/ours") }))
		return harness.Expect(looks >= 2, "the command is not waiting")
	})
	w.PatchApp("ours", "operation: null")
	require.True(t, <-result)
	assert.Subset(t, w.App("ours").Annotations, map[string]string{adopted: "true", skipReconcile: "true"})
	assert.Equal(t, skipReconcile+" "+adopted, control.Value(harness.ApplicationSets, "fleet", ".spec.preservedFields.annotations[*]"))
	w.waitMarked(harness.ConfigMaps, "ours")
	assert.True(t, stillArgoCDs(w.Refresh("ours")))

	theirs := []string{"theirs", "dropped", "labelled"}
	grab := harness.Files{"ours/all.yaml": colour("ours", "blue"), "theirs/all.yaml": colour("theirs", "blue")}
	for _, name := range theirs {
		grab["ours/"+name+".yaml"] = colour(name, "blue")
	}
	grabbed := w.Push(grab)
	w.WaitValue(harness.ConfigMaps, "ours", ".data.colour", "blue")
	w.WaitCondition("ours", v1alpha1.ConditionSharedResourceWarning, "theirs")
	later := w.Push(harness.Files{"ours/theirs.yaml": harness.Gone, "ours/dropped.yaml": harness.Gone, "ours/labelled.yaml": harness.Gone})
	w.WaitSynced("ours", later)
	for _, write := range w.writes() {
		assert.True(t, strings.HasSuffix(write.Path, "/ours"), "%v", write)
	}

	assert.False(t, w.waitSays(api, "left to Argo CD: its status does not show", "wait", "--commit", grabbed, "--timeout=1"))
	for _, name := range []string{"theirs", "labelled"} {
		w.PatchApp(name, "status: {sync: {revision: '"+later+"'}}")
	}
	output, ok = w.run(api, "wait", "--commit", grabbed, "--timeout", harness.Patience.String())
	assert.True(t, ok, output)

	migrate("release", "--all")
	assert.NotContains(t, w.App("ours").Annotations, skipReconcile)
	assert.NotContains(t, w.App("ours").Annotations, adopted)
	w.writes()
	w.Push(harness.Files{"ours/all.yaml": colour("ours", "green")})
	w.Patch(harness.ConfigMaps, "ours", "data: {colour: black}")
	assert.Empty(t, w.writes())

	migrate("adopt", "ours")
	w.WaitValue(harness.ConfigMaps, "ours", ".data.colour", "green")
}

func TestParentsUndoNeitherStep(t *testing.T) {
	w := newWorld(t)
	api := harness.NewProxy(t, w.Plane)
	child := func(version string) string {
		return w.AppManifest("child", "metadata: {labels: {version: "+version+"}}")
	}
	w.deploy(deployment{name: "root", manifests: []string{child("a")}, patches: []string{enforcing, "spec: {syncPolicy: {syncOptions: [Replace=true]}}"}},
		deployment{name: "sets", manifests: []string{w.set("fleet", "generated", "preservedFields: {annotations: [note]}")}})
	w.CreateApp("generated", w.generatedBy("fleet"))
	w.CreateApp("frozen", "metadata: {annotations: {"+skipReconcile+": 'true'}}")
	w.In(w.Control).Create(harness.AppProjects, `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default},
  spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}}`)
	w.startArgoCD()
	w.Start("--beside-argocd")

	output, ok := w.run(api, "migrate", "adopt", "child", "generated", "frozen", "root")
	assert.False(t, ok)
	for _, text := range []string{"adopt root first", "preservedFields.annotations in the source of application sets", "remove that first", "root adopted", "3 of 4"} {
		assert.Contains(t, output, text)
	}
	output, ok = w.run(api, "migrate", "adopt", "child")
	require.True(t, ok, output)
	w.WaitSynced("root", w.Push(harness.Files{"root/all.yaml": child("b")}))
	assert.Subset(t, w.App("child").Annotations, map[string]string{adopted: "true", skipReconcile: "true"})

	output, ok = w.run(api, "migrate", "release", "child")
	require.True(t, ok, output)
	w.WaitSynced("root", w.Push(harness.Files{"root/all.yaml": child("c")}))
	assert.NotContains(t, w.App("child").Annotations, skipReconcile)
}
