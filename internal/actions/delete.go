package actions

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
)

// DeleteOptions say what becomes of an app's objects. The zero value leaves them in the cluster.
type DeleteOptions struct {
	Cascade bool
	// Propagation is foreground or background. Empty keeps what the app's finalizer says, by default foreground.
	Propagation metav1.DeletionPropagation
}

// Delete deletes an Application. With Cascade it stays, marked as deleted, until hookd has removed its objects.
func (a Actor) Delete(ctx context.Context, name types.NamespacedName, options DeleteOptions) (app *v1alpha1.Application, err error) {
	// Someone who may edit but not delete must not be left having changed what a later deletion does.
	if err := a.in(name.Namespace).Delete(ctx, name.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
		return nil, err
	}
	what := "deleted the application and kept its objects"
	if options.Cascade {
		what = "deleted the application and its objects"
	}
	record := a.recordOf(what)
	err = retry.RetryOnConflict(conflictBackoff, func() error {
		if app, err = a.tryEdit(ctx, name, record, options.setFinalizer); err != nil || app.DeletionTimestamp != nil {
			return err
		}
		// A parent that puts the finalizer back in between must not turn this into another kind of deletion.
		unchanged := &metav1.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion}
		return a.in(name.Namespace).Delete(ctx, name.Name, metav1.DeleteOptions{Preconditions: unchanged})
	})
	if err != nil {
		return nil, err
	}
	a.announce(ctx, app, what)
	return app, nil
}

func (o DeleteOptions) setFinalizer(app *v1alpha1.Application) error {
	switch has := slices.ContainsFunc(app.Finalizers, appspec.Cascades); {
	case !o.Cascade && o.Propagation != "":
		return refuse(Invalid, "a propagation policy is for a cascading deletion only")
	case o.Cascade && has && (o.Propagation == "" || app.DeletionTimestamp != nil):
		return nil
	case o.Cascade && app.DeletionTimestamp != nil:
		return refuse(Unavailable, "application %s is already being deleted, and no longer answers for its objects", app.Name)
	}
	app.Finalizers = slices.DeleteFunc(app.Finalizers, appspec.Cascades)
	if o.Propagation == metav1.DeletePropagationBackground {
		app.Finalizers = append(app.Finalizers, appspec.BackgroundFinalizer)
	} else if o.Cascade {
		app.Finalizers = append(app.Finalizers, appspec.ResourcesFinalizer)
	}
	return nil
}

// Approve lets the pending deletions go ahead. If shown is not nil, it refuses when they include any other object.
func (a Actor) Approve(ctx context.Context, name types.NamespacedName, shown []kube.Key) (*v1alpha1.Application, error) {
	return a.Edit(ctx, name, "approved the pending deletions", func(app *v1alpha1.Application) error {
		pending := PendingDeletions(app)
		if len(pending) == 0 {
			return refuse(NothingToDo, "no deletion in %s is waiting for approval", app.Name)
		}
		for _, key := range pending {
			if shown != nil && !slices.Contains(shown, key) {
				return refuse(Invalid, "%s has joined the pending deletions meanwhile; look at them again", key)
			}
		}
		// The time is the cluster's, not this machine's: a slow clock would approve nothing, and a fast one later syncs too.
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, appspec.DeletionApprovedAnnotation, approvalWantedSince(app).UTC().Format(time.RFC3339))
		return nil
	})
}
