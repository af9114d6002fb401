// Package prune is the only way by which hookd deletes an object that it is not about to create again.
// Each guard is a pure rule, and its refusal carries a reason for the user.
package prune

import (
	"fmt"

	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncopt"
)

// Cause is why an object is up for deletion.
type Cause int

// The causes of a deletion.
const (
	// Unasked means that nobody has asked for pruning; only ConfigGC collects anything then.
	Unasked Cause = iota
	Manual
	Automated
	// Cascade is the deletion of the whole app.
	Cascade
)

// Action is what to do with an object.
type Action int

// The actions of a Verdict.
const (
	Delete Action = iota
	// Keep leaves the object for good.
	Keep
	// Defer leaves it for now. The sync goes on, and the object is collected when the reason has passed.
	Defer
	// Confirm holds the sync until someone approves.
	Confirm
)

// Verdict is the outcome of the guards.
type Verdict struct {
	Action Action
	Reason string
	// NeedsApproval and InUse say what a deferred or held object waits for.
	NeedsApproval, InUse bool
}

// Facts are what the guards know of an object.
type Facts struct {
	kube.Key
	Cause Cause
	// Options are the app's and the object's together; Own are the object's alone.
	Options, Own syncopt.Options
	Approved     bool
	Forbidden    error
	claims.Standing
	// Alias is a declared object that is this one, served by another API group.
	Alias string
	// Protected is an object in this Namespace that must stay.
	Protected string
}

// Collectable reports whether ConfigGC covers an object.
func Collectable(key kube.Key, options syncopt.Options) bool {
	return options.ConfigGC && key.Is(kube.ConfigMap, kube.Secret)
}

// standingGuards need no facts about other objects, so a plan can apply them in advance.
var standingGuards = []func(Facts) *Verdict{notPermitted, definesKind, optedOut, notAsked}

var guards = append(standingGuards[:len(standingGuards):len(standingGuards)],
	stillDeclared, handedOver, mayHaveMoved, holdsObjects, needsConfirmation, holdsData)

// Judge runs every guard but the check for users of a ConfigMap or Secret, which costs requests.
func Judge(f Facts) Verdict { return first(guards, f) }

// JudgeByOptions runs the guards that depend on nothing but the object and its app.
func JudgeByOptions(f Facts) Verdict { return first(standingGuards, f) }

func first(guards []func(Facts) *Verdict, f Facts) Verdict {
	for _, guard := range guards {
		if verdict := guard(f); verdict != nil {
			return *verdict
		}
	}
	return Verdict{Action: Delete}
}

func when(applies bool, action Action, format string, args ...any) *Verdict {
	if !applies {
		return nil
	}
	return &Verdict{Action: action, Reason: fmt.Sprintf(format, args...)}
}

const howToApprove = "set the annotation " + appspec.DeletionApprovedAnnotation + " to the current time"

func notPermitted(f Facts) *Verdict { return when(f.Forbidden != nil, Keep, "%v", f.Forbidden) }

func definesKind(f Facts) *Verdict {
	return when(f.Is(kube.CRD), Keep, "a CRD is never deleted, as all objects of its kind would go with it")
}

// RequiresPruning is the reason for keeping an object that a sync with pruning would delete.
const RequiresPruning = "ignored (requires pruning)"

func notAsked(f Facts) *Verdict {
	return when(f.Cause == Unasked && !Collectable(f.Key, f.Options), Keep, RequiresPruning)
}

func optedOut(f Facts) *Verdict {
	if f.Cause == Cascade {
		return when(f.Options.Delete == syncopt.No, Keep, "ignored (Delete=false)")
	}
	return when(f.Options.Prune == syncopt.No && !Collectable(f.Key, f.Options), Keep, "ignored (no prune)")
}

func stillDeclared(f Facts) *Verdict {
	return when(f.Alias != "", Keep, "it is the same object as %s", f.Alias)
}

// afterwards is the action for a reason that may pass: an app that is being deleted does not wait for it.
func (f Facts) afterwards() Action {
	if f.Cause == Cascade {
		return Keep
	}
	return Defer
}

func handedOver(f Facts) *Verdict {
	return when(f.Declarer != "", f.afterwards(), "application %s declares it and takes it over", f.Declarer)
}

// MayHaveMoved starts the reason for keeping an object that another app might take over.
const MayHaveMoved = "it may have moved"

func mayHaveMoved(f Facts) *Verdict {
	if f.Rendering != "" {
		return when(true, Defer, "%s to %s, which has yet to render", MayHaveMoved, f.Rendering)
	}
	if f.Failing == "" || f.Approved {
		return nil
	}
	reason := fmt.Sprintf("%s to application %s, which fails to render; fix that, or %s", MayHaveMoved, f.Failing, howToApprove)
	return &Verdict{Action: Defer, Reason: reason, NeedsApproval: true}
}

func holdsObjects(f Facts) *Verdict {
	if f.Occupant != "" {
		return when(true, f.afterwards(), "it holds objects of application %s", f.Occupant)
	}
	return when(f.Protected != "", f.afterwards(), "it holds %s, which must stay", f.Protected)
}

func needsConfirmation(f Facts) *Verdict {
	consent := f.Options.Prune
	if f.Cause == Cascade {
		consent = f.Options.Delete
	}
	if consent != syncopt.Confirm || f.Approved {
		return nil
	}
	return &Verdict{Action: Confirm, Reason: "waiting for confirmation: " + howToApprove, NeedsApproval: true}
}

func holdsData(f Facts) *Verdict {
	if f.Cause != Automated || !f.Is(kube.Namespace, kube.PersistentVolume, kube.PersistentVolumeClaim) || f.Own.Prune == syncopt.Yes || f.Approved {
		return nil
	}
	return &Verdict{Action: Defer, Reason: "it may hold data, so it waits for approval: " + howToApprove, NeedsApproval: true}
}

// MayNeedApproval reports whether deleting the object would wait for someone's approval.
func (f Facts) MayNeedApproval(extraneous bool) bool {
	return f.Options.Prune == syncopt.Confirm || f.Options.Delete == syncopt.Confirm || extraneous && holdsData(f) != nil
}
