// Package status builds an Application's status from a comparison. It is pure, and gives the same status
// for the same facts, so that an app in which nothing has changed is not written.
package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/health"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/syncopt"
	"github.com/hookd/hookd/internal/target"
)

// An Application must fit in about 1.5 MiB. Objects left out of a longer list are still found by their annotations.
const (
	resourcesBudget  = 900 << 10
	resourceOverhead = 110
	maxImages        = 200
)

// Facts are what is known of an app now.
type Facts struct {
	// Target is nil if the app was not rendered, and Comparison if it was not compared.
	Target     *target.Target
	Comparison *compare.Result
	// Deployed, if set, has the objects of an app that could not be compared. It gives only the health.
	Deployed *compare.Result
	// Prune is the terms on which the app's automated syncs prune.
	Prune      prune.Request
	Conditions []v1alpha1.ApplicationCondition
	// ControlNamespace is that of the hookd that serves the app.
	ControlNamespace string
	Now              time.Time
}

// Build returns an app's new status. Its operation state and history are as they were.
func Build(app *v1alpha1.Application, facts Facts) v1alpha1.ApplicationStatus {
	s := app.Status
	s.ControllerNamespace = facts.ControlNamespace
	s.Conditions = Conditions(app.Status.Conditions, facts.Conditions, facts.Now)
	s.Sync = v1alpha1.SyncStatus{Status: v1alpha1.SyncStatusUnknown, ComparedTo: comparedTo(app)}
	if t := facts.Target; t != nil && len(t.Revisions) > 0 && appspec.IsMultiSource(app) {
		s.Sync.Revisions, s.SourceType, s.SourceTypes = t.Revisions, "", t.Types
	} else if t != nil && len(t.Revisions) > 0 {
		s.Sync.Revision, s.SourceTypes = t.Revisions[0], nil
		if len(t.Types) > 0 {
			s.SourceType = t.Types[0]
		}
	}

	s.Health = v1alpha1.HealthStatus{Status: v1alpha1.HealthUnknown}
	if facts.Comparison != nil {
		s.Sync.Status = SyncOf(facts.Comparison, facts.Prune.Options)
		s.Health = HealthOf(withoutOwnHealth(app, facts.Comparison))
		s.Resources = resources(withoutOwnHealth(app, facts.Comparison), facts.Prune)
		s.Summary = summary(facts.Comparison)
	} else if facts.Deployed != nil && len(facts.Deployed.Resources) > 0 {
		s.Health = HealthOf(withoutOwnHealth(app, facts.Deployed))
	}
	s.Health.LastTransitionTime = app.Status.Health.LastTransitionTime
	if s.Health.Status != app.Status.Health.Status {
		s.Health.LastTransitionTime = Stamp(facts.Now)
	}
	return s
}

// withoutOwnHealth gives no health to an Application that declares itself, which would otherwise wait for itself for ever.
func withoutOwnHealth(app *v1alpha1.Application, comparison *compare.Result) *compare.Result {
	i := slices.IndexFunc(comparison.Resources, func(r *compare.Resource) bool {
		return r.Is(kube.Application) && r.Live != nil && r.Live.UID == app.UID
	})
	if i < 0 {
		return comparison
	}
	resources := slices.Clone(comparison.Resources)
	self, live := *resources[i], *resources[i].Live
	live.Condition, self.Live, resources[i] = health.Status{}, &live, &self
	return &compare.Result{Resources: resources, Hooks: comparison.Hooks}
}

// Stamp returns a time as a status holds it.
func Stamp(at time.Time) *metav1.Time { return new(metav1.NewTime(at).Rfc3339Copy()) }

func comparedTo(app *v1alpha1.Application) v1alpha1.ComparedTo {
	compared := v1alpha1.ComparedTo{Sources: app.Spec.Sources, Destination: app.Spec.Destination, IgnoreDifferences: app.Spec.IgnoreDifferences}
	if app.Spec.Source != nil && !appspec.IsMultiSource(app) {
		compared.Source = *app.Spec.Source
	}
	return compared
}

// SyncOf says whether a cluster matches git.
func SyncOf(comparison *compare.Result, options syncopt.Options) v1alpha1.SyncStatusCode {
	for _, r := range comparison.Resources {
		if OutOfSync(r, options) {
			return v1alpha1.SyncStatusOutOfSync
		}
	}
	return v1alpha1.SyncStatusSynced
}

// OutOfSync reports whether one resource makes its app OutOfSync.
func OutOfSync(r *compare.Resource, options syncopt.Options) bool {
	if !r.Extraneous() {
		return r.Difference != ""
	}
	directives := r.Directives()
	return !r.Live.Terminating && !directives.IgnoreExtraneous && !prune.Collectable(r.Key, options.With(directives.Options))
}

// HealthOf returns the worst health among the objects that exist, or Missing if none does.
func HealthOf(comparison *compare.Result) v1alpha1.HealthStatus {
	worst := v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy}
	exists := len(comparison.Resources) == 0
	for _, r := range comparison.Resources {
		if r.Live == nil {
			continue
		}
		exists = true
		if h := r.Live.Health(); !r.Directives().IgnoreHealth && health.Worst(worst.Status, h.Code) != worst.Status {
			worst = v1alpha1.HealthStatus{Status: h.Code, Message: fmt.Sprintf("%s is %s", r.Key, h.Code)}
			// The text of an object that is under way changes at every step, and each change would be a write.
			if h.Code == v1alpha1.HealthDegraded && h.Message != "" {
				worst.Message += ": " + h.Message
			}
		}
	}
	if !exists {
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing}
	}
	return worst
}

func resources(comparison *compare.Result, request prune.Request) []v1alpha1.ResourceStatus {
	all := make([]v1alpha1.ResourceStatus, len(comparison.Resources))
	size := 0
	for i, r := range comparison.Resources {
		all[i] = resource(r, request)
		size += sizeOf(all[i])
	}
	if len(all) == 0 {
		return nil
	}
	// What is in order makes room first.
	for _, expendable := range []func(v1alpha1.ResourceStatus) bool{
		func(r v1alpha1.ResourceStatus) bool {
			return r.Status == v1alpha1.SyncStatusSynced && (r.Health == nil || r.Health.Status == v1alpha1.HealthHealthy)
		},
		func(v1alpha1.ResourceStatus) bool { return true },
	} {
		all = slices.DeleteFunc(all, func(r v1alpha1.ResourceStatus) bool {
			if size <= resourcesBudget || !expendable(r) {
				return false
			}
			size -= sizeOf(r)
			return true
		})
	}
	return all
}

func sizeOf(r v1alpha1.ResourceStatus) int {
	return resourceOverhead + len(r.Group) + len(r.Kind) + len(r.Namespace) + len(r.Name)
}

func resource(r *compare.Resource, request prune.Request) v1alpha1.ResourceStatus {
	listed := v1alpha1.ResourceStatus{
		Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name,
		Status: v1alpha1.SyncStatusOutOfSync, SyncWave: int64(r.Directives().Wave), RequiresPruning: r.Extraneous(),
		RequiresDeletionConfirmation: request.Facts(r).MayNeedApproval(r.Extraneous()),
	}
	if r.Extraneous() {
		listed.Version = r.Live.Type.Version
	} else if listed.Version = r.Desired.Version; r.Difference == "" {
		listed.Status = v1alpha1.SyncStatusSynced
	}
	switch {
	case r.Forbidden != nil:
		listed.Status = v1alpha1.SyncStatusUnknown
	case r.Live == nil:
		listed.Health = &v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing}
	case r.Live.Health().Code != "":
		listed.Health = &v1alpha1.HealthStatus{Status: r.Live.Health().Code}
	}
	return listed
}

func summary(comparison *compare.Result) (s v1alpha1.ApplicationSummary) {
	for _, r := range comparison.Resources {
		if !r.Extraneous() {
			s.Images = append(s.Images, r.Desired.Images...)
			s.IsAppOfApps = s.IsAppOfApps || r.Is(kube.Application)
		}
	}
	slices.Sort(s.Images)
	s.Images = slices.Compact(s.Images)
	s.Images = s.Images[:min(len(s.Images), maxImages)]
	return s
}

// Inventory returns the objects that a status lists as declared, and as kept after leaving git, each in key order.
func Inventory(s v1alpha1.ApplicationStatus) (declared, kept []kube.Key) {
	for _, r := range s.Resources {
		key := appspec.ResourceKey(r)
		if r.RequiresPruning {
			kept = append(kept, key)
		} else if !r.Hook && r.Status != v1alpha1.SyncStatusUnknown {
			declared = append(declared, key)
		}
	}
	slices.SortFunc(declared, kube.Key.Compare)
	slices.SortFunc(kept, kube.Key.Compare)
	return declared, kept
}

// List joins the first few of some items for a message.
func List[T any](items []T) string {
	const shown = 10
	var texts []string
	for _, item := range items[:min(len(items), shown)] {
		texts = append(texts, fmt.Sprint(item))
	}
	if len(items) > shown {
		texts = append(texts, fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(texts, "; ")
}
