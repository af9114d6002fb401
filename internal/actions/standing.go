package actions

import (
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
)

// PauseOf returns the pause that is in force on an app, or nil.
func PauseOf(app *v1alpha1.Application, now time.Time) *appspec.Pause {
	if pause, err := appspec.ParsePause(app.Annotations); err == nil && pause.Holds(now) {
		return pause
	}
	return nil
}

// ManagedBy names the ApplicationSet or parent application that declares an app and may undo edits to it, or is empty.
func ManagedBy(app *v1alpha1.Application) string {
	for _, owner := range app.OwnerReferences {
		if owner.Kind == v1alpha1.ApplicationSetKind {
			return "ApplicationSet " + owner.Name
		}
	}
	if parent := appspec.ParentOf(app, v1alpha1.ApplicationKind); parent != "" {
		return "application " + parent
	}
	return ""
}

// Initiator names who asked for an operation.
func Initiator(by v1alpha1.OperationInitiator) string {
	switch {
	case by.Username != "":
		return by.Username
	case by.Automated:
		return "auto-sync"
	}
	return "an unnamed user"
}

// PendingDeletions returns the objects whose deletion waits for approval now.
func PendingDeletions(app *v1alpha1.Application) (pending []kube.Key) {
	state, deleting := app.Status.OperationState, app.DeletionTimestamp != nil
	pruning := operation.Active(state) && state.Operation.Sync != nil && state.Operation.Sync.Prune
	held := slices.IndexFunc(app.Status.Conditions, func(c v1alpha1.ApplicationCondition) bool {
		return c.Type == status.ConditionPruneHeld && strings.Contains(c.Message, appspec.DeletionApprovedAnnotation)
	})
	if !pruning && held < 0 || appspec.ApprovedSince(app, approvalWantedSince(app)) {
		return nil
	}
	for _, r := range app.Status.Resources {
		key := appspec.ResourceKey(r)
		named := held >= 0 && strings.Contains(app.Status.Conditions[held].Message, key.String()+": "+prune.MayHaveMoved)
		if (deleting || r.RequiresPruning) && (r.RequiresDeletionConfirmation || named) {
			pending = append(pending, key)
		}
	}
	return pending
}

func approvalWantedSince(app *v1alpha1.Application) time.Time {
	switch {
	case app.DeletionTimestamp != nil:
		return app.DeletionTimestamp.Time
	case app.Status.OperationState != nil:
		return app.Status.OperationState.StartedAt.Time
	}
	return time.Time{}
}

// syncsItself reports whether automated sync is on and not paused.
func syncsItself(app *v1alpha1.Application, now time.Time) bool {
	return appspec.Automated(app) != nil && PauseOf(app, now) == nil
}
