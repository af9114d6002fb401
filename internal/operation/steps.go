package operation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/syncplan"
)

// announceAbove is the number of writes that makes a step long enough to show as Running first.
const announceAbove = 100

func (p *Pass) carryOut(ctx context.Context, plan *syncplan.Plan) error {
	if p.progress.Step == nil {
		p.noteSkips(plan.Skips)
		if err := p.check(ctx, plan); err != nil || p.State.Operation.Sync.DryRun {
			return err
		}
		if err := p.ensureNamespace(ctx, plan); err != nil {
			return err
		}
		p.progress.PruneWaves = plan.PruneWaves
		// Once the objects match git, only the record shows that a later wave's hook or Job is still owed.
		p.saveDue = needsSave(plan.Tasks())
	}
	return p.runSteps(ctx, plan.Steps)
}

func (p *Pass) noteSkips(skips []syncplan.Skip) {
	for _, skip := range skips {
		if skip.Extraneous() {
			p.results.set(resultFor(skip.Resource, v1alpha1.SyncPhaseSync, v1alpha1.ResultPruneSkipped, skip.Reason))
		} else if skip.Owner != "" {
			p.results.set(resultFor(skip.Resource, v1alpha1.SyncPhaseSync, "", "skipped: "+skip.Reason))
		}
	}
}

// runSteps resumes at the recorded step. The last step is not awaited unless it has hooks.
func (p *Pass) runSteps(ctx context.Context, steps []syncplan.Step) error {
	for i, step := range steps {
		if p.progress.Step != nil && step.Compare(*p.progress.Step) < 0 {
			continue
		}
		if p.progress.Step == nil || step.Position != *p.progress.Step {
			p.progress = progress{Step: &step.Position, PruneWaves: p.progress.PruneWaves, Failure: p.progress.Failure, Final: p.progress.Final}
		}
		if err := p.write(ctx, p.outstanding(step)); err != nil {
			return err
		}
		p.progress.Applied = true
		if i < len(steps)-1 || slices.ContainsFunc(step.Tasks, isHook) {
			if err := p.await(step); err != nil {
				return err
			}
		}
	}
	return nil
}

func isHook(task *syncplan.Task) bool { return task.Action == syncplan.RunHook }

// outstanding returns the tasks of a step that are still to do.
func (p *Pass) outstanding(step syncplan.Step) []*syncplan.Task {
	return slices.DeleteFunc(slices.Clone(step.Tasks), func(task *syncplan.Task) bool {
		switch {
		case isHook(task):
			result, started := p.results.get(p.Hooks.Named(task).Key, step.Phase)
			return started && result.Status != v1alpha1.ResultSyncFailed
		case task.Action == syncplan.Recreate && task.Live == nil && task.Is(kube.Job, kube.Pod) && !p.progress.Applied:
			result, ran := p.results.get(task.Key, step.Phase)
			return ran && result.Status == v1alpha1.ResultSynced
		case p.progress.Applied:
			// An object that is deleted while it is awaited would never turn healthy. Jobs and Pods may go when they are done.
			return task.Live != nil || task.Is(kube.Job, kube.Pod)
		}
		return false
	})
}

// outcome is what came of one task.
type outcome struct {
	*syncplan.Task
	// verdict is set beforehand for a prune.
	verdict prune.Verdict
	result  v1alpha1.ResourceResult
	err     error
}

// write does tasks a rank at a time. It goes on past a rejection, as the object may only need one that comes later.
func (p *Pass) write(ctx context.Context, tasks []*syncplan.Task) error {
	outcomes, err := p.judgePrunes(ctx, tasks)
	if err != nil {
		return err
	}
	p.progress.Starting = p.hooksAmong(tasks)
	if p.saveDue || needsSave(tasks) {
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	for rest := outcomes; len(rest) > 0; {
		size := slices.IndexFunc(rest, func(o *outcome) bool { return o.Rank() != rest[0].Rank() })
		if size < 0 {
			size = len(rest)
		}
		err := compare.Each(ctx, rest[:size], func(ctx context.Context, o *outcome) error {
			if o.result, o.err = p.perform(ctx, o); passing(o.err) && !kube.IsWebhookDown(o.err) || errors.As(o.err, new(waiting)) {
				return o.err
			}
			return nil
		})
		p.note(rest[:size])
		if err != nil {
			return err
		}
		rest = rest[size:]
	}
	if err := failureOf(outcomes); err != nil {
		return err
	}
	p.progress.Starting = nil
	return nil
}

func (p *Pass) hooksAmong(tasks []*syncplan.Task) (hooks []hookRef) {
	for _, task := range tasks {
		if isHook(task) && p.Hooks.Permits(p.Hooks.Named(task).Key) == nil {
			hooks = append(hooks, hookRef{p.Hooks.Named(task).Key, task.Desired.Version})
		}
	}
	return hooks
}

func (p *Pass) judgePrunes(ctx context.Context, tasks []*syncplan.Task) ([]*outcome, error) {
	outcomes := make([]*outcome, len(tasks))
	for i, task := range tasks {
		outcomes[i] = &outcome{Task: task}
		if task.Action != syncplan.Prune || task.Live.Terminating {
			continue
		}
		verdict, err := p.Pruner.Judge(ctx, task.Resource, p.pruneRequest())
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", task.Key, err)
		case verdict.Action == prune.Confirm && !p.State.Operation.Sync.DryRun:
			return nil, waiting{reason: fmt.Sprintf("pruning %s is %s", task.Key, verdict.Reason), patient: true}
		}
		outcomes[i].verdict = verdict
	}
	return outcomes, nil
}

// needsSave reports whether the operation must be on record before these tasks are done.
func needsSave(tasks []*syncplan.Task) bool {
	writes := 0
	for _, task := range tasks {
		if isHook(task) || task.Action == syncplan.Recreate || task.Action == syncplan.Apply && task.Options.Force {
			return true
		}
		if task.Action != syncplan.Unchanged {
			writes++
		}
	}
	return writes > announceAbove
}

func (p *Pass) note(outcomes []*outcome) {
	for _, o := range outcomes {
		_, listed := p.results.get(o.Key, o.Position.Phase)
		switch {
		case o.Action == syncplan.Unchanged:
			if !listed && len(p.Comparison.Resources) <= listUnchangedUpTo {
				p.results.set(resultFor(o.Resource, o.Position.Phase, v1alpha1.ResultSynced, syncplan.UnchangedMessage))
			}
			continue
		case o.err == nil && o.result.Name != "":
			p.results.set(o.result)
		case o.err != nil && !passing(o.err) && !errors.As(o.err, new(waiting)):
			p.results.set(p.resultOf(o.Task, v1alpha1.ResultSyncFailed, o.err.Error()))
		}
		p.Touched(o.Key)
	}
}

func (p *Pass) resultOf(task *syncplan.Task, status v1alpha1.ResultCode, message string) v1alpha1.ResourceResult {
	result := resultFor(task.Resource, task.Position.Phase, status, message)
	if isHook(task) {
		result.Name, result.HookType = p.Hooks.Named(task).Name, v1alpha1.HookType(task.Position.Phase)
	}
	return result
}

// failureOf returns the first rejection among some outcomes, or else the first outage.
func failureOf(outcomes []*outcome) error {
	failed := slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.err == nil })
	rejected := slices.DeleteFunc(slices.Clone(failed), func(o *outcome) bool { return passing(o.err) })
	switch {
	case len(rejected) > 1:
		return fmt.Errorf("%d objects failed to apply; the first is %s: %w", len(rejected), rejected[0].Key, rejected[0].err)
	case len(rejected) == 1:
		return fmt.Errorf("%s failed to apply: %w", rejected[0].Key, rejected[0].err)
	case len(failed) > 0:
		return fmt.Errorf("%s: %w", failed[0].Key, failed[0].err)
	}
	return nil
}
