package operation

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
)

// An app keeps only its last operation, so these info entries carry what a later one must still know.
const (
	// deferredInfo lists the prunes that someone asked an earlier operation for, and that still wait.
	deferredInfo = dedupe.InfoPrefix + "deferred"
	// overdueInfo marks an attempt that follows one which was superseded.
	overdueInfo = dedupe.InfoPrefix + "overdue"
	// notedInfo marks an attempt that is on record without having been applied.
	notedInfo = dedupe.InfoPrefix + "noted"

	maxCarriedPrunes = 500
)

// Inherit hands on to a new operation what outlasts the previous one, which may be nil.
func Inherit(state, previous *v1alpha1.OperationState) {
	if previous == nil {
		return
	}
	if IsWhole(state.Operation) {
		if dedupe.RecordOf(previous).Outcome == dedupe.Abandoned {
			dedupe.SetInfo(state, overdueInfo, "true")
		}
		return
	}
	deferred := Deferred(previous)
	maps.DeleteFunc(deferred, func(_ kube.Key, cause prune.Cause) bool { return cause != prune.Manual })
	if keys := slices.SortedFunc(maps.Keys(deferred), kube.Key.Compare); len(keys) > 0 {
		text, _ := json.Marshal(keys[:min(len(keys), maxCarriedPrunes)]) // keys are plain text
		dedupe.SetInfo(state, deferredInfo, string(text))
	}
}

// Deferred returns the objects that a requested operation was to prune but has left for later, and on whose word.
func Deferred(state *v1alpha1.OperationState) map[kube.Key]prune.Cause {
	deferred := map[kube.Key]prune.Cause{}
	var carried []kube.Key
	_ = json.Unmarshal([]byte(dedupe.Info(state, deferredInfo)), &carried) // usually there are none
	for _, key := range carried {
		deferred[key] = prune.Manual
	}
	if Requested(state) && state.Phase == v1alpha1.OperationSucceeded {
		for key := range Deferrals(state) {
			deferred[key] = pruneCause(state.Operation)
		}
	}
	return deferred
}

// MustGoOn reports whether an attempt is to act on the result of its running hook even if git has moved on.
// Otherwise an app that is pushed to faster than its hook runs would never deploy.
func MustGoOn(state *v1alpha1.OperationState) bool {
	return dedupe.Info(state, overdueInfo) != "" && progressOf(state).Failure == "" &&
		state.SyncResult != nil && slices.ContainsFunc(state.SyncResult.Resources, isRunningHook)
}

// Note puts an attempt on record that needed no sync.
func Note(state *v1alpha1.OperationState, record dedupe.Record) {
	record.Store(state)
	dedupe.SetInfo(state, notedInfo, "true")
}

// AppliedAll reports whether an operation that has succeeded left every object with the digest of the attempt on record.
func AppliedAll(state *v1alpha1.OperationState) bool {
	return IsWhole(state.Operation) && dedupe.Info(state, notedInfo) == ""
}
