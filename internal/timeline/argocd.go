package timeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/repourl"
)

// ArgoCD is what hookd leaves to Argo CD. Those apps have no read sets, so only their statuses tell of a commit.
type ArgoCD struct {
	// Standby says why hookd deploys nothing at all, if that is so.
	Standby string
	Apps    []*v1alpha1.Application
}

func (a ArgoCD) reason() string { return cmp.Or(a.Standby, "left to Argo CD until adopted") }

// follower is one source of an app that is left to Argo CD.
type follower struct {
	app      *v1alpha1.Application
	revision git.Revision
}

// followers returns, by repository key, the sources that a push could move.
func (a ArgoCD) followers() map[string][]follower {
	byURL, byKey := map[string][]follower{}, map[string][]follower{}
	for _, app := range a.Apps {
		if app.DeletionTimestamp != nil || appspec.SkipsReconcile(app) {
			continue
		}
		for _, source := range appspec.Sources(app) {
			if revision, err := git.ParseRevision(source.TargetRevision, source.TagPrefix); err == nil && !revision.Pinned() {
				byURL[source.RepoURL] = append(byURL[source.RepoURL], follower{app, revision})
			}
		}
	}
	for url, list := range byURL {
		if key, err := repourl.Key(url); err == nil {
			byKey[key] = append(byKey[key], list...)
		}
	}
	return byKey
}

// explainLeft corrects the pushes that would seem to concern no app at all.
func (s *Service) explainLeft(pushes []Push) {
	concernsNone := func(push Push) bool {
		return push.Outcome == Unmatched || push.Outcome == Ignored || push.Outcome == Unaffected
	}
	if !slices.ContainsFunc(pushes, concernsNone) {
		return
	}
	argoCD := s.config.ArgoCD()
	followers := argoCD.followers()
	for i, push := range pushes {
		if !concernsNone(push) {
			continue
		}
		for _, repo := range push.repos {
			follows := func(f follower) bool { return push.Ref == "" || f.revision.CouldFollow(push.Ref) }
			if slices.ContainsFunc(followers[repo], follows) {
				pushes[i].Outcome, pushes[i].Reason = Left, argoCD.reason()
			} else if len(followers[repo]) > 0 && pushes[i].Outcome == Unmatched {
				pushes[i].Outcome, pushes[i].Reason = Ignored, "no application follows this ref"
			}
		}
	}
}

// descendants returns the revisions of Argo CD's apps that a repository's mirrors know to contain a commit.
func (s *Service) descendants(ctx context.Context, repo, commit string) []string {
	var revisions []string
	for _, f := range s.config.ArgoCD().followers()[repo] {
		revisions = append(revisions, strings.Split(appspec.RevisionOf(f.app), ",")...)
	}
	slices.Sort(revisions)
	return slices.DeleteFunc(slices.Compact(revisions), func(tip string) bool { return !s.config.Planner.Contains(ctx, repo, tip, commit) })
}

// answerFor judges Argo CD's apps of a commit's repository. It takes no hint from a delivery's ref:
// the commit may have reached another ref since.
func (s *Service) answerFor(argoCD ArgoCD, digits string, answers []commitAnswer, pushes []Push) (answer commitAnswer) {
	repos, descendants := map[string]bool{}, map[string]bool{}
	for _, other := range answers {
		repos[other.Repo] = true
		for _, revision := range other.Descendants {
			descendants[revision] = true
		}
	}
	for _, push := range pushes {
		for _, repo := range push.repos {
			repos[repo] = true
		}
	}
	hasCommit := func(revisions string) bool {
		return slices.ContainsFunc(strings.Split(revisions, ","), func(r string) bool { return strings.HasPrefix(r, digits) || descendants[r] })
	}
	followers := argoCD.followers()
	for repo := range repos {
		for _, f := range followers[repo] {
			if state, reason := judgeLeft(f.app, hasCommit); state != "" {
				answer.Apps = append(answer.Apps, AppProgress{
					Ref: s.refOf(s.config.Names.ID(f.app)), State: state, Reason: brief("left to Argo CD: " + reason), Revision: appspec.RevisionOf(f.app),
				})
			}
		}
	}
	return answer
}

// judgeLeft returns no state for an app that Argo CD has found to need no sync for a commit.
func judgeLeft(app *v1alpha1.Application, hasCommit func(revisions string) bool) (State, string) {
	last := app.Status.OperationState
	inSync, syncedCommit := app.Status.Sync.Status == v1alpha1.SyncStatusSynced, hasCommit(appspec.SyncedRevision(last))
	switch {
	case !hasCommit(appspec.RevisionOf(app)):
		return StatePending, "its status does not show this commit"
	case inSync && !operation.Busy(app) && !syncedCommit:
		return "", ""
	}
	switch state, reason := judge(app, false, Decision{}); {
	case state == StateFailed && (!syncedCommit || last.Phase != v1alpha1.OperationSucceeded):
		// Argo CD tries a broken app again for every commit, whatever that changes.
		return StatePending, reason
	case state == StatePending && !inSync && !operation.Busy(app) && appspec.Automated(app) == nil:
		return StatePending, "automated sync is off"
	default:
		return state, reason
	}
}
