package clusters_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/outage"
)

type (
	keys        = map[string]any
	destination = v1alpha1.ApplicationDestination
)

func startPlane(t *testing.T, marker string) *controlplane.ControlPlane {
	plane, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(plane.Stop)
	_, err = plane.RunKubectl(t.Context(), nil, "create", "configmap", "marker", "-n", "default", "--from-literal", "cluster="+marker)
	require.NoError(t, err)
	return plane
}

// markerOf says which cluster a connection really reaches.
func markerOf(t *testing.T, cluster *clusters.Cluster) (string, error) {
	object, err := cluster.Read(t.Context(), corev1.SchemeGroupVersion.WithResource("configmaps"), "default", "marker")
	if object == nil {
		return "", err
	}
	marker, _, err := unstructured.NestedString(object.Object, "data", "cluster")
	return marker, err
}

// fixture is a registry with a namespace of its own.
type fixture struct {
	*clusters.Registry
	t        *testing.T
	secrets  dynamic.ResourceInterface
	changes  chan struct{}
	connects atomic.Int32
}

func open(t *testing.T, local *controlplane.ControlPlane, namespace string, config clusters.Config) *fixture {
	client := dynamic.NewForConfigOrDie(local.RESTConfig())
	f := &fixture{t: t, changes: make(chan struct{}, 16), secrets: client.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(namespace)}
	_, err := client.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Apply(t.Context(), namespace,
		&unstructured.Unstructured{Object: keys{"apiVersion": "v1", "kind": "Namespace", "metadata": keys{"name": namespace}}}, metav1.ApplyOptions{FieldManager: "test"})
	require.NoError(t, err)
	config.Local, config.Client, config.Namespace = local.RESTConfig(), client, namespace
	config.OnChange = func() { f.changes <- struct{}{} }
	config.OnConnect = func(*kube.Cluster) { f.connects.Add(1) }
	f.Registry, err = clusters.Open(t.Context(), config)
	require.NoError(t, err)
	return f
}

func (f *fixture) awaitChange(err error) {
	require.NoError(f.t, err)
	select {
	case <-f.changes:
	case <-time.After(time.Minute):
		f.t.Fatal("no change was reported")
	}
}

func (f *fixture) put(name, env string, data keys) {
	_, err := f.secrets.Apply(f.t.Context(), name, &unstructured.Unstructured{Object: keys{
		"apiVersion": "v1", "kind": "Secret", "stringData": data,
		"metadata": keys{
			"name": name, "labels": keys{"argocd.argoproj.io/secret-type": "cluster", "env": env},
			"annotations": keys{corev1.LastAppliedConfigAnnotation: "credentials", "team": "a"},
		},
	}}, metav1.ApplyOptions{FieldManager: "test"})
	f.awaitChange(err)
}

func (f *fixture) remove(name string) {
	f.awaitChange(f.secrets.Delete(f.t.Context(), name, metav1.DeleteOptions{}))
}

func (f *fixture) resolve(dest destination, project string) *clusters.Cluster {
	cluster, err := f.Resolve(dest, project)
	require.NoError(f.t, err)
	return cluster
}

func (f *fixture) requireReaches(want string, dest destination) *clusters.Cluster {
	cluster := f.resolve(dest, "")
	marker, err := markerOf(f.t, cluster)
	require.NoError(f.t, err)
	require.Equal(f.t, want, marker)
	return cluster
}

func TestTheRegistryReachesTheClustersThatSecretsName(t *testing.T) {
	local, remote := startPlane(t, "local"), startPlane(t, "remote")
	admin := remote.RESTConfig()
	login := func(fields string) string {
		return fmt.Sprintf(`{%s, "tlsClientConfig": {"caData": %q}}`, fields, base64.StdEncoding.EncodeToString(admin.CAData))
	}
	token := login(fmt.Sprintf(`"bearerToken": %q`, admin.BearerToken))
	prodKeys := keys{"name": "prod", "server": admin.Host + "/", "config": token}
	prod, inCluster := destination{Name: "prod"}, destination{Name: clusters.LocalName}

	t.Run("follows a Secret through its life", func(t *testing.T) {
		f := open(t, local, "life", clusters.Config{})
		assert.Empty(t, f.Connected())
		_, err := f.Resolve(prod, "")
		require.ErrorIs(t, err, clusters.ErrUnknown)

		f.put("s", "one", keys{"name": "prod", "server": admin.Host, "config": login(`"bearerToken": "expired"`)})
		stale := f.resolve(prod, "")
		_, err = markerOf(t, stale)
		require.True(t, apierrors.IsUnauthorized(err), err)

		f.put("s", "one", prodKeys)
		rotated := f.requireReaches("remote", prod)
		assert.NotSame(t, stale, rotated)
		f.put("s", "two", prodKeys)
		assert.Same(t, rotated, f.resolve(destination{Server: admin.Host + "/"}, ""), "a label is no reason to reconnect")
		assert.Equal(t, []*clusters.Cluster{f.requireReaches("local", inCluster), rotated}, f.Connected())
		assert.EqualValues(t, 3, f.connects.Load())

		want := []clusters.Info{{Name: clusters.LocalName, Server: clusters.LocalServer}, {
			Name: "prod", Server: admin.Host, HasSecret: true, Annotations: map[string]string{"team": "a"},
			Labels: map[string]string{"argocd.argoproj.io/secret-type": "cluster", "env": "two"},
		}}
		assert.Equal(t, want, f.List())
		assert.Equal(t, want, open(t, local, "life", clusters.Config{}).List(), "after a restart")

		f.put("s", "two", keys{"name": "prod", "server": admin.Host, "config": "{"})
		_, err = f.Resolve(prod, "")
		require.ErrorContains(t, err, "cluster Secret s")
		assert.NotErrorIs(t, err, clusters.ErrUnknown)
		assert.Equal(t, want, f.List(), "a broken cluster is still listed")

		f.remove("s")
		_, err = f.Resolve(prod, "")
		require.ErrorIs(t, err, clusters.ErrUnknown)
		assert.Len(t, f.Connected(), 1)
	})

	t.Run("a destination names one cluster", func(t *testing.T) {
		f := open(t, local, "names", clusters.Config{})
		f.put("a", "", prodKeys)
		f.put("b", "", keys{"name": "prod", "server": "https://other.invalid"})
		f.put("c", "", keys{"name": "lost"})
		for dest, want := range map[destination]string{
			prod: "ambiguous", {}: "neither", {Name: "prod", Server: admin.Host}: "both", {Server: "https://lost.invalid"}: "server is missing",
		} {
			_, err := f.Resolve(dest, "")
			assert.ErrorContains(t, err, want)
			assert.NotErrorIs(t, err, clusters.ErrUnknown)
		}
	})

	t.Run("a project prefers its own Secret", func(t *testing.T) {
		f := open(t, local, "scoped", clusters.Config{})
		f.put("a", "", keys{"name": "prod", "server": admin.Host, "config": token, "project": "team", "namespaces": "shop"})
		assert.Equal(t, "team", f.resolve(prod, "other").Project)
		f.put("b", "", prodKeys)
		assert.Empty(t, f.resolve(prod, "other").Project)
		own := f.resolve(prod, "team")
		assert.NoError(t, own.Permits(kube.Key{Namespace: "shop"}))
		assert.Error(t, own.Permits(kube.Key{Namespace: "blog"}))
		f.put("c", "", keys{"name": "prod", "server": admin.Host, "config": token, "project": "default"})
		assert.Equal(t, "default", f.resolve(prod, "").Project, "an app that names no project is in the default one")
	})

	t.Run("a Secret can rename and narrow the local cluster", func(t *testing.T) {
		f := open(t, local, "renamed", clusters.Config{LocalNamespaces: []string{"default", "shop"}})
		assert.Error(t, f.resolve(inCluster, "").Permits(kube.Key{Namespace: "blog"}))
		f.put("s", "", keys{"name": "here", "server": clusters.LocalServer, "namespaces": "default"})
		assert.Error(t, f.requireReaches("local", destination{Name: "here"}).Permits(kube.Key{Namespace: "shop"}))
		assert.Len(t, f.List(), 1)
		f.remove("s")
		f.requireReaches("local", inCluster)
	})

	t.Run("a credential plugin runs only if allowed", func(t *testing.T) {
		plugin := filepath.Join(t.TempDir(), "login")
		require.NoError(t, os.WriteFile(plugin, []byte(`#!/bin/sh
printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$TOKEN"
`), 0o700))
		f := open(t, local, "plugin", clusters.Config{})
		f.put("s", "", keys{"name": "prod", "server": admin.Host, "config": login(fmt.Sprintf(`"execProviderConfig": {"command": %q, "env": {"TOKEN": %q}}`, plugin, admin.BearerToken))})
		_, err := f.Resolve(prod, "")
		require.ErrorContains(t, err, "has not allowed")
		open(t, local, "plugin", clusters.Config{AllowedExec: []string{plugin}}).requireReaches("remote", prod)
	})

	t.Run("impersonated writes have the user's rights", func(t *testing.T) {
		cluster := open(t, local, "users", clusters.Config{}).resolve(inCluster, "")
		configMap, err := cluster.Type(t.Context(), corev1.SchemeGroupVersion.WithKind("ConfigMap"), time.Time{})
		require.NoError(t, err)
		for user, forbidden := range map[string]bool{"system:serviceaccount:users:deployer": true, "": false} {
			view, err := cluster.Impersonating(user)
			require.NoError(t, err)
			again, _ := cluster.Impersonating(user)
			assert.Same(t, view, again)
			object := &unstructured.Unstructured{Object: keys{"apiVersion": "v1", "kind": "ConfigMap", "metadata": keys{"name": "x", "namespace": "users"}}}
			_, err = view.Create(t.Context(), configMap, object, kube.WriteOptions{})
			assert.Equal(t, forbidden, apierrors.IsForbidden(err), err)
			assert.Equal(t, forbidden, err != nil, err)
		}
	})

	t.Run("a dead cluster affects no other and recovers unaided", func(t *testing.T) {
		f := open(t, local, "outage", clusters.Config{})
		remote.StopAPIServer()
		f.put("s", "", prodKeys)
		cluster := f.resolve(prod, "")
		_, err := markerOf(t, cluster)
		require.True(t, outage.Is(err), err)
		f.requireReaches("local", inCluster)
		require.NoError(t, remote.StartAPIServer(t.Context()))
		assert.Same(t, cluster, f.requireReaches("remote", prod))
	})
}
