package appset

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
)

func ownerReference(set *v1alpha1.ApplicationSet) metav1.OwnerReference {
	return *metav1.NewControllerRef(set, v1alpha1.GroupVersion.WithKind(v1alpha1.ApplicationSetKind))
}

// otherOwners returns an app's owner references, less those to a set of this name.
func otherOwners(app *v1alpha1.Application, set *v1alpha1.ApplicationSet) []metav1.OwnerReference {
	return slices.DeleteFunc(append([]metav1.OwnerReference{}, app.OwnerReferences...), func(ref metav1.OwnerReference) bool {
		return ref.Kind == v1alpha1.ApplicationSetKind && ref.Name == set.Name
	})
}

func parentOf(app *v1alpha1.Application) string {
	return appspec.ParentOf(app, v1alpha1.ApplicationKind)
}

// rival says who else has a claim to an app, if anyone. A reference to an earlier set of the same name is none.
func (p *pass) rival(app *v1alpha1.Application) error {
	owner := metav1.GetControllerOfNoCopy(app)
	if owner != nil && (owner.Kind != v1alpha1.ApplicationSetKind || owner.Name != p.set.Name) {
		return fmt.Errorf("it belongs to %s %s", owner.Kind, owner.Name)
	}
	parent := parentOf(app)
	if label := app.Labels[p.config.InstanceLabel()]; parent == "" && owner == nil && p.lists(label, app) {
		parent = label
	}
	if parent != "" {
		return fmt.Errorf("it is deployed by Application %s", parent)
	}
	return nil
}

// lists reports whether the app with the given ID has another among its resources.
func (p *pass) lists(id string, child *v1alpha1.Application) bool {
	parent := p.config.Apps.Get(p.config.Names.Split(id))
	return parent != nil && slices.ContainsFunc(parent.Status.Resources, func(r v1alpha1.ResourceStatus) bool {
		return r.Group == v1alpha1.Group && r.Kind == v1alpha1.ApplicationKind && r.Namespace == child.Namespace && r.Name == child.Name
	})
}

// owned returns the apps that are this set's alone.
func (p *pass) owned() []*v1alpha1.Application {
	return slices.DeleteFunc(p.config.Apps.List(), func(app *v1alpha1.Application) bool { return !p.owns(app) })
}

func (p *pass) owns(app *v1alpha1.Application) bool {
	return app != nil && app.Namespace == p.set.Namespace && metav1.IsControlledBy(app, p.set) && parentOf(app) == ""
}
