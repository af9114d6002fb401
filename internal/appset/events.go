package appset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/queue"
)

// pullRequestDelivery marks the job for a pull request event. The job has to say so, as another replica may run it.
const pullRequestDelivery = "pull-request"

// quietDelay puts off a pass that is unlikely to have anything to do, so that it does not slow a deployment.
const quietDelay = time.Second

// EnqueueAll gives every set a pass.
func (c *Controller) EnqueueAll() {
	c.enqueueIf(queue.Job{Bulk: true}, func(*v1alpha1.ApplicationSet) bool { return true })
}

// ClustersChanged is to be called when a cluster has come, gone or changed.
func (c *Controller) ClustersChanged() {
	c.enqueueIf(queue.Job{}, func(set *v1alpha1.ApplicationSet) bool {
		s := c.stateOf(set)
		if s.versionOf(set).facts.UsesClusters {
			s.outdated.Store(true)
			return true
		}
		return s.troubled.Load()
	})
}

// ProjectsChanged is to be called when a project, login or CA has come or changed. Some set may be waiting for it, and
// for a tenant's set a project decides whether that is managed at all and which clusters it sees.
func (c *Controller) ProjectsChanged() {
	c.enqueueIf(queue.Job{Bulk: true}, func(set *v1alpha1.ApplicationSet) bool {
		s := c.stateOf(set)
		// Generators that failed may have lacked the login or CA that has come.
		last := s.versionOf(set).outcome.Load()
		failed := last != nil && last.err != nil
		if failed || c.isTenant(set) && s.versionOf(set).facts.UsesClusters {
			s.outdated.Store(true)
		}
		return failed || c.isTenant(set) || s.troubled.Load()
	})
}

// PullRequestEvent refreshes the sets that follow the pull requests of the repository with this repourl.Key.
func (c *Controller) PullRequestEvent(repoKey string) {
	c.enqueueIf(queue.Job{Delivery: pullRequestDelivery}, func(set *v1alpha1.ApplicationSet) bool { return c.follows(set, repoKey) })
}

// Knows reports whether PullRequestEvent would refresh any set.
func (c *Controller) Knows(repoKey string) bool {
	return slices.ContainsFunc(c.sets.List(), func(set *v1alpha1.ApplicationSet) bool { return c.manages(set) && c.follows(set, repoKey) })
}

func (c *Controller) follows(set *v1alpha1.ApplicationSet, repoKey string) bool {
	return c.stateOf(set).versionOf(set).facts.FollowsPullRequests(repoKey)
}

// AppSettled is to be called when Config.Unsettled has become false for an app.
func (c *Controller) AppSettled(appID string) {
	if set := c.ownerOf(c.config.Apps.Get(c.config.Names.Split(appID))); set != nil && rolls(set) {
		c.enqueue(set)
	}
}

// AppChanged is to be told of every change to an Application; before or after may be nil.
func (c *Controller) AppChanged(before, after *v1alpha1.Application) {
	was, is := c.ownerOf(before), c.ownerOf(after)
	switch {
	case before == nil && is != nil:
		c.config.EnqueueAfter(queue.Job{App: c.id(is), Bulk: true}, quietDelay)
	case before == nil:
	case after == nil || !sameClaims(before, after):
		c.enqueue(was)
		c.enqueue(is)
		c.enqueueTroubled() // Its name may be free now.
	case is != nil && (!sameDeclaration(before, after) || rolls(is) && !sameProgress(before, after)):
		c.enqueue(is)
	case is != nil && !hasRendered(before) && hasRendered(after) && c.stateOf(is).troubled.Load():
		c.enqueue(is) // The app that it replaces may go now.
	}
}

func sameClaims(a, b *v1alpha1.Application) bool {
	return a.UID == b.UID && parentOf(a) == parentOf(b) && equality.Semantic.DeepEqual(a.OwnerReferences, b.OwnerReferences)
}

// sameDeclaration cannot go by metadata.generation: without a status subresource, each status write moves that.
func sameDeclaration(a, b *v1alpha1.Application) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) &&
		slices.Equal(a.Finalizers, b.Finalizers) && equality.Semantic.DeepEqual(&a.Spec, &b.Spec)
}

func sameProgress(a, b *v1alpha1.Application) bool {
	return a.Status.Health.Status == b.Status.Health.Status && (a.Operation == nil) == (b.Operation == nil) &&
		phaseOf(a) == phaseOf(b) && equality.Semantic.DeepEqual(&a.Status.Sync, &b.Status.Sync)
}

func (c *Controller) setChanged(before, after *v1alpha1.ApplicationSet) {
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation &&
		maps.Equal(before.Annotations, after.Annotations) && slices.Equal(before.Finalizers, after.Finalizers) {
		return
	}
	set := cmp.Or(after, before)
	id := c.id(set)
	if c.manages(after) {
		if c.config.OnSpecChange != nil && (before == nil || before.UID != after.UID || before.Generation != after.Generation) {
			c.config.OnSpecChange(id)
		}
		c.release(id)
	} else {
		c.Forget(id)
	}
	c.enqueue(set)
}

func (c *Controller) enqueue(set *v1alpha1.ApplicationSet) {
	if set != nil {
		c.config.Enqueue(queue.Job{App: c.id(set)})
	}
}

func (c *Controller) enqueueIf(job queue.Job, concerns func(*v1alpha1.ApplicationSet) bool) {
	for _, set := range c.sets.List() {
		if c.manages(set) && concerns(set) {
			job.App = c.id(set)
			c.config.Enqueue(job)
		}
	}
}

func (c *Controller) enqueueTroubled() {
	var ids []string
	c.mu.Lock()
	for id, s := range c.states {
		if s.troubled.Load() {
			ids = append(ids, id)
		}
	}
	c.mu.Unlock()
	for _, id := range ids {
		c.config.Enqueue(queue.Job{App: id, Bulk: true})
	}
}
