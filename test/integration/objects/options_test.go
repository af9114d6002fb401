package objects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestReplaceWithForceRunsJobsOnEverySyncAndAtNoOtherTime(t *testing.T) {
	e := harness.New(t)
	job := func(name, wave string) string {
		return harness.Annotated(harness.Job(name, "work:1"), "sync-options", "Replace=true, Force=true", "sync-wave", wave)
	}
	jobWrites := func() (writes []string) {
		for _, r := range harness.Writes(e.Hookd.API.Take(), "/jobs/") {
			writes = append(writes, r.Method+" "+r.Path[strings.LastIndex(r.Path, "/")+1:])
		}
		return writes
	}
	commit := e.Commit(e.Repo, harness.Files{"web/jobs.yaml": harness.Documents(job("first", "0"), job("second", "1")), "web/a.yaml": config("a")}).After
	e.CreateApp("web", harness.Healing)
	e.WaitPhase("web", "Running", "first")
	require.Nil(t, e.Get(harness.Jobs, "second"))
	e.FinishJob("first", true)
	e.WaitSynced("web", commit)
	assert.Equal(t, []string{"PATCH first", "PATCH second"}, jobWrites())

	assert.Equal(t, v1alpha1.OperationSucceeded, e.Sync("web", "{dryRun: true}").Phase)
	e.Push(harness.Files{"web/a.yaml": config("a") + "# a comment\n"})
	e.Patch(harness.ConfigMaps, "a", "data: {v: edited}")
	e.WaitVersion("a", "1")
	e.Refresh("web")
	assert.Empty(t, jobWrites())

	commit = e.Push(harness.Files{"web/a.yaml": harness.Versioned("a", "2")})
	e.WaitPhase("web", "Running", "first")
	e.FinishJob("first", true)
	e.WaitSynced("web", commit)
	assert.Equal(t, []string{"DELETE first", "PATCH first", "DELETE second", "PATCH second"}, jobWrites())
	e.WaitEvent("recreate it on every sync")
}

func TestForceRecreatesOnlyWhatItMustAndCanReplace(t *testing.T) {
	e := harness.New(t)
	job := func(options, image, rest string) harness.Files {
		return harness.Files{"web/job.yaml": with(options, harness.Job("work", image)) + rest}
	}
	e.Deploy("web", job("Force=true", "work:1", ""), harness.NoRetry)
	first := uid(e, harness.Jobs, "work")
	e.WaitSynced("web", e.Push(job("Force=true", "work:1", "  activeDeadlineSeconds: 900\n")))
	assert.Equal(t, first, uid(e, harness.Jobs, "work"))
	e.WaitSynced("web", e.Push(job("Force=true", "work:2", "")))
	second := uid(e, harness.Jobs, "work")
	assert.NotEqual(t, first, second)

	for _, refused := range []struct{ options, rest, message string }{
		{"Force=true", "        imagePullPolicy: Sometimes\n", "Sometimes"},
		{"Replace=true,Force=true", "        imagePullPolicy: Seldom\n", "Seldom"},
		// A plain create would accept these.
		{"Replace=true,Force=true", "        ports: [{containerPort: 80, name: a}, {containerPort: 80, name: b}]\n", "duplicate"},
		{"Force=false", "", "immutable"},
	} {
		e.Push(job(refused.options, "work:3", refused.rest))
		e.WaitPhase("web", "Failed", refused.message)
		require.Equal(t, second, uid(e, harness.Jobs, "work"), refused.message)
	}
	assert.Equal(t, v1alpha1.OperationSucceeded, e.Sync("web", "{syncStrategy: {hook: {force: true}}}").Phase)
	assert.NotEqual(t, second, uid(e, harness.Jobs, "work"))
}

func TestReplaceAndForceSpareWhatHoldsOtherObjectsOrData(t *testing.T) {
	e := harness.New(t)
	group, space := e.ID+".example.com", e.ID+"-extra"
	const recreate = "Replace=true,Force=true"
	e.Deploy("web", harness.Files{"web/all.yaml": harness.Documents(
		with(recreate, crd(group)), with(recreate, namespace(space)), claim("data", "slow"), with(recreate, claim("scratch", "slow")), config("a"),
	)}, syncOptions("Replace=true", "Force=true"))
	spared := func() []string {
		return []string{uid(e, harness.CRDs, "widgets."+group), uid(e, harness.Namespaces, space), uid(e, harness.Claims, "data")}
	}
	before, scratch, a := spared(), uid(e, harness.Claims, "scratch"), uid(e, harness.ConfigMaps, "a")
	require.Equal(t, v1alpha1.OperationSucceeded, e.Sync("web", "{}").Phase)
	assert.Equal(t, before, spared())
	assert.NotEqual(t, scratch, uid(e, harness.Claims, "scratch"))
	assert.NotEqual(t, a, uid(e, harness.ConfigMaps, "a"))
}

func TestOptionsThatShapeAWrite(t *testing.T) {
	e := harness.New(t)
	files := func(version string) harness.Files {
		return harness.Files{
			"web/replaced.yaml": with("Replace=true", harness.Versioned("replaced", version)),
			"web/applied.yaml":  with("ServerSideApply=false, Bogus=1", harness.Versioned("applied", version)),
			"web/same.yaml":     with("Replace=true,Force=true", config("same")),
		}
	}
	e.Deploy("web", files("1"), harness.NoRetry, syncOptions("ServerSideApply=true", "ApplyOutOfSyncOnly=true"))
	e.WaitCondition("web", "UnknownOptionWarning", "Bogus=1")
	replaced, same := uid(e, harness.ConfigMaps, "replaced"), uid(e, harness.ConfigMaps, "same")
	e.Patch(harness.ConfigMaps, "replaced", "data: {added: x}")
	e.Patch(harness.ConfigMaps, "applied", "data: {added: x}")
	e.WaitSynced("web", e.Push(files("2")))
	assert.Equal(t, `{"v":"2"}`, e.Value(harness.ConfigMaps, "replaced", ".data"))
	assert.Equal(t, `{"added":"x","v":"2"}`, e.Value(harness.ConfigMaps, "applied", ".data"))
	assert.Equal(t, []string{replaced, same}, []string{uid(e, harness.ConfigMaps, "replaced"), uid(e, harness.ConfigMaps, "same")})

	unknown := workload("odd", "colour: red")
	e.Push(harness.Files{"web/odd.yaml": unknown})
	e.WaitPhase("web", "Failed", "colour")
	assert.Nil(t, e.Get(harness.Deployments, "odd"))
	e.WaitSynced("web", e.Push(harness.Files{"web/odd.yaml": with("Validate=false", unknown)}))
	assert.Equal(t, synced, e.HardRefresh("web").Status.Sync.Status)
	e.WaitSynced("web", e.Push(harness.Files{"web/odd.yaml": with("Validate=false", strings.Replace(unknown, "web:1", "web:2", 1))}))
	assert.Equal(t, "web:2", e.Value(harness.Deployments, "odd", containerPath+".image"))

	e.PatchApp("web", syncOptions("Bogus=2"))
	e.WaitCondition("web", v1alpha1.ConditionInvalidSpecError, "Bogus=2")
}

func TestNamespacesAndKindsThatDoNotExistYet(t *testing.T) {
	e := harness.New(t)
	group, space, created := e.ID+".example.com", e.ID+"-extra", e.ID+"-created"
	widget := func(group, name string) string { return object(group+"/v1", "Widget", name, "spec: {size: 1}") }
	e.Deploy("web", harness.Files{"web/all.yaml": harness.Documents(in(space, widget(group, "w")), crd(group), namespace(space))}, harness.NoRetry, harness.Pruning)
	assert.Equal(t, "red", e.In(space).Value(harness.Namespaced(group, "v1", "widgets"), "w", ".spec.colour"))

	late := widget("late."+group, "late")
	files := func(late string) harness.Files {
		return harness.Files{"web/a.yaml": config("a"), "web/late.yaml": late}
	}
	e.Push(files(harness.Annotated(late, "sync-wave", "1")))
	e.WaitPhase("web", "Failed", "is its CRD installed")
	assert.Nil(t, e.Get(harness.ConfigMaps, "a"))
	e.Push(files(harness.Annotated(late, "sync-wave", "1", "sync-options", "SkipDryRunOnMissingResource=true")))
	e.WaitExists(harness.ConfigMaps, "a")

	metadata := func(labels string) string {
		return "spec: {syncPolicy: {managedNamespaceMetadata: {labels: " + labels + "}}}"
	}
	e.Deploy("new", harness.Files{"new/b.yaml": config("b")}, harness.Cascading, syncOptions("CreateNamespace=true"),
		metadata("{team: shop}"), "spec: {destination: {namespace: "+created+"}}")
	assert.Equal(t, "shop", e.Value(harness.Namespaces, created, ".metadata.labels.team"))
	e.PatchApp("new", metadata("{team: null, tier: gold}"))
	e.WaitValue(harness.Namespaces, created, ".metadata.labels.tier", "gold")
	assert.Empty(t, e.Value(harness.Namespaces, created, ".metadata.labels.team"))
	deleteApp(e, "new")
	assertAlive(e, harness.Namespaces, created)
}
