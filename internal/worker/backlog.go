package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/slot"
)

// firstReadWait bounds a push's wait for the first app of its repository to ask for a revision.
const firstReadWait = time.Second

// Pushed hands a repository's pushes to the planner. After a start or a takeover, that knows nothing of the apps
// which have yet to render. Those that the pushes seem to concern go to the front; a wrong guess only leaves the order as it was.
func (w *Worker) Pushed(ctx context.Context, repo string, pushes []queue.Push) {
	unrendered, plan := w.Claims.Unrendered(repo), w.Resolver.Planner
	if len(unrendered) > 0 && !plan.Follows(repo) {
		w.hasten(unrendered[:min(len(unrendered), bulkAbove)], "")
		// However the wait ends, each app's first render fetches.
		_ = wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, firstReadWait, false, func(context.Context) (bool, error) {
			return plan.Follows(repo), nil
		})
	}
	plan.Pushed(ctx, repo, pushes)
	if len(unrendered) == 0 {
		return
	}
	for _, push := range pushes {
		changed := plan.ChangedBy(push)
		concerned := slices.DeleteFunc(slices.Clone(unrendered), func(id string) bool {
			app := w.Apps.Get(w.Names.Split(id))
			return app == nil || !appspec.SeemsToRead(app, changed)
		})
		if len(concerned) <= bulkAbove {
			w.hasten(concerned, push.Delivery)
		}
	}
}

func (w *Worker) hasten(apps []string, delivery string) {
	for _, id := range apps {
		w.Queue.Enqueue(queue.Job{App: id, Delivery: delivery})
	}
}

// recordDelay is how long a record gives way to other apps' syncs before it queues for a worker again.
const recordDelay = 2 * time.Second

// joinBacklog counts a bulk pass as one whose objects may be yet to come, until leave is called.
func (w *Worker) joinBacklog(bulk bool) (leave func()) {
	if !bulk {
		return func() {}
	}
	w.bulkPasses.Add(1)
	return sync.OnceFunc(func() { w.bulkPasses.Add(-1) })
}

// letBacklogPass puts off the record of a sync that is part of a fan-out. A status costs the API server
// several times what an object does, and it is the other apps' objects that users are waiting for.
func (p *pass) letBacklogPass(ctx context.Context) {
	p.leaveBacklog()
	passed := func(context.Context) (bool, error) {
		return p.bulkPasses.Load() == 0 && !p.Queue.HasBacklog() || p.Claims.Touched(p.id) != p.tick, nil
	}
	if alone, _ := passed(ctx); alone || !p.bulk || !p.justEnded || p.operation.Phase != v1alpha1.OperationSucceeded {
		return
	}
	defer slot.Yield(ctx)()
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, recordDelay, false, passed) // However it ends, the record follows.
}
