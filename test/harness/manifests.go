package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"
)

// ConfigMap returns a manifest with the given keys and values, which alternate.
func ConfigMap(name string, data ...string) string {
	manifest := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n", name)
	for i := 0; i < len(data); i += 2 {
		manifest += fmt.Sprintf("  %s: %q\n", data[i], data[i+1])
	}
	return manifest
}

// Versioned returns a ConfigMap with one value, which Cluster.Version reads back.
func Versioned(name, version string) string { return ConfigMap(name, "v", version) }

// SecretManifest returns a Secret with the one key "password".
func SecretManifest(name, password string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata:\n  name: %s\nstringData: {password: %s}\n", name, password)
}

// Deployment returns a manifest with one container, "web".
func Deployment(name, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  replicas: 1
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
      - name: web
        image: %[2]s
`, name, image)
}

// Job returns a manifest with one container, which is not tried again if it fails.
func Job(name, image string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata:
  name: %s
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: work
        image: %s
`, name, image)
}

// Annotated adds annotations to one of the manifests above. Names and values alternate;
// a name with no slash is taken to be under argocd.argoproj.io/.
func Annotated(manifest string, annotations ...string) string {
	if len(annotations) == 0 {
		return manifest
	}
	block := "\nmetadata:\n  annotations:\n"
	for i := 0; i < len(annotations); i += 2 {
		name := annotations[i]
		if !strings.Contains(name, "/") {
			name = "argocd.argoproj.io/" + name
		}
		block += fmt.Sprintf("    %s: %q\n", name, annotations[i+1])
	}
	return strings.Replace(manifest, "\nmetadata:\n", block, 1)
}

// Patched applies YAML merge patches to a manifest.
func Patched(t testing.TB, manifest string, patches ...string) string {
	t.Helper()
	document, err := yaml.YAMLToJSON([]byte(manifest))
	require.NoError(t, err, manifest)
	for _, patch := range patches {
		body, err := yaml.YAMLToJSON([]byte(patch))
		require.NoError(t, err, patch)
		document, err = jsonpatch.MergePatch(document, body)
		require.NoError(t, err)
	}
	document, err = yaml.JSONToYAML(document)
	require.NoError(t, err)
	return string(document)
}

// Documents joins manifests into one file.
func Documents(manifests ...string) string { return strings.Join(manifests, "---\n") }
