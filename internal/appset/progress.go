package appset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/operation"
)

const (
	// rolloutUser is the name under which Argo CD starts the syncs of a rollout too.
	rolloutUser = "applicationset-controller"
	// targetInfo is the entry of operation.info that says what a rollout's sync was for.
	targetInfo = "RollingSync target"
)

// progress is where one app stands in a rollout.
type progress struct {
	status  v1alpha1.ProgressiveSyncStatusCode
	message string
	// due means that the app needs a sync and can take one.
	due bool
	// stale means that the app's status is about to change, so that it is not done whatever it shows.
	stale bool
}

func (p progress) done() bool { return p.status == v1alpha1.ProgressiveSyncHealthy && !p.stale }

func (p progress) underWay() bool {
	return p.status == v1alpha1.ProgressiveSyncPending || p.status == v1alpha1.ProgressiveSyncProgressing
}

func waiting(message string) progress {
	return progress{status: v1alpha1.ProgressiveSyncWaiting, message: message}
}

func progressing(message string) progress {
	return progress{status: v1alpha1.ProgressiveSyncProgressing, message: message}
}

var requested = progress{status: v1alpha1.ProgressiveSyncPending, message: "a sync has been requested"}

// progressOf judges an app, which may be nil, given its last entry in the set's status.
func progressOf(app *v1alpha1.Application, unsettled bool, last v1alpha1.ApplicationSetApplicationStatus, now time.Time) progress {
	switch {
	case app == nil || app.DeletionTimestamp != nil:
		return waiting("it does not exist yet")
	case operation.Active(app.Status.OperationState):
		return progressing("it is syncing")
	case app.Operation != nil:
		return requested
	case !unsettled && statusIsCurrent(app):
		return settledProgress(app, last, now)
	case last.Status != "":
		return progress{status: last.Status, message: last.Message, stale: true}
	}
	return waiting("it has not been compared yet")
}

func settledProgress(app *v1alpha1.Application, last v1alpha1.ApplicationSetApplicationStatus, now time.Time) progress {
	switch sync := app.Status.Sync.Status; {
	case sync == v1alpha1.SyncStatusSynced:
	case sync != v1alpha1.SyncStatusOutOfSync:
		return waiting("its sync status is unknown")
	case !attempted(app) && isHeld(app, now):
		return waiting("it is paused, or its spec is invalid")
	case !attempted(app):
		return progress{status: v1alpha1.ProgressiveSyncWaiting, message: "it waits for its turn", due: true}
	case phaseOf(app) != v1alpha1.OperationSucceeded:
		return progressing("its sync has failed: push a fix or sync it by hand")
	case !onlyNeedsPruning(app) && (last.Status != v1alpha1.ProgressiveSyncHealthy || !slices.Equal(last.TargetRevisions, revisionsOf(app))):
		// Drift after the app was done is no reason to stop, but this may be its status from before the sync.
		return progressing("it is still out of sync")
	}
	if app.Status.Health.Status != v1alpha1.HealthHealthy {
		return progressing("it is not healthy yet")
	}
	return progress{status: v1alpha1.ProgressiveSyncHealthy, message: "it is deployed and healthy"}
}

func isHeld(app *v1alpha1.Application, now time.Time) bool {
	spec, err := appspec.Parse(app)
	return err != nil || spec.Pause.Holds(now)
}

func phaseOf(app *v1alpha1.Application) v1alpha1.OperationPhase {
	if app.Status.OperationState == nil {
		return ""
	}
	return app.Status.OperationState.Phase
}

func revisionsOf(app *v1alpha1.Application) []string {
	if sync := app.Status.Sync; sync.Revision != "" {
		return []string{sync.Revision}
	}
	return append([]string{}, app.Status.Sync.Revisions...)
}

// statusIsCurrent reports whether an app's status is about the spec that it has now.
func statusIsCurrent(app *v1alpha1.Application) bool {
	return !appspec.AwaitsRefresh(app) && appspec.StatusIsOfSpec(app)
}

func onlyNeedsPruning(app *v1alpha1.Application) bool {
	resources := app.Status.Resources
	return slices.ContainsFunc(resources, func(r v1alpha1.ResourceStatus) bool { return r.RequiresPruning }) &&
		!slices.ContainsFunc(resources, func(r v1alpha1.ResourceStatus) bool {
			return r.Status == v1alpha1.SyncStatusOutOfSync && !r.RequiresPruning
		})
}

// attempted reports whether the rollout has already synced an app to what it is to be now, well or badly.
func attempted(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	if state == nil {
		return false
	}
	if target := dedupe.Info(state, targetInfo); target != "" {
		return target == targetOf(app)
	}
	result := state.SyncResult // of a sync that Argo CD started
	return state.Operation.InitiatedBy.Username == rolloutUser && result != nil && appspec.HasSources(app, result.Source, result.Sources) &&
		result.Revision == app.Status.Sync.Revision && slices.Equal(result.Revisions, app.Status.Sync.Revisions)
}

func targetOf(app *v1alpha1.Application) string {
	data, _ := json.Marshal([]any{app.Spec, revisionsOf(app)}) // it came from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// syncOperation names the revisions that the app was compared at, so that a later push cannot ride along
// before the earlier steps have had it.
func syncOperation(app, generated *v1alpha1.Application) *v1alpha1.Operation {
	policy := ptr.Deref(app.Spec.SyncPolicy, v1alpha1.SyncPolicy{})
	automated := appspec.Automated(generated)
	return &v1alpha1.Operation{
		InitiatedBy: v1alpha1.OperationInitiator{Username: rolloutUser, Automated: true},
		Info:        []v1alpha1.Info{{Name: targetInfo, Value: targetOf(app)}},
		Retry:       appspec.Retry(app),
		Sync: &v1alpha1.SyncOperation{
			Revision: app.Status.Sync.Revision, Revisions: app.Status.Sync.Revisions,
			SyncOptions: policy.SyncOptions, Prune: automated != nil && automated.Prune,
		},
	}
}
