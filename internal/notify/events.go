package notify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/target"
)

// Kind is a kind of event.
type Kind string

// The kinds of event.
const (
	// Failed is a sync that has failed, or an app that cannot be rendered.
	Failed   Kind = "failed"
	Degraded Kind = "degraded"
	// Recovered is an app that is healthy again after either.
	Recovered Kind = "recovered"
	// Deployed is a sync that has succeeded, once the app is healthy.
	Deployed Kind = "deployed"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Failed, Degraded, Recovered, Deployed} }

// Event is the body of a plain JSON notification.
type Event struct {
	Kind        Kind      `json:"event"`
	Namespace   string    `json:"namespace"`
	Application string    `json:"application"`
	Project     string    `json:"project"`
	Revision    string    `json:"revision,omitempty"`
	Message     string    `json:"message,omitempty"`
	URL         string    `json:"url,omitempty"`
	Time        time.Time `json:"time"`
}

// owed is what an app's status has yet to be announced for.
type owed struct{ recovery, deployment bool }

// owedBy works out what is owed from a status alone, as after a restart.
func owedBy(app *v1alpha1.Application) owed {
	o := owed{recovery: failure(app) != "" || app.Status.Health.Status == v1alpha1.HealthDegraded}
	if history, health := app.Status.History, app.Status.Health; len(history) > 0 && health.Status != v1alpha1.HealthHealthy {
		// Its health has not changed since the sync. The two are stamped a moment apart.
		o.deployment = health.LastTransitionTime != nil && health.LastTransitionTime.Sub(history[len(history)-1].DeployedAt.Time) <= time.Second
	}
	return o
}

// advance returns the events of one change of status. Only a change makes an event, so a restart repeats none.
func (o *owed) advance(before, after *v1alpha1.Application) (events []Event) {
	add := func(kind Kind, message string) {
		events = append(events, Event{
			Kind: kind, Namespace: after.Namespace, Application: after.Name, Project: target.ProjectOf(after),
			Revision: revisionFor(kind, after), Message: message,
		})
	}
	health, failed := after.Status.Health, failure(after)
	if failed != "" && (failure(before) == "" || appspec.RevisionOf(before) != appspec.RevisionOf(after) && !sameEnding(before, after) || newEnding(before, after)) {
		o.recovery = true
		add(Failed, failed)
	}
	if health.Status == v1alpha1.HealthDegraded && before.Status.Health.Status != v1alpha1.HealthDegraded {
		o.recovery = true
		add(Degraded, health.Message)
	}
	o.deployment = o.deployment || lastDeployment(after) > lastDeployment(before)
	if failed != "" || health.Status != v1alpha1.HealthHealthy || operation.Active(after.Status.OperationState) {
		return events
	}
	if o.recovery {
		add(Recovered, "")
	}
	if o.deployment {
		add(Deployed, "")
	}
	*o = owed{}
	return events
}

// revisionFor returns the revision that an event is about, which after a rollback is not the one that git has.
func revisionFor(kind Kind, app *v1alpha1.Application) string {
	compared, state := appspec.RevisionOf(app), app.Status.OperationState
	var deployed string
	if history := app.Status.History; len(history) > 0 {
		deployed = appspec.JoinRevisions(history[len(history)-1].Revision, history[len(history)-1].Revisions)
	}
	switch {
	case kind == Deployed:
		return deployed
	case kind == Failed && renderFailure(app) != "", kind != Failed && app.Status.Sync.Status == v1alpha1.SyncStatusSynced:
		return compared
	case state == nil || operation.IsDryRun(state):
		return deployed
	}
	return cmp.Or(appspec.SyncedRevision(state), compared)
}

// failure says what is wrong with an app's render or latest sync, if anything.
func failure(app *v1alpha1.Application) string {
	if problem := renderFailure(app); problem != "" {
		return problem
	}
	state := app.Status.OperationState
	if !operation.Failed(state) || operation.IsDryRun(state) || strings.HasPrefix(state.Message, operation.Superseded) {
		return ""
	}
	return cmp.Or(state.Message, "the sync failed")
}

func renderFailure(app *v1alpha1.Application) string {
	i := slices.IndexFunc(app.Status.Conditions, func(c v1alpha1.ApplicationCondition) bool {
		return c.Type == v1alpha1.ConditionComparisonError || c.Type == v1alpha1.ConditionInvalidSpecError
	})
	if i < 0 {
		return ""
	}
	return app.Status.Conditions[i].Message
}

// sameEnding reports whether the failure is the one that was there before, although the revision may have moved on.
func sameEnding(before, after *v1alpha1.Application) bool { return failure(before) == failure(after) }

// newEnding reports whether the failure is that of another operation than before.
func newEnding(before, after *v1alpha1.Application) bool {
	was, is := before.Status.OperationState, after.Status.OperationState
	return renderFailure(after) == "" && (was == nil || operation.Active(was) || operation.RunOf(was) != operation.RunOf(is))
}

func lastDeployment(app *v1alpha1.Application) int64 {
	if history := app.Status.History; len(history) > 0 {
		return history[len(history)-1].ID
	}
	return -1
}
