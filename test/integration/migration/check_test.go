package migration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

// narrowSetSchema makes the ApplicationSet CRD as Argo CD's is: with no skipPrune, and with real booleans in the template.
// The other tests' sets fit either schema.
func (w world) narrowSetSchema() {
	const spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties"
	open := func(name, inner string) string {
		return "{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {" + name + ": " + inner + "}}"
	}
	w.Patch(harness.CRDs, "applicationsets.argoproj.io", "[{op: remove, path: "+spec+"/syncPolicy/properties/skipPrune}, "+
		"{op: replace, path: "+spec+"/template, value: "+open("spec", open("syncPolicy", open("automated", open("enabled", "{type: boolean}"))))+"}]")
	probe := &unstructured.Unstructured{}
	require.NoError(w.T, probe.UnmarshalJSON([]byte(`{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "probe"},
		"spec": {"generators": [], "template": {}, "syncPolicy": {"skipPrune": true}}}`)))
	w.Eventually(func() error {
		_, err := w.API(harness.ApplicationSets).Create(w.T.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
		return harness.Expect(err != nil && strings.Contains(err.Error(), "skipPrune"), "the old schema is still served: %v", err)
	})
}

func TestUnderArgoCDsCRDs(t *testing.T) {
	w := newWorld(t)
	w.narrowSetSchema()
	control := w.In(w.Control)

	t.Run("check says what a move would change, and writes nothing", func(t *testing.T) {
		w.deploy(deployment{name: "fit", manifests: shop("fit", ""), write: replacing}, deployment{name: "behind", manifests: []string{harness.ConfigMap("behind", "colour", "red")}})
		w.Commit(w.Repo, harness.Files{"behind/all.yaml": harness.ConfigMap("behind", "colour", "blue")})
		w.CreateApp("plugged", "spec: {source: {path: fit, plugin: {name: vault}}}")
		w.CreateApp("lost")
		w.deploy(repeatsAPort)
		control.Create(harness.ApplicationSets, strings.Replace(w.set("odd", "x", ""), "{list: {elements: [{app: x}]}}", "{plugin: {configMapRef: {name: x}}}", 1))
		control.Create(harness.ApplicationSets, w.set("stepless", "y", "strategy: {type: RollingSync}"))
		control.Create(harness.ConfigMaps, harness.ConfigMap("argocd-rbac-cm", "policy.csv", "p, role:dev, applications, sync, default/f*, allow\ng, devs, role:dev"))
		control.Create(harness.ConfigMaps, harness.ConfigMap("argocd-cm", "dex.config", "connectors: []"))
		control.Patch(harness.ConfigMaps, "argocd-cm", "metadata: {labels: {app.kubernetes.io/part-of: argocd}}")

		api := harness.NewProxy(t, w.Plane)
		output, ok := w.run(api, "migrate", "check")
		assert.False(t, ok)
		for _, pattern := range []string{
			`fit +ready`, `behind +differs`, `update ConfigMap`, `\+ +colour: blue`, `plugged +unsupported .*plugin`, `lost +failed`, `repeated +differs`, `duplicate entries`, `odd +unsupported .*plugin`,
			`stepless +unsupported .*rollingSync.steps`, `dex.config`, `argocd-rbac-cm`, `resourceNames:\n +- fit\n`, `oidc:devs`, `skipPrune`, `applicationsSync`, `templatePatch`,
		} {
			assert.Regexp(t, pattern, output)
		}
		output, ok = w.run(api, "migrate", "check", "fit", "-o", "json")
		assert.True(t, ok, output)
		assert.Contains(t, output, `"verdict": "ready"`)
		assert.Empty(t, harness.Writes(api.Take(), ""))
	})

	t.Run("a set that needs hookd's CRD fails to apply", func(t *testing.T) {
		const skipPrune = "syncPolicy: {skipPrune: true}"
		cases := []struct{ name, manifest, option, field string }{
			{"plain", w.set("plain", "x", skipPrune), "Validate=true", "skipPrune"},
			{"unvalidated", w.set("unvalidated", "x", skipPrune), "Validate=false", "skipPrune"},
			{"replaced", w.set("replaced", "x", skipPrune), "Replace=true", "skipPrune"},
			{"templated", strings.Replace(w.set("templated", "x", ""), "automated: {}", `automated: {enabled: "{{on}}"}`, 1), "Validate=false", "enabled"},
		}
		for _, c := range cases {
			w.Commit(w.Repo, harness.Files{c.name + "/set.yaml": c.manifest})
			w.CreateApp(c.name, harness.Automated, harness.NoRetry, "spec: {syncPolicy: {syncOptions: ["+c.option+"]}}")
		}
		w.Start()
		for _, c := range cases {
			w.WaitPhase(c.name, v1alpha1.OperationFailed, c.field)
			assert.Nil(t, control.Get(harness.ApplicationSets, c.name))
		}
	})
}
