package operation

import (
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
)

// An Application must fit in about 1.5 MiB.
const (
	// listUnchangedUpTo is the size of app above which only what changed or failed is listed.
	listUnchangedUpTo = 200
	resultsBudget     = 300 << 10
	resultOverhead    = 150
	maxResultMessage  = 1000
)

const deferredPrefix = "deferred: "

type resultKey struct {
	kube.Key
	phase v1alpha1.SyncPhase
}

// results is the list in syncResult, with an index.
type results struct {
	list  []v1alpha1.ResourceResult
	index map[resultKey]int
}

func indexResults(list []v1alpha1.ResourceResult) *results {
	r := &results{index: map[resultKey]int{}}
	for _, result := range list {
		r.set(result)
	}
	return r
}

func (r *results) get(key kube.Key, phase v1alpha1.SyncPhase) (v1alpha1.ResourceResult, bool) {
	i, ok := r.index[resultKey{key, phase}]
	if !ok {
		return v1alpha1.ResourceResult{}, false
	}
	return r.list[i], true
}

func (r *results) set(result v1alpha1.ResourceResult) {
	result.Message = Shorten(result.Message, maxResultMessage)
	key := resultKey{appspec.ResultKey(result), result.SyncPhase}
	if i, ok := r.index[key]; ok {
		r.list[i] = result
		return
	}
	r.index[key] = len(r.list)
	r.list = append(r.list, result)
}

// bounded returns the list within its budget. Hooks always stay, as they are the record of what has run,
// and problems go before successes.
func (r *results) bounded() []v1alpha1.ResourceResult {
	keep, budget := make([]bool, len(r.list)), resultsBudget
	for _, status := range []v1alpha1.ResultCode{v1alpha1.ResultSyncFailed, v1alpha1.ResultPruneSkipped, "", v1alpha1.ResultPruned, v1alpha1.ResultSynced} {
		for i, result := range r.list {
			if result.Status == status {
				budget -= resultOverhead + len(result.Name) + len(result.Message)
				keep[i] = budget > 0 || result.HookType != ""
			}
		}
	}
	var kept []v1alpha1.ResourceResult
	for i, result := range r.list {
		if keep[i] {
			kept = append(kept, result)
		}
	}
	return kept
}

func (r *results) runningHooks() []v1alpha1.ResourceResult {
	return slices.DeleteFunc(slices.Clone(r.list), func(result v1alpha1.ResourceResult) bool { return !isRunningHook(result) })
}

func isRunningHook(result v1alpha1.ResourceResult) bool {
	return result.HookType != "" && result.HookPhase == v1alpha1.OperationRunning
}

func resultFor(r *compare.Resource, phase v1alpha1.SyncPhase, status v1alpha1.ResultCode, message string) v1alpha1.ResourceResult {
	result := v1alpha1.ResourceResult{
		Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name,
		Status: status, Message: message, SyncPhase: phase, HookPhase: v1alpha1.OperationSucceeded,
	}
	if r.Extraneous() {
		result.Version = r.Live.Type.Version
	} else {
		result.Version = r.Desired.Version
	}
	if status == v1alpha1.ResultSyncFailed {
		result.HookPhase = v1alpha1.OperationFailed
	}
	return result
}

// Shorten cuts a text to about limit bytes.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Deferrals says, for each object that an operation has left to be pruned later, why. The state may be nil.
func Deferrals(state *v1alpha1.OperationState) map[kube.Key]string {
	reasons := map[kube.Key]string{}
	if state == nil || state.SyncResult == nil || IsDryRun(state) {
		return reasons
	}
	for _, result := range state.SyncResult.Resources {
		if reason, deferred := strings.CutPrefix(result.Message, deferredPrefix); deferred && result.Status == v1alpha1.ResultPruneSkipped {
			reasons[appspec.ResultKey(result)] = reason
		}
	}
	return reasons
}

// NoteCollected updates an operation's result for an object that has been pruned after its end.
func NoteCollected(state *v1alpha1.OperationState, key kube.Key) {
	if state == nil || state.SyncResult == nil {
		return
	}
	for i, result := range state.SyncResult.Resources {
		if result.Status == v1alpha1.ResultPruneSkipped && appspec.ResultKey(result) == key {
			state.SyncResult.Resources[i].Status, state.SyncResult.Resources[i].Message = v1alpha1.ResultPruned, "pruned after the sync"
		}
	}
}

// HookRecorded reports whether a hook's result is in an operation's state, so that its object may go.
func HookRecorded(state *v1alpha1.OperationState, live *kube.Live) bool {
	return state.SyncResult != nil && slices.ContainsFunc(state.SyncResult.Resources, func(result v1alpha1.ResourceResult) bool {
		return appspec.ResultKey(result) == live.Key && !isRunningHook(result) && live.Run == RunOf(state)+"/"+string(result.SyncPhase)
	})
}
