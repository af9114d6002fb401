package worker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

// record writes what the pass has found and done, in one request, and only if there is news.
func (p *pass) record(ctx context.Context) error {
	facts := status.Facts{
		Comparison: p.comparison, Conditions: slices.Concat(p.findings(), p.conditions),
		ControlNamespace: p.Names.ControlNamespace, Now: time.Now(),
	}
	if p.spec != nil && p.binding != nil {
		facts.Target, facts.Prune.Options = p.head, p.spec.Options
		if p.spec.PrunesItself() {
			facts.Prune.Cause = prune.Automated
		}
	}
	if p.comparison == nil {
		facts.Deployed = p.deployed(ctx)
	}
	next := status.Build(p.app, facts)

	// After a restart every app is at a newer commit than its status shows, and that alone is not worth a write.
	// Only being Synced at both shows that the commit is all that differs.
	if !p.recorded && !p.thorough && next.Sync.Status == v1alpha1.SyncStatusSynced {
		quiet := next
		quiet.Sync.Revision, quiet.Sync.Revisions = p.app.Status.Sync.Revision, p.app.Status.Sync.Revisions
		if len(p.changes(quiet)) == 0 && p.Claims.OnlyStartedUp(p.id) {
			return nil
		}
	}
	p.recorded = true
	return p.write(ctx, next)
}

// deployed returns what an app that fails to render has in its cluster, or nil. A broken commit makes nothing less healthy.
func (p *pass) deployed(ctx context.Context) *compare.Result {
	if p.binding == nil || p.spec == nil || p.headErr == nil || target.IsInvalid(p.problem) {
		return nil
	}
	deployed, err := p.compared.Compare(ctx, p.compareInput(&desired.Set{}))
	if err != nil {
		p.setback = err
	}
	return deployed
}

// findings are the conditions that follow from the app's state, as opposed to from what the pass did.
func (p *pass) findings() []v1alpha1.ApplicationCondition {
	switch {
	case target.IsInvalid(p.problem):
		return []v1alpha1.ApplicationCondition{{Type: v1alpha1.ConditionInvalidSpecError, Message: p.problem.Error()}}
	case p.problem != nil:
		return []v1alpha1.ApplicationCondition{{Type: v1alpha1.ConditionComparisonError, Message: p.problem.Error()}}
	}
	conditions := status.Warnings(p.head.Set, p.comparison, p.spec.Warnings)
	if settings := p.binding.Project.Orphans(); len(p.orphans) > 0 && settings != nil && settings.Warn != nil && *settings.Warn {
		conditions = append(conditions, v1alpha1.ApplicationCondition{
			Type:    v1alpha1.ConditionOrphanedResourceWarning,
			Message: fmt.Sprintf("Application has %d orphaned resources: %s", len(p.orphans), status.List(p.orphans)),
		})
	}
	return conditions
}

// write saves a status together with the pass's operation, history and finalizers.
// It fails if someone else has changed the Application, so no two replicas can both begin a sync.
func (p *pass) write(ctx context.Context, next v1alpha1.ApplicationStatus) error {
	changes := p.changes(next)
	if len(changes) == 0 {
		return nil
	}
	written, err := p.Apps.Patch(ctx, p.app, changes)
	if err != nil {
		return fmt.Errorf("recording the status: %w", err)
	}
	p.app, p.thorough, p.requestDone = written, false, false
	if p.unsaved {
		p.unsaved, p.unrecordedRun = false, ""
	}
	return nil
}

func (p *pass) changes(next v1alpha1.ApplicationStatus) (ops []kube.PatchOp) {
	next.OperationState, next.History = p.operation, status.Trim(p.history, appspec.HistoryLimit(p.app))
	if p.thorough || !equality.Semantic.DeepEqual(next, p.app.Status) {
		next.ReconciledAt = status.Stamp(time.Now())
		ops = append(ops, kube.PatchOp{Op: "add", Path: "/status", Value: next})
	}
	if p.requestDone {
		ops = append(ops, kube.PatchOp{Op: "remove", Path: "/operation"})
	}
	if appspec.AwaitsRefresh(p.app) {
		ops = append(ops, kube.PatchOp{Op: "remove", Path: diff.Pointer("metadata", "annotations", appspec.RefreshAnnotation)})
	}
	if !slices.Equal(p.finalizers, p.app.Finalizers) {
		ops = append(ops, kube.PatchOp{Op: "add", Path: "/metadata/finalizers", Value: p.finalizers})
	}
	return ops
}
