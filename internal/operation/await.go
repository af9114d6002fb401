package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/hook"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncplan"
)

// await returns nil once a step's hooks have succeeded, its objects are healthy and its prunes are gone.
func (p *Pass) await(step syncplan.Step) error {
	var wait error
	for _, task := range step.Tasks {
		err := p.awaitTask(task)
		if err != nil && !errors.As(err, new(waiting)) {
			return err
		}
		wait = cmp.Or(wait, err)
	}
	return cmp.Or(p.awaitHooks(), wait)
}

func (p *Pass) awaitTask(task *syncplan.Task) error {
	switch {
	case isHook(task):
		key := p.Hooks.Named(task).Key
		if result, _ := p.results.get(key, task.Position.Phase); result.HookPhase == v1alpha1.OperationFailed {
			return fmt.Errorf("the %s hook %s failed: %s", task.Position.Phase, key, result.Message)
		}
		return nil
	case task.Action == syncplan.Prune && task.Live.Terminating:
		return waiting{reason: "waiting for deletion of " + task.String()}
	case task.Action == syncplan.Prune, task.Live == nil, task.Directives().IgnoreHealth:
		return nil
	case task.Live.UID == p.App.GetUID():
		// An Application that declares itself cannot be healthy before this sync has ended.
		return nil
	}
	health := task.Live.Health()
	if task.Live.Terminating && task.Live.HeldAsHook {
		// A forced Job has expired, and stays only to show whether it failed.
		if health = task.Live.Condition; health.Code != v1alpha1.HealthDegraded {
			return nil
		}
	}
	switch {
	case p.Lagging(task.Live):
	case health.Code == "" || health.Code == v1alpha1.HealthHealthy:
		return nil
	case health.Code == v1alpha1.HealthDegraded:
		result := p.resultOf(task, v1alpha1.ResultSynced, health.Message)
		result.HookPhase = v1alpha1.OperationFailed
		p.results.set(result)
		return fmt.Errorf("%s is degraded: %s", task.Key, health.Message)
	}
	return waiting{reason: "waiting for healthy state of " + task.String()}
}

func (p *Pass) awaitHooks() error {
	if running := p.results.runningHooks(); len(running) > 0 {
		return waiting{reason: "waiting for completion of hook " + appspec.ResultKey(running[0]).String(), patient: true}
	}
	return nil
}

// observeHooks brings the results of running hooks up to date.
func (p *Pass) observeHooks(ctx context.Context) error {
	for _, result := range p.results.runningHooks() {
		live, err := p.ownHook(ctx, hookRef{appspec.ResultKey(result), result.Version})
		if err != nil {
			return err
		}
		if phase, message := hook.Phase(live); phase != v1alpha1.OperationRunning {
			result.HookPhase, result.Message = phase, cmp.Or(message, "finished")
			p.results.set(result)
		}
	}
	return p.findUnrecordedHooks(ctx)
}

// findUnrecordedHooks gives a result to each hook that was started just before a crash, or by a request that got no answer.
func (p *Pass) findUnrecordedHooks(ctx context.Context) error {
	for _, ref := range p.progress.Starting {
		live, err := p.ownHook(ctx, ref)
		if err != nil {
			return err
		}
		if live == nil {
			continue
		}
		phase, _ := p.Hooks.PhaseOf(live)
		if _, recorded := p.results.get(live.Key, phase); !recorded {
			p.results.set(hookResult(live, phase))
		}
	}
	return nil
}

// ownHook returns a hook's object if this try has created it, or else nil.
func (p *Pass) ownHook(ctx context.Context, ref hookRef) (*kube.Live, error) {
	_, live, err := hook.Look(ctx, p.Hooks.Writer.Cluster, ref.Key, ref.Version)
	if err != nil && !errors.Is(err, kube.ErrUnknownKind) {
		return nil, err
	}
	if live == nil || !p.Hooks.Owns(live) {
		return nil, nil
	}
	return live, nil
}

func hookResult(live *kube.Live, phase v1alpha1.SyncPhase) v1alpha1.ResourceResult {
	hookPhase, message := hook.Phase(live)
	return v1alpha1.ResourceResult{
		Group: live.Group, Version: live.Type.Version, Kind: live.Kind, Namespace: live.Namespace, Name: live.Name,
		Status: v1alpha1.ResultSynced, Message: cmp.Or(message, "created"),
		HookType: v1alpha1.HookType(phase), HookPhase: hookPhase, SyncPhase: phase,
	}
}
