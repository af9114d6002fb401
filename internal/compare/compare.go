// Package compare sets what an app declares beside what its cluster holds.
//
// With warm watches it makes no request. An object counts as absent only once the server has said so,
// and a failure to read anything fails the whole comparison.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/apply"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/digest"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncopt"
)

// Parallelism bounds the requests that one app has in flight.
const Parallelism = 8

// Input is what to compare, and by which rules.
type Input struct {
	// Writer names the app and its cluster. It is used for dry runs only.
	Writer apply.Writer
	Set    *desired.Set
	// Inventory is the app's status.resources, which may name objects that no watch shows.
	Inventory []v1alpha1.ResourceStatus

	Key          digest.Key
	Ignore       []*diff.Ignore
	Options      syncopt.Options
	Predecessors diff.Predecessors

	// InstanceLabel is the label by which Argo CD may have tracked an object.
	InstanceLabel string
	// Excludes, if set, names the kinds that are left alone.
	Excludes func(schema.GroupKind) bool
	// Permits says why the app may not touch an object.
	Permits func(kube.Key) error
	// Keeps reports whether another app exists and declares an object.
	Keeps func(app string, key kube.Key) bool
}

// Memory spares one app's next comparison the work that the last one did. Its zero value is ready for use.
type Memory struct {
	verdicts verdicts
	// unwatched holds the server's answers about objects that no watch shows; nil means absent.
	unwatched map[kube.Key]*kube.Live
	// autoscalers is how many of them the app had.
	autoscalers int
}

// ForgetAnswers makes the next comparison ask the server again about every object that no watch shows.
func (m *Memory) ForgetAnswers() { m.unwatched = nil }

// Forget drops what the server has said of one object, such as one that has since been written or deleted.
func (m *Memory) Forget(key kube.Key) { delete(m.unwatched, key) }

// Compare reads the live state of an app's objects and compares it with git.
func (m *Memory) Compare(ctx context.Context, in Input) (*Result, error) {
	resources := gather(in)
	if err := m.read(ctx, in, resources); err != nil {
		return nil, err
	}
	m.noteAutoscalers(resources)
	result := &Result{Resources: make([]*Resource, 0, len(in.Set.Resources))}
	judged := make(verdicts, 0, len(in.Set.Resources))
	for _, r := range resources {
		switch {
		case !r.Extraneous():
			if err := m.judge(ctx, in, r.Resource, &judged); err != nil {
				return nil, err
			}
			result.Resources = append(result.Resources, r.Resource)
		case r.Live == nil || r.Live.App != in.Writer.App:
		case r.Directives().Hook.Is && (r.Live.Run != "" || len(r.Directives().Hook.Types) > 0):
			result.Hooks = append(result.Hooks, r.Live)
		case !r.Live.HasOwner && !isSkipped(in.Set, r.Key):
			result.Resources = append(result.Resources, r.Resource)
		}
	}
	m.verdicts = judged
	slices.SortFunc(result.Resources, func(a, b *Resource) int { return a.Compare(b.Key) })
	return result, nil
}

// isSkipped reports whether git still has the object, but as a hook. It is then neither compared nor pruned.
func isSkipped(set *desired.Set, key kube.Key) bool {
	return slices.ContainsFunc(set.Hooks, func(hook *desired.Object) bool { return hook.Key == key })
}

// candidate is a resource whose live state is yet to be read.
type candidate struct {
	*Resource
	version string
}

// gather lists what git declares, then whatever else may be the app's.
func gather(in Input) []candidate {
	candidates := make([]candidate, 0, len(in.Set.Resources))
	for _, o := range in.Set.Resources {
		candidates = append(candidates, candidate{&Resource{Key: o.Key, Desired: o}, o.Version})
	}
	seen := map[kube.Key]bool{}
	add := func(key kube.Key, version string) {
		if !seen[key] && in.Set.Find(key) == nil && (in.Excludes == nil || !in.Excludes(key.GroupKind())) {
			seen[key] = true
			candidates = append(candidates, candidate{&Resource{Key: key}, version})
		}
	}
	for _, live := range in.Writer.Cluster.Tracked(in.Writer.App) {
		add(live.Key, live.Type.Version)
	}
	for _, listed := range in.Inventory {
		add(appspec.ResourceKey(listed), listed.Version)
	}
	return candidates
}

func (m *Memory) read(ctx context.Context, in Input, candidates []candidate) error {
	cluster, began := in.Writer.Cluster, time.Now()
	var toAsk []*Resource
	unwatched := map[kube.Key]*kube.Live{}
	for _, c := range candidates {
		// What is forbidden is not even read, so that a tenant learns nothing about it.
		if c.Forbidden = in.Permits(c.Key); c.Forbidden != nil {
			if c.Extraneous() {
				c.Live = cluster.Cached(c.Key)
			}
			continue
		}
		t, err := typeOf(ctx, cluster, c.GroupKind().WithVersion(c.version), c.Key, began)
		if err != nil {
			return err
		}
		c.Type, c.Live = t, cluster.Cached(c.Key)
		if t == nil || c.Live != nil {
			continue
		}
		if answer, ok := m.unwatched[c.Key]; ok {
			c.Live, unwatched[c.Key] = answer, answer
		} else {
			toAsk = append(toAsk, c.Resource)
		}
	}
	err := Each(ctx, toAsk, func(ctx context.Context, r *Resource) (err error) {
		r.Live, err = cluster.Get(ctx, r.Type, r.Key)
		return err
	})
	if err != nil {
		return err
	}
	for _, r := range toAsk {
		if r.Live == nil || !r.Live.Terminating && !r.Live.Watched {
			unwatched[r.Key] = r.Live
		}
	}
	m.unwatched = unwatched
	return nil
}

// typeOf returns a watched type, or nil if the cluster does not serve it.
func typeOf(ctx context.Context, cluster *kube.Cluster, gvk schema.GroupVersionKind, key kube.Key, notBefore time.Time) (*kube.Type, error) {
	t, err := cluster.Type(ctx, gvk, notBefore)
	if errors.Is(err, kube.ErrUnknownKind) || err == nil && t.Namespaced != (key.Namespace != "") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return t, cluster.Watch(ctx, t, key)
}

// Each calls do for each item, a few at a time, and stops at the first error.
func Each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	if len(items) == 1 {
		return do(ctx, items[0])
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(Parallelism)
	for _, item := range items {
		group.Go(func() (err error) {
			// A panic here would end the process, and so every other app's work.
			defer func() {
				if cause := recover(); cause != nil {
					err = kube.Classify(fmt.Errorf("internal error: panic: %v", cause))
				}
			}()
			if running.Err() != nil {
				return kube.Classify(running.Err())
			}
			// A request in flight is left to finish, so that its effect is known.
			return do(ctx, item)
		})
	}
	return group.Wait()
}
