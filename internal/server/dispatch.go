package server

import (
	"context"
	"net/http"

	"go.uber.org/zap"

	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/queue"
)

// A push enters three times: as a request in receive, debounced in pushed, and as each app's job in handle.

// receive is the webhook, for a process whose role has one.
func (p *pipeline) receive(w http.ResponseWriter, request *http.Request) {
	switch err := p.roster.Ready(); {
	case p.options.Role == RoleWorker:
		http.Error(w, "this hookd runs with --role=worker and takes no pushes", http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		p.webhook.ServeHTTP(w, request)
	}
}

// knows reports whether an event is worth storing. With other replicas, only they could say.
func (p *pipeline) knows(repo string) bool {
	return p.options.NATSURL != "" || p.resolver.Planner.Knows(repo) || p.sets.Knows(repo)
}

// pushed hands a repository's events to whoever follows them.
func (p *pipeline) pushed(ctx context.Context, repo string, events []queue.Push) {
	var pushes []queue.Push
	for _, event := range events {
		if event.Ref != queue.PullRequests {
			pushes = append(pushes, event)
			continue
		}
		p.log.Debug("pull requests have changed", zap.String("delivery", event.Delivery))
		p.sets.PullRequestEvent(repo)
	}
	if len(pushes) > 0 {
		p.worker.Pushed(ctx, repo, pushes)
	}
}

// handle runs a job if its app or set is neither Argo CD's nor another replica's, and fences it once it is.
func (p *pipeline) handle(ctx context.Context, job queue.Job) {
	division, admitted := p.admit(job.App)
	if !admitted {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(division, cancel)()

	isSet := appset.Owns(job.App)
	ctx, leave, owned := p.roster.Enter(ctx, job.App)
	if !owned {
		p.release(job.App, isSet)
		return
	}
	defer leave()
	p.ranJobs.Store(true)
	defer p.ranJobs.Store(true)
	if isSet {
		p.handleSet(ctx, job)
	} else {
		p.worker.Handle(ctx, job)
	}
}
