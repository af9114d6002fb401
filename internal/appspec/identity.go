// Package appspec reads an Application: its identity, sources and policies, and what its status refers to.
// The API types hold data only, so every default and annotation of an Application is interpreted here.
package appspec

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
)

// Names turns Applications into the IDs that jobs and tracking annotations carry, and back.
// An ID is the app's name, or "namespace_name" outside the control namespace.
type Names struct{ ControlNamespace string }

// ID returns an app's ID.
func (n Names) ID(app metav1.Object) string { return n.Join(app.GetNamespace(), app.GetName()) }

// Join returns the ID of the app with the given namespace and name.
func (n Names) Join(namespace, name string) string {
	if namespace == n.ControlNamespace {
		return name
	}
	return namespace + "_" + name
}

// Split returns the namespace and name that an ID stands for.
func (n Names) Split(id string) (namespace, name string) {
	if namespace, name, ok := strings.Cut(id, "_"); ok {
		return namespace, name
	}
	return n.ControlNamespace, id
}

// KeyOf names an Application or ApplicationSet as one of its parent's objects.
func KeyOf(child metav1.Object, kind string) kube.Key {
	return kube.Key{Group: v1alpha1.Group, Kind: kind, Namespace: child.GetNamespace(), Name: child.GetName()}
}

// ParentOf returns the ID of the app that deploys an Application or ApplicationSet, or "".
func ParentOf(child metav1.Object, kind string) string {
	return kube.TrackedBy(child.GetAnnotations()[kube.TrackingAnnotation], KeyOf(child, kind))
}

// SetOf returns the reference to the ApplicationSet that controls an app, or nil.
func SetOf(app metav1.Object) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == v1alpha1.ApplicationSetKind {
		return owner
	}
	return nil
}
