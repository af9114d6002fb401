// Package store keeps hookd's own resources, such as Applications, in memory as typed values.
//
// A cache never goes back in time: it holds the newer of what its watch and its own writes have shown.
// Values are shared, so callers copy one before changing it.
package store

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/internal/kube"
)

const (
	requestTimeout = 45 * time.Second
	catchUpTimeout = 2 * time.Second
)

// Config says what to cache.
type Config[T any] struct {
	Client   dynamic.Interface
	Resource schema.GroupVersionResource
	// Namespace is empty for all namespaces.
	Namespace string
	Selector  string
	// OnChange hears of every change after the first list, in order; before or after may be nil.
	// It may read the cache but not write through it.
	OnChange func(before, after *T)
	Log      *zap.Logger
}

// Cache holds the objects of one resource.
type Cache[T any] struct {
	config Config[T]
	opened chan error

	// changing orders updates and their notifications; mu alone is enough to read.
	changing sync.Mutex
	listed   bool
	position string // the resource version up to which the watch has shown everything

	mu      sync.RWMutex
	objects map[types.NamespacedName]*entry[T]
	// newest is the version of an object, never that of a list, which no watch need ever reach.
	newest string
}

type entry[T any] struct {
	value           *T
	resourceVersion string
	seenAt          time.Time
	doubted         bool
}

// Open returns once the objects are listed, and keeps them current until ctx ends.
// It waits out an outage, but fails if the resource is missing or forbidden.
func Open[T any](ctx context.Context, config Config[T]) (*Cache[T], error) {
	if config.Log == nil {
		config.Log = zap.NewNop()
	}
	c := &Cache[T]{config: config, opened: make(chan error, 1), objects: map[types.NamespacedName]*entry[T]{}}
	following, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		kube.Follow(following, config.Client.Resource(config.Resource).Namespace(config.Namespace), config.Selector, follower[T]{c})
	}()
	select {
	case err := <-c.opened:
		if err != nil {
			stop()
			return nil, fmt.Errorf("listing %s: %w", config.Resource.GroupResource(), err)
		}
		return c, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Get returns an object, or nil.
func (c *Cache[T]) Get(namespace, name string) *T {
	value, _ := c.GetSeen(namespace, name)
	return value
}

// GetSeen also says when this state of the object became known.
func (c *Cache[T]) GetSeen(namespace, name string) (*T, time.Time) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if e := c.objects[types.NamespacedName{Namespace: namespace, Name: name}]; e != nil {
		return e.value, e.seenAt
	}
	return nil, time.Time{}
}

// Newest returns the latest resource version that the cache has seen.
func (c *Cache[T]) Newest() string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.newest
}

// CatchUp waits until the cache shows all that another had seen when its Newest returned the given version.
func (c *Cache[T]) CatchUp(ctx context.Context, resourceVersion string) error {
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, catchUpTimeout, true, func(context.Context) (bool, error) {
		c.changing.Lock()
		defer c.changing.Unlock()
		return resourceVersion == "" || resourceVersion == c.position || !kube.Newer(resourceVersion, c.position), nil
	})
}

// SeeAgain makes an object count as having become known now. If doubted is set, the next Confirm reads it.
func (c *Cache[T]) SeeAgain(namespace, name string, doubted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.objects[types.NamespacedName{Namespace: namespace, Name: name}]; e != nil {
		e.seenAt, e.doubted = time.Now(), doubted
	}
}

// Confirm brings a doubted object up to date, however far the watch lags. For any other it does nothing.
func (c *Cache[T]) Confirm(ctx context.Context, namespace, name string) error {
	key := types.NamespacedName{Namespace: namespace, Name: name}
	c.mu.RLock()
	doubted := c.objects[key] != nil && c.objects[key].doubted
	c.mu.RUnlock()
	if !doubted {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	current, err := c.config.Client.Resource(c.config.Resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return kube.Classify(err)
	}
	_, _ = c.Learn(current) // the watch reports an object that does not decode
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.objects[key]; e != nil {
		e.doubted = false
	}
	return nil
}

// List returns every object, in no order.
func (c *Cache[T]) List() []*T {
	c.mu.RLock()
	defer c.mu.RUnlock()
	values := make([]*T, 0, len(c.objects))
	for _, e := range c.objects {
		values = append(values, e.value)
	}
	return values
}

// Patch applies a JSON patch if the object is still in the given state. If it is not, the error is one that
// kube.IsStale accepts, and the cache has caught up.
func (c *Cache[T]) Patch(ctx context.Context, object metav1.Object, ops []kube.PatchOp, subresource ...string) (*T, error) {
	patch, err := kube.GuardedPatch(object.GetResourceVersion(), ops)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client := c.config.Client.Resource(c.config.Resource).Namespace(object.GetNamespace())
	written, err := client.Patch(ctx, object.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: kube.ControllerManager}, subresource...)
	if err == nil {
		return c.Learn(written)
	}
	// A patch that removes a field is invalid, before its guard is checked, if someone else has removed it first.
	if kube.IsStale(err) || apierrors.IsInvalid(err) {
		current, getErr := client.Get(ctx, object.GetName(), metav1.GetOptions{})
		if getErr == nil && current.GetResourceVersion() != object.GetResourceVersion() {
			_, _ = c.Learn(current) // the watch reports an object that does not decode
			err = apierrors.NewConflict(c.config.Resource.GroupResource(), object.GetName(), err)
		}
	}
	return nil, kube.Classify(err)
}

// Learn decodes the server's answer to a request and caches it, unless the watch has already gone past it.
func (c *Cache[T]) Learn(object *unstructured.Unstructured) (*T, error) {
	value, err := decode[T](object)
	if err != nil {
		return nil, err
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	if kube.Newer(object.GetResourceVersion(), c.position) {
		c.offer(NameOf(object), value, object.GetResourceVersion())
	}
	return value, nil
}

// supersedes reports whether a state at the given resource version is news.
func (c *Cache[T]) supersedes(name types.NamespacedName, resourceVersion string) bool {
	known, ok := c.objects[name]
	return !ok || kube.Newer(resourceVersion, known.resourceVersion)
}

func (c *Cache[T]) offer(name types.NamespacedName, value *T, resourceVersion string) {
	if c.supersedes(name, resourceVersion) {
		c.set(name, value, resourceVersion)
	}
}

func (c *Cache[T]) set(name types.NamespacedName, value *T, resourceVersion string) {
	c.mu.Lock()
	old := cmp.Or(c.objects[name], &entry[T]{})
	before := old.value
	if value == nil {
		delete(c.objects, name)
	} else {
		c.objects[name] = &entry[T]{value, resourceVersion, time.Now(), old.doubted}
		if kube.Newer(resourceVersion, c.newest) {
			c.newest = resourceVersion
		}
	}
	c.mu.Unlock()
	if c.listed && c.config.OnChange != nil && before != value {
		c.config.OnChange(before, value)
	}
}

// NameOf returns an object's namespace and name.
func NameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
