package operation

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/syncopt"
	"github.com/hookd/hookd/internal/syncplan"
)

// PlanRequest reads what kind of sync an operation asks for.
func PlanRequest(operation v1alpha1.Operation) (syncplan.Request, error) {
	sync := operation.Sync
	if sync == nil {
		return syncplan.Request{}, errors.New("operation.sync is missing")
	}
	if _, err := appspec.RetryDelay(operation.Retry, 0); err != nil {
		return syncplan.Request{}, fmt.Errorf("operation.%w", err)
	}
	options, problems := syncopt.Parse(sync.SyncOptions, syncopt.OnApp)
	if len(problems) > 0 {
		return syncplan.Request{}, fmt.Errorf("operation.sync.syncOptions: %s", strings.Join(problems, "; "))
	}
	request := syncplan.Request{Options: options, Only: sync.Resources, Prune: pruneCause(operation)}
	if strategy := sync.SyncStrategy; strategy != nil {
		request.SkipHooks = strategy.Apply != nil
		request.Options.Force = options.Force || strategy.Apply != nil && strategy.Apply.Force || strategy.Hook != nil && strategy.Hook.Force
	}
	return request, nil
}

// pruneCause says on whose word an operation prunes.
func pruneCause(operation v1alpha1.Operation) prune.Cause {
	switch {
	case operation.Sync == nil || !operation.Sync.Prune:
		return prune.Unasked
	case operation.InitiatedBy.Automated:
		return prune.Automated
	}
	return prune.Manual
}

func (p *Pass) pruneRequest() prune.Request {
	return prune.Request{
		Cause: pruneCause(p.State.Operation), Options: p.options, Approved: appspec.ApprovedSince(p.App, p.State.StartedAt.Time),
	}
}
