package migration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const enforcing = "spec: {syncPolicy: {automated: {prune: true, selfHeal: true}}}"

// workload has much that the server defaults or rewrites. extra is one more variable, or "".
func workload(name, extra string) string {
	return harness.Deployment(name, "web:1") + fmt.Sprintf(`        ports: [{containerPort: 80}]
        resources: {limits: {cpu: 0.5, memory: 1024Mi}}
        readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
        volumeMounts: [{name: config, mountPath: /etc/web, readOnly: false}]
        env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: EMPTY, value: ""}, %s]
      volumes: [{name: config, configMap: {name: %s}}]
`, extra, name)
}

func shop(name, extra string) []string {
	return []string{
		workload(name, extra), harness.ConfigMap(name, "colour", "red"),
		fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}}", name),
		fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: hunter2}}", name),
		fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %[1]s}, spec: {replicas: 0, selector: {matchLabels: {db: %[1]s}},
  template: {metadata: {labels: {db: %[1]s}}, spec: {containers: [{name: db, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`, name),
		harness.Annotated(harness.Job(name+"-hook", "schema:1"), "hook", "PreSync"),
	}
}

// repeatsAPort is an app that only a client-side apply can deploy.
var repeatsAPort = deployment{name: "repeated", manifests: []string{
	strings.Replace(workload("repeated", ""), "{containerPort: 80}", "{containerPort: 80}, {containerPort: 80}", 1), harness.ConfigMap("repeated"),
}}

func TestAppsInSyncAreTakenOverWithNoSyncAndThenHealShrinkAndPrune(t *testing.T) {
	w := newWorld(t)
	const extra = "{name: DEBUG, value: all}"
	apps := []deployment{{name: "client"}, {name: "server", write: serverSide}, {name: "replaced", write: replacing}, {name: "labelled", byLabel: true}}
	for i, d := range apps {
		apps[i].manifests, apps[i].patches = append(shop(d.name, extra), harness.ConfigMap(d.name+"-old")), []string{enforcing}
	}
	w.deploy(apps...)
	w.Create(harness.Claims, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-labelled-0, labels: {`+instanceLabel+`: labelled}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	w.Kubectl("", "rollout", "restart", "deployment/client")
	kinds := []harness.Resource{harness.Deployments, harness.StatefulSets, harness.Services, harness.Jobs, harness.Secrets, harness.Claims}
	before := w.identity(kinds...)
	// Argo CD starts no operation for a commit that changes nothing, so its last is of an older one.
	w.Commit(w.Repo, harness.Files{"README.md": "later"})

	w.Start()
	for _, d := range apps {
		for _, kind := range []harness.Resource{harness.Deployments, harness.StatefulSets, harness.Services, harness.Secrets} {
			w.waitMarked(kind, d.name)
		}
		app := w.Refresh(d.name)
		assert.True(t, stillArgoCDs(app), "%s has synced: %+v", d.name, app.Status.OperationState)
		assert.Equal(t, v1alpha1.SyncStatusSynced, app.Status.Sync.Status, d.name)
		assert.Empty(t, app.Status.Conditions, d.name)
	}
	require.Equal(t, before, w.identity(kinds...))

	next := harness.Files{}
	for _, d := range apps {
		w.Patch(harness.ConfigMaps, d.name, "data: {colour: blue}")
		w.WaitValue(harness.ConfigMaps, d.name, ".data.colour", "red")
		next[d.name+"/all.yaml"] = strings.Join(shop(d.name, ""), "\n---\n")
	}
	commit := w.Push(next)
	for _, d := range apps {
		old := before["jobs/"+d.name+"-hook"]
		w.Eventually(func() error {
			uid := w.Value(harness.Jobs, d.name+"-hook", ".metadata.uid")
			return harness.Expect(uid != "" && !strings.Contains(old, uid), "the hook of %s has not run again", d.name)
		})
		w.FinishJob(d.name+"-hook", true)
	}
	for _, d := range apps {
		history := w.WaitSynced(d.name, commit).Status.History
		assert.EqualValues(t, 8, history[len(history)-1].ID, d.name)
		assert.Equal(t, "POD EMPTY", w.Value(harness.Deployments, d.name, ".spec.template.spec.containers[0].env[*].name"), d.name)
		w.WaitGone(harness.ConfigMaps, d.name+"-old")
	}
	assert.Equal(t, before["persistentvolumeclaims/data-labelled-0"], w.identity(harness.Claims)["persistentvolumeclaims/data-labelled-0"])
}

func TestWhatArgoCDLeftAloneStaysAlone(t *testing.T) {
	w := newWorld(t)
	control := w.In(w.Control)
	control.Create(harness.ApplicationSets, w.set("fleet", "generated", ""))
	// This app once had a variable, which its change to server-side apply left behind.
	w.deploy(deployment{name: "switched", manifests: []string{workload("switched", "{name: OLD, value: x}")}, patches: []string{enforcing}})
	apps := []deployment{
		{name: "forced", write: replacing, patches: []string{enforcing},
			manifests: []string{harness.Annotated(harness.Job("forced", "seed:1"), "sync-options", "Force=true,Replace=true")}},
		{name: "failed", manifests: []string{harness.ConfigMap("failed")}, patches: []string{enforcing}, failure: "a hook failed (retried 5 times)."},
		repeatsAPort,
		{name: "twice", manifests: []string{workload("twice", "{name: TWICE, value: a}, {name: TWICE, value: b}")}, patches: []string{enforcing}},
		{name: "drifted", manifests: []string{harness.ConfigMap("drifted", "colour", "red")}},
		{name: "switched", write: serverSide, manifests: []string{workload("switched", "")}},
		{name: "generated", manifests: []string{harness.ConfigMap("generated")}, patches: []string{w.generatedBy("fleet")}},
		{name: "parent", patches: []string{enforcing}, manifests: []string{w.AppManifest("child", "spec: {syncPolicy: {automated: {enabled: false}}}")}},
	}
	w.deploy(apps...)
	w.Patch(harness.ConfigMaps, "drifted", "data: {colour: blue}")
	before, generated := w.identity(harness.Jobs, harness.Deployments), w.App("generated")

	w.Start()
	w.waitMarked(harness.Jobs, "forced")
	w.waitMarked(harness.Deployments, "switched")
	w.waitMarked(harness.Deployments, "twice")
	control.WaitValue(harness.Applications, "child", `.metadata.annotations.hookd\.io/auto-sync-declared-off`, "true")
	w.WaitCondition("failed", v1alpha1.ConditionSyncError, "a hook failed")
	w.waitMarked(harness.ConfigMaps, "repeated")
	w.Hookd.Restart()
	for _, d := range apps {
		assert.True(t, stillArgoCDs(w.Refresh(d.name)), "%s has synced", d.name)
	}
	assert.Equal(t, before, w.identity(harness.Jobs, harness.Deployments))
	assert.Nil(t, w.Get(harness.ConfigMaps, "failed"))
	assert.Equal(t, v1alpha1.SyncStatusSynced, w.App("twice").Status.Sync.Status)
	assert.Equal(t, v1alpha1.SyncStatusOutOfSync, w.App("repeated").Status.Sync.Status)
	assert.Equal(t, "blue", w.Value(harness.ConfigMaps, "drifted", ".data.colour"))
	assert.Equal(t, generated.UID, w.App("generated").UID)
	assert.Equal(t, generated.Spec, w.App("generated").Spec)

	w.WaitSynced("failed", w.Push(harness.Files{"failed/all.yaml": harness.ConfigMap("failed", "fixed", "yes")}))
}

func TestASpellWithArgoCDAndAnUnfinishedOperationAreTakenUp(t *testing.T) {
	w := newWorld(t)
	hook := harness.Annotated(harness.ConfigMap("hook"), "hook", "PostSync")
	w.deploy(deployment{name: "web", manifests: []string{workload("web", "")}, patches: []string{enforcing}},
		deployment{name: "halted", manifests: []string{harness.ConfigMap("halted"), hook}, failure: "waiting"})
	const request = "{initiatedBy: {automated: true}, sync: {}}"
	w.PatchApp("halted", "{operation: "+request+", status: {operationState: {phase: Running, finishedAt: null}}}")
	w.Start()
	w.waitMarked(harness.Deployments, "web")
	w.WaitExists(harness.ConfigMaps, "hook")
	w.WaitSynced("halted", "")
	w.Hookd.Stop()

	// The object now has hookd's digest of one manifest, and Argo CD's fields of the next.
	w.deploy(deployment{name: "web", manifests: []string{workload("web", "{name: NEW, value: x}")}})
	w.Commit(w.Repo, harness.Files{"README.md": "later"})
	before := w.identity(harness.Deployments)
	w.Hookd.Start()
	assert.True(t, stillArgoCDs(w.Refresh("web")))
	assert.Equal(t, before, w.identity(harness.Deployments))
	w.WaitSynced("web", w.Push(harness.Files{"web/all.yaml": workload("web", "")}))
	assert.Equal(t, "POD EMPTY", w.Value(harness.Deployments, "web", ".spec.template.spec.containers[0].env[*].name"))
}

func TestAfterTheWayBackArgoCDRemovesWhatLeavesGit(t *testing.T) {
	w := newWorld(t)
	const extra = "{name: DEBUG, value: all}"
	apps := []deployment{{name: "client"}, {name: "server", write: serverSide, patches: []string{"spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}"}}}
	for i, d := range apps {
		apps[i].manifests = shop(d.name, extra)
	}
	w.deploy(apps...)
	before := w.identity(harness.Deployments, harness.StatefulSets, harness.Services)
	api := harness.NewProxy(t, w.Plane)
	w.Hookd = w.NewHookd()
	for range 2 {
		w.Hookd.Start()
		for _, d := range apps {
			w.waitMarked(harness.Deployments, d.name)
			assert.True(t, stillArgoCDs(w.Refresh(d.name)), d.name)
		}
		w.Hookd.Stop()
		output, ok := w.run(api, "migrate", "release", "--all")
		require.True(t, ok, output)
		require.Equal(t, "client released\nserver released\n", output)
	}
	assert.Equal(t, before, w.identity(harness.Deployments, harness.StatefulSets, harness.Services))
	for _, d := range apps {
		assert.NotContains(t, encode(t, w.Get(harness.Deployments, d.name)), "hookd", d.name)
		d.manifests = []string{workload(d.name, "")}
		w.write(d)
		assert.Equal(t, "POD EMPTY", w.Value(harness.Deployments, d.name, ".spec.template.spec.containers[0].env[*].name"), d.name)
	}
}
