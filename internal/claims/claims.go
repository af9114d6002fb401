// Package claims knows which apps declare which objects, and which apps have yet to say.
//
// It is what lets an object move between apps without being deleted: nothing is pruned while
// another app declares it, or while an app that the same change affected has not rendered.
package claims

import (
	"slices"
	"sync"
	"time"

	"github.com/hookd/hookd/internal/kube"
)

// Object is an object in a particular cluster.
type Object struct {
	Server string
	kube.Key
}

// Registry holds the claims of every app. Its methods are safe for concurrent use.
type Registry struct {
	wake func(app string)

	mu        sync.Mutex
	clock     Tick
	apps      map[string]*app
	declarers map[Object][]string
	// undecided are the apps whose claims are not known for the latest change.
	undecided map[string]*app
	waiters   map[string]map[string]struct{}
	// moving are the moves that have no end yet.
	moving []*move
}

type app struct {
	Source
	server string
	// declared is in key order; kept are the objects that have left git but not the cluster.
	declared, kept []kube.Key
	// dropped says when each object left git.
	dropped map[kube.Key]*move

	// touched is the latest change that affected the app, since the first for which it has not rendered.
	touched, since Tick
	// answered is the latest change that it has rendered or failed to, settled the latest that its status shows.
	answered, settled Tick
	// touchedAt and firstDroppedAt stand in for ticks between replicas.
	touchedAt, firstDroppedAt time.Time
}

// Source is where an app's objects come from and go to.
type Source struct {
	// Repos are repourl keys.
	Repos     []string
	Namespace string
}

// New returns an empty registry. It calls wake, without holding a lock, for each app that should look again.
func New(wake func(app string)) *Registry {
	return &Registry{
		wake: wake, clock: startUp,
		apps: map[string]*app{}, declarers: map[Object][]string{},
		undecided: map[string]*app{}, waiters: map[string]map[string]struct{}{},
	}
}

// update runs change under the lock, then wakes the apps that it returns.
func (r *Registry) update(change func() []string) {
	r.mu.Lock()
	woken := change()
	r.mu.Unlock()
	slices.Sort(woken)
	for _, name := range slices.Compact(woken) {
		r.wake(name)
	}
}

func (r *Registry) get(name string) *app {
	if r.apps[name] == nil {
		r.apps[name] = &app{}
	}
	return r.apps[name]
}

// Describe records what an app's spec says.
func (r *Registry) Describe(name string, source Source) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.get(name).Source = source
}

// Declare records what an app renders as of a change. The keys must be in order.
func (r *Registry) Declare(name string, at Tick, server string, keys []kube.Key) {
	r.update(func() []string {
		a := r.get(name)
		for _, key := range a.declared {
			if _, still := slices.BinarySearchFunc(keys, key, kube.Key.Compare); !still {
				if len(a.dropped) == 0 {
					a.dropped, a.firstDroppedAt = map[kube.Key]*move{}, a.touchedAt
				}
				a.dropped[key] = r.moveAt(at)
			}
		}
		return r.declare(name, a, server, keys)
	})
}

// declare replaces an app's claims and returns the other apps that declare what it has let go of.
func (r *Registry) declare(name string, a *app, server string, keys []kube.Key) (concerned []string) {
	if server == a.server && slices.Equal(keys, a.declared) {
		return nil
	}
	for _, key := range a.declared {
		object := Object{a.server, key}
		others := slices.DeleteFunc(r.declarers[object], func(other string) bool { return other == name })
		if r.declarers[object] = others; len(others) == 0 {
			delete(r.declarers, object)
		}
		concerned = append(concerned, others...)
	}
	a.server, a.declared = server, keys
	for _, key := range keys {
		r.declarers[Object{server, key}] = append(r.declarers[Object{server, key}], name)
	}
	return concerned
}

// Keep records the objects that an app still has in the cluster although they have left git.
func (r *Registry) Keep(name string, keys []kube.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.get(name)
	a.kept = keys
	for key := range a.dropped {
		if _, still := slices.BinarySearchFunc(keys, key, kube.Key.Compare); !still {
			delete(a.dropped, key)
		}
	}
}

// Forget drops an app that has gone.
func (r *Registry) Forget(name string) {
	r.update(func() []string {
		concerned := r.declare(name, r.get(name), "", nil)
		delete(r.apps, name)
		delete(r.undecided, name)
		return append(concerned, r.takeWaiters(name)...)
	})
}
