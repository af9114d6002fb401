package timeline

import (
	"errors"
	"time"
)

var (
	// ErrInvalid is wrapped by the error for a question that is malformed.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound is wrapped by the error for an app that does not exist.
	ErrNotFound = errors.New("not found")
)

// Ref names an Application or an ApplicationSet.
type Ref struct {
	// Kind is Application or ApplicationSet.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Query selects pushes.
type Query struct {
	// Limit is the most pushes to return. The default is 50, and the most is 200.
	Limit int `json:"limit,omitempty"`
	// Repository keeps those whose repository contains this text.
	Repository string `json:"repository,omitempty"`
	// Commit keeps those that announced a commit that starts with these digits.
	Commit string `json:"commit,omitempty"`
	// App keeps those that woke the app with this ID.
	App string `json:"app,omitempty"`
}

// Outcome is what became of a delivery.
type Outcome string

// The outcomes of a Push.
const (
	// Refused deliveries were answered with an error.
	Refused Outcome = "refused"
	// Ignored deliveries move no ref, or none that an app follows.
	Ignored Outcome = "ignored"
	// Unmatched deliveries are for a repository that no app uses.
	Unmatched Outcome = "unmatched"
	// Left pushes concern none of hookd's apps, but may concern one that is left to Argo CD.
	Left Outcome = "left"
	// Queued deliveries are stored, and git has yet to show their commit.
	Queued Outcome = "queued"
	// Folded deliveries were handled together with another one.
	Folded Outcome = "folded"
	// Unaffected pushes changed nothing that an app reads.
	Unaffected Outcome = "unaffected"
	// Syncing pushes have woken an app that is not done yet.
	Syncing Outcome = "syncing"
	// Done pushes have been dealt with by every app that they woke.
	Done Outcome = "done"
	// Failed pushes could not be fetched, or have made an app fail.
	Failed Outcome = "failed"
)

// Push is one ref's part of a delivery, or a change that was found without a delivery.
type Push struct {
	// Delivery is the ID that the logs use too. It is empty for a change that polling found.
	Delivery   string    `json:"delivery,omitempty"`
	ReceivedAt time.Time `json:"receivedAt"`
	// Host is the kind of git host, such as github.
	Host       string `json:"host,omitempty"`
	Repository string `json:"repository,omitempty"`
	Ref        string `json:"ref,omitempty"`
	Before     string `json:"before,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Repeats counts the later deliveries that were the same as this one.
	Repeats int `json:"repeats,omitempty"`

	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Status is the HTTP status with which it was refused.
	Status int `json:"status,omitempty"`
	// Nearest is the known repository that is most like an unmatched one.
	Nearest string `json:"nearest,omitempty"`
	// FoldedInto is the delivery that a folded one was handled with.
	FoldedInto string `json:"foldedInto,omitempty"`
	// PlannedMillis is the time from receipt until the affected apps were known.
	PlannedMillis int64 `json:"plannedMillis,omitempty"`

	// Apps has failures first. MoreApps counts those that are left out.
	Apps     []AppResult `json:"apps,omitempty"`
	MoreApps int         `json:"moreApps,omitempty"`

	// repos are all the keys of its repository.
	repos []string
}

// Result is what an app did about a push.
type Result string

// The results of an AppResult.
const (
	ResultFailed  Result = "failed"
	ResultWaiting Result = "waiting"
	ResultSyncing Result = "syncing"
	// ResultHeld is a sync that waits for a pause, a window, an interval or another app.
	ResultHeld    Result = "held"
	ResultSynced  Result = "synced"
	ResultSkipped Result = "skipped"
)

// AppResult is one app's part in a push.
type AppResult struct {
	Ref
	Result Result `json:"result"`
	Reason string `json:"reason,omitempty"`
	// At is when the result came about, and Millis how long that was after the push's receipt.
	At     time.Time `json:"at,omitzero"`
	Millis int64     `json:"millis,omitempty"`
}

// State is how far a commit has come.
type State string

// The states of a commit, and of each app that it affects.
const (
	// StateUnknown is a commit that git has not shown yet. No app has this state.
	StateUnknown State = "unknown"
	StatePending State = "pending"
	// StateLive means healthy on the commit or on a descendant. A commit that affects no app is live.
	StateLive   State = "live"
	StateFailed State = "failed"
)

// Progress answers whether a commit is live, and if not, why.
type Progress struct {
	// Commit is the full ID, once the commit is found.
	Commit     string `json:"commit"`
	Repository string `json:"repository,omitempty"`
	State      State  `json:"state"`
	// Summary is one sentence. It names no app, so it may be shown to someone who cannot see them all.
	Summary string `json:"summary"`
	// Followed means that the commit is on a branch or tag that some app follows.
	Followed bool `json:"followed"`
	// Apps has failures first, then what is pending. MoreApps counts those that are left out.
	Apps     []AppProgress `json:"apps"`
	MoreApps int           `json:"moreApps,omitempty"`
}

// AppProgress is the state of one app that a commit affects.
type AppProgress struct {
	Ref
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Revision is what the app's status shows.
	Revision string `json:"revision,omitempty"`
}

// Explanation says what an app reads, and why it last did or did not sync.
type Explanation struct {
	Ref
	// State and Reason say whether what git has now is live.
	State  State  `json:"state"`
	Reason string `json:"reason"`
	// Left means that the app is left to Argo CD, so that hookd reads nothing for it.
	Left bool `json:"left,omitempty"`
	// Inputs is empty until the app has been rendered.
	Inputs []Input `json:"inputs"`
	// Decision is the latest of automated sync since hookd started.
	Decision *Decision `json:"decision,omitempty"`
	// LastSync is the latest operation in the app's status.
	LastSync *Sync `json:"lastSync,omitempty"`
	// LastPush is the latest move of a ref that the app follows, since hookd started.
	LastPush *Move `json:"lastPush,omitempty"`
}

// Input is one repository, chart or file that an app reads.
type Input struct {
	URL      string `json:"url"`
	Chart    string `json:"chart,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Resolved is the commit or digest that the revision stands for now.
	Resolved string `json:"resolved,omitempty"`
	// EveryCommit means that the render uses the commit's ID, so that any commit concerns the app.
	EveryCommit bool `json:"everyCommit,omitempty"`
	// Files were read, Directories listed, and Probed only looked for. MorePaths counts what is left out.
	Files       []string `json:"files,omitempty"`
	Directories []string `json:"directories,omitempty"`
	Probed      []string `json:"probed,omitempty"`
	MorePaths   int      `json:"morePaths,omitempty"`
	Error       string   `json:"error,omitempty"`
}

// Decision is what automated sync chose to do.
type Decision struct {
	Action   string    `json:"action"`
	Reason   string    `json:"reason"`
	At       time.Time `json:"at"`
	Delivery string    `json:"delivery,omitempty"`
}

// Sync is an operation.
type Sync struct {
	Phase    string `json:"phase"`
	Revision string `json:"revision,omitempty"`
	// Cause is why it was started, or by whom.
	Cause     string    `json:"cause,omitempty"`
	Message   string    `json:"message,omitempty"`
	StartedAt time.Time `json:"startedAt"`
}

// Move is a change of the commit that an app follows.
type Move struct {
	From string    `json:"from"`
	To   string    `json:"to"`
	At   time.Time `json:"at"`
	// Changed lists the paths that it changed among those that the app reads.
	Changed []string `json:"changed"`
	// Affected is false if the app had no reason to look at it.
	Affected bool `json:"affected"`
}
