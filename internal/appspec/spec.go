package appspec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncopt"
)

const (
	defaultHistoryLimit = 10
	defaultRetryLimit   = 5
)

// Spec is an Application's spec and annotations, checked and with defaults filled in.
type Spec struct {
	// Automated is nil when automated sync is off.
	Automated *v1alpha1.SyncPolicyAutomated
	// Retry is the policy for automated syncs.
	Retry       v1alpha1.RetryStrategy
	Pause       *Pause
	MinInterval time.Duration

	SyncOptions []string
	Options     syncopt.Options
	Compare     syncopt.Compare
	Ignore      []*diff.Ignore
	// NamespaceMetadata is set if the app manages its destination namespace.
	NamespaceMetadata *v1alpha1.ManagedNamespaceMetadata

	// Warnings describe annotation values that were not understood.
	Warnings []string
}

// Parse checks an Application. Its error names the field that keeps the app from being synced.
func Parse(app *v1alpha1.Application) (*Spec, error) {
	if err := checkSources(app); err != nil {
		return nil, err
	}
	spec := &Spec{Automated: Automated(app), Retry: Retry(app)}
	spec.Compare, spec.Warnings = syncopt.ParseCompare(app.Annotations)
	var pauseErr, intervalErr, ignoreErr error
	spec.Pause, pauseErr = ParsePause(app.Annotations)
	spec.MinInterval, intervalErr = parseMinInterval(app.Annotations)
	if spec.Ignore, ignoreErr = diff.Compile(app.Spec.IgnoreDifferences); ignoreErr != nil {
		ignoreErr = fmt.Errorf("spec.%w", ignoreErr)
	}
	if err := errors.Join(pauseErr, intervalErr, ignoreErr, spec.readPolicy(app.Spec.SyncPolicy)); err != nil {
		return nil, err
	}
	return spec, nil
}

// PrunesItself reports whether automated sync is on, and prunes.
func (s *Spec) PrunesItself() bool { return s.Automated != nil && s.Automated.Prune }

func (s *Spec) readPolicy(policy *v1alpha1.SyncPolicy) error {
	if policy == nil {
		return nil
	}
	var problems []string
	s.SyncOptions = policy.SyncOptions
	if s.Options, problems = syncopt.Parse(policy.SyncOptions, syncopt.OnApp); len(problems) > 0 {
		return fmt.Errorf("spec.syncPolicy.syncOptions: %s", strings.Join(problems, "; "))
	}
	if s.Options.CreateNamespace {
		s.NamespaceMetadata = policy.ManagedNamespaceMetadata
	} else if policy.ManagedNamespaceMetadata != nil {
		s.Warnings = append(s.Warnings, "spec.syncPolicy.managedNamespaceMetadata has no effect without the sync option CreateNamespace=true")
	}
	if _, err := RetryDelay(s.Retry, 0); err != nil {
		return fmt.Errorf("spec.syncPolicy.%w", err)
	}
	return nil
}

// Automated returns the app's automated sync policy, or nil if that is off.
func Automated(app *v1alpha1.Application) *v1alpha1.SyncPolicyAutomated {
	if app.Spec.SyncPolicy == nil {
		return nil
	}
	if automated := app.Spec.SyncPolicy.Automated; automated != nil && (automated.Enabled == nil || *automated.Enabled) {
		return automated
	}
	return nil
}

// Enforces reports whether an app undoes hand edits of its objects right now.
func Enforces(app *v1alpha1.Application, now time.Time) bool {
	automated := Automated(app)
	pause, err := ParsePause(app.Annotations)
	return automated != nil && automated.SelfHeal && err == nil && !pause.Holds(now) && !SkipsReconcile(app) && app.DeletionTimestamp == nil
}

// ToleratesPolicyEdits reports whether a parent may have been told to ignore hand edits of a child's sync policy.
func ToleratesPolicyEdits(parent *v1alpha1.Application, child kube.Key, childAnnotations map[string]string) bool {
	compare, _ := syncopt.ParseCompare(childAnnotations)
	paths := compare.IgnoredFields
	for _, spec := range parent.Spec.IgnoreDifferences {
		if ignore, err := diff.Compile([]v1alpha1.ResourceIgnoreDifferences{spec}); err == nil && len(diff.Matching(ignore, child)) > 0 {
			if len(spec.ManagedFieldsManagers) > 0 {
				return true
			}
			paths = slices.Concat(paths, spec.JSONPointers, spec.JQPathExpressions)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return strings.Contains(path, "automated") || strings.HasSuffix(path, "syncPolicy") || strings.HasSuffix(path, "spec")
	})
}

// HistoryLimit returns how many history entries the app keeps.
func HistoryLimit(app *v1alpha1.Application) int {
	if app.Spec.RevisionHistoryLimit == nil {
		return defaultHistoryLimit
	}
	return int(max(*app.Spec.RevisionHistoryLimit, 0))
}

// Retry returns the policy for an app's automated syncs.
func Retry(app *v1alpha1.Application) v1alpha1.RetryStrategy {
	if policy := app.Spec.SyncPolicy; policy != nil && policy.Retry != nil {
		return *policy.Retry
	}
	return v1alpha1.RetryStrategy{Limit: defaultRetryLimit}
}

// RetryDelay returns the wait before the next try, after the given number of retries.
func RetryDelay(retry v1alpha1.RetryStrategy, retries int64) (time.Duration, error) {
	var backoff v1alpha1.Backoff
	if retry.Backoff != nil {
		backoff = *retry.Backoff
	}
	first, firstErr := parseDelay("duration", backoff.Duration, 5*time.Second)
	longest, longestErr := parseDelay("maxDuration", backoff.MaxDuration, 3*time.Minute)
	factor := int64(2)
	if backoff.Factor != nil {
		factor = max(*backoff.Factor, 1)
	}
	// The floor keeps endless retries with no delay from becoming a busy loop.
	first = max(first, 100*time.Millisecond)
	delay := min(float64(first)*math.Pow(float64(factor), float64(retries)), float64(max(longest, 100*time.Millisecond)))
	return time.Duration(delay), errors.Join(firstErr, longestErr)
}

// parseDelay reads a duration, or a bare number of seconds.
func parseDelay(field, text string, fallback time.Duration) (time.Duration, error) {
	if text == "" {
		return fallback, nil
	}
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	delay, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("retry.backoff.%s: %q is not a duration such as 30s", field, text)
	}
	return delay, nil
}
