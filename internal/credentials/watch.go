package credentials

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync/atomic"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
)

const (
	typeLabel           = "argocd.argoproj.io/secret-type"
	knownHostsConfigMap = "argocd-ssh-known-hosts-cm"
	knownHostsKey       = "ssh_known_hosts"
	tlsCertsConfigMap   = "argocd-tls-certs-cm"
)

// Config says where Watch finds the Secrets and ConfigMaps.
type Config struct {
	Client    dynamic.Interface
	Namespace string
	// OnChange, if set, is called after each change that follows the first load. It must not block.
	OnChange func()
	// Log may be nil.
	Log *zap.Logger
}

// feed is one watch and what to do with its objects.
type feed struct {
	resource, labels, fields string
	set                      func(*unstructured.Unstructured)
	remove                   func(name string)
}

// Watch loads the Store and keeps it current until ctx ends.
func Watch(ctx context.Context, config Config) (*Store, error) {
	store := newStore()
	feeds := store.feeds(cmp.Or(config.Log, zap.NewNop()))
	// An informer would retry a missing permission for ever; say so instead.
	for _, f := range feeds {
		if _, err := f.listWatch(config).ListWithContext(ctx, metav1.ListOptions{Limit: 1}); err != nil {
			return nil, fmt.Errorf("list %s in namespace %s: %w", f.resource, config.Namespace, err)
		}
	}
	var loaded atomic.Bool
	changed := func() {
		if loaded.Load() && config.OnChange != nil {
			config.OnChange()
		}
	}
	var synced []cache.DoneChecker
	for _, f := range feeds {
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.ToListWatcherWithWatchListSemantics(f.listWatch(config), config.Client),
			ObjectType:    &unstructured.Unstructured{},
			Handler:       f.handler(changed),
		})
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSyncedChecker())
	}
	if !cache.WaitFor(ctx, "", synced...) {
		return nil, fmt.Errorf("load repository Secrets: %w", context.Cause(ctx))
	}
	loaded.Store(true)
	return store, nil
}

func (s *Store) feeds(log *zap.Logger) []feed {
	return []feed{{
		resource: "secrets",
		labels:   typeLabel + " in (repository,repo-creds)",
		set: func(object *unstructured.Unstructured) {
			if err := s.setSecretObject(object); err != nil {
				log.Warn("ignoring a repository Secret", zap.String("secret", object.GetName()), zap.Error(err))
			}
		},
		remove: s.removeSecret,
	}, {
		resource: "configmaps",
		fields:   "metadata.name=" + knownHostsConfigMap,
		set:      func(object *unstructured.Unstructured) { s.setKnownHosts(dataOf(object)[knownHostsKey]) },
		remove:   func(string) { s.setKnownHosts("") },
	}, {
		resource: "configmaps",
		fields:   "metadata.name=" + tlsCertsConfigMap,
		set:      func(object *unstructured.Unstructured) { s.setCAs(dataOf(object)) },
		remove:   func(string) { s.setCAs(nil) },
	}}
}

func (s *Store) setSecretObject(object *unstructured.Unstructured) error {
	var secret corev1.Secret
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret); err != nil {
		return err
	}
	data := make(map[string]string, len(secret.Data))
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return s.setSecret(Secret{Name: secret.Name, Template: secret.Labels[typeLabel] == "repo-creds", Data: data})
}

func dataOf(object *unstructured.Unstructured) map[string]string {
	data, _, _ := unstructured.NestedStringMap(object.Object, "data") // the API server allows only strings here
	return data
}

func (f feed) listWatch(config Config) *cache.ListWatch {
	client := config.Client.Resource(corev1.SchemeGroupVersion.WithResource(f.resource)).Namespace(config.Namespace)
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector, options.FieldSelector = f.labels, f.fields
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector, options.FieldSelector = f.labels, f.fields
			return client.Watch(ctx, options)
		},
	}
}

func (f feed) handler(changed func()) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) {
			f.set(object.(*unstructured.Unstructured))
			changed()
		},
		UpdateFunc: func(oldObject, newObject any) {
			before, after := oldObject.(*unstructured.Unstructured), newObject.(*unstructured.Unstructured)
			if maps.Equal(dataOf(before), dataOf(after)) && before.GetLabels()[typeLabel] == after.GetLabels()[typeLabel] {
				return
			}
			f.set(after)
			changed()
		},
		DeleteFunc: func(object any) {
			if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
				f.remove(name.Name)
				changed()
			}
		},
	}
}
