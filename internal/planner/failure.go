package planner

import (
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/outage"
)

// correctionBurst covers the steps of setting up a private repository: its CA, a login, the right login.
const correctionBurst, correctionInterval = 4, 3 * time.Minute

// failure is a series of failed rounds.
type failure struct {
	err     error
	triedAt time.Time // the start of the last one
	backoff wait.Backoff
	grace   *time.Timer
	overdue bool // the grace is over
	// announced is the error for which apps were last woken.
	announced   error
	corrections *rate.Limiter
}

// reported tells whether sessions get the error in place of the last commit seen. f may be nil.
func (f *failure) reported() bool { return f != nil && f.overdue }

// fail remembers a round's error and arranges the next try. The caller holds r.mu.
func (r *remote) fail(rd *round, err error) {
	p, f := r.planner, r.failure
	if f == nil {
		f = &failure{backoff: p.backoff(maxRetryInterval), corrections: newCorrections()}
		f.grace = p.after(p.cfg.OutageGrace, func() { r.endGrace(f) })
		r.failure = f
		p.metrics.failing.Inc()
	}
	if supersedes(err, f.announced) && f.corrections.Allow() {
		f.announced = err
		r.log.Warn("cannot fetch the repository", zap.Error(err))
		p.wake(r.told(f), "")
	}
	if errors.Is(err, git.ErrCredentialsChanged) && !errors.Is(f.err, git.ErrCredentialsChanged) {
		p.wake(r.movableReaders(), "") // Their next sessions lead them to the right mirror.
	}
	f.err, f.triedAt = err, rd.started
	r.keepAwaiting(rd.pushes)
	stopTimer(r.retryTimer)
	r.retryTimer = p.after(f.backoff.Step(), r.refresh)
}

// supersedes reports whether an error says something that an earlier one, which may be nil, did not.
// Outages count as one, since their texts vary from try to try.
func supersedes(err, earlier error) bool {
	return earlier == nil || err.Error() != earlier.Error() && (!outage.Is(err) || !outage.Is(earlier))
}

// newCorrections paces the waking of apps for one error after another: a host may word each refusal differently.
func newCorrections() *rate.Limiter {
	return rate.NewLimiter(rate.Every(correctionInterval), correctionBurst)
}

// told returns the read sets that have been given a failure. The caller holds r.mu.
func (r *remote) told(f *failure) []*readSet {
	if f.overdue {
		return r.movableReaders()
	}
	return r.blocked.appendTo(nil)
}

func (r *remote) endGrace(f *failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == f {
		f.overdue = true
		r.log.Error("the repository is still failing, so its apps are told", zap.Error(f.err))
		r.planner.wake(r.movableReaders(), "")
	}
}

// endFailure ends a failure, if there is one, and returns the read sets that have felt it. The caller holds r.mu.
func (r *remote) endFailure() []*readSet {
	f := r.failure
	if f == nil {
		return nil
	}
	felt := r.told(f)
	f.grace.Stop()
	stopTimer(r.retryTimer)
	r.failure, r.blocked = nil, reads{}
	r.planner.metrics.failing.Dec()
	if len(r.targets) > 0 {
		r.log.Info("the repository can be fetched again")
	}
	return felt
}
