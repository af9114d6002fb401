package operation

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/hook"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/syncopt"
)

const maxMessage = 4000

// Pass is one pass over an active operation.
type Pass struct {
	// State is updated in place.
	State *v1alpha1.OperationState
	App   metav1.Object
	// Set and Comparison are of the operation's own revision. Only Advance needs them.
	Set        *desired.Set
	Comparison *compare.Result

	// Hooks has the writer that every write goes through; its Run, Revision and StartedAt are set here.
	Hooks  hook.Runner
	Pruner *prune.Pruner
	// Timeout bounds a wait for health. Zero means none.
	Timeout time.Duration

	// Save records State, and fails if someone else has changed the Application. It comes before
	// anything that must not happen twice.
	Save func(context.Context) error
	// Touched hears of each object that may have been written or deleted.
	Touched func(kube.Key)
	// Lagging reports whether an object's health is known not to reflect the latest change yet.
	Lagging func(*kube.Live) bool

	progress progress
	results  *results
	options  syncopt.Options
	// saveDue means that State must be saved before the next write, whatever that is.
	saveDue bool
}

// Next says what should bring on the next pass of an operation that has not ended.
type Next struct {
	// At is when to look again even if no watch shows a change.
	At time.Time
	// Err is an outage or a conflict. It uses up no retry.
	Err error
}

// waiting is the error by which a step says that it cannot go on yet.
type waiting struct {
	reason string
	// patient waits do not count towards the timeout.
	patient bool
	// poll is how soon to look again, for what no watch shows.
	poll time.Duration
}

func (w waiting) Error() string { return w.reason }

// safetyPoll is how often a wait is looked at although a watch should end it.
const safetyPoll = 15 * time.Second

func passing(err error) bool { return outage.Is(err) || kube.IsStale(err) }

// Advance takes the operation as far as it can go now. If hold is not empty it starts nothing, for that reason.
func (p *Pass) Advance(ctx context.Context, hold string) Next {
	return p.run(ctx, func() error {
		switch {
		case hold != "":
			return waiting{reason: hold, patient: true}
		case time.Now().Before(p.progress.RetryAt):
			return nil
		case !p.progress.RetryAt.IsZero():
			p.beginNextTry()
		}
		return p.try(ctx)
	})
}

// Supersede ends the operation in favour of another, once its running hooks have finished.
func (p *Pass) Supersede(ctx context.Context, reason string) Next {
	return p.abandon(ctx, v1alpha1.OperationFailed, reason)
}

// Abort ends an operation that cannot go on, once its running hooks have finished.
func (p *Pass) Abort(ctx context.Context, cause error) Next {
	return p.abandon(ctx, v1alpha1.OperationError, "the operation cannot go on: "+cause.Error())
}

func (p *Pass) abandon(ctx context.Context, phase v1alpha1.OperationPhase, reason string) Next {
	return p.run(ctx, func() error {
		if err := p.awaitHooks(); err != nil {
			return waiting{reason: fmt.Sprintf("%s; %v", reason, err), patient: true}
		}
		Abandon(p.State, phase, reason, time.Now())
		return nil
	})
}

// Terminate ends the operation at once, and deletes its running hooks.
func (p *Pass) Terminate(ctx context.Context, reason string) Next {
	return p.run(ctx, func() error {
		for _, live := range p.Hooks.Writer.Cluster.Tracked(p.Hooks.Writer.App) {
			if phase, _ := hook.Phase(live); p.Hooks.Owns(live) && hook.Is(live) && live.HeldAsHook && phase == v1alpha1.OperationRunning {
				if err := p.Hooks.Clear(ctx, live, "the sync was terminated"); err != nil {
					return outage.Mark(err)
				}
			}
		}
		for _, result := range p.results.runningHooks() {
			result.HookPhase, result.Message = v1alpha1.OperationFailed, "terminated"
			p.results.set(result)
		}
		End(p.State, v1alpha1.OperationFailed, reason, time.Now())
		return nil
	})
}

// run loads the operation, brings its hooks' results up to date, acts, and stores it again.
func (p *Pass) run(ctx context.Context, act func() error) Next {
	if p.State.SyncResult == nil {
		p.State.SyncResult = &v1alpha1.SyncOperationResult{}
	}
	p.progress, p.results = progressOf(p.State), indexResults(p.State.SyncResult.Resources)
	p.Hooks.Run, p.Hooks.StartedAt = RunOf(p.State), p.State.StartedAt.Time
	p.Hooks.Revision = p.State.SyncResult.Revision + strings.Join(p.State.SyncResult.Revisions, "")
	defer p.store()

	err := p.observeHooks(ctx)
	if err == nil {
		err = act()
	}
	var wait waiting
	switch {
	case errors.As(err, &wait):
		p.State.Message = wait.reason
		return Next{At: p.nextLook(wait)}
	case kube.IsStale(err):
		return Next{Err: err}
	case err != nil:
		p.State.Message = "waiting out an outage: " + err.Error()
		return Next{Err: err}
	}
	return Next{At: p.progress.RetryAt}
}

func (p *Pass) nextLook(wait waiting) time.Time {
	at := time.Now().Add(safetyPoll)
	if wait.poll > 0 {
		at = time.Now().Add(wait.poll)
	}
	if wait.patient {
		p.progress.WaitingSince = time.Time{}
	} else if deadline := p.progress.WaitingSince.Add(p.Timeout); p.Timeout > 0 && deadline.Before(at) {
		return deadline
	}
	return at
}

func (p *Pass) store() {
	p.State.SyncResult.Resources = p.results.bounded()
	p.State.Message = Shorten(p.State.Message, maxMessage)
	if Active(p.State) {
		p.progress.store(p.State)
	}
}

func (p *Pass) save(ctx context.Context) error {
	p.saveDue = false
	p.store()
	if err := p.Save(ctx); err != nil {
		// Whatever keeps the state from being saved, it is no verdict on the content.
		return outage.Mark(err)
	}
	return nil
}
