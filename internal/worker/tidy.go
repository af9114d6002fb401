package worker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/hook"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/orphan"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/syncopt"
)

// inUsePoll is how often a ConfigMap or Secret that is to go is checked for users. Pods are not watched.
const inUsePoll = 10 * time.Second

// tidy does the work that belongs to no operation, and only happens between them.
func (p *pass) tidy(ctx context.Context) {
	if p.problem != nil || operation.Active(p.operation) {
		return
	}
	p.explain(p.decide(p.dedupeInput()))
	if p.justEnded {
		// The sync's record goes first.
		return
	}
	for _, step := range []func(context.Context) error{p.mark, p.collect, p.findOrphans} {
		if err := step(ctx); err != nil {
			p.setback = err
		}
	}
}

// mark brings objects that are already as git declares them, as after Argo CD, under hookd's watch. It is no sync.
func (p *pass) mark(ctx context.Context) error {
	unmarked := p.comparison.Filter((*compare.Resource).AwaitsMarks)
	for _, r := range unmarked {
		p.compared.Forget(r.Key)
	}
	var mu sync.Mutex
	var refusals []string
	err := compare.Each(ctx, unmarked, func(ctx context.Context, r *compare.Resource) error {
		write := r.Write(syncopt.Options{SkipValidation: p.spec.Options.With(r.OwnOptions()).SkipValidation})
		write.Rules.RespectIgnored = true
		switch err := p.binding.Writer.Mark(ctx, write); {
		case outage.Is(err) || kube.IsStale(err):
			return fmt.Errorf("marking %s: %w", r.Key, err)
		case err != nil:
			// One object that the server refuses must not keep the others from being watched.
			mu.Lock()
			defer mu.Unlock()
			refusals = append(refusals, fmt.Sprintf("%s: %v", r.Key, err))
		}
		return nil
	})
	if slices.Sort(refusals); len(refusals) > 0 {
		p.warn(v1alpha1.ConditionSyncError, "some objects cannot be taken over, so their drift is not watched: "+status.List(refusals))
		p.lookAgainIn(time.Minute)
	}
	return err
}

// collect prunes what a sync had to leave for later, and what ConfigGC covers.
// It cannot be part of the operation, which would wait for the very rollout that it holds up.
func (p *pass) collect(ctx context.Context) error {
	extraneous := p.comparison.Filter(func(r *compare.Resource) bool { return r.Extraneous() && !r.Live.Terminating })
	if len(extraneous) == 0 {
		return nil
	}
	causeFor, pruner := p.collectionCauses(), p.pruner(p.comparison)
	var held []string
	defer func() {
		if len(held) > 0 {
			p.warn(status.ConditionPruneHeld, status.List(held))
		}
	}()
	for _, r := range extraneous {
		request := prune.Request{Options: p.spec.Options}
		if request.Cause = causeFor(r.Key); !p.mayCollect(request.Cause) {
			continue
		}
		request.Approved = p.operation != nil && appspec.ApprovedSince(p.app, p.operation.StartedAt.Time)
		switch verdict, err := pruner.Judge(ctx, r, request); {
		case err != nil:
			return err
		case verdict.InUse:
			p.lookAgainIn(p.usersPoll())
		case verdict.Action == prune.Delete:
			p.compared.Forget(r.Key)
			if err := pruner.Delete(ctx, r, p.spec.Options.PrunePropagation, "it is no longer in git, and nothing needs it any more"); err != nil {
				held = append(held, err.Error())
				return err
			}
			operation.NoteCollected(p.operation, r.Key)
		case verdict.Action != prune.Keep:
			held = append(held, fmt.Sprintf("%s: %s", r.Key, verdict.Reason))
			// Not every reason ends with an event.
			p.lookAgainIn(time.Minute)
		}
	}
	return nil
}

// collectionCauses says on whose word each extraneous object may be pruned outside a sync.
// That word holds only while git has not moved on from the content that was synced.
func (p *pass) collectionCauses() func(kube.Key) prune.Cause {
	in := p.dedupeInput()
	synced := in.Last.Attempt == in.Current && in.Last.Outcome == dedupe.Succeeded
	var deferred map[kube.Key]prune.Cause
	if p.operation != nil && (synced || p.isOfHead(p.operation.SyncResult)) {
		deferred = operation.Deferred(p.operation)
	}
	return func(key kube.Key) prune.Cause {
		if policy := p.spec.Automated; deferred[key] == prune.Unasked && synced && policy != nil && policy.Prune && (in.Declared > 0 || policy.AllowEmpty) {
			return prune.Automated
		}
		return deferred[key]
	}
}

func (p *pass) mayCollect(cause prune.Cause) bool {
	held := p.windowHold(true, time.Time{})
	if cause != prune.Manual {
		held = p.automationHold(time.Time{})
	}
	p.lookAgainAt(held.until)
	// An empty render is more likely a mistake than a wish to collect everything.
	return held.reason == "" && (cause != prune.Unasked || len(p.head.Set.Resources) > 0)
}

// usersPoll looks more often just after a sync, when the old Pods are about to go.
func (p *pass) usersPoll() time.Duration {
	if p.operation == nil || p.operation.FinishedAt == nil {
		return inUsePoll
	}
	return min(max(time.Since(p.operation.FinishedAt.Time)/2, time.Second), inUsePoll)
}

func (p *pass) findOrphans(ctx context.Context) (err error) {
	b := p.binding
	if b.Project.Orphans() == nil || b.Destination.Namespace == "" {
		p.orphans = nil
		return nil
	}
	if !p.orphansDue {
		return nil
	}
	exists := func(app string) bool { return p.Apps.Get(p.Names.Split(app)) != nil }
	declared := func(key kube.Key) bool {
		return len(p.Claims.Declarers(claims.Object{Server: b.Cluster.Server(), Key: key})) > 0
	}
	p.orphansDue = false
	if p.orphans, err = orphan.Find(ctx, b.Cluster.Cluster, b.Destination.Namespace, b.Project, b.Destination, exists, declared); err != nil {
		p.log.Warn("looking for orphaned objects failed", zap.Error(err))
	}
	return nil
}

// clearHooks lets go of the hooks whose results are on record, and applies their delete policies.
// A forced Job has no result of its own, and is kept until the try ends.
func (p *pass) clearHooks(ctx context.Context) error {
	if p.binding == nil {
		return nil
	}
	state, runner := p.app.Status.OperationState, p.hookRunner()
	if state != nil {
		runner.Run = operation.RunOf(state)
	}
	for _, live := range p.binding.Cluster.Tracked(p.id) {
		var reason string
		switch {
		case live.Run == "" || !live.HeldAsHook && !hook.Is(live):
			continue
		case !runner.Owns(live), p.binding.Permits(live.Key) != nil:
		case operation.TryOutcome(state) != v1alpha1.OperationRunning:
			reason = hook.DeletionReason(live, operation.TryOutcome(state))
		case !operation.HookRecorded(state, live):
			continue
		}
		if err := runner.Clear(ctx, live, reason); err != nil {
			return kube.Classify(err)
		}
	}
	return nil
}
