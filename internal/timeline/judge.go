package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/status"
)

// judge says whether an app is healthy on what git has now. unsettled must have been read before app.
func judge(app *v1alpha1.Application, unsettled bool, decision Decision) (State, string) {
	state := app.Status.OperationState
	switch problem := errorCondition(app); {
	case appspec.SkipsReconcile(app):
		return StatePending, "reconciliation is turned off by an annotation"
	case unsettled || !comparedToSpec(app):
		return StatePending, "waiting to be rendered"
	case app.Operation != nil && !operation.Active(state):
		return StatePending, "a sync is about to start"
	case keepsFailing(app):
		return StateFailed, state.Message
	case operation.Active(state):
		return StatePending, strings.TrimSuffix("syncing: "+state.Message, ": ")
	case problem != "":
		return StateFailed, problem
	case syncedHead(app) && state.Phase != v1alpha1.OperationSucceeded && decision.Action != string(dedupe.Sync):
		return StateFailed, state.Message
	}
	if reason := whyNotApplied(app, decision); reason != "" {
		return StatePending, reason
	}
	health := app.Status.Health
	switch health.Status {
	case v1alpha1.HealthHealthy:
		return StateLive, "Healthy"
	case v1alpha1.HealthDegraded:
		return StateFailed, cmp.Or(health.Message, string(health.Status))
	default:
		return StatePending, cmp.Or(health.Message, string(health.Status))
	}
}

// whyNotApplied is empty once the content has been applied, even if objects have drifted since or are left unpruned.
func whyNotApplied(app *v1alpha1.Application, decision Decision) string {
	action, held := dedupe.Action(decision.Action), condition(app, status.ConditionSyncHeld)
	switch {
	case syncedHead(app) && app.Status.OperationState.Phase == v1alpha1.OperationSucceeded && action != dedupe.Sync &&
		app.Status.Sync.Status == v1alpha1.SyncStatusSynced:
		return ""
	case action == dedupe.Wait && held != "":
		return held
	case app.Status.Sync.Status == v1alpha1.SyncStatusSynced, onlyUnpruned(app) && appliedWhole(app):
		return ""
	case held != "":
		return held
	case appspec.Automated(app) == nil:
		return "automated sync is off; run: hookd app sync " + app.Name
	case action == dedupe.Skip || action == dedupe.Note:
		return ""
	}
	return string(app.Status.Sync.Status)
}

func onlyUnpruned(app *v1alpha1.Application) bool {
	return !slices.ContainsFunc(app.Status.Resources, func(r v1alpha1.ResourceStatus) bool {
		return r.Status != v1alpha1.SyncStatusSynced && !r.RequiresPruning
	})
}

func appliedWhole(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return syncedHead(app) && state.Phase == v1alpha1.OperationSucceeded && operation.IsWhole(state.Operation)
}

// keepsFailing cuts the default retries short once the first has failed too. A policy of the app's own is waited out.
func keepsFailing(app *v1alpha1.Application) bool {
	state, policy := app.Status.OperationState, app.Spec.SyncPolicy
	return operation.AwaitsRetry(state) && state.RetryCount > 1 && syncedHead(app) && (policy == nil || policy.Retry == nil)
}

// syncedHead reports whether the latest operation was a real sync of the revisions that the status shows.
func syncedHead(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return state != nil && state.SyncResult != nil && state.Operation.Sync != nil && !state.Operation.Sync.DryRun &&
		appspec.SyncedRevision(state) == appspec.RevisionOf(app)
}

func errorCondition(app *v1alpha1.Application) string {
	return cmp.Or(
		condition(app, v1alpha1.ConditionInvalidSpecError), condition(app, v1alpha1.ConditionComparisonError),
		condition(app, v1alpha1.ConditionSyncError),
	)
}

func condition(app *v1alpha1.Application, kind v1alpha1.ConditionType) string {
	for _, c := range app.Status.Conditions {
		if c.Type == kind {
			return cmp.Or(c.Message, string(kind))
		}
	}
	return ""
}

func comparedToSpec(app *v1alpha1.Application) bool {
	return app.Status.Sync.Status != "" && appspec.StatusIsOfSpec(app)
}
