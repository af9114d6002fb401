package appset

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/event"
	"github.com/hookd/hookd/internal/kube"
)

// prune deletes the apps that are no longer generated.
func (p *pass) prune(ctx context.Context, generated *outcome) {
	if !p.policy.deletes {
		return
	}
	leaving := slices.DeleteFunc(p.owned(), func(app *v1alpha1.Application) bool { return generated.result.App(app.Name) != nil })
	ledger := &p.state.ledger
	ledger.note(generated, len(p.set.Spec.Generators), leaving, p.unrendered(generated.result))
	if appspec.ApprovedSince(p.set, p.approvalWantedSince()) {
		ledger.approve()
	}
	leaving = slices.DeleteFunc(leaving, func(app *v1alpha1.Application) bool {
		switch {
		case app.DeletionTimestamp != nil:
			return false
		case ledger.mayBeRenamed(app.Name):
			p.report.awaitingSuccessor = append(p.report.awaitingSuccessor, app.Name)
		case ledger.needsApproval(app.Name):
			p.report.awaitingApproval = append(p.report.awaitingApproval, app.Name)
		default:
			return false
		}
		return true
	})
	if len(leaving) > 0 && !p.report.outage && p.isLatest() {
		p.deleteInOrder(ctx, leaving, "it is no longer generated")
	}
}

// unrendered names the generated apps that have yet to say which objects they want, or do not even exist.
func (p *pass) unrendered(result generate.Result) (names []string) {
	for _, app := range result.Apps {
		if live := p.live(app.Name); live == nil || !hasRendered(live) {
			names = append(names, app.Name)
		}
	}
	return names
}

func hasRendered(app *v1alpha1.Application) bool {
	sync := app.Status.Sync.Status
	return sync == v1alpha1.SyncStatusSynced || sync == v1alpha1.SyncStatusOutOfSync || len(app.Status.Resources) > 0
}

// approvalWantedSince is when the set began to wait for approval, so that an older approval does not count.
func (p *pass) approvalWantedSince() time.Time {
	if c := condition(p.set.Status, v1alpha1.ApplicationSetConditionResourcesUpToDate); c.Reason == reasonNeedsApproval && c.LastTransitionTime != nil {
		return c.LastTransitionTime.Time
	}
	return time.Now()
}

// deleteInOrder deletes apps; in reverse order, only those of the last step that has any left.
func (p *pass) deleteInOrder(ctx context.Context, apps []*v1alpha1.Application, why string) {
	last := 0
	for _, app := range apps {
		last = max(last, p.policy.steps.of(app.Labels))
	}
	var writes []write
	for _, app := range apps {
		if app.DeletionTimestamp == nil && (!p.policy.deleteInReverse || p.policy.steps.of(app.Labels) == last) {
			writes = append(writes, write{"delete", app.Name, func(ctx context.Context) error { return p.delete(ctx, app, why) }})
		}
	}
	p.send(ctx, writes)
}

// delete holds the server to the very state that was judged, in case someone has taken the app over since.
func (p *pass) delete(ctx context.Context, app *v1alpha1.Application, why string) error {
	background := metav1.DeletePropagationBackground
	err := p.appClient().Delete(ctx, app.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion}, PropagationPolicy: &background,
	})
	if apierrors.IsNotFound(err) {
		return errChanged
	}
	if err != nil {
		return kube.Classify(err)
	}
	message := "ApplicationSet " + p.set.Name + " deleted this Application: " + why
	if err := event.Record(ctx, p.config.Client, app, event.ResourceDeleted, message); err != nil {
		p.log.Warn("could not record an event", zap.Error(err))
	}
	return nil
}

// finalize deals with the apps of a deleted set that has the resources finalizer, and then lets the set go.
// Without that finalizer, the garbage collector deletes them.
func (p *pass) finalize(ctx context.Context) {
	others := slices.DeleteFunc(append([]string{}, p.set.Finalizers...), appspec.Cascades)
	if len(others) == len(p.set.Finalizers) {
		return
	}
	apps := p.owned()
	if _, deletes := Permissions(p.set); !deletes || slices.Contains(others, metav1.FinalizerOrphanDependents) {
		p.disown(ctx, apps)
	} else if len(apps) > 0 {
		p.deleteInOrder(ctx, apps, "the set is being deleted")
		return
	}
	if !p.report.incomplete {
		p.patchSet(ctx, "remove the finalizer", kube.PatchOp{Op: "add", Path: "/metadata/finalizers", Value: others})
	}
}

func (p *pass) disown(ctx context.Context, apps []*v1alpha1.Application) {
	writes := make([]write, len(apps))
	for i, app := range apps {
		writes[i] = write{"release", app.Name, func(ctx context.Context) error {
			return p.patchApp(ctx, app, setOwners(otherOwners(app, p.set)))
		}}
	}
	p.send(ctx, writes)
}
