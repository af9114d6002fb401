package orphan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/orphan"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/project"
)

const claimSpec = `{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, rest)
}

func tracked(name, id string) string {
	return object("v1", "ConfigMap", fmt.Sprintf("name: %s, annotations: {%s: %q}", name, kube.TrackingAnnotation, id), "")
}

var population = strings.Join([]string{
	object("v1", "ConfigMap", "name: stray", ""),
	object("v1", "ConfigMap", "name: declared", ""),
	object("v1", "ConfigMap", "name: scratch-1", ""),
	object("v1", "ConfigMap", "name: kube-root-ca.crt", ""),
	object("v1", "ConfigMap", "name: child, ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: u}]", ""),
	tracked("managed", "shop:/ConfigMap:default/managed"),
	tracked("copied", "shop:/ConfigMap:default/managed"),
	tracked("left-behind", "gone:/ConfigMap:default/left-behind"),
	object("v1", "Secret", "name: scratch-2", ""),
	object("v1", "Secret", "name: token, annotations: {kubernetes.io/service-account.name: default}", "type: kubernetes.io/service-account-token"),
	object("v1", "ServiceAccount", "name: default", ""),
	object("v1", "ResourceQuota", "name: set-by-admins", ""),
	object("coordination.k8s.io/v1", "Lease", "name: leader", ""),
	object("v1", "PersistentVolumeClaim", "name: data-db-0", "spec: "+claimSpec),
	object("v1", "PersistentVolumeClaim", "name: data-old-0", "spec: "+claimSpec),
	object("apps/v1", "StatefulSet", "name: db", `spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: `+claimSpec+`}]`),
	object("rbac.authorization.k8s.io/v1", "Role", "name: db", `rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]`),
	object("rbac.authorization.k8s.io/v1", "RoleBinding", "name: db", "roleRef: {kind: Role, name: db}\nsubjects: [{kind: User, name: limited}]"),
}, "---\n")

func TestObjectsOfNoAppAreFoundUnlessTheProjectIgnoresThem(t *testing.T) {
	plane, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(plane.Stop)
	_, err = plane.RunKubectl(t.Context(), []byte(population), "create", "-n", "default", "-f", "-")
	require.NoError(t, err)

	spec := project.Default("hookd")
	spec.Spec.NamespaceResourceBlacklist = []metav1.GroupKind{{Kind: "ResourceQuota"}}
	spec.Spec.OrphanedResources = &v1alpha1.OrphanedResourcesMonitorSettings{
		Ignore: []v1alpha1.OrphanedResourceKey{{Kind: "ConfigMap", Name: "scratch-*"}},
	}
	find := func(spec *v1alpha1.AppProject, user, namespace string) ([]string, error) {
		config := plane.RESTConfig()
		config.Impersonate.UserName = user
		cluster, err := kube.Connect(t.Context(), kube.Config{Server: config.Host, REST: config})
		require.NoError(t, err)
		rules, err := project.Compile(spec)
		require.NoError(t, err)
		keys, err := orphan.Find(t.Context(), cluster, namespace, rules, project.Destination{Server: config.Host, Name: "test"},
			func(app string) bool { return app == "shop" },
			func(key kube.Key) bool { return key.Name == "declared" || key.Name == "db" })
		var names []string
		for _, key := range keys {
			names = append(names, key.Kind+"/"+key.Name)
		}
		return names, err
	}

	t.Run("reports only what nothing accounts for", func(t *testing.T) {
		found, err := find(spec, "", "default")
		require.NoError(t, err)
		assert.Equal(t, []string{"ConfigMap/copied", "ConfigMap/left-behind", "ConfigMap/stray", "PersistentVolumeClaim/data-old-0", "Secret/scratch-2"}, found)
	})
	t.Run("leaves out kinds that it may not list", func(t *testing.T) {
		found, err := find(spec, "limited", "default")
		require.NoError(t, err)
		assert.Equal(t, []string{"Secret/scratch-2"}, found)
	})

	plane.StopAPIServer()
	t.Run("an unreachable cluster is an outage, not a clean namespace", func(t *testing.T) {
		_, err := find(spec, "", "default")
		assert.True(t, outage.Is(err), err)
	})
	t.Run("asks nothing without a namespace or a project that wants it", func(t *testing.T) {
		_, err := find(spec, "", "")
		assert.NoError(t, err)
		_, err = find(project.Default("hookd"), "", "default")
		assert.NoError(t, err)
	})
}
