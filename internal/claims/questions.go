package claims

import (
	"slices"

	"github.com/hookd/hookd/internal/kube"
)

// Declarers returns the apps that declare an object.
func (r *Registry) Declarers(object Object) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.declarers[object])
}

// Question asks whether an app may delete one of its objects.
type Question struct {
	App    string
	Object Object
	// Cascade means that the app itself is being deleted.
	Cascade bool
}

// Standing is what other apps have to do with an object. Each field names one of them, or is empty.
type Standing struct {
	// Declarer declares the object.
	Declarer string
	// Rendering has yet to render a change that may have moved the object to it; Failing has failed to.
	Rendering, Failing string
	// Occupant has objects in the Namespace in question. It may be the asking app.
	Occupant string
}

// Ask answers a question. The asking app is woken when an app named in the answer has news.
func (r *Registry) Ask(q Question) (s Standing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range r.declarers[q.Object] {
		if name != q.App {
			s.Declarer = name
		}
	}
	asker := r.get(q.App)
	for name, other := range r.undecided {
		switch {
		case name == q.App:
		case other.answered < other.touched:
			if asker.related(other) {
				s.Rendering = max(s.Rendering, name)
			}
		case asker.fearsFor(other, q):
			s.Failing = max(s.Failing, name)
		}
	}
	if q.Object.Is(kube.Namespace) {
		s.Occupant = r.occupant(q, func(string) bool { return true })
	}
	for _, name := range []string{s.Declarer, s.Rendering, s.Failing, s.Occupant} {
		if name != "" && name != q.App {
			r.await(q.App, name)
		}
	}
	return s
}

// related reports whether one change can affect both apps.
func (a *app) related(other *app) bool {
	return a.touched == other.touched && a.touched != startUp || other.mayRead(a.Repos)
}

// mayRead reports whether an app reads one of some repositories, or has yet to say what it reads.
func (a *app) mayRead(repos []string) bool {
	return len(a.Repos) == 0 || slices.ContainsFunc(repos, func(repo string) bool { return slices.Contains(a.Repos, repo) })
}

// fearsFor reports whether another app, which fails to render, may be where the object has moved.
// An app that the change did not affect is no reason to wait, or one broken app would stop all pruning.
func (a *app) fearsFor(other *app, q Question) bool {
	if !a.related(other) {
		return false
	}
	if q.Cascade {
		return other.maySucceed(a.Source, q.Object) && other.touched >= a.touched
	}
	m := a.moveOf(q.Object.Key)
	return other.since <= m.until && m.from <= other.touched
}

// maySucceed reports whether an app that has never rendered could be another under a new name, and so own its object.
func (a *app) maySucceed(other Source, object Object) bool {
	return len(a.declared) == 0 && (a.Namespace == other.Namespace || object.Namespace != other.Namespace)
}

func (r *Registry) occupant(q Question, counts func(app string) bool) (occupant string) {
	inside := func(key kube.Key) bool { return key.Namespace == q.Object.Name }
	for name, a := range r.apps {
		// The asking app's extraneous objects are judged one by one, by the caller.
		if a.server == q.Object.Server && counts(name) && (slices.ContainsFunc(a.declared, inside) || name != q.App && slices.ContainsFunc(a.kept, inside)) {
			occupant = max(occupant, name)
		}
	}
	return occupant
}

// AppsOn returns the apps that were last known to deploy to a cluster.
func (r *Registry) AppsOn(server string) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, a := range r.apps {
		if a.server == server {
			names = append(names, name)
		}
	}
	return names
}

// Declares reports whether an app exists and declares an object.
func (r *Registry) Declares(name string, object Object) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.declarers[object], name)
}
