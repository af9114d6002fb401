package server

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/worker"
)

func (p *pipeline) openSets() (err error) {
	p.sets, err = appset.New(p.life, appset.Config{
		Client: p.client, Namespace: p.watchScope, Names: p.resolver.Names, Apps: p.apps,
		Planner: setPlanner{p.resolver.Planner, p}, Clusters: p.resolver.Clusters, Projects: p.projects, Repositories: p.resolver.Repositories,
		InstanceLabel: func() string { return p.settings.Get().InstanceLabel },
		Enqueue:       p.queue.Enqueue, EnqueueAfter: p.queue.EnqueueAfter,
		AllowsNamespace: p.serves, Reconciles: p.roster.Owns, Unsettled: p.unsettledForSets, OnSpecChange: p.setEdited, Log: p.log,
	})
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%w; %s", err, installCRDs)
	}
	return err
}

// setPlanner tells the claims which repositories a set reads, so that only their prunes wait for it.
type setPlanner struct {
	*planner.Planner
	pipeline *pipeline
}

// Begin keeps a set that has changed hands from acting on an older fetch than its last owner did.
func (s setPlanner) Begin(reader planner.Reader) *planner.Session {
	if gainedAt := s.pipeline.remoteApps.gainedAt.Load(); gainedAt != nil && gainedAt.After(reader.NotBefore) {
		reader.NotBefore = *gainedAt
	}
	return s.Planner.Begin(reader)
}

func (s setPlanner) Declare(id string, repoURLs []string) {
	s.Planner.Declare(id, repoURLs)
	// With no repository at all, a set would count as related to every app.
	s.pipeline.triggers.Claims.Describe(id, worker.SourceOf(append([]string{id}, repoURLs...), ""))
}

func (p *pipeline) setEdited(id string) {
	if p.opened.Load() && p.roster.Owns(id) {
		p.triggers.Claims.Touch(id)
	}
}

// handleSet gives a set a pass. Until it has had one, the apps that it is about to create may be the new owners of anything.
func (p *pipeline) handleSet(ctx context.Context, job queue.Job) {
	tick := p.triggers.Claims.Touched(job.App)
	p.sets.Handle(ctx, job)
	p.triggers.Claims.Answer(job.App, tick, false)
	p.triggers.Claims.Settle(job.App, tick)
	if !p.sets.Exists(job.App) {
		p.triggers.Claims.Forget(job.App)
	}
}

func (p *pipeline) releaseSet(id string) {
	p.sets.Forget(id)
	p.triggers.Claims.Forget(id)
}

// remoteApps shares one question to the other replicas among the many apps of a rollout.
type remoteApps struct {
	mu        sync.Mutex
	unsettled func(id string) bool
	askedAt   time.Time
	// gainedAt is when this replica last took partitions over from the others.
	gainedAt atomic.Pointer[time.Time]
}

const remoteAppsMaxAge = 100 * time.Millisecond

func (p *pipeline) unsettledForSets(id string) bool {
	if p.roster.Owns(id) {
		return p.triggers.Claims.Unsettled(id)
	}
	r := &p.remoteApps
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.askedAt) > remoteAppsMaxAge {
		r.unsettled = p.worker.UnsettledElsewhere(p.life, p.worker.ReposOf(id), time.Now())
		defer func() { r.askedAt = time.Now() }()
	}
	if !r.unsettled(id) {
		return false
	}
	// No event says when an app on another replica settles without a change to its status.
	time.AfterFunc(time.Second, func() { p.sets.AppSettled(id) })
	return true
}
