package appspec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations that users put on an Application.
const (
	RefreshAnnotation          = "argocd.argoproj.io/refresh"
	SkipReconcileAnnotation    = "argocd.argoproj.io/skip-reconcile"
	DeletionApprovedAnnotation = "argocd.argoproj.io/deletion-approved"
	MigrationManagerAnnotation = "argocd.argoproj.io/client-side-apply-migration-manager"

	PausedAnnotation      = "hookd.io/paused"
	PausedUntilAnnotation = "hookd.io/paused-until"
	MinIntervalAnnotation = "hookd.io/min-sync-interval"
	DependsOnAnnotation   = "hookd.io/depends-on"
	// AdoptedAnnotation means that SkipReconcileAnnotation is there for Argo CD alone.
	AdoptedAnnotation = "hookd.io/adopted"
)

// The finalizers of an Application.
const (
	ResourcesFinalizer  = "resources-finalizer.argocd.argoproj.io"
	ForegroundFinalizer = ResourcesFinalizer + "/foreground"
	BackgroundFinalizer = ResourcesFinalizer + "/background"
	PreDeleteFinalizer  = "pre-delete-finalizer.argocd.argoproj.io"
	PostDeleteFinalizer = "post-delete-finalizer.argocd.argoproj.io"
	// CleanupSuffix makes a delete hook's finalizer into the one that stays until the hooks are cleared away.
	CleanupSuffix = "/cleanup"
)

// Cascades reports whether a finalizer makes a deletion take what the object has deployed with it.
func Cascades(finalizer string) bool {
	return finalizer == ResourcesFinalizer || finalizer == ForegroundFinalizer || finalizer == BackgroundFinalizer
}

// AwaitsRefresh reports whether an app carries a request for a refresh, which hookd removes once that is done.
func AwaitsRefresh(app metav1.Object) bool {
	_, asked := app.GetAnnotations()[RefreshAnnotation]
	return asked
}

// SkipsReconcile reports whether hookd must leave the object, status included, entirely alone.
func SkipsReconcile(object metav1.Object) bool { return hasSkipAnnotation(object) && !Adopted(object) }

// Adopted reports whether an app has been handed from Argo CD to hookd. It has not unless Argo CD skips it.
func Adopted(app metav1.Object) bool {
	_, marked := app.GetAnnotations()[AdoptedAnnotation]
	return marked && hasSkipAnnotation(app)
}

func hasSkipAnnotation(object metav1.Object) bool {
	skip, _ := strconv.ParseBool(object.GetAnnotations()[SkipReconcileAnnotation]) // anything else is ignored, as in Argo CD
	return skip
}

// ApprovedSince reports whether the object carries an approval of deletions that is no older than since.
func ApprovedSince(object metav1.Object, since time.Time) bool {
	at, err := time.Parse(time.RFC3339, object.GetAnnotations()[DeletionApprovedAnnotation])
	return err == nil && !at.Before(since.Truncate(time.Second))
}

// Pause stops automated syncs.
type Pause struct {
	Reason string
	// Until is zero for a pause that lasts until it is lifted.
	Until time.Time
}

// Holds reports whether the pause, which may be nil, is in force.
func (p *Pause) Holds(now time.Time) bool {
	return p != nil && (p.Until.IsZero() || now.Before(p.Until))
}

// ParsePause reads the pause in an app's annotations. It is nil if there is none.
func ParsePause(annotations map[string]string) (*Pause, error) {
	reason, paused := annotations[PausedAnnotation]
	until, limited := annotations[PausedUntilAnnotation]
	if !paused && !limited {
		return nil, nil
	}
	pause := &Pause{Reason: reason}
	if limited {
		var err error
		if pause.Until, err = time.Parse(time.RFC3339, until); err != nil {
			return nil, fmt.Errorf("annotation %s: %q is not a time such as 2030-01-31T18:00:00Z", PausedUntilAnnotation, until)
		}
	}
	return pause, nil
}

func parseMinInterval(annotations map[string]string) (time.Duration, error) {
	text, ok := annotations[MinIntervalAnnotation]
	if !ok {
		return 0, nil
	}
	interval, err := time.ParseDuration(text)
	if err != nil || interval < 0 {
		return 0, fmt.Errorf("annotation %s: %q is not a duration such as 5m", MinIntervalAnnotation, text)
	}
	return interval, nil
}

// DependsOn returns the names, in the app's own namespace, of the apps that must be deployed before it.
func DependsOn(app metav1.Object) []string {
	names := strings.FieldsFunc(app.GetAnnotations()[DependsOnAnnotation], func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
	slices.Sort(names)
	return slices.Compact(names)
}
