package worker

import (
	"errors"
	"slices"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

// Adopt takes the status of each app that has become this replica's as its claims, until the app has rendered.
// Every other app's status is all that this replica will know of it. Unless the Applications have only just
// been listed, their watch may lag behind what the last owner wrote.
func (w *Worker) Adopt(gained func(id string) bool, mayLag bool) {
	for _, app := range w.Apps.List() {
		switch id := w.Names.ID(app); {
		case !w.Serves(app.Namespace):
		case gained(id):
			// Its last owner may have applied, and not recorded, any commit up to now. Only a later fetch is safe to act on.
			w.Apps.SeeAgain(app.Namespace, app.Name, mayLag)
			w.dropMemory(id)
			w.Observe(app)
			w.Claims.Restart(id)
			w.Resolver.Planner.Declare(id, appspec.RepoURLs(app))
		case !w.Peers.Owns(id):
			w.Observe(app)
		}
	}
}

// Observe takes in a change to an app that is another replica's.
func (w *Worker) Observe(app *v1alpha1.Application) {
	var server string
	if cluster, err := w.Resolver.Clusters.Resolve(app.Spec.Destination, target.ProjectOf(app)); err == nil {
		server = cluster.Server()
	}
	declared, kept := status.Inventory(app.Status)
	// Whoever can write an Application can write its status, and so could lay claim to anything.
	if binding, err := w.Resolver.Bind(app); err == nil {
		forbidden := func(key kube.Key) bool { return binding.Permits(key) != nil }
		declared, kept = slices.DeleteFunc(declared, forbidden), slices.DeleteFunc(kept, forbidden)
	} else if errors.Is(err, project.ErrMissing) && app.Namespace != w.Names.ControlNamespace {
		declared, kept = nil, nil
	}
	if app.DeletionTimestamp != nil {
		declared, kept = nil, slices.Concat(declared, kept)
	}
	w.Claims.Observe(w.Names.ID(app), sourceOf(app), server, declared, kept)
}

// EnqueueAll queues a job for each of the chosen apps.
func (w *Worker) EnqueueAll(chosen func(id string) bool) {
	for _, app := range w.Apps.List() {
		if id := w.Names.ID(app); w.Serves(app.Namespace) && chosen(id) {
			w.Queue.Enqueue(queue.Job{App: id, Bulk: true})
		}
	}
}

// Release takes the place of Handle for an app that is another replica's.
func (w *Worker) Release(id string) {
	w.dropMemory(id)
	w.Resolver.Planner.Forget(id)
	if app := w.Apps.Get(w.Names.Split(id)); app != nil && w.Serves(app.Namespace) {
		w.Observe(app)
	} else {
		w.Claims.Forget(id)
	}
}

func (w *Worker) dropMemory(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.memories, id)
}

// mustFetchBeforeTakingOver has the app render afresh before it takes over another app's object.
// This replica may lag behind the one that let go of it, and would then put back an older version.
func (p *pass) mustFetchBeforeTakingOver() bool {
	if p.problem != nil {
		return false
	}
	mayWrite := p.spec.Automated != nil || p.app.Operation != nil
	p.fetchingToTakeOver = !p.fetchingToTakeOver && mayWrite && len(p.Peers.Replicas()) > 1 &&
		slices.ContainsFunc(p.comparison.Resources, func(r *compare.Resource) bool { return r.Released })
	if p.fetchingToTakeOver {
		p.notBefore = time.Now()
		p.outdate()
		p.lookAgainIn(0)
	}
	return p.fetchingToTakeOver
}
