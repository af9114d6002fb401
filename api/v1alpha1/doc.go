// Package v1alpha1 holds the argoproj.io/v1alpha1 kinds that hookd serves.
//
// The types are data only, and their schema is Argo CD's: a manifest that Argo CD accepts is
// accepted here, and a status written from these types fits Argo CD's own CRDs. So no field may
// be added; what hookd needs beyond them goes in hookd.io annotations. The exceptions are named
// at ApplicationSet.
//
// +kubebuilder:object:generate=true
// +groupName=argoproj.io
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// Names under which the API is served.
const (
	Group      = "argoproj.io"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version

	ApplicationKind    = "Application"
	AppProjectKind     = "AppProject"
	ApplicationSetKind = "ApplicationSet"
)

// The API's coordinates, as the dynamic client takes them.
var (
	GroupVersion           = schema.GroupVersion{Group: Group, Version: Version}
	ApplicationResource    = GroupVersion.WithResource("applications")
	AppProjectResource     = GroupVersion.WithResource("appprojects")
	ApplicationSetResource = GroupVersion.WithResource("applicationsets")
)
