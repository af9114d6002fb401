package appcmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/syncplan"
)

var plain = terminal.Plain.Of

func syncStatus(app *v1alpha1.Application) terminal.Text {
	return terminal.State(cmp.Or(app.Status.Sync.Status, v1alpha1.SyncStatusUnknown))
}

func healthStatus(app *v1alpha1.Application) terminal.Text {
	return terminal.State(cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown))
}

func healthOf(r v1alpha1.ResourceStatus) v1alpha1.HealthStatusCode {
	if r.Health == nil {
		return ""
	}
	return r.Health.Status
}

// revisionsOf abbreviates the revision of one source, or those of several.
func revisionsOf(one string, several []string) string {
	var short []string
	for _, revision := range append([]string{one}, several...) {
		if revision != "" {
			short = append(short, terminal.ShortRevision(revision))
		}
	}
	return strings.Join(short, ",")
}

func policyOf(app *v1alpha1.Application) terminal.Text {
	automated := appspec.Automated(app)
	switch {
	case actions.PauseOf(app, time.Now()) != nil:
		return terminal.Yellow.Of("paused")
	case automated == nil:
		return plain("manual")
	}
	policy := "auto"
	if automated.Prune {
		policy += ",prune"
	}
	if automated.SelfHeal {
		policy += ",heal"
	}
	return plain(policy)
}

func destinationOf(app *v1alpha1.Application) string {
	destination := app.Spec.Destination
	cluster := cmp.Or(destination.Name, repourl.Redact(destination.Server))
	if destination.Server == clusters.LocalServer {
		cluster = clusters.LocalName
	}
	if destination.Namespace == "" {
		return cluster
	}
	return destination.Namespace + " on " + cluster
}

func describeSource(source v1alpha1.ApplicationSource) string {
	text := repourl.Redact(source.RepoURL)
	if part := cmp.Or(source.Chart, source.Path); part != "" {
		text += "  " + part
	}
	return text + "  @" + cmp.Or(source.TargetRevision, "HEAD")
}

func describePause(app *v1alpha1.Application, pause *appspec.Pause) string {
	text := "paused"
	if by := app.Annotations[actions.PausedByAnnotation]; by != "" {
		text += " by " + by
	}
	if !pause.Until.IsZero() {
		text += " until " + pause.Until.Local().Format("2006-01-02 15:04 MST")
	}
	if pause.Reason != "" {
		text += ": " + pause.Reason
	}
	return text
}

func hasFailed(state *v1alpha1.OperationState) bool {
	return operation.Failed(state) || operation.AwaitsRetry(state)
}

// problemOf gives the first reason why an app is not live and well, or "" if it is.
func problemOf(app *v1alpha1.Application) string {
	s, state := app.Status, app.Status.OperationState
	if i := slices.IndexFunc(s.Conditions, status.IsError); i >= 0 {
		return s.Conditions[i].Message
	}
	pause := actions.PauseOf(app, time.Now())
	held := slices.IndexFunc(s.Conditions, func(c v1alpha1.ApplicationCondition) bool {
		return c.Type == status.ConditionSyncHeld || c.Type == status.ConditionPruneHeld
	})
	switch pending := actions.PendingDeletions(app); {
	case len(pending) > 0:
		return "waiting for approval to delete " + status.List(pending)
	case app.DeletionTimestamp != nil:
		return "being deleted"
	case s.Sync.Status == "":
		return "hookd has not looked at it yet"
	case hasFailed(state) && !operation.IsDryRun(state):
		return "last sync failed: " + state.Message
	case s.Health.Status == v1alpha1.HealthDegraded:
		return cmp.Or(s.Health.Message, "it is Degraded")
	case pause != nil:
		return describePause(app, pause)
	case held >= 0:
		return s.Conditions[held].Message
	case operation.Active(state):
		return "syncing: " + cmp.Or(state.Message, "under way")
	case s.Sync.Status != v1alpha1.SyncStatusSynced:
		return cmp.Or(describeDeferral(app), describeDifference(s.Resources))
	case s.Health.Status != v1alpha1.HealthHealthy && s.Health.Status != v1alpha1.HealthSuspended:
		return cmp.Or(s.Health.Message, "it is "+string(s.Health.Status))
	}
	return ""
}

// describeDeferral explains an app that differs from git only by objects that hookd is going to prune. Otherwise it is "".
func describeDeferral(app *v1alpha1.Application) string {
	deferrals := operation.Deferrals(app.Status.OperationState)
	var waiting []string
	for _, r := range app.Status.Resources {
		if key := appspec.ResourceKey(r); r.RequiresPruning && deferrals[key] != "" {
			waiting = append(waiting, fmt.Sprintf("%s: %s", key, deferrals[key]))
		} else if r.Status == v1alpha1.SyncStatusOutOfSync {
			return ""
		}
	}
	if len(waiting) == 0 {
		return ""
	}
	return "the last sync put off pruning " + status.List(waiting)
}

func describeDifference(resources []v1alpha1.ResourceStatus) string {
	var differing []kube.Key
	for _, r := range resources {
		if r.Status != v1alpha1.SyncStatusSynced {
			differing = append(differing, appspec.ResourceKey(r))
		}
	}
	switch len(differing) {
	case 0:
		return "it is not Synced"
	case 1:
		return differing[0].String() + " is out of sync"
	}
	return fmt.Sprintf("%s and %d more are out of sync", differing[0], len(differing)-1)
}

// resourceRows has a row for each object, those that need attention first.
func resourceRows(app *v1alpha1.Application, resources []v1alpha1.ResourceStatus) (rows []terminal.Row) {
	failed := map[kube.Key]string{}
	for _, result := range resultsOf(app.Status.OperationState) {
		if result.Status == v1alpha1.ResultSyncFailed {
			failed[appspec.ResultKey(result)] = result.Message
		}
	}
	deferrals := operation.Deferrals(app.Status.OperationState)
	var settled []terminal.Row
	for _, r := range resources {
		note := failed[appspec.ResourceKey(r)]
		if r.RequiresPruning {
			note = cmp.Or(note, followedBy(plain("no longer in git"), "; the last sync left it, as ", deferrals[appspec.ResourceKey(r)]).Value)
		}
		row := terminal.Row{plain(r.Kind), plain(r.Namespace), plain(r.Name), terminal.State(r.Status), terminal.State(healthOf(r)), plain(note)}
		if r.Status == v1alpha1.SyncStatusSynced && cmp.Or(healthOf(r), v1alpha1.HealthHealthy) == v1alpha1.HealthHealthy {
			settled = append(settled, row)
		} else {
			rows = append(rows, row)
		}
	}
	return append(rows, settled...)
}

func resultsOf(state *v1alpha1.OperationState) []v1alpha1.ResourceResult {
	if state == nil || state.SyncResult == nil {
		return nil
	}
	return state.SyncResult.Resources
}

// resultRows has a row for each thing that an operation did, in order, less the objects that it left unchanged.
func resultRows(state *v1alpha1.OperationState) (rows []terminal.Row) {
	for _, r := range resultsOf(state) {
		outcome := terminal.State(r.Status)
		if r.HookType != "" {
			outcome = terminal.State(r.HookPhase)
		}
		if r.Message != syncplan.UnchangedMessage {
			rows = append(rows, terminal.Row{plain(r.Kind), plain(r.Namespace), plain(r.Name), outcome, plain(string(r.HookType)), plain(r.Message)})
		}
	}
	return rows
}

// printSection prints a table under a header, less its empty columns. It reports whether there was any row.
func (s session) printSection(rows []terminal.Row, header ...string) bool {
	if len(rows) > 0 {
		s.Out.WideTable(terminal.WithoutEmptyColumns(append([]terminal.Row{terminal.Header(header...)}, rows...)))
	}
	return len(rows) > 0
}

func (s session) printResults(state *v1alpha1.OperationState) bool {
	return s.printSection(resultRows(state), "KIND", "NAMESPACE", "NAME", "RESULT", "HOOK", "MESSAGE")
}

// printStanding prints one line that says how an app is.
func (s session) printStanding(app *v1alpha1.Application) {
	at := revisionsOf(app.Status.Sync.Revision, app.Status.Sync.Revisions)
	s.Out.Printf("%s is %s with %s and %s\n", terminal.Bold.Of(s.Label(app)), syncStatus(app), cmp.Or(at, "its source"), healthStatus(app))
}
