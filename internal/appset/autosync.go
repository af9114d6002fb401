package appset

import (
	"slices"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/queue"
)

var enabledPath = fieldPath{"spec", "syncPolicy", "automated", "enabled"}

// ForbidsAutoSync reports whether an app's automated sync is on only until its set turns it off, after a hand edit or a push.
// It does no I/O. An app that it holds back is enqueued again when the answer may have changed.
func (c *Controller) ForbidsAutoSync(app *v1alpha1.Application) bool {
	set := c.ownerOf(app)
	if set == nil || set.DeletionTimestamp != nil {
		return false
	}
	s, id := c.stateOf(set), c.config.Names.ID(app)
	// Noted before judging, so that a change which comes in between still releases it.
	s.hold(id, true)
	forbidden := c.ownerOf(app) != set || c.forbids(set, s, app)
	if !forbidden {
		s.hold(id, false)
	} else if c.ownerOf(app) != set {
		c.config.Enqueue(queue.Job{App: id}) // The set has changed meanwhile, perhaps in a way that releases nothing.
	}
	return forbidden
}

func (c *Controller) forbids(set *v1alpha1.ApplicationSet, s *state, app *v1alpha1.Application) bool {
	v := s.versionOf(set)
	if !v.policy.updates || len(v.policy.steps) > 0 { // The first is false for an invalid spec too.
		return false
	}
	return (c.mayTurnOff(set, s, v) || c.declaresOff(set, v, app)) && !v.policy.ignores(app, enabledPath)
}

// mayTurnOff reports whether a commit that the set has yet to generate from could turn an app's automated sync off.
// The same commit may change the app too, and that change must not be synced first.
func (c *Controller) mayTurnOff(set *v1alpha1.ApplicationSet, s *state, v *version) bool {
	last := v.outcome.Load()
	return v.facts.AutoSync == generate.AutoSyncVaries && last != nil && last.err == nil &&
		(!c.config.Planner.Current(c.id(set)) || s.catchingUp.Load())
}

// declaresOff goes by the best that this replica knows: the rendered app, the template, or the app's mark.
func (c *Controller) declaresOff(set *v1alpha1.ApplicationSet, v *version, app *v1alpha1.Application) bool {
	last := v.outcome.Load()
	_, marked := app.Annotations[kube.DeclaredOffAnnotation]
	switch {
	case c.overruled(set, v):
		return marked || v.facts.AutoSync == generate.AutoSyncOn
	case last != nil && last.err == nil && last.result.App(app.Name) == nil:
		return false
	case last != nil && last.err == nil && last.result.App(app.Name).Problem == nil:
		return appspec.Automated(last.result.App(app.Name).Application) == nil
	case v.facts.AutoSync != generate.AutoSyncVaries:
		return v.facts.AutoSync == generate.AutoSyncOff
	}
	// An app that Argo CD generated has no mark, so it waits for the first pass if that is coming here.
	return marked || last == nil && (c.config.Reconciles == nil || c.config.Reconciles(c.id(set)))
}

// ignores reports whether ignoreApplicationDifferences covers a field of an app.
func (p policy) ignores(app *v1alpha1.Application, field fieldPath) bool {
	if len(p.ignored) == 0 {
		return false
	}
	tree, err := declarationOf(app).tree()
	return err == nil && slices.ContainsFunc(p.ignored, func(rule ignoreRule) bool {
		if !rule.concerns(app.Name) {
			return false
		}
		paths, _ := rule.paths(tree) // A query that fails covers nothing, and the set's pass reports it.
		return slices.ContainsFunc(paths, func(path fieldPath) bool {
			return len(path) <= len(field) && slices.Equal(path, field[:len(path)])
		})
	})
}

// overruled reports whether a set's template has automated sync on against the word of a parent that will undo that.
func (c *Controller) overruled(set *v1alpha1.ApplicationSet, v *version) bool {
	if _, marked := set.Annotations[kube.DeclaredOffAnnotation]; !marked || v.err != nil || v.facts.BaseAutoSync == generate.AutoSyncOff {
		return false
	}
	parent := c.config.Apps.Get(c.config.Names.Split(appspec.ParentOf(set, v1alpha1.ApplicationSetKind)))
	return parent != nil && appspec.Enforces(parent, time.Now())
}

func (s *state) hold(appID string, held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !held:
		delete(s.held, appID)
	case s.held == nil:
		s.held = map[string]bool{appID: true}
	default:
		s.held[appID] = true
	}
}

// release has the apps that a set has held back ask again.
func (c *Controller) release(id string) {
	c.mu.Lock()
	s := c.states[id]
	c.mu.Unlock()
	if s == nil {
		return
	}
	s.mu.Lock()
	held := s.held
	s.held = nil
	s.mu.Unlock()
	for app := range held {
		c.config.Enqueue(queue.Job{App: app})
	}
}
