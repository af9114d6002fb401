package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/syncplan"
	"github.com/hookd/hookd/internal/target"
)

var secrets = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}

// Diff returns what a sync of the app would do. It is safe beside the worker, whose resolver it may share.
func Diff(ctx context.Context, resolver *target.Resolver, app *v1alpha1.Application, options Options) (*Report, error) {
	s, err := load(ctx, resolver, app, options)
	if err != nil {
		return nil, err
	}
	others := newNeighbours(ctx, s, options.Apps)
	comparison, err := s.compare(ctx, others, options.Audit)
	if err != nil {
		return nil, err
	}
	unreadable := func(r *compare.Resource) bool { return errors.Is(r.Forbidden, errUnreadable) }
	unknown := comparison.Filter(unreadable)
	comparison.Resources = slices.DeleteFunc(comparison.Resources, unreadable)

	report := &Report{Revisions: s.target.Revisions, Differs: status.SyncOf(comparison, s.spec.Options) != v1alpha1.SyncStatusSynced}
	if report.Changes, err = s.changes(ctx, comparison, others); err != nil {
		return nil, err
	}
	report.Unchanged = len(comparison.Resources) - len(report.Changes) + report.Count(Hook)
	for _, r := range unknown {
		report.Changes = append(report.Changes, changeOf(r, Unknown, errUnreadable.Error()))
	}
	report.Warnings = s.warnings
	for _, condition := range status.Warnings(s.target.Set, comparison, s.spec.Warnings) {
		report.Warnings = append(report.Warnings, condition.Message)
	}
	return report, nil
}

func (s *subject) compare(ctx context.Context, others *neighbours, audit bool) (*compare.Result, error) {
	var memory compare.Memory
	input := s.binding.CompareInput(s.spec, s.target.Set, others.keeps)
	comparison, err := memory.Compare(ctx, input)
	if apierrors.IsForbidden(err) {
		// Kubernetes' own view role allows everything but Secrets.
		input.Permits = func(key kube.Key) error { return s.permitsReading(ctx, key) }
		comparison, err = memory.Compare(ctx, input)
	}
	if err == nil && audit {
		err = memory.Audit(ctx, input, comparison, s.spec.Compare.IncludeMutationWebhook)
	}
	return comparison, err
}

func (s *subject) permitsReading(ctx context.Context, key kube.Key) error {
	if err := s.binding.Permits(key); err != nil || !key.Is(kube.Secret) {
		return err
	}
	if _, err := s.binding.Cluster.Read(ctx, secrets, key.Namespace, key.Name); apierrors.IsForbidden(err) {
		return errUnreadable
	}
	return nil
}

func (s *subject) changes(ctx context.Context, comparison *compare.Result, others *neighbours) ([]Change, error) {
	request, err := operation.PlanRequest(v1alpha1.Operation{
		InitiatedBy: v1alpha1.OperationInitiator{Automated: s.spec.PrunesItself()},
		Sync:        &v1alpha1.SyncOperation{Prune: true, SyncOptions: s.spec.SyncOptions},
	})
	if err != nil {
		return nil, err
	}
	plan, err := syncplan.Build(comparison, s.target.Set.Hooks, request)
	if err != nil {
		return nil, fmt.Errorf("a sync would be refused: %w", err)
	}
	// An object whose marks alone would be written looks no different afterwards.
	tasks := slices.DeleteFunc(plan.Tasks(), func(task *syncplan.Task) bool {
		return task.Action == syncplan.Unchanged || task.Action == syncplan.Apply && task.Difference == ""
	})
	changes, err := s.describeAll(ctx, tasks)
	if err != nil {
		return nil, err
	}
	pruner := &prune.Pruner{Cluster: s.binding.Writer.Cluster, App: s.binding.ID, Comparison: comparison, Ask: others.ask, Users: &prune.Users{}}
	for i, task := range tasks {
		if task.Action != syncplan.Prune {
			continue
		}
		if _, err := others.inventories(); err != nil {
			return nil, fmt.Errorf("listing the other applications: %w", err)
		}
		if changes[i], err = s.describePrune(ctx, pruner, task, prune.Request{Cause: request.Prune, Options: request.Options}); err != nil {
			return nil, err
		}
	}
	for _, skip := range plan.Skips {
		if skip.Extraneous() || skip.Owner != "" {
			changes = append(changes, changeOf(skip.Resource, Keep, keptBecause(skip)))
		}
	}
	return changes, nil
}

// describeAll describes the tasks that write, a few at a time, and leaves the places of the prunes empty.
func (s *subject) describeAll(ctx context.Context, tasks []*syncplan.Task) ([]Change, error) {
	changes, writes := make([]Change, len(tasks)), []int{}
	for i, task := range tasks {
		if task.Action != syncplan.Prune {
			writes = append(writes, i)
		}
	}
	return changes, compare.Each(ctx, writes, func(ctx context.Context, i int) (err error) {
		changes[i], err = s.describeWrite(ctx, tasks[i])
		changes[i].Phase, changes[i].Wave = tasks[i].Position.Phase, tasks[i].Position.Wave
		return err
	})
}

func keptBecause(skip syncplan.Skip) string {
	if skip.Extraneous() {
		return "it has left git, but is " + skip.Reason
	}
	return skip.Reason
}

func (s *subject) describePrune(ctx context.Context, pruner *prune.Pruner, task *syncplan.Task, request prune.Request) (change Change, err error) {
	verdict, err := pruner.Judge(ctx, task.Resource, request)
	if apierrors.IsForbidden(err) {
		verdict, err = prune.Verdict{Reason: "unless it is in use, which you may not look up"}, nil
	}
	switch {
	case err != nil:
		return change, err
	case task.Live.Terminating:
		return changeOf(task.Resource, Prune, "it is already being deleted"), nil
	case verdict.Action == prune.Keep, verdict.Action == prune.Defer && !verdict.InUse && !verdict.NeedsApproval:
		return changeOf(task.Resource, Keep, verdict.Reason), nil
	case verdict.InUse:
		verdict.Reason = "later: " + verdict.Reason
	case verdict.Reason == "" && !s.spec.PrunesItself() && !prune.Collectable(task.Key, task.Options):
		verdict.Reason = "only if the sync is asked to prune"
	}
	change = changeOf(task.Resource, Prune, verdict.Reason)
	change.Diff, err = ObjectDiff(declaredPart(task.Live.Object().Object, nil), nil)
	return change, err
}

func changeOf(r *compare.Resource, action Action, reason string) Change {
	change := Change{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Action: action, Reason: reason}
	if r.Desired != nil {
		change.Name = cmp.Or(r.Name, r.Desired.GenerateName)
	}
	return change
}
