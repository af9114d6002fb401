package appcmd

import (
	"context"
	"errors"
	"maps"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/store"
)

// watchEachUpTo is the number of apps above which one watch of their namespace is cheaper than one of each.
const watchEachUpTo = 10

// sighting is one version of a watched app, which is nil if it has gone; or else news of the connection.
type sighting struct {
	name types.NamespacedName
	app  *v1alpha1.Application
	// err is why the watch is failing. A sighting with no name and no error says that it works.
	err error
}

// feed delivers every version of some apps, in order. Open it before the write whose outcome is awaited:
// a result can be overwritten by the next operation within milliseconds.
type feed struct {
	mu      sync.Mutex
	pending []sighting
	ready   chan struct{}
}

// watch returns once each app's present version is in the feed, which runs until ctx ends.
func (s session) watch(ctx context.Context, apps []*v1alpha1.Application) (*feed, error) {
	f := &feed{ready: make(chan struct{}, 1)}
	followers := map[types.NamespacedName]*follower{}
	for _, app := range apps {
		scope := store.NameOf(app)
		if len(apps) > watchEachUpTo {
			scope.Name = ""
		}
		if followers[scope] == nil {
			followers[scope] = &follower{feed: f, wanted: map[types.NamespacedName]bool{}, opened: make(chan error, 1)}
		}
		followers[scope].wanted[store.NameOf(app)] = true
	}
	for scope, follower := range followers {
		go kube.Follow(ctx, named{s.Client.Resource(v1alpha1.ApplicationResource).Namespace(scope.Namespace), scope.Name}, "", follower)
	}
	for _, follower := range followers {
		select {
		case err := <-follower.opened:
			if err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return f, nil
}

func (f *feed) add(seen sighting) {
	f.mu.Lock()
	f.pending = append(f.pending, seen)
	f.mu.Unlock()
	select {
	case f.ready <- struct{}{}:
	default:
	}
}

// next waits for news, and returns all there is.
func (f *feed) next(ctx context.Context) ([]sighting, error) {
	select {
	case <-f.ready:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	news := f.pending
	f.pending = nil
	return news, nil
}

// follower is the kube.Follower of one watch.
type follower struct {
	feed   *feed
	wanted map[types.NamespacedName]bool
	opened chan error
}

func (f *follower) Listed(objects []*unstructured.Unstructured, _ string) {
	absent := maps.Clone(f.wanted)
	for _, object := range objects {
		delete(absent, store.NameOf(object))
		f.Changed(object, false)
	}
	for name := range absent {
		f.feed.add(sighting{name: name})
	}
}

func (f *follower) Changed(object *unstructured.Unstructured, gone bool) {
	seen := sighting{name: store.NameOf(object)}
	if !f.wanted[seen.name] {
		return
	}
	if !gone {
		seen.app, seen.err = actions.Decode(object)
	}
	f.feed.add(seen)
}

func (f *follower) Connected(err error) {
	select {
	case f.opened <- err:
	default:
	}
	f.feed.add(sighting{err: err})
}

// named narrows lists and watches to one name, if it has one. RBAC that allows only that name needs this.
type named struct {
	dynamic.ResourceInterface
	name string
}

func (n named) narrow(options metav1.ListOptions) metav1.ListOptions {
	if n.name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", n.name).String()
	}
	return options
}

func (n named) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return n.ResourceInterface.List(ctx, n.narrow(options))
}

func (n named) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return n.ResourceInterface.Watch(ctx, n.narrow(options))
}

// isMissing tells an app that does not exist from a cluster that lacks the CRD. Both get status 404.
func isMissing(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return false
	}
	about := status.Status().Details
	return about != nil && about.Kind == v1alpha1.ApplicationResource.Resource && about.Name != ""
}
