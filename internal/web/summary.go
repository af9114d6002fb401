package web

import (
	"cmp"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

const maxProblemSize = 300

// appSummary is a row of the list. Like every view it leaves out Helm values and other parameters, which may be secret.
type appSummary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Project   string `json:"project"`
	// Set is the ApplicationSet that made the app.
	Set         string                          `json:"applicationSet,omitempty"`
	Sources     []sourceView                    `json:"sources"`
	Destination v1alpha1.ApplicationDestination `json:"destination"`

	Sync     v1alpha1.SyncStatusCode   `json:"sync"`
	Health   v1alpha1.HealthStatusCode `json:"health"`
	Phase    v1alpha1.OperationPhase   `json:"phase,omitempty"`
	Revision string                    `json:"revision,omitempty"`
	SyncedAt time.Time                 `json:"syncedAt,omitzero"`

	Automated bool `json:"automated"`
	Paused    bool `json:"paused,omitempty"`
	Deleting  bool `json:"deleting,omitempty"`
	// Problem says why the app needs a person.
	Problem string `json:"problem,omitempty"`
}

type sourceView struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
}

func summarize(app *v1alpha1.Application, now time.Time) appSummary {
	row := appSummary{
		Namespace: app.Namespace, Name: app.Name, Project: target.ProjectOf(app), Set: setOf(app),
		Sources: []sourceView{}, Destination: app.Spec.Destination, Sync: syncOf(app), Health: healthOf(app),
		Revision:  firstRevision(app.Status.Sync.Revision, app.Status.Sync.Revisions),
		Automated: appspec.Automated(app) != nil, Paused: isPaused(app, now), Deleting: app.DeletionTimestamp != nil, Problem: problemOf(app),
	}
	// A URL that is cut short could no longer be told to hold a credential.
	row.Problem = operation.Shorten(string(conceal([]byte(row.Problem))), maxProblemSize)
	for _, source := range appspec.Sources(app) {
		row.Sources = append(row.Sources, sourceView{repourl.Redact(source.RepoURL), source.Path, source.Chart, source.TargetRevision})
	}
	if state := app.Status.OperationState; state != nil {
		row.Phase = state.Phase
	}
	row.SyncedAt = syncedAt(app)
	return row
}

func syncOf(app *v1alpha1.Application) v1alpha1.SyncStatusCode {
	return cmp.Or(app.Status.Sync.Status, v1alpha1.SyncStatusUnknown)
}

func healthOf(app *v1alpha1.Application) v1alpha1.HealthStatusCode {
	return cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown)
}

func syncedAt(app *v1alpha1.Application) time.Time {
	if history := app.Status.History; len(history) > 0 {
		return history[len(history)-1].DeployedAt.Time
	}
	return time.Time{}
}

func setOf(app *v1alpha1.Application) string {
	if owner := appspec.SetOf(app); owner != nil {
		return owner.Name
	}
	return ""
}

func firstRevision(one string, many []string) string { return cmp.Or(one, cmp.Or(many...)) }

func isPaused(app *v1alpha1.Application, now time.Time) bool { return actions.PauseOf(app, now) != nil }

// problemOf says why an app needs a person, or returns "".
func problemOf(app *v1alpha1.Application) string {
	for _, condition := range app.Status.Conditions {
		if status.IsError(condition) {
			return cmp.Or(condition.Message, string(condition.Type))
		}
	}
	state := app.Status.OperationState
	if operation.Failed(state) {
		return cmp.Or(state.Message, "The last sync failed")
	}
	if len(actions.PendingDeletions(app)) > 0 {
		return "Deletions are waiting for approval"
	}
	if app.Status.Health.Status != v1alpha1.HealthDegraded {
		return ""
	}
	for _, r := range app.Status.Resources {
		if r.Health != nil && r.Health.Status == v1alpha1.HealthDegraded {
			return r.Kind + " " + r.Name + ": " + cmp.Or(r.Health.Message, "degraded")
		}
	}
	return cmp.Or(app.Status.Health.Message, "Degraded")
}
