// Package actions is what a person can do to an Application, for the command line and the web page alike.
//
// An action judges the Application as the API server has it now, and its write succeeds only against that
// very version. It changes no field but those it is about, and the same write records who did it.
package actions

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/event"
	"github.com/hookd/hookd/internal/kube"
)

const (
	// LastActionAnnotation says who last acted on an Application, how and when.
	LastActionAnnotation = "hookd.io/last-action"
	// PausedByAnnotation names who paused an Application, for as long as it is paused.
	PausedByAnnotation = "hookd.io/paused-by"

	// FieldManager owns the fields that actions write.
	FieldManager = "hookd-user"
	eventReason  = "UserAction"
)

// conflictBackoff outlasts the run of status updates that a sync makes.
var conflictBackoff = wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.6, Jitter: 1}

// Actor acts on Applications in one person's name. Whoever makes one has checked that they may, or Client is theirs.
// Each action returns the Application as it was written; a later version shows what came of it.
type Actor struct {
	Client dynamic.Interface
	User   string
}

// Change edits an Application in place, or refuses to. It is called again if someone else writes first.
type Change func(*v1alpha1.Application) error

// Edit makes a change. what completes the record "alice ...", as in "changed the spec".
func (a Actor) Edit(ctx context.Context, name types.NamespacedName, what string, change Change) (app *v1alpha1.Application, err error) {
	record := a.recordOf(what)
	err = retry.RetryOnConflict(conflictBackoff, func() error {
		app, err = a.tryEdit(ctx, name, record, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	a.announce(ctx, app, what)
	return app, nil
}

// Create creates an Application.
func (a Actor) Create(ctx context.Context, app *v1alpha1.Application) (*v1alpha1.Application, error) {
	const what = "created the application"
	app = app.DeepCopy()
	app.APIVersion, app.Kind = v1alpha1.APIVersion, v1alpha1.ApplicationKind
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, LastActionAnnotation, a.recordOf(what))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(app)
	if err != nil {
		return nil, err
	}
	stored, err := a.in(app.Namespace).Create(ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{FieldManager: FieldManager})
	if err != nil {
		return nil, err
	}
	if app, err = Decode(stored); err == nil {
		a.announce(ctx, app, what)
	}
	return app, err
}

// recordOf differs at each call, so that repeating an action is a write too, which a pass under way cannot miss.
func (a Actor) recordOf(what string) string {
	return fmt.Sprintf("%s %s at %s", a.User, what, time.Now().UTC().Format("2006-01-02T15:04:05.000Z07:00"))
}

func (a Actor) in(namespace string) dynamic.ResourceInterface {
	return a.Client.Resource(v1alpha1.ApplicationResource).Namespace(namespace)
}

func (a Actor) tryEdit(ctx context.Context, name types.NamespacedName, record string, change Change) (*v1alpha1.Application, error) {
	stored, err := a.in(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	before, err := Decode(stored)
	if err != nil {
		return nil, err
	}
	after := before.DeepCopy()
	if err := change(after); err != nil {
		return nil, err
	}
	metav1.SetMetaDataAnnotation(&after.ObjectMeta, LastActionAnnotation, record)
	patch, err := patchBetween(stored, before, after)
	if err != nil {
		return nil, err
	}
	written, err := a.in(name.Namespace).Patch(ctx, name.Name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	if err != nil {
		return nil, a.asConflict(ctx, stored, err)
	}
	return Decode(written)
}

// asConflict recognises a patch that failed because its paths have gone, which the server finds before the conflict.
func (a Actor) asConflict(ctx context.Context, read *unstructured.Unstructured, failure error) error {
	if !kube.IsMalformed(failure) {
		return failure
	}
	current, err := a.in(read.GetNamespace()).Get(ctx, read.GetName(), metav1.GetOptions{})
	if err == nil && current.GetResourceVersion() != read.GetResourceVersion() {
		return kube.Changed(kube.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Name: read.GetName()})
	}
	return failure
}

// announce leaves an event. The action is done and on record even if the user may not create events.
func (a Actor) announce(ctx context.Context, app *v1alpha1.Application, what string) {
	_ = event.Record(ctx, a.Client, app, eventReason, a.User+" "+what)
}

// Decode reads an Application as the dynamic client gives it.
func Decode(object *unstructured.Unstructured) (*v1alpha1.Application, error) {
	app := &v1alpha1.Application{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, app); err != nil {
		return nil, fmt.Errorf("application %s does not fit its schema: %w", object.GetName(), err)
	}
	return app, nil
}
