package objects_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/test/harness"
)

func TestSelfHealRestoresAnyEditOfADeclaredField(t *testing.T) {
	e := harness.New(t)
	service := func(name string) string {
		return object("v1", "Service", name, "spec: {selector: {app: web}, ports: [{name: http, port: 80}, {name: admin, port: 81}]}")
	}
	policy := func(name string) string {
		return object("networking.k8s.io/v1", "NetworkPolicy", name, "spec: {podSelector: {}, ingress: [], policyTypes: [Ingress]}")
	}
	pod := func(name string) string {
		return workload(name, "args: [a, b]", "ports: [{containerPort: 80}]", "env: [{name: A, value: a}, {name: B, value: b}]",
			"livenessProbe: {httpGet: {port: 80}}") + "      volumes: [{name: scratch, emptyDir: {}}]\n"
	}
	labelled := func(name string) string {
		return object("v1", "ConfigMap", name, "  labels: {team: shop}\ndata: {v: a}")
	}
	replace := func(path, value string) string {
		return fmt.Sprintf("[{op: replace, path: %q, value: %s}]", path, value)
	}
	remove := func(path string) string { return fmt.Sprintf("[{op: remove, path: %q}]", path) }
	edits := []struct {
		name     string
		resource harness.Resource
		manifest func(string) string
		patch    string
	}{
		{"service-port", harness.Services, service, replace("/spec/ports/0/port", "8080")},
		{"service-protocol", harness.Services, service, replace("/spec/ports/0/protocol", "UDP")},
		{"selector-widened", harness.Services, service, "spec: {selector: {extra: x}}"},
		{"policy-narrowed", networkPolicies, policy, "spec: {podSelector: {matchLabels: {a: b}}}"},
		{"policy-opened", networkPolicies, policy, "spec: {ingress: [{}]}"},
		{"container-port", harness.Deployments, pod, replace(container+"/ports/0/containerPort", "8080")},
		{"container-renamed", harness.Deployments, pod, replace(container+"/name", "other")},
		{"env-renamed", harness.Deployments, pod, replace(container+"/env/0/name", "Z")},
		{"env-reordered", harness.Deployments, pod, replace(container+"/env", "[{name: B, value: b}, {name: A, value: a}]")},
		{"env-removed", harness.Deployments, pod, remove(container + "/env/0")},
		{"env-source", harness.Deployments, pod, replace(container+"/env/0", "{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}")},
		{"args-extended", harness.Deployments, pod, replace(container+"/args", "[a, b, c]")},
		{"probe-swapped", harness.Deployments, pod, replace(container+"/livenessProbe", "{tcpSocket: {port: 80}}")},
		{"volume-swapped", harness.Deployments, pod, replace("/spec/template/spec/volumes/0", "{name: scratch, configMap: {name: x}}")},
		{"label-removed", harness.ConfigMaps, labelled, remove("/metadata/labels/team")},
		{"all-labels-removed", harness.ConfigMaps, labelled, remove("/metadata/labels")},
		{"tracking-removed", harness.ConfigMaps, labelled, remove("/metadata/annotations/argocd.argoproj.io~1tracking-id")},
		{"data-removed", harness.ConfigMaps, labelled, remove("/data")},
	}
	manifests := []string{workload("scaled"), config("deleted"), workload("added-to"), config("untouched")}
	for _, edit := range edits {
		manifests = append(manifests, edit.manifest(edit.name))
	}
	// A rule about one field must hide no edit of another.
	e.Deploy("web", harness.Files{"web/all.yaml": harness.Documents(manifests...)}, "spec: {ignoreDifferences: [{kind: Service, jsonPointers: [/spec/sessionAffinity]}]}")
	content := func(r harness.Resource, name string) []any {
		live := e.Get(r, name)
		return []any{live.GetUID(), live.Object["spec"], live.Object["data"], live.GetLabels(), live.GetAnnotations()["argocd.argoproj.io/tracking-id"]}
	}

	before, drifted := map[string][]any{}, []string{"scaled", "deleted"}
	for _, edit := range edits {
		before[edit.name], drifted = content(edit.resource, edit.name), append(drifted, edit.name)
		e.Patch(edit.resource, edit.name, edit.patch)
	}
	e.Patch(harness.Deployments, "scaled", "spec: {replicas: 1}", "scale")
	e.Patch(harness.Deployments, "added-to", "spec: {template: {metadata: {annotations: {restartedAt: now}}}}")
	e.Delete(harness.ConfigMaps, "deleted")
	waitDrifted(e, "web", drifted...)

	e.Hookd.API.Take()
	e.PatchApp("web", harness.Healing)
	assert.Len(t, e.WaitSynced("web", "").Status.History, 1)
	for _, edit := range edits {
		assert.Equal(t, before[edit.name], content(edit.resource, edit.name), edit.name)
	}
	assert.Equal(t, "0", e.Value(harness.Deployments, "scaled", ".spec.replicas"))
	assert.Equal(t, "1", e.Version("deleted"))
	requests := e.Hookd.API.Take()
	assert.Empty(t, harness.Writes(requests, "/untouched"))
	assert.Empty(t, harness.Writes(requests, "/added-to"))

	e.Patch(harness.ConfigMaps, "untouched", "data: {v: edited}")
	e.WaitVersion("untouched", "1")
}

func TestARevertInGitAfterARolloutUndoIsAppliedInFull(t *testing.T) {
	e := harness.New(t)
	first := workload("web") + "  minReadySeconds: 1\n"
	e.Deploy("web", harness.Files{"web/web.yaml": first})
	e.WaitValue(harness.Deployments, "web", revision, "1")
	e.WaitSynced("web", e.Push(harness.Files{"web/web.yaml": strings.NewReplacer("web:1", "web:2", "Seconds: 1", "Seconds: 2").Replace(first)}))
	e.WaitValue(harness.Deployments, "web", revision, "2")

	e.Kubectl("", "rollout", "undo", "deployment/web")
	waitDrifted(e, "web", "web")
	e.WaitSynced("web", e.Push(harness.Files{"web/web.yaml": first}))
	assert.Equal(t, "1", e.Value(harness.Deployments, "web", ".spec.minReadySeconds"))
}

func TestTheAuditFindsAWriterThatUsesHookdsName(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{"web/a.yaml": config("a")}, harness.Healing)
	impersonate := func(value string) {
		_, err := e.API(harness.ConfigMaps).Patch(t.Context(), "a", types.MergePatchType, []byte(`{"data":{"v":"`+value+`"}}`), metav1.PatchOptions{FieldManager: "hookd"})
		require.NoError(t, err)
	}
	impersonate("2")
	e.Eventually(func() error {
		// The first refresh may overtake the watch.
		e.HardRefresh("web")
		return harness.Expect(e.Version("a") == "1", "no audit has found the edit")
	})

	e.Hookd.Flags = []string{"--audit-interval=1s"}
	e.Hookd.Restart()
	impersonate("3")
	e.WaitVersion("a", "1")
}

func TestIgnoredFieldsAreNeitherDriftNorOverwritten(t *testing.T) {
	e := harness.New(t)
	files := func(version string, lines ...string) harness.Files {
		return harness.Files{"web/all.yaml": harness.Documents(
			workload("pointer", lines...), workload("query", lines...), workload("manager", lines...),
			harness.Annotated(harness.ConfigMap("own", "a", version, "b", version, "c", version), "compare-options", "IgnoreDifference=/data/a, IgnoreDifference=/data/b"),
			harness.ConfigMap("unchanged", "a", version, "c", version),
		), "respect/a.yaml": harness.ConfigMap("respected", "a", version, "c", version)}
	}
	const configRule = "{kind: ConfigMap, jsonPointers: [/data/a]}"
	e.Deploy("web", files("1"), harness.Healing, `spec:
  ignoreDifferences:
  - {group: apps, kind: Deployment, name: pointer, jsonPointers: [`+container+`/image]}
  - {group: "*", kind: "*", name: query, jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "web") | .image']}
  - {group: apps, kind: Deployment, name: manager, managedFieldsManagers: [by-hand]}
  - `+configRule)
	e.CreateApp("respect", harness.Automated, syncOptions("RespectIgnoreDifferences=true"), "spec: {ignoreDifferences: ["+configRule+"]}")
	e.WaitSynced("respect", "")
	workloads := []string{"pointer", "query", "manager"}
	for _, name := range workloads {
		e.Patch(harness.Deployments, name, "[{op: replace, path: "+container+"/image, value: live}]")
	}
	e.Patch(harness.ConfigMaps, "own", "data: {a: live}")
	require.Equal(t, synced, e.HardRefresh("web").Status.Sync.Status)

	for _, version := range []string{"2", "3"} {
		commit := e.Push(files(version, "env: [{name: A, value: v"+version+"}]"))
		e.WaitSynced("web", commit)
		e.WaitSynced("respect", commit)
		for _, name := range workloads {
			assert.Equal(t, "live", e.Value(harness.Deployments, name, containerPath+".image"), name)
			assert.Equal(t, "v"+version, e.Value(harness.Deployments, name, containerPath+".env[0].value"), name)
		}
		assert.Equal(t, map[string]any{"a": "live", "b": "1", "c": version}, e.Get(harness.ConfigMaps, "own").Object["data"])
		assert.Equal(t, map[string]any{"a": version, "c": version}, e.Get(harness.ConfigMaps, "unchanged").Object["data"])
		assert.Equal(t, map[string]any{"a": "1", "c": version}, e.Get(harness.ConfigMaps, "respected").Object["data"])
	}
}

func TestAReplicaCountThatAnAutoscalerOwnsIsLeftAlone(t *testing.T) {
	e := harness.New(t)
	e.Deploy("web", harness.Files{
		"web/web.yaml": harness.Deployment("web", "web:1"),
		"web/hpa.yaml": object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
			"spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"),
	}, harness.Healing, harness.Pruning)
	// The test cluster has no metrics and runs no autoscaler, so the test makes its write.
	_, err := e.API(harness.Deployments).Patch(t.Context(), "web", types.MergePatchType, []byte(`{"spec":{"replicas":2}}`),
		metav1.PatchOptions{FieldManager: "kube-controller-manager"}, "scale")
	require.NoError(t, err)
	require.Equal(t, synced, e.HardRefresh("web").Status.Sync.Status)

	e.WaitSynced("web", e.Push(harness.Files{"web/web.yaml": harness.Deployment("web", "web:2")}))
	assert.Equal(t, "2", e.Value(harness.Deployments, "web", ".spec.replicas"))

	e.Push(harness.Files{"web/hpa.yaml": harness.Gone})
	e.WaitValue(harness.Deployments, "web", ".spec.replicas", "1")
}
