package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/syncopt"
)

var (
	// ErrBusy means that an app stays where it is until its operation has ended.
	ErrBusy = errors.New("an operation is under way")
	// ErrUnchanged means that an app is already where it was to go.
	ErrUnchanged = errors.New("nothing to do")
)

// marks are the annotations of an adopted app. They are only ever written together.
var marks = []string{appspec.SkipReconcileAnnotation, appspec.AdoptedAnnotation}

// setCacheLag is the time that Argo CD's ApplicationSet controller gets to see an edit to a set, which it does not acknowledge.
const setCacheLag = time.Second

// Handover moves single apps between an Argo CD and a hookd that run side by side.
type Handover struct {
	Actor actions.Actor
	Names appspec.Names
	// InstanceLabel is the label by which a parent may track its children.
	InstanceLabel string
}

// Adopt makes Argo CD skip an app and hookd take it. It refuses if the app's parent or set would undo that.
func (h Handover) Adopt(ctx context.Context, name types.NamespacedName) error {
	_, err := h.Actor.Edit(ctx, name, "handed the application to hookd", func(app *v1alpha1.Application) error {
		_, hasSkip := app.Annotations[appspec.SkipReconcileAnnotation]
		switch {
		case appspec.Adopted(app):
			return ErrUnchanged
		case hasSkip:
			return fmt.Errorf("it already has the annotation %s, which a release would lose; remove that first", appspec.SkipReconcileAnnotation)
		case app.DeletionTimestamp != nil:
			return errors.New("it is being deleted")
		case operation.Busy(app):
			return ErrBusy
		}
		if err := h.checkParent(ctx, app, v1alpha1.ApplicationKind); err != nil {
			return err
		}
		for _, mark := range marks {
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, mark, "true")
		}
		return h.preserveMarks(ctx, app)
	})
	return err
}

// Release gives an adopted app back to Argo CD.
func (h Handover) Release(ctx context.Context, name types.NamespacedName) error {
	_, err := h.Actor.Edit(ctx, name, "gave the application back to Argo CD", func(app *v1alpha1.Application) error {
		if _, marked := app.Annotations[appspec.AdoptedAnnotation]; !marked {
			return ErrUnchanged
		}
		if operation.Busy(app) {
			return ErrBusy
		}
		for _, mark := range marks {
			delete(app.Annotations, mark)
		}
		return nil
	})
	return err
}

func (h Handover) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	object, err := h.Actor.Client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// parentOf returns the app that deploys an Application or ApplicationSet, or nil.
func (h Handover) parentOf(ctx context.Context, child metav1.Object, kind string) (*v1alpha1.Application, error) {
	candidates := []string{appspec.ParentOf(child, kind), child.GetLabels()[h.InstanceLabel]}
	for _, id := range slices.DeleteFunc(candidates, func(id string) bool { return id == "" }) {
		namespace, name := h.Names.Split(id)
		if parent, err := h.get(ctx, v1alpha1.ApplicationResource, namespace, name); err != nil {
			return nil, err
		} else if parent != nil {
			return actions.Decode(parent)
		}
	}
	return nil, nil
}

// checkParent refuses an object that Argo CD replaces as a whole. An ordinary sync leaves alone what git never declared.
func (h Handover) checkParent(ctx context.Context, child metav1.Object, kind string) error {
	parent, err := h.parentOf(ctx, child, kind)
	if err != nil || parent == nil || appspec.Adopted(parent) {
		return err
	}
	inherited := parent.Spec.SyncPolicy != nil && slices.Contains(parent.Spec.SyncPolicy.SyncOptions, "Replace=true")
	if inherited || syncopt.ParseDirectives(child.GetAnnotations()).Replace {
		return fmt.Errorf("application %s syncs %s %s with Replace=true, which would undo this; adopt %[1]s first", parent.Name, kind, child.GetName())
	}
	return nil
}

// preserveMarks lists the marks in the preservedFields of an app's set. Argo CD removes every other annotation that the template lacks.
func (h Handover) preserveMarks(ctx context.Context, app *v1alpha1.Application) error {
	owner := appspec.SetOf(app)
	if owner == nil {
		return nil
	}
	set, err := h.get(ctx, v1alpha1.ApplicationSetResource, app.Namespace, owner.Name)
	if err != nil || set == nil {
		return err
	}
	if err := h.checkParent(ctx, set, v1alpha1.ApplicationSetKind); err != nil {
		return err
	}
	path := []string{"spec", "preservedFields", "annotations"}
	preserved, declared, _ := unstructured.NestedStringSlice(set.Object, path...)
	missing := slices.DeleteFunc(slices.Clone(marks), func(mark string) bool { return slices.Contains(preserved, mark) })
	if len(missing) == 0 {
		return nil
	}
	// The list is written as a whole, so a parent that declares it would put its own back.
	if parent, err := h.parentOf(ctx, set, v1alpha1.ApplicationSetKind); err != nil {
		return err
	} else if parent != nil && declared {
		return fmt.Errorf("ApplicationSet %s would undo this; add %q to its spec.preservedFields.annotations in the source of application %s",
			set.GetName(), missing, parent.Name)
	}
	if err := unstructured.SetNestedStringSlice(set.Object, append(preserved, missing...), path...); err != nil {
		return err
	}
	sets := h.Actor.Client.Resource(v1alpha1.ApplicationSetResource).Namespace(app.Namespace)
	if _, err := sets.Update(ctx, set, metav1.UpdateOptions{FieldManager: actions.FieldManager}); err != nil {
		return fmt.Errorf("editing the preservedFields of ApplicationSet %s: %w", set.GetName(), err)
	}
	select {
	case <-time.After(setCacheLag):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
