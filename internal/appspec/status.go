package appspec

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
)

// StatusIsOfSpec reports whether hookd has compared an app since its sources, destination or ignored differences last changed.
func StatusIsOfSpec(app *v1alpha1.Application) bool {
	compared := app.Status.Sync.ComparedTo
	return compared.Destination == app.Spec.Destination && HasSources(app, compared.Source, compared.Sources) &&
		equality.Semantic.DeepEqual(compared.IgnoreDifferences, app.Spec.IgnoreDifferences)
}

// HasSources reports whether the one source or the several that a status records are those of the app's spec.
func HasSources(app *v1alpha1.Application, one v1alpha1.ApplicationSource, several []v1alpha1.ApplicationSource) bool {
	if len(several) == 0 && app.Spec.Source != nil {
		several = []v1alpha1.ApplicationSource{one}
	}
	return equality.Semantic.DeepEqual(several, Sources(app))
}

// RevisionOf returns the revision that an app was last compared at; those of several sources are joined by commas.
func RevisionOf(app *v1alpha1.Application) string {
	return JoinRevisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
}

// SyncedRevision returns the revision of an operation, which may be nil. After a rollback it is not RevisionOf.
func SyncedRevision(state *v1alpha1.OperationState) string {
	if state == nil || state.SyncResult == nil {
		return ""
	}
	return JoinRevisions(state.SyncResult.Revision, state.SyncResult.Revisions)
}

// JoinRevisions returns the revision of one source, or those of several joined by commas.
func JoinRevisions(one string, several []string) string {
	return cmp.Or(one, strings.Join(several, ","))
}

// ResourceKey names the object that an entry of status.resources is about.
func ResourceKey(r v1alpha1.ResourceStatus) kube.Key {
	return kube.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// ResultKey names the object that an entry of a sync's result is about.
func ResultKey(r v1alpha1.ResourceResult) kube.Key {
	return kube.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}
