package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

// peerGrace is how long a sync waits for other apps to render, so that it can prune and take over in their proper order.
// After that it goes ahead, and those objects are dealt with afterwards.
const peerGrace = 2 * time.Second

// beginAutomated acts on the decision of the app's automated sync policy.
func (p *pass) beginAutomated(ctx context.Context) error {
	in := p.dedupeInput()
	decision := p.decide(in)
	p.decision = decision
	record := dedupe.Record{Attempt: in.Current, SyncedAt: in.Last.SyncedAt}
	switch decision.Action {
	case dedupe.Note:
		if record.Outcome = dedupe.Succeeded; in.SameRevision && !in.Comparable && in.Last.Outcome == dedupe.Failed {
			record.Outcome = dedupe.Failed
		}
		if p.operation == nil {
			p.operation = operation.Begin(p.automatedRequest(decision, in.Heals), false, p.head.Result(p.app, p.spec), time.Now())
			operation.End(p.operation, v1alpha1.OperationSucceeded, "nothing was synced: "+decision.Reason, time.Now())
		}
		operation.Note(p.operation, record)
	case dedupe.Sync, dedupe.Heal, dedupe.TakeOver:
		if err := p.confirmOverwritten(ctx, in.Current); err != nil {
			return err
		}
		if p.awaitsPeers(ctx) {
			return errPostponed
		}
		if decision.Action == dedupe.Sync {
			record.SyncedAt = time.Now()
		}
		p.begin(p.automatedRequest(decision, in.Heals), false, p.head, record)
	}
	p.metrics.decisions.WithLabelValues(string(decision.Action)).Inc()
	return nil
}

// beginRequested starts the operation in the Application's operation field.
func (p *pass) beginRequested(ctx context.Context) error {
	request, record := p.app.Operation, dedupe.RecordOf(p.operation)
	synced, err := p.requestedTarget(ctx)
	if outage.Is(err) {
		p.setback = err
		if p.problem == nil {
			p.warn(status.ConditionSyncHeld, "the requested sync is waiting out an outage: "+err.Error())
		}
		return nil
	}
	if err != nil {
		// Nothing was attempted, so the record stays as it was.
		p.operation = operation.Begin(request, true, v1alpha1.SyncOperationResult{}, time.Now())
		p.operation.SyncResult = nil
		record.Store(p.operation)
		operation.End(p.operation, v1alpha1.OperationError, err.Error(), time.Now())
		p.ended()
		return nil
	}
	if p.awaitsPeers(ctx) {
		return errPostponed
	}
	if operation.IsWhole(*request) {
		record.Attempt, record.Outcome = synced.Attempt(p.binding, p.spec), dedupe.Pending
	}
	p.begin(request, true, synced, record)
	if sync := p.operation.Operation.Sync; len(sync.SyncOptions) == 0 {
		sync.SyncOptions = p.spec.SyncOptions
	}
	return nil
}

// requestedTarget renders what the requested operation names, which is head unless it says otherwise.
func (p *pass) requestedTarget(ctx context.Context) (*target.Target, error) {
	sync := p.app.Operation.Sync
	switch {
	case sync == nil:
		return nil, errors.New("operation.sync is missing")
	case p.binding == nil || p.spec == nil || !namesItsOwnTarget(sync):
		return p.head, p.problem
	}
	request := target.Request{Sources: sync.Sources, Revisions: sync.Revisions, Manifests: sync.Manifests, Detached: true, NotBefore: p.notBefore}
	if sync.Source != nil && len(sync.Sources) == 0 {
		request.Sources = []v1alpha1.ApplicationSource{*sync.Source}
	}
	if sync.Revision != "" && len(sync.Revisions) == 0 {
		if len(request.Sources) > 1 || request.Sources == nil && len(appspec.Sources(p.app)) > 1 {
			return nil, errors.New("operation.sync.revision is for one source; give operation.sync.revisions")
		}
		request.Revisions = []string{sync.Revision}
	}
	return p.Resolver.Render(ctx, p.binding, p.spec, request)
}

func namesItsOwnTarget(sync *v1alpha1.SyncOperation) bool {
	return sync.Revision != "" || len(sync.Revisions) > 0 || sync.Source != nil || len(sync.Sources) > 0 || len(sync.Manifests) > 0
}

func (p *pass) begin(request *v1alpha1.Operation, requested bool, synced *target.Target, record dedupe.Record) {
	previous := p.operation
	p.operation, p.pinned = operation.Begin(request, requested, synced.Result(p.app, p.spec), time.Now()), synced
	operation.Inherit(p.operation, previous)
	p.unsaved = true
	record.Store(p.operation)
	dedupe.SetInfo(p.operation, operation.DestinationInfo, p.binding.Place())
	p.log.Debug("sync begins", zap.Strings("revisions", synced.Revisions), zap.Bool("requested", requested))
}

// awaitsPeers reports whether an object may be about to change hands, and that will be known in a moment.
func (p *pass) awaitsPeers(ctx context.Context) bool {
	// A pending request renders on every pass, which must not put the deadline off.
	p.peerDeadline = cmp.Or(p.peerDeadline, p.renderedAt.Add(peerGrace))
	if p.comparison == nil || time.Now().After(p.peerDeadline) {
		return false
	}
	// A replica whose fetches are slow answers late, which must not put it off either.
	ctx, cancel := context.WithDeadline(ctx, p.peerDeadline)
	defer cancel()
	for _, r := range p.comparison.Resources {
		if !r.Extraneous() && r.Owner == "" {
			continue
		}
		question := claims.Question{App: p.id, Object: claims.Object{Server: p.binding.Cluster.Server(), Key: r.Key}}
		if p.standing(ctx, question).Rendering != "" && (r.Extraneous() || p.unsettled(r.Owner)) {
			p.lookAgainAt(p.peerDeadline)
			return time.Now().Before(p.peerDeadline)
		}
	}
	return false
}
