package worker

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/target"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 15 * time.Second
)

// errPostponed ends a pass that has nothing to show yet. Something is certain to bring on the next.
var errPostponed = errors.New("postponed")

// pass is one look at one app.
type pass struct {
	*Worker
	*memory
	id           string
	log          *zap.Logger
	tick         claims.Tick
	bulk         bool
	leaveBacklog func()
	// app is the Application as last read or written, seenAt when it was read.
	app    *v1alpha1.Application
	seenAt time.Time

	// binding is nil if the app has no usable cluster or project, comparison if problem is set.
	binding    *target.Binding
	comparison *compare.Result
	problem    error
	// thorough passes, for a refresh or an audit, are recorded even if they find nothing new.
	thorough, auditing bool
	// justEnded means that an operation has ended in this pass.
	justEnded bool
	// unsaved means that the operation began in this pass, and is not on record yet.
	unsaved  bool
	decision dedupe.Decision

	// What the other replicas have said, or failed to, is not asked twice in one pass.
	peersSilent error
	unsettled   func(id string) bool

	// These go into the next record.
	operation   *v1alpha1.OperationState
	history     []v1alpha1.RevisionHistory
	finalizers  []string
	conditions  []v1alpha1.ApplicationCondition
	requestDone bool

	// next is when to look again if nothing happens before; setback is a failure that calls for a backoff.
	next    time.Time
	setback error
}

func (p *pass) run(ctx context.Context) error {
	p.operation, p.history, p.finalizers = p.app.Status.OperationState.DeepCopy(), p.app.Status.History, p.app.Finalizers
	switch {
	case appspec.SkipsReconcile(p.app):
		p.Claims.Answer(p.id, p.tick, false)
		return nil
	case p.app.DeletionTimestamp != nil:
		return p.tearDown(ctx)
	}

	if p.problem = p.resolve(); p.problem == nil {
		p.problem = p.render(ctx)
	}
	p.announceClaims()
	if p.problem == nil {
		p.problem = p.compare(ctx)
	}
	if err := p.rideOutOutage(); err != nil {
		return err
	}
	if p.mustFetchBeforeTakingOver() {
		return errPostponed
	}
	if err := p.sync(ctx); err != nil {
		return err
	}
	p.tidy(ctx)
	p.letBacklogPass(ctx)
	if err := p.record(ctx); err != nil {
		return err
	}
	return p.clearHooks(ctx)
}

// sync begins an operation if one is requested or dedupe finds one due, and takes the active one as far as it can go.
func (p *pass) sync(ctx context.Context) (err error) {
	if p.operation != nil && operation.RunOf(p.operation) == p.unrecordedRun {
		// The status was written after all, and only the answer was lost.
		p.unrecordedRun = ""
	}
	if err := p.clearHooks(ctx); err != nil {
		p.setback = err
	}
	switch {
	case operation.Active(p.operation):
	case p.app.Operation != nil:
		err = p.beginRequested(ctx)
	case p.problem == nil:
		err = p.beginAutomated(ctx)
	}
	if err != nil || !operation.Active(p.operation) {
		return err
	}
	return p.advance(ctx)
}

// finish tells other apps how far this one has come, and schedules its next pass.
func (p *pass) finish(err error, job queue.Job) {
	if !errors.Is(err, errPostponed) {
		p.peerDeadline = time.Time{}
	}
	switch {
	case err == nil:
		p.answerClaims()
		if p.Claims.Settle(p.id, p.tick) {
			p.OnSettled(p.id)
		}
	case errors.Is(err, errPostponed):
	case apierrors.IsNotFound(err):
		// The Application has gone, and its watch brings on the job that forgets it.
		p.lookAgainIn(longestBackoff)
	default:
		p.answerClaims()
		p.setback = err
	}

	if p.setback == nil {
		p.failures, p.failingSince = 0, time.Time{}
	} else {
		if !kube.IsStale(p.setback) {
			p.log.Warn("pass failed and will be repeated", zap.Error(p.setback))
		}
		// One conflict is ordinary, and the cache has already caught up.
		if p.lookAgainIn(backoff(p.failures)); p.failures == 0 && kube.IsStale(p.setback) {
			p.lookAgainIn(0)
		}
		p.failures++
	}

	switch {
	case p.next.IsZero() || p.auditAt.Before(p.next) && p.auditAt.After(time.Now()):
		if p.auditAt.After(time.Now()) {
			p.Queue.EnqueueAfter(queue.Job{App: p.id, Bulk: true}, time.Until(p.auditAt))
		}
	case p.next.After(time.Now()):
		p.Queue.EnqueueAfter(job, time.Until(p.next))
	default:
		p.Queue.Enqueue(job)
	}
}

func (p *pass) lookAgainAt(at time.Time) {
	if !at.IsZero() && (p.next.IsZero() || at.Before(p.next)) {
		p.next = at
	}
}

func (p *pass) lookAgainIn(delay time.Duration) { p.lookAgainAt(time.Now().Add(delay)) }

func (p *pass) warn(kind v1alpha1.ConditionType, message string) {
	p.conditions = append(p.conditions, v1alpha1.ApplicationCondition{Type: kind, Message: message})
}

func backoff(failures int) time.Duration {
	return min(firstBackoff<<min(failures, 10), longestBackoff)
}
