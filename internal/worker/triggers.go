package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/repourl"
)

// bulkAbove is the number of apps that makes a change a fan-out, which must not hold up lone pushes.
const bulkAbove = 16

// Queue takes jobs.
type Queue interface {
	Enqueue(queue.Job)
	EnqueueAfter(queue.Job, time.Duration)
	HasBacklog() bool
}

// Triggers turns what happens in git and in clusters into jobs. Its methods are quick and do no I/O.
// It exists before the watches that call it, which in turn exist before the Worker.
type Triggers struct {
	Names  appspec.Names
	Queue  Queue
	Claims *claims.Registry

	// surveys has a channel for each connection, closed once every deployed kind is watched.
	surveys sync.Map
}

// NewTriggers returns triggers that feed a queue.
func NewTriggers(names appspec.Names, jobs Queue) *Triggers {
	t := &Triggers{Names: names, Queue: jobs}
	t.Claims = claims.New(t.wake)
	return t
}

func (t *Triggers) wake(app string) {
	t.Queue.Enqueue(queue.Job{App: app, Bulk: t.Claims.StartingUp(app)})
}

// InputsChanged is the planner's Wake.
func (t *Triggers) InputsChanged(change planner.Change) {
	t.Claims.Touch(change.Apps...)
	for _, app := range change.Apps {
		t.Queue.Enqueue(queue.Job{App: app, Delivery: change.Delivery, Bulk: len(change.Apps) > bulkAbove})
	}
}

// ApplicationChanged is the Application cache's OnChange.
func (t *Triggers) ApplicationChanged(before, after *v1alpha1.Application) {
	if after == nil {
		t.Queue.Enqueue(queue.Job{App: t.Names.ID(before)})
		return
	}
	id := t.Names.ID(after)
	switch {
	case before == nil || !equality.Semantic.DeepEqual(before.Spec, after.Spec):
		t.Claims.Describe(id, sourceOf(after))
		t.Claims.Touch(id)
		t.Queue.Enqueue(queue.Job{App: id})
	case asksForWork(before, after):
		t.Queue.Enqueue(queue.Job{App: id})
	}
	t.Claims.Notify(id)
}

// asksForWork reports whether a change is more than the worker's own record of a pass.
func asksForWork(before, after *v1alpha1.Application) bool {
	state := after.Status.OperationState
	return !maps.Equal(before.Annotations, after.Annotations) ||
		!slices.Equal(before.Finalizers, after.Finalizers) ||
		before.DeletionTimestamp == nil && after.DeletionTimestamp != nil ||
		after.Operation != nil && !equality.Semantic.DeepEqual(before.Operation, after.Operation) ||
		state != nil && state.Phase == v1alpha1.OperationTerminating ||
		// The status has been wiped, by a replace or a restore.
		after.Status.Sync.Status == "" || state == nil && before.Status.OperationState != nil
}

// ObjectChanged is a cluster's OnChange. It wakes the object's owner and whoever declares it.
func (t *Triggers) ObjectChanged(cluster *kube.Cluster, before, after *kube.Live) {
	var apps []string
	var key kube.Key
	for _, live := range []*kube.Live{before, after} {
		if live != nil {
			key, apps = live.Key, append(apps, live.App)
		}
	}
	apps = append(apps, t.Claims.Declarers(claims.Object{Server: cluster.Server(), Key: key})...)
	slices.Sort(apps)
	for _, app := range slices.Compact(apps) {
		if app != "" {
			t.wake(app)
		}
	}
}

// ReachabilityChanged is a cluster's OnReachability.
func (t *Triggers) ReachabilityChanged(cluster *kube.Cluster) {
	for _, app := range t.Claims.AppsOn(cluster.Server()) {
		t.Queue.Enqueue(queue.Job{App: app, Bulk: true})
	}
}

// Survey finds the kinds that are deployed in a newly connected cluster, trying until it works or the connection ends.
func (t *Triggers) Survey(cluster *kube.Cluster, log *zap.Logger) {
	done := make(chan struct{})
	t.surveys.Store(cluster, done)
	ctx := cluster.Context()
	context.AfterFunc(ctx, func() { t.surveys.Delete(cluster) })
	go func() {
		for failures := 0; ; failures++ {
			err := cluster.Survey(ctx)
			if err == nil {
				close(done)
				return
			}
			select {
			case <-time.After(backoff(failures)):
				log.Warn("surveying a cluster failed", zap.String("cluster", cluster.Server()), zap.Error(err))
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (t *Triggers) surveyed(cluster *kube.Cluster) bool {
	done, _ := t.surveys.Load(cluster)
	channel, _ := done.(chan struct{})
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func sourceOf(app *v1alpha1.Application) claims.Source {
	return SourceOf(appspec.RepoURLs(app), app.Spec.Destination.Namespace)
}

// SourceOf describes, for the claims, something that reads the given repositories and deploys to a namespace.
func SourceOf(repoURLs []string, namespace string) claims.Source {
	source := claims.Source{Namespace: namespace}
	for _, url := range repoURLs {
		if key, err := repourl.Key(url); err == nil {
			url = key
		}
		source.Repos = append(source.Repos, url)
	}
	return source
}
