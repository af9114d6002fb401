package timeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/planner"
)

const (
	// pathBudget bounds the bytes of the paths in an explanation.
	pathBudget = 200 << 10
	maxChanged = 50
)

// Explain says what an app reads, and why it last did or did not sync. It takes the app's ID.
func (s *Service) Explain(ctx context.Context, appID string) (Explanation, error) {
	answers, err := s.explanation.Ask(ctx, appID)
	for _, answer := range answers {
		if answer != nil {
			return *answer, nil
		}
	}
	if err == nil {
		err = fmt.Errorf("application %s: %w", appID, ErrNotFound)
	}
	return Explanation{}, err
}

// ownExplanation returns nil unless this replica owns the app.
func (s *Service) ownExplanation(_ context.Context, id string) (*Explanation, error) {
	unsettled := s.config.Unsettled(id)
	app := s.config.Apps.Get(s.config.Names.Split(id))
	if app == nil || !s.config.Peers.Owns(id) {
		return nil, nil
	}
	decision := s.recall(id).decision
	e := &Explanation{Ref: s.refOf(id), Inputs: []Input{}, LastSync: lastSync(app.Status.OperationState)}
	e.State, e.Reason = judge(app, unsettled, decision)
	argoCD := s.config.ArgoCD()
	if slices.ContainsFunc(argoCD.Apps, func(left *v1alpha1.Application) bool { return left.UID == app.UID }) {
		e.State, e.Reason, e.Left = StatePending, argoCD.reason(), true
		return e, nil
	}
	if decision.Action != "" {
		e.Decision = &decision
	}
	budget := pathBudget
	for _, in := range s.config.Planner.Inputs(id) {
		e.Inputs = append(e.Inputs, inputOf(in, &budget))
		if move := in.LastMove; move.To != "" && (e.LastPush == nil || move.At.After(e.LastPush.At)) {
			e.LastPush = &Move{
				From: move.From, To: move.To, At: move.At, Affected: in.EveryCommit || len(in.Changed) > 0,
				Changed: append([]string{}, in.Changed[:min(len(in.Changed), maxChanged)]...),
			}
		}
	}
	return e, nil
}

func inputOf(in planner.Input, budget *int) Input {
	input := Input{URL: in.URL, Chart: in.Chart, Revision: in.Revision, Resolved: in.Resolved, EveryCommit: in.EveryCommit}
	if in.Err != nil {
		input.Error = brief(in.Err.Error())
	}
	for i, read := range in.Reads {
		list := &input.Probed
		switch {
		case read.Aspects&git.Listing != 0:
			list = &input.Directories
		case read.Aspects&git.Content != 0:
			list = &input.Files
		case isOnTheWay(read.Path, in.Reads[i+1:]):
			continue
		}
		if *budget -= len(read.Path) + len(`"",`); *budget < 0 {
			input.MorePaths++
		} else {
			*list = append(*list, read.Path)
		}
	}
	return input
}

// isOnTheWay reports whether a path is just a directory above the next in a sorted list.
func isOnTheWay(path string, later []git.Access) bool {
	return path == "." || len(later) > 0 && strings.HasPrefix(later[0].Path, path+"/")
}

func lastSync(state *v1alpha1.OperationState) *Sync {
	if state == nil {
		return nil
	}
	cause := dedupe.Info(state, operation.ReasonInfo)
	if by := state.Operation.InitiatedBy; !by.Automated {
		cause = "requested by " + cmp.Or(by.Username, "hand")
	}
	return &Sync{Phase: string(state.Phase), Revision: appspec.SyncedRevision(state), Cause: brief(cause), Message: brief(state.Message), StartedAt: state.StartedAt.Time}
}
