package worker

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
)

// decide asks dedupe what the app's automated sync policy calls for, and turns a sync that may not begin into a wait.
func (p *pass) decide(in dedupe.Input) dedupe.Decision {
	decision := dedupe.Decide(in)
	switch decision.Action {
	case dedupe.Sync, dedupe.Heal, dedupe.TakeOver:
		hold := p.automationHold(time.Time{})
		if hold.reason == "" && decision.Action == dedupe.Sync {
			hold = p.dependencyHold()
		}
		if hold.reason != "" {
			return dedupe.Decision{Action: dedupe.Wait, Reason: hold.reason, Until: hold.until}
		}
	}
	return decision
}

func (p *pass) dedupeInput() dedupe.Input {
	in := dedupe.Input{
		Policy: p.spec.Automated, MinInterval: p.spec.MinInterval, Now: time.Now(),
		Current: p.head.Attempt(p.binding, p.spec), Last: dedupe.RecordOf(p.operation), Objects: p.countObjects(),
	}
	in.Comparable = p.Resolver.Key.Made(in.Last.Attempt.Resources)
	if p.unrecordedRun != "" && !p.unsaved {
		in.Last.Outcome = dedupe.Abandoned
	}
	last := p.operation
	if last == nil || last.Operation.Sync == nil {
		return in
	}
	if operation.AwaitsRetry(last) && in.Last.Outcome == dedupe.Pending {
		in.Last.Outcome = dedupe.Failed
	}
	if len(p.overwritten(in.Current)) > 0 {
		in.Last.Outcome = dedupe.Abandoned
	}
	if last.FinishedAt != nil {
		in.Heals = dedupe.Heals{Count: last.Operation.Sync.SelfHealAttemptsCount, FinishedAt: last.FinishedAt.Time}
	}
	in.SameRevision = (operation.IsWhole(last.Operation) || last.Operation.InitiatedBy.Automated) && p.isOfHead(last.SyncResult)
	return in
}

// overwritten returns the objects which show that, since the current content was synced,
// a sync of other content has written to the cluster and crashed before its record.
func (p *pass) overwritten(current dedupe.Attempt) []*compare.Resource {
	if last := dedupe.RecordOf(p.operation); last.Outcome != dedupe.Succeeded || last.Attempt != current || !operation.AppliedAll(p.operation) {
		return nil
	}
	return p.comparison.Filter(func(r *compare.Resource) bool {
		return r.Drifted() && r.Live != nil && r.Live.App == p.id && p.Resolver.Key.Made(r.Live.Digest) && r.Live.Digest != r.Desired.Digest
	})
}

// confirmOverwritten asks the server before an attempt's hooks are run again. A cache that was filled
// while the attempt was writing, as after a change of partitions or settings, looks just the same.
func (p *pass) confirmOverwritten(ctx context.Context, current dedupe.Attempt) error {
	return compare.Each(ctx, p.overwritten(current), func(ctx context.Context, r *compare.Resource) error {
		live, err := p.binding.Cluster.Get(ctx, r.Live.Type, r.Key)
		if err == nil && (live == nil || live.Digest != r.Live.Digest) {
			return kube.Changed(r.Key)
		}
		return err
	})
}

// isOfHead reports whether an operation's result is of the revisions and sources that the app has now.
func (p *pass) isOfHead(result *v1alpha1.SyncOperationResult) bool {
	if result == nil || p.problem != nil {
		return false
	}
	head := p.head.Result(p.app, p.spec)
	head.Resources, head.ManagedNamespaceMetadata = result.Resources, result.ManagedNamespaceMetadata
	return equality.Semantic.DeepEqual(head, *result)
}

func (p *pass) countObjects() dedupe.Objects {
	counts := dedupe.Objects{Applied: true}
	request := prune.Request{Cause: prune.Automated, Options: p.spec.Options}
	for _, r := range p.comparison.Resources {
		switch {
		case r.Extraneous() && r.Live.Terminating:
		case r.Extraneous():
			counts.Extraneous++
			if prune.JudgeByOptions(request.Facts(r)).Action == prune.Delete {
				counts.Prunable++
			}
		default:
			counts.Applied = counts.Applied && (r.Owner != "" || r.UpToDate())
			counts.Declared += count(!r.Desired.Implied)
			counts.Drifted += count(r.Drifted())
			counts.Contested += count(r.Owner != "" && p.spec.Options.FailOnSharedResource && !r.Desired.Implied)
			counts.Released += count(r.Released)
		}
	}
	return counts
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// explain puts a decision that users must hear of into the status.
func (p *pass) explain(decision dedupe.Decision) {
	switch decision.Action {
	case dedupe.Wait:
		p.warn(status.ConditionSyncHeld, decision.Reason)
		p.lookAgainAt(decision.Until)
	case dedupe.Refuse:
		message := "Skipping sync attempt: " + decision.Reason
		if last := p.operation; decision.Failed && last.SyncResult != nil && last.Phase != v1alpha1.OperationSucceeded {
			message = fmt.Sprintf("Failed last sync attempt to [%s]: %s", appspec.SyncedRevision(last), last.Message)
		}
		p.warn(v1alpha1.ConditionSyncError, message)
	case dedupe.Skip:
		if hold := p.pauseHold(); hold.reason != "" && p.spec.Automated != nil {
			p.warn(status.ConditionSyncHeld, hold.reason)
			p.lookAgainAt(hold.until)
		}
	default:
		// A request goes first, and has a backoff of its own.
		if p.app.Operation == nil {
			p.lookAgainIn(0)
		}
	}
}

// maxHealed bounds the list in a heal's operation. The next heal takes the rest.
const maxHealed = 2000

// automatedRequest returns the operation that carries a decision out.
func (p *pass) automatedRequest(decision dedupe.Decision, heals dedupe.Heals) *v1alpha1.Operation {
	request := &v1alpha1.Operation{
		InitiatedBy: v1alpha1.OperationInitiator{Automated: true}, Retry: p.spec.Retry,
		Info: []v1alpha1.Info{{Name: operation.ReasonInfo, Value: decision.Reason}},
		Sync: &v1alpha1.SyncOperation{Prune: p.spec.Automated.Prune, SyncOptions: p.spec.SyncOptions},
	}
	result := p.head.Result(p.app, p.spec)
	request.Sync.Revision, request.Sync.Revisions = result.Revision, result.Revisions
	if decision.Action != dedupe.Heal && decision.Action != dedupe.TakeOver {
		return request
	}
	request.Sync.SelfHealAttemptsCount = heals.Streak(time.Now()) + 1
	healed := p.comparison.Filter(func(r *compare.Resource) bool {
		return !r.Extraneous() && r.Drifted() && (r.Released || decision.Action == dedupe.Heal)
	})
	for _, r := range healed[:min(len(healed), maxHealed)] {
		request.Sync.Resources = append(request.Sync.Resources, v1alpha1.SyncOperationResource(r.Key))
	}
	return request
}
