package operation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncplan"
)

func (p *Pass) beginNextTry() {
	p.progress, p.results, p.Hooks.Run = progress{}, indexResults(nil), newRun()
	dedupe.SetInfo(p.State, runInfo, p.Hooks.Run)
	p.State.Message, p.State.FinishedAt = "", nil
}

// try goes on with the current try. It returns only waits and passing errors: a rejection becomes the try's outcome.
func (p *Pass) try(ctx context.Context) error {
	plan, err := p.plan()
	if p.progress.Failure == "" {
		if err == nil {
			err = p.carryOut(ctx, plan)
		}
		err = p.limit(err)
		switch {
		case err == nil:
			End(p.State, v1alpha1.OperationSucceeded, p.successMessage(), time.Now())
			return nil
		case goesOnLater(err):
			return err
		}
		p.progress.Failure = Shorten(err.Error(), maxResultMessage)
	}
	return p.windUp(ctx, plan)
}

func (p *Pass) plan() (*syncplan.Plan, error) {
	request, err := PlanRequest(p.State.Operation)
	if err != nil {
		p.progress.Final = true
		return nil, err
	}
	p.options, request.PruneWaves = request.Options, p.progress.PruneWaves
	request.Written = func(key kube.Key) bool {
		_, written := p.results.get(key, v1alpha1.SyncPhaseSync)
		return written
	}
	return syncplan.Build(p.Comparison, p.Set.Hooks, request)
}

// goesOnLater reports whether an error only puts a try off.
func goesOnLater(err error) bool { return passing(err) || errors.As(err, new(waiting)) }

// windUp takes a try that has failed through its SyncFail hooks, to its retry or its end. No hook is left running.
func (p *Pass) windUp(ctx context.Context, plan *syncplan.Plan) error {
	if err := p.awaitHooks(); err != nil {
		return err
	}
	// A try that failed its checks has changed nothing, so there is nothing for SyncFail hooks to undo.
	if plan != nil && p.progress.Step != nil {
		if err := p.limit(p.runSteps(ctx, plan.OnFailure)); goesOnLater(err) {
			return err
		}
	}
	if err := p.awaitHooks(); err != nil {
		return err
	}
	p.retryOrFail()
	return nil
}

// limit turns a wait that has lasted too long into a failure.
func (p *Pass) limit(err error) error {
	var wait waiting
	if !errors.As(err, &wait) || wait.patient {
		return err
	}
	if p.progress.WaitingSince.IsZero() {
		p.progress.WaitingSince = time.Now()
	}
	if p.Timeout > 0 && time.Since(p.progress.WaitingSince) >= p.Timeout {
		p.progress.Final = true
		return fmt.Errorf("timed out after %s %s", p.Timeout, wait.reason)
	}
	return err
}

func (p *Pass) retryOrFail() {
	retry, failure := p.State.Operation.Retry, p.progress.Failure
	delay, err := appspec.RetryDelay(retry, p.State.RetryCount)
	if err != nil || p.progress.Final || retry.Limit >= 0 && p.State.RetryCount >= retry.Limit {
		if p.State.RetryCount > 0 {
			failure += fmt.Sprintf(" (retried %d times).", p.State.RetryCount)
		}
		End(p.State, v1alpha1.OperationFailed, failure, time.Now())
		return
	}
	p.State.RetryCount++
	p.progress = progress{RetryAt: time.Now().Add(delay)}
	p.State.Message = fmt.Sprintf("%s. Retrying attempt #%d at %s.", failure, p.State.RetryCount, p.progress.RetryAt.UTC().Format(time.RFC3339))
}

func (p *Pass) successMessage() string {
	if p.State.Operation.Sync.DryRun {
		return "successfully synced (dry run)"
	}
	return "successfully synced (all tasks run)"
}
