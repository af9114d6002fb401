package preview

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/internal/apply"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/syncplan"
)

func (s *subject) describeWrite(ctx context.Context, task *syncplan.Task) (change Change, err error) {
	switch {
	case task.Action == syncplan.RunHook:
		return changeOf(task.Resource, Hook, ""), nil
	case task.Live == nil || task.Live.Terminating:
		change = changeOf(task.Resource, Create, "")
		if task.Live != nil {
			change.Reason = "once the old one has been deleted"
		}
		change.Diff, err = ObjectDiff(nil, task.Desired.Unstructured().Object)
		return change, err
	}

	change = changeOf(task.Resource, Update, "")
	predicted, err := s.predict(ctx, task, &change)
	if err != nil {
		return change, err
	}
	before, after, err := sides(task, predicted)
	if err != nil || task.Difference == "" {
		return change, err
	}
	if change.Diff, err = ObjectDiff(before, after); err != nil {
		return change, err
	}
	if change.Reason == "" && (change.Diff == "" || task.Released) {
		change.Reason = task.Difference
	}
	change.Drift, err = s.driftOf(ctx, task.Live, WithoutNoise(before), WithoutNoise(after))
	return change, err
}

// predict asks the server what an update would leave. It returns nil if the server will not say, and notes why.
func (s *subject) predict(ctx context.Context, task *syncplan.Task, change *Change) (*kube.Live, error) {
	if task.Action == syncplan.Recreate {
		change.Action, change.Reason = Recreate, "Replace=true and Force=true recreate it at every sync"
		return nil, nil
	}
	write := task.Write(task.Options)
	predicted, err := s.binding.Writer.Predict(ctx, write)
	if kube.IsMalformed(err) {
		// The real write clears some fields away first, and Check knows which.
		err = s.binding.Writer.Check(ctx, write)
	}
	if task.Options.Force && apply.RefusesChange(err) {
		change.Action, change.Reason = Recreate, "it cannot be changed in place, and Force=true allows this"
		err = s.binding.Writer.CheckCreate(ctx, write)
	}
	switch {
	case err == nil, isDeniedByRBAC(err), kube.IsStale(err):
	case outage.Is(err) && !kube.IsWebhookDown(err):
		return nil, err
	default:
		change.Problem = err.Error()
	}
	return predicted, nil
}

// isDeniedByRBAC tells a user who may only look from an object that admission refuses. Both get status 403.
func isDeniedByRBAC(err error) bool {
	return apierrors.IsForbidden(err) && (strings.Contains(err.Error(), " cannot patch ") ||
		strings.Contains(err.Error(), " cannot update ") || strings.Contains(err.Error(), " cannot create ") ||
		strings.Contains(err.Error(), " cannot impersonate "))
}

// sides returns an object before and after a sync. The server's prediction has its defaults and canonical forms.
// Where there is none, or it lacks what the real write clears away first, the declared fields alone are set side by side.
func sides(task *syncplan.Task, predicted *kube.Live) (before, after map[string]any, err error) {
	pair := task.Write(task.Options).Pair()
	if predicted != nil && predicted.Type.Version == task.Live.Type.Version &&
		len(pair.Repairs(false)) == 0 && !diff.NeedsAbsorbing(pair.Live, task.Rules.Predecessors) {
		return pair.Live, predicted.Object().Object, nil
	}
	if after = pair.Want; task.Rules.IgnoresAnything() {
		if after, err = pair.ToWrite(); err != nil {
			return nil, nil, err
		}
	}
	return declaredPart(task.Live.Object().Object, after), after, nil
}
