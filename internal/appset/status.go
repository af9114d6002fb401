package appset

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
)

// statusInterval spaces out the status writes that change no condition.
const statusInterval = time.Second

// statusMemory is what was last written to a set's status.
type statusMemory struct {
	// sent and stored differ if the installed CRD lacks some field.
	sent, stored v1alpha1.ApplicationSetStatus
	at           time.Time
	// rollout is the latest progress, written or not.
	rollout []v1alpha1.ApplicationSetApplicationStatus
}

// record writes the set's status if it has changed, and takes a refresh request off the set.
func (p *pass) record(ctx context.Context) {
	if p.set.DeletionTimestamp != nil && len(p.report.failed) == 0 {
		return
	}
	p.writeStatus(ctx)
	if _, asked := p.set.Annotations[RefreshAnnotation]; asked {
		p.patchSet(ctx, "remove the refresh annotation", kube.PatchOp{Op: "remove", Path: diff.Pointer("metadata", "annotations", RefreshAnnotation)})
	}
}

func (p *pass) writeStatus(ctx context.Context) {
	memory, previous := &p.state.status, p.set.Status
	if equality.Semantic.DeepEqual(previous, memory.stored) {
		previous = memory.sent
	}
	status := p.report.status(rolls(p.set))
	status.ResourcesCount = int64(len(p.owned()))
	if rolls(p.set) && status.ApplicationStatus == nil && (p.report.generateErr != nil || p.report.overruled) {
		status.ApplicationStatus = slices.Clone(p.lastRollout())
	}
	setTimes(&status, previous, metav1.NewTime(time.Now().Truncate(time.Second)))
	if equality.Semantic.DeepEqual(status, previous) {
		return
	}
	if equality.Semantic.DeepEqual(status.Conditions, previous.Conditions) && time.Since(memory.at) < statusInterval {
		p.at(memory.at.Add(statusInterval))
		return
	}
	if fault := p.report.fault(); fault.message != "" && fault.message != condition(previous, v1alpha1.ApplicationSetConditionErrorOccurred).Message {
		p.log.Warn("ApplicationSet has an error", zap.String("error", status.Conditions[0].Message))
	}
	if p.patchSet(ctx, "write the status", kube.PatchOp{Op: "add", Path: "/status", Value: status}, "status") {
		memory.sent, memory.stored, memory.at = status, p.set.Status, time.Now()
	}
}

func (p *pass) patchSet(ctx context.Context, what string, op kube.PatchOp, subresource ...string) bool {
	set, err := p.sets.Patch(ctx, p.set, []kube.PatchOp{op}, subresource...)
	if err == nil {
		p.set = set
		return true
	}
	if !kube.IsStale(err) && !apierrors.IsNotFound(err) {
		p.log.Warn("could not change the ApplicationSet", zap.String("action", what), zap.Error(err))
	}
	p.fail(what, err)
	return false
}

// setTimes keeps the time of whatever is as it was.
func setTimes(status *v1alpha1.ApplicationSetStatus, previous v1alpha1.ApplicationSetStatus, now metav1.Time) {
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.LastTransitionTime = &now
		if old := condition(previous, c.Type); old.Status == c.Status && old.Reason == c.Reason {
			c.LastTransitionTime = old.LastTransitionTime
		}
	}
	before := entriesByApp(previous.ApplicationStatus)
	for i := range status.ApplicationStatus {
		entry := &status.ApplicationStatus[i]
		entry.LastTransitionTime = &now
		if old := before[entry.Application]; old.Status == entry.Status {
			entry.LastTransitionTime = old.LastTransitionTime
		}
	}
}

// condition returns a status's condition of some type, or a zero one.
func condition(status v1alpha1.ApplicationSetStatus, kind v1alpha1.ApplicationSetConditionType) v1alpha1.ApplicationSetCondition {
	for _, c := range status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return v1alpha1.ApplicationSetCondition{}
}

// ErrorOf returns the error that a set's status reports, or "".
func ErrorOf(set *v1alpha1.ApplicationSet) string {
	if c := condition(set.Status, v1alpha1.ApplicationSetConditionErrorOccurred); c.Status == metav1.ConditionTrue {
		return cmp.Or(c.Message, c.Reason, string(c.Type))
	}
	return ""
}

// WaitOf returns what keeps a set's Applications from being up to date, such as a deletion that needs approval, or "".
func WaitOf(set *v1alpha1.ApplicationSet) string {
	if c := condition(set.Status, v1alpha1.ApplicationSetConditionResourcesUpToDate); c.Status == metav1.ConditionFalse {
		return cmp.Or(c.Message, c.Reason)
	}
	return ""
}

// ProblemOf returns a set's error, or else what it waits for, or "".
func ProblemOf(set *v1alpha1.ApplicationSet) string { return cmp.Or(ErrorOf(set), WaitOf(set)) }
