package appcmd

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/preview"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/syncopt"
)

// checkPruned fails a whole sync that has left its app OutOfSync with objects that nothing is going to prune.
func (f *syncFlags) checkPruned(ctx context.Context, s session, app *v1alpha1.Application) error {
	left := unpruned(app)
	if len(left) > 0 {
		left = f.withoutIgnored(ctx, s, app, left)
	}
	if len(left) == 0 {
		return nil
	}
	verb := "require"
	if len(left) == 1 {
		verb = "requires"
	}
	err := exit.Failf("%s is still OutOfSync: %s %s pruning: %s", s.Label(app), count(len(left), "object"), verb, status.List(left))
	if !slices.ContainsFunc(resultsOf(app.Status.OperationState), func(result v1alpha1.ResourceResult) bool {
		return result.Message == prune.RequiresPruning && slices.Contains(left, appspec.ResultKey(result))
	}) {
		return exit.Hint(err, "No sync deletes these. Delete an object by hand or, to keep it and stay Synced, annotate it with argocd.argoproj.io/compare-options: IgnoreExtraneous")
	}
	return exit.Hint(err, "Delete what has left git with: %s", s.Suggest("app sync "+s.Label(app)+" --prune"))
}

// unpruned lists what a whole sync has skipped, if its app is OutOfSync. What hookd prunes later by itself does not count.
func unpruned(app *v1alpha1.Application) (left []kube.Key) {
	state := app.Status.OperationState
	if !operation.IsWhole(state.Operation) || app.Status.Sync.Status != v1alpha1.SyncStatusOutOfSync {
		return nil
	}
	deferred := operation.Deferred(state)
	for _, result := range resultsOf(state) {
		if result.Status == v1alpha1.ResultPruneSkipped && deferred[appspec.ResultKey(result)] == prune.Unasked {
			left = append(left, appspec.ResultKey(result))
		}
	}
	return left
}

// withoutIgnored drops the objects that are marked IgnoreExtraneous, which only the objects themselves show.
// If they cannot be read, they all count.
func (f *syncFlags) withoutIgnored(ctx context.Context, s session, app *v1alpha1.Application, left []kube.Key) []kube.Key {
	counts := map[kube.Key]bool{}
	for _, key := range left {
		counts[key] = true
	}
	only := app.DeepCopy()
	only.Status.Resources = slices.DeleteFunc(only.Status.Resources, func(r v1alpha1.ResourceStatus) bool { return !counts[appspec.ResourceKey(r)] })
	w, err := workspace.Open(ctx, f.source.workspaceFor(s, app))
	if err != nil {
		return left
	}
	defer w.Close()
	live, _ := preview.Live(ctx, &w.Resolver, only) // it returns those that it could read
	for _, item := range live.Items {
		object := unstructured.Unstructured{Object: item}
		if syncopt.ParseDirectives(object.GetAnnotations()).IgnoreExtraneous {
			delete(counts, kube.Key{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()})
		}
	}
	return slices.DeleteFunc(left, func(key kube.Key) bool { return !counts[key] })
}
