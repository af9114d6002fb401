package worker

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/event"
	"github.com/hookd/hookd/internal/hook"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

// advance works on the active operation, and then compares again for the status.
func (p *pass) advance(ctx context.Context) error {
	next, keepRequest := p.step(ctx)
	p.lookAgainAt(next.At)
	if next.Err != nil {
		p.setback = next.Err
	}
	if kube.IsStale(next.Err) {
		// The plan is out of date, and the next pass makes another.
		p.pinned = nil
		if !operation.HasBegun(p.operation) || p.failures < 3 && !operation.Active(p.app.Status.OperationState) {
			return next.Err
		}
	}
	if !operation.Active(p.operation) {
		p.ended()
		p.requestDone = p.requestDone && !keepRequest
	}
	if p.problem == nil {
		p.compareAgain(ctx)
	}
	return nil
}

// compareAgain takes in what the operation has written.
func (p *pass) compareAgain(ctx context.Context) {
	// The operation has noted its writes in the earlier comparison, which says more than an outage does.
	earlier := p.comparison
	if p.problem = p.compare(ctx); outage.Is(p.problem) {
		p.comparison, p.problem = earlier, nil
	}
	if p.problem == nil {
		p.awaitChildren(ctx)
	}
}

// step stops the operation or takes it further. keepRequest means that its request is to begin anew.
func (p *pass) step(ctx context.Context) (next operation.Next, keepRequest bool) {
	if p.binding == nil || p.binding.Refusal != nil {
		operation.Abandon(p.operation, v1alpha1.OperationError, p.problem.Error(), time.Now())
		return next, false
	}
	run := p.operationPass()
	if p.operation.Phase == v1alpha1.OperationTerminating {
		return run.Terminate(ctx, "Operation terminated"), false
	}
	if p.spec == nil {
		return run.Abort(ctx, p.problem), false
	}
	if reason, keepRequest := p.reasonToSupersede(); reason != "" {
		return run.Supersede(ctx, reason), keepRequest
	}
	switch err := p.aim(ctx, run); {
	case outage.Is(err):
		return operation.Next{Err: err}, false
	case err != nil:
		return run.Abort(ctx, err), false
	}
	hold := p.operationHold()
	p.lookAgainAt(hold.until)
	return run.Advance(ctx, hold.reason), false
}

func (p *pass) operationPass() *operation.Pass {
	return &operation.Pass{
		State: p.operation, App: p.app, Hooks: p.hookRunner(), Timeout: p.SyncTimeout, Save: p.record, Lagging: p.isLaggingChild,
		Touched: p.touched,
	}
}

// touched notes that the operation may have written or deleted an object.
func (p *pass) touched(key kube.Key) {
	p.compared.Forget(key)
	p.pinnedCompared.Forget(key)
	if p.unsaved && operation.IsWhole(p.operation.Operation) {
		p.unrecordedRun = operation.RunOf(p.operation)
	}
}

// reasonToSupersede says why the active operation should make way, or "".
func (p *pass) reasonToSupersede() (reason string, keepRequest bool) {
	state, request := p.operation, p.app.Operation
	requested := operation.Requested(state)
	switch {
	case operation.RunOf(state) == "":
		return operation.Superseded + ": another controller left this operation unfinished", true
	case request != nil && !operation.Serves(state, request) && (requested || request.Sync == nil || !request.Sync.DryRun):
		return operation.Superseded + " by a newer request to sync", false
	case dedupe.Info(state, operation.DestinationInfo) != p.binding.Place():
		return operation.Superseded + " by a change of destination", false
	case !requested && p.spec.Automated == nil && operation.AwaitsRetry(state):
		return "automated sync was turned off", false
	case p.problem != nil, requested && (!operation.IsWhole(state.Operation) || namesItsOwnTarget(state.Operation.Sync)):
		return "", false
	case operation.MustGoOn(state), dedupe.RecordOf(state).Attempt == p.head.Attempt(p.binding, p.spec):
		return "", false
	case !p.Resolver.Key.Made(dedupe.RecordOf(state).Attempt.Resources) && p.isOfHead(state.SyncResult):
		// Only the key of the digests has changed.
		return "", false
	case requested && operation.AwaitsRetry(state) && state.Operation.Retry.Refresh:
		return operation.Superseded + " by a newer change", true
	}
	switch decision := p.decide(p.dedupeInput()); decision.Action {
	case dedupe.Sync, dedupe.Note:
		return operation.Superseded + " by a newer change", false
	default:
		p.lookAgainAt(decision.Until)
		return "", false
	}
}

// aim gives the operation the objects of the revision that it began with.
func (p *pass) aim(ctx context.Context, run *operation.Pass) (err error) {
	var manifests []string
	if operation.Serves(p.operation, p.app.Operation) {
		manifests = p.app.Operation.Sync.Manifests
	}
	if p.pinned == nil && len(manifests) == 0 && p.isOfHead(p.operation.SyncResult) {
		p.pinned = p.head
	}
	if p.pinned == nil {
		request := target.RequestFor(p.operation.SyncResult)
		request.Manifests = manifests
		if p.pinned, err = p.Resolver.Render(ctx, p.binding, p.spec, request); err != nil {
			p.pinned = nil
			return err
		}
	}
	if p.problem == nil && p.pinned.Attempt(p.binding, p.spec) == p.head.Attempt(p.binding, p.spec) {
		p.pinned = p.head
	}
	run.Set, run.Comparison = p.pinned.Set, p.comparison
	if p.pinned != p.head || p.problem != nil {
		if run.Comparison, err = p.pinnedCompared.Compare(ctx, p.compareInput(p.pinned.Set)); err != nil {
			return outage.Mark(err)
		}
		if !operation.Requested(p.operation) {
			// An automated sync that git has overtaken leaves pruning and taking over to the next.
			run.Comparison.Resources = slices.DeleteFunc(run.Comparison.Resources, func(r *compare.Resource) bool {
				return r.Released || r.Extraneous() && (p.problem != nil || p.head.Set.Find(r.Key) != nil)
			})
		}
	}
	run.Pruner = p.pruner(run.Comparison)
	return nil
}

func (p *pass) operationHold() hold {
	var startedAt time.Time
	if operation.HasBegun(p.operation) {
		startedAt = p.operation.StartedAt.Time
	}
	switch {
	case p.operation.Operation.Sync.DryRun:
		return hold{}
	case !p.operation.Operation.InitiatedBy.Automated:
		return p.windowHold(true, startedAt)
	}
	if held := p.automationHold(startedAt); held.reason != "" || !startedAt.IsZero() || !operation.Requested(p.operation) {
		return held
	}
	return p.dependencyHold()
}

// ended notes that the operation has ended in this pass.
func (p *pass) ended() {
	p.history = status.WithDeployment(p.history, p.operation)
	p.requestDone = operation.Serves(p.operation, p.app.Operation)
	p.pinned, p.pinnedCompared, p.orphansDue, p.justEnded = nil, compare.Memory{}, true, true
	// A request or a change may have been waiting for this, and no watch will say so again.
	p.lookAgainIn(0)
	p.metrics.syncs.WithLabelValues(string(p.operation.Phase)).Inc()
	fields := []zap.Field{zap.String("phase", string(p.operation.Phase)), zap.String("message", p.operation.Message)}
	if result := p.operation.SyncResult; result != nil {
		fields = append(fields, zap.Strings("revisions", append(slices.Clip(result.Revisions), result.Revision)))
	}
	p.log.Info("sync ended", fields...)
}

func (p *pass) hookRunner() hook.Runner {
	return hook.Runner{Writer: p.binding.Writer, Permits: p.binding.Permits, Deleted: p.deleted(p.app)}
}

func (p *pass) pruner(comparison *compare.Result) *prune.Pruner {
	return &prune.Pruner{
		Cluster: p.binding.Writer.Cluster, App: p.id, Comparison: comparison, Users: &p.users, Deleted: p.deleted(p.app),
		Ask: p.currentStanding,
	}
}

// currentStanding is standing for an app that may itself have been overtaken by a change, which can bring the object back.
func (p *pass) currentStanding(ctx context.Context, question claims.Question) claims.Standing {
	standing := p.standing(ctx, question)
	if !question.Cascade && p.Claims.Touched(p.id) != p.tick {
		standing.Rendering = p.id
	}
	return standing
}

// deleted returns the function that leaves a trace of each deletion.
func (p *pass) deleted(app *v1alpha1.Application) func(context.Context, *kube.Live, string) {
	return func(ctx context.Context, live *kube.Live, why string) {
		p.log.Info("deleted an object", zap.Stringer("object", live.Key), zap.String("reason", why))
		if err := event.Record(ctx, p.Client, app, event.ResourceDeleted, "Deleted "+live.String()+": "+why); err != nil {
			p.log.Warn("recording an event failed", zap.Error(err))
		}
	}
}
