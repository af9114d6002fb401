package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/syncopt"
	"github.com/hookd/hookd/internal/target"
	"github.com/hookd/hookd/internal/teardown"
)

// tearDown works on the next stage of an app's deletion.
func (p *pass) tearDown(ctx context.Context) error {
	stage := teardown.Stage(p.finalizers)
	if stage == "" {
		p.Claims.Declare(p.id, p.tick, "", nil)
		return nil
	}
	var wait teardown.Waiting
	switch err := p.tearDownStage(ctx, stage); {
	case err == nil, errors.Is(err, clusters.ErrUnknown):
		// Nothing can be deleted from a cluster that is no longer registered.
		p.finalizers = slices.DeleteFunc(slices.Clone(p.finalizers), func(name string) bool { return name == stage })
	case errors.As(err, &wait):
		p.lookAgainIn(2 * time.Second)
		if wait.NeedsUser {
			p.next = time.Now().Add(time.Minute)
			p.warn(status.ConditionPruneHeld, wait.Reason)
		}
	case kube.IsStale(err):
		return err
	default:
		p.setback = err
		p.warn(v1alpha1.ConditionDeletionError, err.Error())
	}
	next := p.app.Status
	next.Conditions = status.Conditions(next.Conditions, p.conditions, time.Now())
	if next.Health.Status != v1alpha1.HealthProgressing {
		next.Health = v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: "Pending deletion", LastTransitionTime: status.Stamp(time.Now())}
	}
	return p.write(ctx, next)
}

func (p *pass) tearDownStage(ctx context.Context, stage string) (err error) {
	if p.binding, err = p.Resolver.Bind(p.app); err != nil {
		return err
	}
	// A fault elsewhere in the spec must not keep the app from being deleted.
	p.spec, p.boundTo, p.head = &appspec.Spec{}, p.binding, nil
	if policy := p.app.Spec.SyncPolicy; policy != nil {
		p.spec.Options, _ = syncopt.Parse(policy.SyncOptions, syncopt.OnApp)
	}
	// Until its objects are gone, the app keeps others from deleting a Namespace that holds them.
	declared, kept := status.Inventory(p.app.Status)
	p.Claims.Keep(p.id, slices.SortedFunc(slices.Values(append(declared, kept...)), kube.Key.Compare))
	p.Claims.Declare(p.id, p.tick, p.binding.Cluster.Server(), nil)
	p.Claims.Answer(p.id, p.tick, false)

	// Only a complete list of the app's objects can show that none is left.
	if p.comparison, err = p.compared.Compare(ctx, p.compareInput(&desired.Set{})); err != nil {
		return err
	}
	if !p.surveyed(p.binding.Cluster.Cluster) {
		p.lookAgainIn(200 * time.Millisecond)
		return teardown.Waiting{Reason: "looking for the application's objects"}
	}
	if operation.Active(p.operation) {
		if next := p.operationPass().Terminate(ctx, "the application is being deleted"); next.Err != nil {
			return next.Err
		}
		p.ended()
	}
	for _, r := range p.comparison.Resources {
		p.compared.Forget(r.Key)
	}
	return teardown.Teardown{
		App: p.app, Options: p.spec.Options, Pruner: p.pruner(p.comparison), Hooks: p.hookRunner(), Render: p.deleteHooks,
	}.Do(ctx, stage)
}

// deleteHooks renders the app's hooks once. Its folder may have left git with it, and then the last deployment has them.
func (p *pass) deleteHooks(ctx context.Context) ([]*desired.Object, error) {
	if p.binding.Refusal != nil {
		return nil, p.binding.Refusal
	}
	if p.pinned == nil {
		rendered, err := p.Resolver.Render(ctx, p.binding, p.spec, target.Request{Detached: true})
		if last := p.operation; err != nil && !outage.Is(err) && last != nil && last.SyncResult != nil {
			rendered, err = p.Resolver.Render(ctx, p.binding, p.spec, target.RequestFor(last.SyncResult))
		}
		if err != nil {
			return nil, err
		}
		p.pinned = rendered
	}
	return p.pinned.Set.Hooks, nil
}
