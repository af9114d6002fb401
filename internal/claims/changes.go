package claims

import (
	"slices"
	"time"
)

// Tick orders changes. The apps that one change affects share a tick.
type Tick uint64

// startUp is the tick of whatever happened while this process was not running.
const startUp Tick = 1

// Restart notes that an app has become this process's. Its claims are as observed until it has rendered.
func (r *Registry) Restart(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.get(name)
	a.touched, a.since, a.answered, a.settled, a.touchedAt = startUp, startUp, 0, 0, time.Now()
	r.undecided[name] = a
}

// Touch notes that one change affects the given apps, whose claims are unknown until they have rendered.
func (r *Registry) Touch(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clock++
	for _, name := range names {
		a := r.get(name)
		// A new app may be the new home of objects that left git before it was made, so its since stays zero.
		if r.undecided[name] == nil && a.touched > 0 {
			a.since = r.clock
		}
		a.touched, a.touchedAt = r.clock, time.Now()
		r.undecided[name] = a
	}
}

// Touched returns the latest change that has affected an app. Read it before rendering.
func (r *Registry) Touched(name string) Tick {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.apps[name]; a != nil {
		return a.touched
	}
	return 0
}

// Answer notes that an app has dealt with every change up to a tick. If it has failed to render,
// the objects that it might claim stay protected.
func (r *Registry) Answer(name string, at Tick, failed bool) {
	r.update(func() []string {
		a := r.apps[name]
		if a == nil {
			return nil
		}
		_, wasUndecided := r.undecided[name]
		news := at > a.answered
		a.answered = max(a.answered, at)
		if a.answered >= a.touched && !failed {
			delete(r.undecided, name)
			news = news || wasUndecided
		}
		if r.endMoves(); !news {
			return nil
		}
		return r.takeWaiters(name)
	})
}

// Settle notes that an app's status shows every change up to a tick, and reports whether that is news.
func (r *Registry) Settle(name string, at Tick) (news bool) {
	r.update(func() []string {
		a := r.apps[name]
		if news = a != nil && at > a.settled; !news {
			return nil
		}
		a.settled = at
		return r.takeWaiters(name)
	})
	return news
}

// Unsettled reports whether an app's status does not yet show a change that has affected it.
func (r *Registry) Unsettled(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.apps[name]
	return a != nil && a.settled < a.touched
}

// UnsettledApps returns the apps whose status does not yet show a change that has affected them.
func (r *Registry) UnsettledApps() (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, a := range r.apps {
		if a.settled < a.touched {
			names = append(names, name)
		}
	}
	return names
}

// OnlyStartedUp reports whether no change has affected an app since start-up.
func (r *Registry) OnlyStartedUp(name string) bool { return r.Touched(name) == startUp }

// StartingUp reports whether an app has had no change since start-up, and has yet to finish its first pass.
func (r *Registry) StartingUp(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.apps[name]
	return a != nil && a.touched == startUp && a.settled < startUp
}

// Unrendered returns the apps of a repository that have not rendered since they became this process's.
func (r *Registry) Unrendered(repo string) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, a := range r.undecided {
		if a.touched == startUp && a.answered < startUp && slices.Contains(a.Repos, repo) {
			names = append(names, name)
		}
	}
	return names
}
