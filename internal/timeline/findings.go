package timeline

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/planner"
)

// findings collects the apps that a commit affects.
type findings struct {
	*Service
	commit git.Commit
	apps   map[string]AppProgress
	// unsure means that an app has yet to show whether it is affected.
	unsure bool
}

// aboutToRead reports whether an app or set with no read set is going to get one.
func (s *Service) aboutToRead(id string) bool {
	if appset.Owns(id) {
		return s.config.Unsettled(id)
	}
	app := s.config.Apps.Get(s.config.Names.Split(id))
	return app != nil && app.DeletionTimestamp == nil && !appspec.SkipsReconcile(app) && s.config.Unsettled(id)
}

func (f *findings) addLanding(landing planner.Landing) {
	affected := landing.Affected
	for _, id := range landing.Others {
		if f.affectedAnyway(id, landing) {
			affected = append(affected, id)
		}
	}
	for _, id := range affected {
		if appset.Owns(id) {
			f.addSet(id, landing)
		} else {
			f.addApp(id, landing)
		}
	}
}

// affectedAnyway covers what a read set cannot show.
func (f *findings) affectedAnyway(id string, landing planner.Landing) bool {
	if appset.Owns(id) {
		f.unsure = f.unsure || landing.At.IsZero() && f.config.Unsettled(id)
		return false
	}
	unsettled := landing.At.IsZero() && f.config.Unsettled(id)
	app := f.config.Apps.Get(f.config.Names.Split(id))
	if app == nil {
		return false
	}
	// Where the push began is not known, but an app's status moves to a commit when that commit's push wakes it.
	if landing.At.IsZero() {
		f.unsure = f.unsure || unsettled && !appspec.SkipsReconcile(app)
		if strings.Contains(appspec.RevisionOf(app), f.commit.ID) || strings.Contains(appspec.SyncedRevision(app.Status.OperationState), f.commit.ID) {
			return true
		}
	}
	// A render that fails stops reading early.
	return condition(app, v1alpha1.ConditionComparisonError) != "" && appspec.SeemsToRead(app, landing.Changed)
}

// addApp judges an app, and those of its children that the commit has made or changed.
func (f *findings) addApp(id string, landing planner.Landing) {
	if _, known := f.apps[id]; known {
		return
	}
	unsettled := f.config.Peers.Owns(id) && f.config.Unsettled(id)
	app := f.config.Apps.Get(f.config.Names.Split(id))
	if app == nil || app.DeletionTimestamp != nil {
		return
	}
	state, reason := judge(app, unsettled, f.recall(id).decision)
	f.apps[id] = AppProgress{Ref: f.refOf(id), State: state, Reason: brief(reason), Revision: appspec.RevisionOf(app)}
	for _, r := range app.Status.Resources {
		if r.Group != v1alpha1.Group || r.RequiresPruning {
			continue
		}
		switch r.Kind {
		case v1alpha1.ApplicationKind:
			f.addChild(f.config.Apps.Get(r.Namespace, r.Name), landing)
		case v1alpha1.ApplicationSetKind:
			f.unsure = f.unsure || f.config.Unsettled(appset.ID(f.config.Names, r.Namespace, r.Name))
			f.addGenerated(r.Namespace, r.Name, landing)
		}
	}
}

func (f *findings) addChild(child *v1alpha1.Application, landing planner.Landing) {
	if child == nil {
		return
	}
	id := f.config.Names.ID(child)
	changed := f.recall(id).specChangedAt.After(landing.At)
	if landing.At.IsZero() {
		state := child.Status.OperationState
		changed = f.recall(id).specChangedAt.After(f.commit.Time) || f.sinceCommit(child.CreationTimestamp.Time) ||
			state != nil && f.sinceCommit(state.StartedAt.Time)
	}
	if changed || !comparedToSpec(child) {
		f.addApp(id, landing)
	}
}

func (f *findings) sinceCommit(at time.Time) bool { return !at.Before(f.commit.Time) }

func (f *findings) addSet(id string, landing planner.Landing) {
	progress := AppProgress{Ref: f.refOf(id), State: StatePending, Reason: "generating applications"}
	if !f.config.Unsettled(id) {
		set := f.config.Set(id)
		if set == nil {
			return
		}
		progress.State, progress.Reason = judgeSet(set)
	}
	f.apps[id] = progress
	f.addGenerated(progress.Namespace, progress.Name, landing)
}

func (f *findings) addGenerated(namespace, set string, landing planner.Landing) {
	byTheSet := func(owner metav1.OwnerReference) bool {
		return owner.Kind == v1alpha1.ApplicationSetKind && owner.Name == set
	}
	for _, app := range f.config.Apps.List() {
		if app.Namespace == namespace && slices.ContainsFunc(app.OwnerReferences, byTheSet) {
			f.addChild(app, landing)
		}
	}
}

func judgeSet(set *v1alpha1.ApplicationSet) (State, string) {
	if problem := appset.ErrorOf(set); problem != "" {
		return StateFailed, brief(problem)
	}
	if wait := appset.WaitOf(set); wait != "" {
		return StatePending, brief(wait)
	}
	return StateLive, "its applications are generated"
}
