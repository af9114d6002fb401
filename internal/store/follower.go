package store

import (
	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/internal/kube"
)

// follower feeds a cache from its watch.
type follower[T any] struct{ *Cache[T] }

func (f follower[T]) Listed(objects []*unstructured.Unstructured, resourceVersion string) {
	f.changing.Lock()
	defer f.changing.Unlock()
	// Versions go backwards when the cluster is restored from a backup.
	restored := f.listed && kube.Newer(f.position, resourceVersion)
	if restored {
		f.mu.Lock()
		f.newest = ""
		f.mu.Unlock()
	}
	present := make(map[types.NamespacedName]bool, len(objects))
	for _, object := range objects {
		present[NameOf(object)] = true
		if restored || f.supersedes(NameOf(object), object.GetResourceVersion()) {
			f.take(object)
		}
	}
	for name := range f.objects {
		if !present[name] && (restored || f.supersedes(name, resourceVersion)) {
			f.set(name, nil, resourceVersion)
		}
	}
	f.position = resourceVersion
	if !f.listed {
		f.listed = true
		f.report(nil)
	}
}

func (f follower[T]) Changed(object *unstructured.Unstructured, gone bool) {
	f.changing.Lock()
	defer f.changing.Unlock()
	f.position = object.GetResourceVersion()
	switch known, ok := f.objects[NameOf(object)]; {
	case gone && ok && !kube.Newer(known.resourceVersion, f.position):
		f.set(NameOf(object), nil, f.position)
	case !gone && f.supersedes(NameOf(object), f.position):
		f.take(object)
	}
}

func (f follower[T]) take(object *unstructured.Unstructured) {
	value, err := decode[T](object)
	if err != nil {
		f.config.Log.Error("object does not fit its schema", zap.Error(err))
		return
	}
	f.set(NameOf(object), value, object.GetResourceVersion())
}

func (f follower[T]) Connected(err error) {
	if err == nil {
		return
	}
	f.config.Log.Warn("watch failed", zap.String("resource", f.config.Resource.Resource), zap.Error(err))
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		f.report(err)
	}
}

// report tells Open how the first list went. Later reports find no listener.
func (f follower[T]) report(err error) {
	select {
	case f.opened <- err:
	default:
	}
}
