package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/controlplane"
)

// Resource is a kind of object.
type Resource struct {
	schema.GroupVersionResource
	ClusterScoped bool
}

// Namespaced returns a Resource for a kind that is not listed below.
func Namespaced(group, version, name string) Resource {
	return Resource{GroupVersionResource: schema.GroupVersionResource{Group: group, Version: version, Resource: name}}
}

// ClusterScoped is Namespaced for a kind that has no namespace.
func ClusterScoped(group, version, name string) Resource {
	return Resource{Namespaced(group, version, name).GroupVersionResource, true}
}

// The kinds that several tests use.
var (
	Namespaces      = ClusterScoped("", "v1", "namespaces")
	ConfigMaps      = Namespaced("", "v1", "configmaps")
	Secrets         = Namespaced("", "v1", "secrets")
	Services        = Namespaced("", "v1", "services")
	Pods            = Namespaced("", "v1", "pods")
	Events          = Namespaced("", "v1", "events")
	Claims          = Namespaced("", "v1", "persistentvolumeclaims")
	Deployments     = Namespaced("apps", "v1", "deployments")
	StatefulSets    = Namespaced("apps", "v1", "statefulsets")
	ServiceAccounts = Namespaced("", "v1", "serviceaccounts")
	Roles           = Namespaced("rbac.authorization.k8s.io", "v1", "roles")
	RoleBindings    = Namespaced("rbac.authorization.k8s.io", "v1", "rolebindings")
	Leases          = Namespaced("coordination.k8s.io", "v1", "leases")
	CRDs            = ClusterScoped("apiextensions.k8s.io", "v1", "customresourcedefinitions")
	Jobs            = Namespaced("batch", "v1", "jobs")
	Applications    = Namespaced(v1alpha1.Group, v1alpha1.Version, "applications")
	ApplicationSets = Namespaced(v1alpha1.Group, v1alpha1.Version, "applicationsets")
	AppProjects     = Namespaced(v1alpha1.Group, v1alpha1.Version, "appprojects")
)

// Cluster is an administrator's view of one namespace.
type Cluster struct {
	T         testing.TB
	Plane     *controlplane.ControlPlane
	Client    dynamic.Interface
	Namespace string
}

// Connect returns a view of a control plane; nil stands for the package's own.
func Connect(t testing.TB, on *controlplane.ControlPlane, namespace string) *Cluster {
	t.Helper()
	if on == nil {
		on = plane
	}
	config := on.RESTConfig()
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	return &Cluster{T: t, Plane: on, Client: client, Namespace: namespace}
}

// In returns the view of another namespace.
func (c *Cluster) In(namespace string) *Cluster {
	view := *c
	view.Namespace = namespace
	return &view
}

// API returns the client for a kind.
func (c *Cluster) API(r Resource) dynamic.ResourceInterface {
	if r.ClusterScoped {
		return c.Client.Resource(r.GroupVersionResource)
	}
	return c.Client.Resource(r.GroupVersionResource).Namespace(c.Namespace)
}

// CreateNamespace creates a namespace.
func (c *Cluster) CreateNamespace(name string) {
	c.T.Helper()
	c.Create(Namespaces, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
}

// Create creates an object from YAML.
func (c *Cluster) Create(r Resource, manifest string) *unstructured.Unstructured {
	c.T.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(c.T, yaml.Unmarshal([]byte(manifest), object))
	created, err := c.API(r).Create(c.T.Context(), object, metav1.CreateOptions{FieldManager: "by-hand", FieldValidation: metav1.FieldValidationStrict})
	require.NoError(c.T, err)
	return created
}

// Patch edits an object as a person would. A YAML list is a JSON patch, anything else a merge patch.
func (c *Cluster) Patch(r Resource, name, patch string, subresource ...string) *unstructured.Unstructured {
	c.T.Helper()
	body, err := yaml.YAMLToJSON([]byte(patch))
	require.NoError(c.T, err)
	kind := types.MergePatchType
	if body[0] == '[' {
		kind = types.JSONPatchType
	}
	patched, err := c.API(r).Patch(c.T.Context(), name, kind, body, metav1.PatchOptions{FieldManager: "by-hand"}, subresource...)
	require.NoError(c.T, err)
	return patched
}

// Delete deletes an object.
func (c *Cluster) Delete(r Resource, name string) {
	c.T.Helper()
	require.NoError(c.T, c.API(r).Delete(c.T.Context(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

// Get returns an object, or nil.
func (c *Cluster) Get(r Resource, name string) *unstructured.Unstructured {
	c.T.Helper()
	object, err := c.API(r).Get(c.T.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(c.T, err)
	return object
}

// List returns the objects that match a label selector.
func (c *Cluster) List(r Resource, selector string) []unstructured.Unstructured {
	c.T.Helper()
	list, err := c.API(r).List(c.T.Context(), metav1.ListOptions{LabelSelector: selector})
	require.NoError(c.T, err)
	return list.Items
}

// Value returns the text at a JSONPath such as ".data.key", or "" if the field or the object is absent.
func (c *Cluster) Value(r Resource, name, path string) string {
	c.T.Helper()
	object := c.Get(r, name)
	if object == nil {
		return ""
	}
	query := jsonpath.New("").AllowMissingKeys(true)
	require.NoError(c.T, query.Parse("{"+path+"}"))
	var text strings.Builder
	if query.Execute(&text, object.Object) != nil {
		return ""
	}
	return text.String()
}

// WaitValue waits until Value gives want.
func (c *Cluster) WaitValue(r Resource, name, path, want string) {
	c.T.Helper()
	c.Eventually(func() error {
		got := c.Value(r, name, path)
		return Expect(got == want, "%s of %s %s is %q, not %q", path, r.Resource, name, got, want)
	})
}

// Version returns the value of a Versioned ConfigMap, or "" if there is none.
func (c *Cluster) Version(name string) string {
	c.T.Helper()
	return c.Value(ConfigMaps, name, ".data.v")
}

// WaitVersion waits until Version gives want.
func (c *Cluster) WaitVersion(name, want string) {
	c.T.Helper()
	c.WaitValue(ConfigMaps, name, ".data.v", want)
}

// WaitExists waits for an object and returns it.
func (c *Cluster) WaitExists(r Resource, name string) (object *unstructured.Unstructured) {
	c.T.Helper()
	c.Eventually(func() error {
		object = c.Get(r, name)
		return Expect(object != nil, "%s %s does not exist", r.Resource, name)
	})
	return object
}

// WaitGone waits until an object no longer exists.
func (c *Cluster) WaitGone(r Resource, name string) {
	c.T.Helper()
	c.Eventually(func() error { return Expect(c.Get(r, name) == nil, "%s %s still exists", r.Resource, name) })
}

// Kubectl runs kubectl in the namespace and returns its output.
func (c *Cluster) Kubectl(stdin string, args ...string) string {
	c.T.Helper()
	out, err := c.Plane.RunKubectl(c.T.Context(), []byte(stdin), append([]string{"--namespace", c.Namespace}, args...)...)
	require.NoError(c.T, err)
	return out
}

// FinishJob ends a Job's Pod, as a kubelet would, and waits until the Job shows it.
func (c *Cluster) FinishJob(name string, succeeded bool) {
	c.T.Helper()
	phase, uid := "Failed", c.WaitExists(Jobs, name).GetUID()
	if succeeded {
		phase = "Succeeded"
	}
	c.Eventually(func() error {
		c.setPodStatus("batch.kubernetes.io/controller-uid="+string(uid), "{phase: "+phase+"}")
		ended := c.Value(Jobs, name, ".metadata.uid") != string(uid) ||
			c.Value(Jobs, name, `.status.conditions[?(@.type=="Complete")].status`)+c.Value(Jobs, name, `.status.conditions[?(@.type=="Failed")].status`) != ""
		return Expect(ended, "job %s has not ended", name)
	})
}

// ReadyDeployment reports a Deployment's Pods as ready, as a kubelet would, until it has rolled out.
func (c *Cluster) ReadyDeployment(name string) {
	c.T.Helper()
	c.Eventually(func() error {
		c.ReadyPods("app=" + name)
		value := func(path string) string { return c.Value(Deployments, name, path) }
		want := value(".spec.replicas")
		return Expect(want != "" && value(".status.observedGeneration") == value(".metadata.generation") &&
			value(".status.replicas") == want && value(".status.updatedReplicas") == want && value(".status.availableReplicas") == want,
			"deployment %s has not rolled out", name)
	})
}

// ReadyPods reports the pending Pods that match a selector as running and ready.
func (c *Cluster) ReadyPods(selector string) {
	c.T.Helper()
	c.setPodStatus(selector, `{phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}`)
}

func (c *Cluster) setPodStatus(selector, status string) {
	c.T.Helper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{status: %s}", status))
	require.NoError(c.T, err)
	for _, pod := range c.List(Pods, selector) {
		if phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase"); phase == "Pending" {
			_, err := c.API(Pods).Patch(c.T.Context(), pod.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			if !apierrors.IsNotFound(err) {
				require.NoError(c.T, err)
			}
		}
	}
}
