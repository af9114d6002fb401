package controlplane_test

import (
	"encoding/json"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/controlplane"
)

func TestAControlPlaneServesAsARealClusterDoes(t *testing.T) {
	cp, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir(), ControllerManager: true})
	require.NoError(t, err)
	t.Cleanup(cp.Stop)
	require.NoError(t, cp.InstallCRDs(t.Context()))
	require.NoError(t, cp.InstallCRDs(t.Context()), "installing again is harmless")

	kubectl := func(t *testing.T, args ...string) string {
		t.Helper()
		out, err := cp.RunKubectl(t.Context(), nil, args...)
		require.NoError(t, err)
		return out
	}

	t.Run("every field of an Application is stored", func(t *testing.T) {
		var sent, stored v1alpha1.Application
		fill(reflect.ValueOf(&sent).Elem())
		sent.TypeMeta = metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.ApplicationKind}
		sent.Status.SourceHydrator.CurrentOperation.Phase = "Hydrated"
		roundTrip(t, cp, v1alpha1.ApplicationResource, &sent, &stored)
		stored.ObjectMeta = sent.ObjectMeta
		assert.Equal(t, sent, stored)
		assert.Regexp(t, `SYNC STATUS +HEALTH STATUS +REVISION +PROJECT +AGE`, kubectl(t, "get", "app"))
	})

	t.Run("every field of an AppProject is stored", func(t *testing.T) {
		var sent, stored v1alpha1.AppProject
		fill(reflect.ValueOf(&sent).Elem())
		sent.TypeMeta = metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.AppProjectKind}
		roundTrip(t, cp, v1alpha1.AppProjectResource, &sent, &stored)
		stored.ObjectMeta = sent.ObjectMeta
		assert.Equal(t, sent, stored)
		assert.Contains(t, kubectl(t, "get", "appproj"), sent.Name)
	})

	t.Run("an Application needs no status", func(t *testing.T) {
		sent := v1alpha1.Application{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.ApplicationKind},
			ObjectMeta: metav1.ObjectMeta{Name: "bare"},
		}
		var stored map[string]any
		roundTrip(t, cp, v1alpha1.ApplicationResource, &sent, &stored)
		assert.NotContains(t, stored, "status")
	})

	t.Run("a mistyped field is refused", func(t *testing.T) {
		const app = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: typo},
			spec: {project: default, destination: {}, syncPolcy: {}}}`
		_, err := cp.RunKubectl(t.Context(), []byte("---\n"+app), "apply", "--filename=-")
		assert.ErrorContains(t, err, `unknown field "spec.syncPolcy"`)
	})

	t.Run("RBAC is enforced", func(t *testing.T) {
		config := cp.RESTConfig()
		config.Impersonate.UserName = "stranger"
		_, err := dynamic.NewForConfigOrDie(config).Resource(v1alpha1.ApplicationResource).List(t.Context(), metav1.ListOptions{})
		assert.True(t, apierrors.IsForbidden(err), "got %v", err)
	})

	t.Run("controllers create Pods and collect them", func(t *testing.T) {
		pods := func() (string, error) { return cp.RunKubectl(t.Context(), nil, "get", "pods", "--output=name") }
		kubectl(t, "create", "deployment", "web", "--image=web")
		require.Eventually(t, func() bool { out, _ := pods(); return out != "" }, 2*time.Minute, 100*time.Millisecond)
		kubectl(t, "delete", "deployment", "web")
		require.Eventually(t, func() bool { out, err := pods(); return err == nil && out == "" }, 2*time.Minute, 100*time.Millisecond)
	})

	t.Run("objects survive a restart of the API server", func(t *testing.T) {
		kubectl(t, "create", "configmap", "kept")
		require.ErrorContains(t, cp.StartAPIServer(t.Context()), "already running")
		cp.StopAPIServer()
		_, err := dynamic.NewForConfigOrDie(cp.RESTConfig()).Resource(v1alpha1.ApplicationResource).List(t.Context(), metav1.ListOptions{})
		require.ErrorAs(t, err, new(*url.Error))
		require.NoError(t, cp.StartAPIServer(t.Context()))
		assert.Contains(t, kubectl(t, "get", "configmaps"), "kept")
	})
}

func TestFailedStartQuotesTheServersLog(t *testing.T) {
	_, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir(), APIServerArgs: []string{"--no-such-flag"}})
	require.ErrorContains(t, err, "kube-apiserver ended")
	assert.ErrorContains(t, err, "unknown flag: --no-such-flag")
}

func TestAPortIsHandedOutOnceEvenIfNothingListensOnIt(t *testing.T) {
	seen := map[int]bool{}
	for range 500 { // enough for chance alone to repeat one
		ports, err := controlplane.FreePorts(1)
		require.NoError(t, err)
		require.False(t, seen[ports[0]], ports[0])
		seen[ports[0]] = true
	}
}

// roundTrip creates sent under strict field validation and decodes the server's answer into stored.
func roundTrip(t *testing.T, cp *controlplane.ControlPlane, resource schema.GroupVersionResource, sent, stored any) {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(sent)
	require.NoError(t, err)
	created, err := dynamic.NewForConfigOrDie(cp.RESTConfig()).Resource(resource).Namespace("default").
		Create(t.Context(), &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	require.NoError(t, err)
	data, err := created.MarshalJSON()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, stored))
}

// fill sets every field under v, so that a field missing from the CRD cannot go unnoticed.
func fill(v reflect.Value) {
	switch special := v.Addr().Interface().(type) {
	case *metav1.ObjectMeta:
		special.Name = "full"
	case *metav1.Time:
		*special = metav1.Unix(1_700_000_000, 0)
	case *runtime.RawExtension:
		special.Raw = []byte(`{"free":{"form":[1,"two"]}}`)
	case *intstr.IntOrString:
		*special = intstr.FromInt32(3)
	default:
		fillByKind(v)
	}
}

func fillByKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("text")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), element)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	default:
		v.SetInt(7)
	}
}
