package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/operation"
)

// The conditions that Argo CD does not have.
const (
	// ConditionSyncHeld says why an automated sync that is due has not begun.
	ConditionSyncHeld v1alpha1.ConditionType = "SyncHeldWarning"
	// ConditionPruneHeld says why objects that are to be pruned are still there.
	ConditionPruneHeld v1alpha1.ConditionType = "PruneHeldWarning"
	// ConditionUnknownOption reports annotation values that were not understood.
	ConditionUnknownOption v1alpha1.ConditionType = "UnknownOptionWarning"
)

const maxConditionMessage = 4000

// IsError tells the conditions that keep an app from working from warnings.
func IsError(condition v1alpha1.ApplicationCondition) bool {
	return strings.HasSuffix(string(condition.Type), "Error")
}

// Conditions returns the current conditions; one that was there before keeps its time.
func Conditions(before, current []v1alpha1.ApplicationCondition, now time.Time) (stamped []v1alpha1.ApplicationCondition) {
	for _, c := range current {
		c.Message, c.LastTransitionTime = operation.Shorten(c.Message, maxConditionMessage), Stamp(now)
		if i := slices.IndexFunc(before, func(old v1alpha1.ApplicationCondition) bool { return old.Type == c.Type && old.Message == c.Message }); i >= 0 {
			c = before[i]
		}
		stamped = append(stamped, c)
	}
	return stamped
}

// Warnings returns the conditions that a rendered and compared app calls for.
// unknown are the problems with the Application's own annotations.
func Warnings(set *desired.Set, comparison *compare.Result, unknown []string) (conditions []v1alpha1.ApplicationCondition) {
	var shared, forbidden, repeated []string
	for _, r := range comparison.Resources {
		if r.Owner != "" && !r.Desired.Implied {
			shared = append(shared, fmt.Sprintf("%s belongs to application %s", r.Key, r.Owner))
		}
		if r.Forbidden != nil && !r.Extraneous() {
			forbidden = append(forbidden, r.Forbidden.Error())
		}
	}
	for _, key := range set.Repeated {
		repeated = append(repeated, fmt.Sprintf("%s is rendered more than once, and the last one counts", key))
	}
	add := func(kind v1alpha1.ConditionType, items []string) {
		if len(items) > 0 {
			conditions = append(conditions, v1alpha1.ApplicationCondition{Type: kind, Message: List(items)})
		}
	}
	var excluded []string
	for _, key := range set.Excluded {
		excluded = append(excluded, fmt.Sprintf("%s is of a kind that is excluded, and is not deployed", key))
	}
	add(v1alpha1.ConditionExcludedResourceWarning, excluded)
	add(v1alpha1.ConditionSyncError, forbidden)
	add(v1alpha1.ConditionSharedResourceWarning, shared)
	add(v1alpha1.ConditionRepeatedResourceWarning, repeated)
	add(ConditionUnknownOption, slices.Concat(unknown, set.Problems))
	return conditions
}
