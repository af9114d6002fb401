package claims

import (
	"math"

	"github.com/hookd/hookd/internal/kube"
)

// move is the changes by which an object may have gone to another app: from the one that took it out of its own,
// until every app has next been up to date. Before that it can have moved on again without anyone having seen it.
type move struct{ from, until Tick }

const openEnded = Tick(math.MaxUint64)

func (r *Registry) moveAt(tick Tick) *move {
	if last := len(r.moving) - 1; last < 0 || r.moving[last].from != tick {
		r.moving = append(r.moving, &move{tick, openEnded})
	}
	return r.moving[len(r.moving)-1]
}

// endMoves ends every move if no app is about to render.
func (r *Registry) endMoves() {
	for _, a := range r.undecided {
		if a.answered < a.touched {
			return
		}
	}
	for _, m := range r.moving {
		m.until = r.clock
	}
	r.moving = nil
}

// moveOf returns when an object left an app. If that is not known, it was before start-up.
func (a *app) moveOf(key kube.Key) move {
	if m := a.dropped[key]; m != nil {
		return *m
	}
	return move{startUp, startUp}
}
