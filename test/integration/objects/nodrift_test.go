package objects_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/internal/digest"
	"github.com/hookd/hookd/test/harness"
)

// admit has the API server ask a loopback webhook about a resource in the test's namespace.
// It returns once the webhook is called for the probe manifest.
func admit(e *harness.Env, r harness.Resource, probe string, respond func(object map[string]any) map[string]any) {
	called := make(chan struct{}, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object map[string]any
			}
		}
		assert.NoError(e.T, json.NewDecoder(r.Body).Decode(&review))
		response := respond(review.Request.Object)
		response["uid"] = review.Request.UID
		_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
		select {
		case called <- struct{}{}:
		default:
		}
	}))
	e.T.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	e.Create(harness.ClusterScoped("admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations"),
		object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", e.ID, fmt.Sprintf(`webhooks:
- name: test.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %q, caBundle: %s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
  rules: [{apiGroups: [%q], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%s]}]`,
			server.URL, base64.StdEncoding.EncodeToString(ca), e.Namespace, r.Group, r.Resource)))
	sample := &unstructured.Unstructured{}
	require.NoError(e.T, yaml.Unmarshal([]byte(probe), sample))
	e.Eventually(func() error {
		_, err := e.API(r).Create(e.T.Context(), sample, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return harness.Expect(len(called) > 0, "the webhook has not been called: %v", err)
	})
}

// injectSidecar moves the image to a mirror, extends an atomic list and puts a container first.
func injectSidecar(deployment map[string]any) map[string]any {
	containers, _, _ := unstructured.NestedSlice(deployment, "spec", "template", "spec", "containers")
	web := containers[len(containers)-1].(map[string]any)
	web["image"] = "mirror/" + strings.TrimPrefix(web["image"].(string), "mirror/")
	web["args"] = []string{"a", "injected"}
	patch, _ := json.Marshal([]map[string]any{{
		"op": "replace", "path": "/spec/template/spec/containers", "value": []any{map[string]any{"name": "sidecar", "image": "sidecar:1"}, web},
	}})
	return map[string]any{"allowed": true, "patchType": "JSONPatch", "patch": patch}
}

func TestWhatTheServerMakesOfAManifestIsNotDrift(t *testing.T) {
	e := harness.New(t)
	admit(e, harness.Deployments, workload("probe"), injectSidecar)
	role := func(name, rest string) string {
		return object("rbac.authorization.k8s.io/v1", "ClusterRole", name, rest)
	}
	web := workload("web", "args: [a]", "resources: {limits: {cpu: 0.5, memory: 1024Mi}, requests: {}}", "volumeMounts: []", "stdin: false",
		"securityContext: null", "ports:", `env: [{name: A, value: old}, {name: EMPTY, value: ""}, {name: NONE, value: }, {name: A, value: new}]`) +
		"      nodeSelector:\n      tolerations: []\n      affinity: {}\n      hostNetwork: false\n  strategy: {}\nstatus: {}\n"
	e.Deploy("web", harness.Files{"web/web.yaml": web, "web/rest.yaml": harness.Documents(
		object("v1", "ConfigMap", "nulls", "  creationTimestamp: null\n  annotations:\n  labels: {}\ndata: {empty: }"),
		object("v1", "ConfigMap", "bare", "data: {}"),
		object("v1", "Secret", "plain", "stringData: {a: b}\ndata: {empty: ''}"),
		object("v1", "Service", "web", `spec: {type: NodePort, clusterIP: "", ports: [{port: 53, name: tcp, nodePort: null}, {port: 53, name: udp, protocol: UDP}]}`),
		object("v1", "ResourceQuota", "quota", "spec: {hard: {requests.storage: 2048Mi, pods: 10}}"),
		object("networking.k8s.io/v1", "NetworkPolicy", "deny", "spec: {podSelector: {}, ingress: []}"),
		object("apps/v1", "StatefulSet", "db", `spec:
  replicas: 0
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]`),
		role(e.ID, "rules: []\naggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: "+e.ID+"}}]}"),
		role(e.ID+"-part", "  labels: {part-of: "+e.ID+"}\nrules: [{apiGroups: [''], resources: [pods], verbs: [get]}]"),
	)}, harness.Healing)
	e.WaitValue(clusterRoles, e.ID, ".rules[0].resources[0]", "pods")
	e.WaitValue(harness.Deployments, "web", revision, "1")
	require.Equal(t, "sidecar:1 mirror/web:1", e.Value(harness.Deployments, "web", ".spec.template.spec.containers[*].image"))

	staysSynced := func(when string) {
		app := e.HardRefresh("web")
		assert.Equal(t, synced, app.Status.Sync.Status, when)
		assert.Len(t, app.Status.History, 1, when)
		requests := e.Hookd.API.Take()
		assert.Empty(t, harness.Writes(requests, "/namespaces/"+e.Namespace+"/"), when)
		assert.Empty(t, harness.Writes(requests, "/clusterroles/"), when)
	}
	assert.Zero(t, e.App("web").Status.OperationState.Operation.Sync.SelfHealAttemptsCount)
	e.Hookd.API.Take()
	staysSynced("after the sync")
	e.PatchApp("web", `metadata: {annotations: {argocd.argoproj.io/compare-options: "ServerSideDiff=true, IncludeMutationWebhook=true"}}`)
	staysSynced("with mutations included")

	e.Hookd.Kill()
	e.In(e.Control).Delete(harness.Secrets, digest.SecretName)
	e.Hookd.Start()
	staysSynced("after the digest key was lost")
	e.Patch(harness.Secrets, "plain", "stringData: {a: edited}")
	e.WaitValue(harness.Secrets, "plain", ".data.a", "Yg==")

	recreating := strings.Replace(web, "strategy: {}", "strategy: {type: Recreate}", 1)
	before := uid(e, harness.Deployments, "web")
	e.WaitSynced("web", e.Push(harness.Files{"web/web.yaml": recreating}))
	assert.Equal(t, `{"type":"Recreate"}`, e.Value(harness.Deployments, "web", ".spec.strategy"))
	assert.Equal(t, before, uid(e, harness.Deployments, "web"))
}

func TestSecretValuesShowNowhere(t *testing.T) {
	e := harness.New(t)
	secret := func(rest string) harness.Files { return harness.Files{"web/s.yaml": object("v1", "Secret", "s", rest)} }
	admit(e, harness.Secrets, object("v1", "Secret", "probe", ""), func(secret map[string]any) map[string]any {
		data, _ := secret["data"].(map[string]any)
		return map[string]any{"allowed": data["denied"] == nil, "status": map[string]any{"message": fmt.Sprint("will not have ", data)}}
	})
	e.Deploy("web", secret("stringData: {kept: first-password, dropped: second-password}"), harness.NoRetry)
	e.WaitSynced("web", e.Push(secret("stringData: {kept: first-password}")))
	assert.Len(t, e.Get(harness.Secrets, "s").Object["data"], 1)

	var shown strings.Builder
	for _, refused := range []struct{ rest, message string }{
		{"stringData: {kept: first-password, pin: 918273645}", "pin"},
		{"data: {kept: third-password}", "base64"},
		{"stringData: {kept: fourth-password, denied: fifth-password}", "will not have"},
		{"stringData: [sixth-password]", "stringData"},
	} {
		e.Push(secret(refused.rest))
		e.WaitPhase("web", "Failed", refused.message)
		fmt.Fprint(&shown, e.In(e.Control).Get(harness.Applications, "web"))
	}
	fmt.Fprint(&shown, e.In(e.Control).List(harness.Events, ""), e.List(harness.Events, ""), e.Get(harness.Secrets, "s").Object["metadata"], e.Hookd.Log())
	for _, value := range []string{"918273645", "9.18273645", "first-password", "second-password", "third-password", "fourth-password", "fifth-password", "sixth-password"} {
		assert.NotContains(t, shown.String(), value)
		assert.NotContains(t, shown.String(), base64.StdEncoding.EncodeToString([]byte(value)))
	}
}
