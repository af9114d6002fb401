package actions

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
)

// requestInfo makes each request unlike any other, so that operation.Serves never takes an earlier result for its own.
const requestInfo = "Request"

// SyncOptions say how to sync. The zero value is a whole sync with hooks that prunes nothing.
type SyncOptions struct {
	// Revisions has one entry for each source, or none. An empty entry stands for the source's own.
	Revisions []string
	// Manifests are synced instead of the sources.
	Manifests []string
	// Resources limits the sync to these objects.
	Resources []v1alpha1.SyncOperationResource

	Prune, DryRun, Force, SkipHooks bool
	// Options, such as Replace=true, are added to the app's own.
	Options []string
	// Retry takes the place of the app's own policy.
	Retry *v1alpha1.RetryStrategy
	Info  []v1alpha1.Info
}

// Sync asks for a sync. The Operation of the result is the request.
func (a Actor) Sync(ctx context.Context, name types.NamespacedName, options SyncOptions) (*v1alpha1.Application, error) {
	what := "asked for a sync"
	if options.DryRun {
		what = "asked for a dry run"
	}
	return a.Edit(ctx, name, what, func(app *v1alpha1.Application) error {
		if err := checkSync(app, options); err != nil {
			return err
		}
		app.Operation = a.request(app, options)
		return nil
	})
}

func checkSync(app *v1alpha1.Application, options SyncOptions) error {
	if err := checkAttended(app); err != nil {
		return err
	}
	if operation.Busy(app) {
		return refuseInProgress(app)
	}
	sources := appspec.Sources(app)
	if len(options.Revisions) > 0 && len(options.Revisions) != len(sources) {
		return refuse(Invalid, "application %s has %d sources, but %d revisions were given", app.Name, len(sources), len(options.Revisions))
	}
	if options.DryRun || !syncsItself(app, time.Now()) {
		return nil
	}
	if len(options.Manifests) > 0 {
		return refuse(AutoSyncOn, "cannot sync %s from local files while auto-sync is on, which would undo it", app.Name)
	}
	for i, revision := range options.Revisions {
		if !isCurrent(app, i, revision) {
			return refuse(AutoSyncOn, "cannot sync %s to %s while auto-sync is on, which would undo it", app.Name, revision)
		}
	}
	return nil
}

// isCurrent reports whether a revision is the one that a source follows, by name or by the commit last seen there.
func isCurrent(app *v1alpha1.Application, source int, revision string) bool {
	followed, seen := appspec.Sources(app)[source].TargetRevision, app.Status.Sync.Revision
	if source < len(app.Status.Sync.Revisions) {
		seen = app.Status.Sync.Revisions[source]
	}
	return slices.Contains([]string{"", followed, seen}, revision) || followed == "" && revision == "HEAD"
}

func (a Actor) request(app *v1alpha1.Application, options SyncOptions) *v1alpha1.Operation {
	sync := &v1alpha1.SyncOperation{Prune: options.Prune, DryRun: options.DryRun, Resources: options.Resources, Manifests: options.Manifests}
	request := &v1alpha1.Operation{
		Sync: sync, InitiatedBy: v1alpha1.OperationInitiator{Username: a.User},
		Info: append(slices.Clip(options.Info), v1alpha1.Info{Name: requestInfo, Value: rand.Text()}),
	}
	if appspec.IsMultiSource(app) {
		sync.Revisions = options.Revisions
	} else if len(options.Revisions) > 0 {
		sync.Revision = options.Revisions[0]
	}
	if apply := (v1alpha1.SyncStrategyApply{Force: options.Force}); options.SkipHooks {
		sync.SyncStrategy = &v1alpha1.SyncStrategy{Apply: &apply}
	} else if options.Force {
		sync.SyncStrategy = &v1alpha1.SyncStrategy{Hook: &v1alpha1.SyncStrategyHook{SyncStrategyApply: apply}}
	}
	if policy := app.Spec.SyncPolicy; policy != nil {
		sync.SyncOptions = policy.SyncOptions
		if policy.Retry != nil && !options.DryRun {
			request.Retry = *policy.Retry
		}
	}
	sync.SyncOptions = WithSyncOptions(sync.SyncOptions, options.Options...)
	if options.Retry != nil {
		request.Retry = *options.Retry
	}
	return request
}

// RollbackOptions say which deployment to go back to, and how.
type RollbackOptions struct {
	// ID is that of a history entry. Nil stands for the one before the latest.
	ID            *int64
	Prune, DryRun bool
	// Pause pauses automated sync in the same write, until Resume. Reason says why.
	Pause  bool
	Reason string
}

// Rollback asks for a sync of an earlier deployment's revision and sources, without hooks. The spec stays as it is.
// It takes the place of an automated sync that is under way, since that is usually what went wrong.
func (a Actor) Rollback(ctx context.Context, name types.NamespacedName, options RollbackOptions) (*v1alpha1.Application, error) {
	return a.Edit(ctx, name, "asked for a rollback", func(app *v1alpha1.Application) error {
		if err := checkAttended(app); err != nil {
			return err
		}
		entry, err := historyEntry(app, options.ID)
		switch {
		case err != nil:
			return err
		case app.Operation != nil, options.DryRun && operation.Active(app.Status.OperationState):
			return refuseInProgress(app)
		case options.DryRun:
		case options.Pause:
			a.pause(app, appspec.Pause{Reason: cmp.Or(options.Reason, fmt.Sprintf("rolled back to deployment %d", entry.ID))})
		case syncsItself(app, time.Now()):
			return refuse(AutoSyncOn, "cannot roll %s back while auto-sync is on, which would undo it", app.Name)
		}
		app.Operation = a.request(app, SyncOptions{
			Prune: options.Prune, DryRun: options.DryRun, SkipHooks: true,
			Info: []v1alpha1.Info{{Name: operation.ReasonInfo, Value: fmt.Sprintf("rollback to deployment %d", entry.ID)}},
		})
		if sync := app.Operation.Sync; len(entry.Sources) > 0 {
			sync.Sources, sync.Revisions = entry.Sources, entry.Revisions
		} else {
			sync.Source, sync.Revision = &entry.Source, entry.Revision
		}
		return nil
	})
}

func historyEntry(app *v1alpha1.Application, id *int64) (entry v1alpha1.RevisionHistory, err error) {
	history := app.Status.History
	i := len(history) - 2
	if id != nil {
		i = slices.IndexFunc(history, func(entry v1alpha1.RevisionHistory) bool { return entry.ID == *id })
	}
	switch {
	case i < 0 && id == nil:
		return entry, refuse(NoSuchHistory, "application %s has no earlier deployment to roll back to", app.Name)
	case i < 0:
		return entry, refuse(NoSuchHistory, "application %s has no deployment with ID %d", app.Name, *id)
	case history[i].Revision == "" && len(history[i].Revisions) == 0:
		return entry, refuse(NoSuchHistory, "deployment %d of %s was from local files, which were not kept", history[i].ID, app.Name)
	}
	return history[i], nil
}

// Terminate stops the operation that is under way, or withdraws a request that has yet to begin.
func (a Actor) Terminate(ctx context.Context, name types.NamespacedName) (*v1alpha1.Application, error) {
	return a.Edit(ctx, name, "terminated the operation", func(app *v1alpha1.Application) error {
		state := app.Status.OperationState
		if !operation.Active(state) && app.Operation == nil {
			return refuse(NothingToDo, "no operation is in progress on %s", app.Name)
		}
		if !operation.Active(state) || !operation.Serves(state, app.Operation) {
			app.Operation = nil
		}
		if operation.Active(state) {
			state.Phase = v1alpha1.OperationTerminating
		}
		return nil
	})
}

// Refresh asks hookd to fetch and compare again; a hard one also has the API server check each object.
// It is done once a later version lacks appspec.RefreshAnnotation.
func (a Actor) Refresh(ctx context.Context, name types.NamespacedName, hard bool) (*v1alpha1.Application, error) {
	return a.Edit(ctx, name, "asked for a refresh", func(app *v1alpha1.Application) error {
		kind := "normal"
		if hard || app.Annotations[appspec.RefreshAnnotation] == "hard" {
			kind = "hard"
		}
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, appspec.RefreshAnnotation, kind)
		return checkAttended(app)
	})
}
