package claims

import (
	"time"

	"github.com/hookd/hookd/internal/kube"
)

// sightingGap is how much earlier than this replica another may have seen a commit: a poll interval and a little.
const sightingGap = 4 * time.Minute

// Observe records the inventory in the status of an app that another replica looks after.
func (r *Registry) Observe(name string, source Source, server string, declared, kept []kube.Key) {
	r.update(func() []string {
		a := r.get(name)
		concerned := r.declare(name, a, server, declared)
		*a = app{Source: source, server: server, declared: declared, kept: kept}
		delete(r.undecided, name)
		return append(concerned, r.takeWaiters(name)...)
	})
}

// Inquiry is a Question as another replica gets it. Replicas share no ticks and no clock, so it speaks of ages.
type Inquiry struct {
	Question
	Source
	// DroppedAgo is how long ago the object left the app. It is negative if that is not known.
	DroppedAgo time.Duration
}

// Inquiry prepares a question for the other replicas.
func (r *Registry) Inquiry(q Question) Inquiry {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.get(q.App)
	inquiry := Inquiry{Question: q, Source: a.Source, DroppedAgo: -1}
	if q.Cascade {
		inquiry.DroppedAgo = time.Since(a.touchedAt)
	} else if a.moveOf(q.Object.Key).from > startUp {
		inquiry.DroppedAgo = time.Since(a.firstDroppedAt)
	}
	return inquiry
}

// Reply answers another replica for the apps of this one, which has caught up with the asker's repositories.
func (r *Registry) Reply(in Inquiry, owns func(app string) bool) (s Standing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range r.declarers[in.Object] {
		if name != in.App && owns(name) {
			s.Declarer = name
		}
	}
	for name, other := range r.undecided {
		affected := in.DroppedAgo < 0 || time.Since(other.touchedAt) <= in.DroppedAgo+sightingGap
		switch {
		case name == in.App || !other.mayRead(in.Repos):
		case other.answered < other.touched:
			s.Rendering = max(s.Rendering, name)
		case affected && (!in.Cascade || other.maySucceed(in.Source, in.Object)):
			s.Failing = max(s.Failing, name)
		}
	}
	if in.Object.Is(kube.Namespace) {
		s.Occupant = r.occupant(in.Question, owns)
	}
	return s
}

// With joins two replicas' answers.
func (s Standing) With(other Standing) Standing {
	return Standing{
		Declarer: max(s.Declarer, other.Declarer), Rendering: max(s.Rendering, other.Rendering),
		Failing: max(s.Failing, other.Failing), Occupant: max(s.Occupant, other.Occupant),
	}
}
