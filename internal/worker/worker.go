// Package worker brings one app at a time in line with git: resolve, render, compare, dedupe, sync, record.
//
// A job only names an app. Each pass works from the current state, does what can be done now and ends;
// whatever it waits for brings on the next pass. What it keeps in memory is a cache of what it could read again.
package worker

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/peers"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/store"
	"github.com/hookd/hookd/internal/target"
)

// Defaults for Config.
const (
	DefaultSyncTimeout   = 30 * time.Minute
	DefaultAuditInterval = time.Hour
)

// Config is what a Worker works with.
type Config struct {
	*Triggers
	Resolver *target.Resolver
	Apps     *store.Cache[v1alpha1.Application]
	Peers    *peers.Bus
	// Client reaches the cluster that holds the Applications.
	Client dynamic.Interface
	// Serves reports whether the Applications of a namespace are this installation's.
	Serves func(namespace string) bool
	// IsArgoCDs reports whether an app, which may be nil, is left to an Argo CD that runs beside hookd.
	IsArgoCDs func(*v1alpha1.Application) bool
	// CatchUpSets waits until ApplicationSets have been seen up to a resource version.
	CatchUpSets func(ctx context.Context, resourceVersion string) error
	// ForbidsAutoSync reports whether an app's ApplicationSet is about to turn its automated sync off again.
	ForbidsAutoSync func(*v1alpha1.Application) bool
	// OnPass hears of each pass that has got as far as the status. It must be quick.
	OnPass func(Report)
	// OnSettled hears of each app whose status has caught up with a change.
	OnSettled func(app string)

	// SyncTimeout bounds a sync's wait for health; zero means no bound.
	SyncTimeout time.Duration
	// AuditInterval is about how often each app is rendered and dry-run although nothing has changed.
	AuditInterval time.Duration

	Log     *zap.Logger
	Metrics prometheus.Registerer
}

// Worker handles the jobs of Applications.
type Worker struct {
	Config
	metrics metrics
	topics  topics
	// bulkPasses are under way, and have not come to their record.
	bulkPasses atomic.Int64

	mu       sync.Mutex
	memories map[string]*memory
}

// memory is what one app's passes hand on to each other. They never overlap, so it needs no lock.
type memory struct {
	// boundTo is the Application, as far as it matters, from which spec was read and head rendered.
	boundTo *target.Binding
	spec    *appspec.Spec

	// head is the app as git has it now; it is nil until rendered, and headErr is why it has no set.
	head       *target.Target
	headErr    error
	renderedAt time.Time
	// fetchingToTakeOver is set from asking for a fetch on account of another app's object until the pass that has it.
	fetchingToTakeOver bool
	// notBefore is the earliest fetch that the next render may use.
	notBefore time.Time
	compared  compare.Memory

	// pinned is what the active operation syncs, once that is no longer head.
	pinned         *target.Target
	pinnedCompared compare.Memory

	users   prune.Users
	orphans []kube.Key
	// orphansDue is set when the namespace should be searched for orphans again.
	orphansDue bool
	auditAt    time.Time
	recorded   bool

	// unrecordedRun is a sync that has written objects and then failed to write the status,
	// so that the last attempt on record is no longer what the cluster has.
	unrecordedRun string
	// peerDeadline is when a sync that has been postponed goes ahead.
	peerDeadline time.Time

	failures     int
	failingSince time.Time
}

// New returns a worker.
func New(config Config) *Worker {
	w := &Worker{Config: config, metrics: newMetrics(config.Metrics), memories: map[string]*memory{}}
	w.topics = w.answerPeers()
	return w
}

// ProjectChanged wakes the apps of a project, and those in other namespaces, which it may have let in or shut out.
func (w *Worker) ProjectChanged(name string) {
	for _, app := range w.Apps.List() {
		if target.ProjectOf(app) == name || app.Namespace != w.Names.ControlNamespace {
			id := w.Names.ID(app)
			if w.Serves(app.Namespace) {
				w.Claims.Describe(id, sourceOf(app))
			}
			w.Queue.Enqueue(queue.Job{App: id, Bulk: true})
		}
	}
}

// Handle runs one pass over the job's app.
func (w *Worker) Handle(ctx context.Context, job queue.Job) {
	namespace, name := w.Names.Split(job.App)
	// The cached status of an app that has just been adopted could resume a sync that has long been overtaken.
	if err := w.Apps.Confirm(ctx, namespace, name); err != nil {
		w.Log.Warn("reading an adopted application failed", zap.String("app", job.App), zap.Error(err))
		w.Queue.EnqueueAfter(job, time.Second)
		return
	}
	began := time.Now()
	// The tick is read before the app, so that all that it stands for is seen by this pass.
	tick := w.Claims.Touched(job.App)
	app, seenAt := w.Apps.GetSeen(namespace, name)
	if app == nil || !w.Serves(namespace) {
		w.forget(ctx, job.App)
		return
	}
	p := &pass{
		Worker: w, memory: w.memoryOf(job.App, app), id: job.App, bulk: job.Bulk, tick: tick, app: app, seenAt: seenAt,
		log: w.Log.WithLazy(zap.String("app", job.App), zap.String("delivery", job.Delivery)),
	}
	p.unsettled, p.leaveBacklog = p.settlement(ctx), w.joinBacklog(job.Bulk)
	defer p.leaveBacklog()
	err := p.run(ctx)
	if err == nil {
		w.OnPass(p.report(job.Delivery, began))
	}
	p.finish(err, job)
	w.metrics.passSeconds.Observe(time.Since(began).Seconds())
}

func (w *Worker) memoryOf(id string, app *v1alpha1.Application) *memory {
	w.mu.Lock()
	defer w.mu.Unlock()
	if m := w.memories[id]; m != nil && (m.boundTo == nil || m.boundTo.App.UID == app.UID) {
		return m
	}
	w.memories[id] = &memory{auditAt: w.nextAudit(), orphansDue: true}
	return w.memories[id]
}

// nextAudit spreads audits out, so that apps which started together are not audited together.
func (w *Worker) nextAudit() time.Time {
	return time.Now().Add(w.AuditInterval*3/4 + rand.N(w.AuditInterval/2))
}

// forget drops an app that has gone. Its objects stay, but its hooks must not keep their finalizer.
func (w *Worker) forget(ctx context.Context, id string) {
	w.dropMemory(id)
	w.Resolver.Planner.Forget(id)
	w.Claims.Forget(id)
	for _, cluster := range w.Resolver.Clusters.Connected() {
		for _, live := range cluster.Tracked(id) {
			// A hook that is not being deleted may be another installation's, and its finalizer is in nobody's way.
			if !live.Terminating {
				continue
			}
			if _, err := cluster.ReleaseHook(ctx, live); err != nil {
				w.Queue.EnqueueAfter(queue.Job{App: id, Bulk: true}, longestBackoff)
			}
		}
	}
}
