// Package operation carries a sync out, one pass at a time.
//
// A pass does what can be done now and returns; waiting holds nothing. All that the next pass needs is in the
// operation state and on the live objects, so it may just as well run in another process.
package operation

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncplan"
)

// ReasonInfo is the entry of operation.info that tells people why it was started.
const ReasonInfo = "Reason"

// Superseded starts the message of an operation that has made way for a newer one.
const Superseded = "superseded"

// The entries of operationState.operation.info that carry an operation from one pass to the next.
const (
	runInfo      = dedupe.InfoPrefix + "run"
	requestInfo  = dedupe.InfoPrefix + "request"
	progressInfo = dedupe.InfoPrefix + "progress"
	// DestinationInfo names the cluster and namespace that the operation writes to.
	DestinationInfo = dedupe.InfoPrefix + "destination"
)

// progress is how far the current try has come.
type progress struct {
	// Step is nil until the try has passed its checks.
	Step *syncplan.Position `json:"step,omitempty"`
	// Applied means that the step's writes are done, and only its health is awaited.
	Applied bool `json:"applied,omitempty"`
	// Starting lists the hooks that are about to be created, so that a pass after a crash knows where to look for them.
	Starting []hookRef `json:"starting,omitempty"`
	// WaitingSince is when the wait that counts towards the timeout began.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	PruneWaves   []int     `json:"pruneWaves,omitempty"`

	// Failure is set once the try has failed, while its SyncFail hooks run. Final means that it is not retried.
	Failure string `json:"failure,omitempty"`
	Final   bool   `json:"final,omitempty"`
	// RetryAt is set between tries.
	RetryAt time.Time `json:"retryAt,omitzero"`
}

type hookRef struct {
	kube.Key
	Version string
}

func progressOf(state *v1alpha1.OperationState) (p progress) {
	_ = json.Unmarshal([]byte(dedupe.Info(state, progressInfo)), &p) // an operation that has just begun has none
	return p
}

func (p progress) store(state *v1alpha1.OperationState) {
	text, _ := json.Marshal(p) // it holds nothing that cannot be encoded
	dedupe.SetInfo(state, progressInfo, string(text))
}

// Begin returns the state of a new operation, which has yet to be saved.
// Requested means that it comes from the Application's operation field, which is cleared when it ends.
func Begin(request *v1alpha1.Operation, requested bool, result v1alpha1.SyncOperationResult, now time.Time) *v1alpha1.OperationState {
	state := &v1alpha1.OperationState{
		Operation: *request.DeepCopy(), Phase: v1alpha1.OperationRunning, StartedAt: metav1.NewTime(now).Rfc3339Copy(), SyncResult: &result,
	}
	state.Operation.Info = slices.DeleteFunc(state.Operation.Info, func(info v1alpha1.Info) bool {
		return strings.HasPrefix(info.Name, dedupe.InfoPrefix)
	})
	if state.Operation.Sync != nil {
		// They may be Secrets, and the request stays in the Application for as long as they are needed.
		state.Operation.Sync.Manifests = nil
	}
	dedupe.SetInfo(state, runInfo, newRun())
	if requested {
		dedupe.SetInfo(state, requestInfo, fingerprint(request))
	}
	return state
}

func newRun() string { return strings.ToLower(rand.Text()[:12]) }

func fingerprint(request *v1alpha1.Operation) string {
	request = request.DeepCopy()
	if request.Sync != nil {
		request.Sync.Manifests = nil
	}
	text, _ := json.Marshal(request) // it came from JSON
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// Active reports whether an operation, which may be nil, has yet to end.
func Active(state *v1alpha1.OperationState) bool {
	return state != nil && (state.Phase == v1alpha1.OperationRunning || state.Phase == v1alpha1.OperationTerminating)
}

// Busy reports whether an app has an operation that is under way or asked for.
func Busy(app *v1alpha1.Application) bool {
	return app.Operation != nil || Active(app.Status.OperationState)
}

// Failed reports whether an operation, which may be nil, has ended without success.
func Failed(state *v1alpha1.OperationState) bool {
	return state != nil && (state.Phase == v1alpha1.OperationFailed || state.Phase == v1alpha1.OperationError)
}

// IsDryRun reports whether an operation only checks.
func IsDryRun(state *v1alpha1.OperationState) bool {
	return state.Operation.Sync != nil && state.Operation.Sync.DryRun
}

// RunOf returns the ID of an operation's latest try. It is empty for one that hookd did not start.
func RunOf(state *v1alpha1.OperationState) string { return dedupe.Info(state, runInfo) }

// Requested reports whether an operation came from the Application's operation field.
func Requested(state *v1alpha1.OperationState) bool { return dedupe.Info(state, requestInfo) != "" }

// Serves reports whether an operation is the one that a request asks for. Either may be nil.
func Serves(state *v1alpha1.OperationState, request *v1alpha1.Operation) bool {
	return state != nil && request != nil && dedupe.Info(state, requestInfo) == fingerprint(request)
}

// AwaitsRetry reports whether an operation is between tries.
func AwaitsRetry(state *v1alpha1.OperationState) bool {
	return Active(state) && !progressOf(state).RetryAt.IsZero()
}

// HasBegun reports whether an operation's current try has got past its checks.
func HasBegun(state *v1alpha1.OperationState) bool { return progressOf(state).Step != nil }

// TryOutcome returns how an operation's latest try ended, or Running.
func TryOutcome(state *v1alpha1.OperationState) v1alpha1.OperationPhase {
	switch {
	case AwaitsRetry(state):
		return v1alpha1.OperationFailed
	case Active(state):
		return v1alpha1.OperationRunning
	}
	return state.Phase
}

// IsWhole reports whether an operation really syncs the whole app, as opposed to a dry run or a selection.
func IsWhole(request v1alpha1.Operation) bool {
	return request.Sync != nil && !request.Sync.DryRun && len(request.Sync.Resources) == 0
}

// End ends an operation.
func End(state *v1alpha1.OperationState, phase v1alpha1.OperationPhase, message string, now time.Time) {
	state.Phase, state.Message, state.FinishedAt = phase, Shorten(message, maxMessage), new(metav1.NewTime(now).Rfc3339Copy())
	dedupe.SetInfo(state, progressInfo, "")
}

// Abandon ends an operation through no fault of its content, which may therefore be attempted again.
func Abandon(state *v1alpha1.OperationState, phase v1alpha1.OperationPhase, message string, now time.Time) {
	if record := dedupe.RecordOf(state); record.Outcome == dedupe.Pending {
		// A heal that is cut short leaves the attempt before it as it was.
		record.Outcome = dedupe.Succeeded
		if IsWhole(state.Operation) {
			record.Outcome = dedupe.Abandoned
		}
		record.Store(state)
	}
	End(state, phase, message, now)
}
