package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The spec goes beyond Argo CD's in two ways: skipPrune, and templates that have no schema. That lets
// a boolean be a templated string, and keeps the CRD small enough for client-side apply.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=applicationsets,shortName=appset;appsets
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Apps",type=integer,JSONPath=`.status.resourcesCount`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="ResourcesUpToDate")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ApplicationSet keeps one Application for each set of parameters that its generators yield.
type ApplicationSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   ApplicationSetSpec   `json:"spec"`
	Status ApplicationSetStatus `json:"status,omitempty,omitzero"`
}

// +kubebuilder:object:root=true

// ApplicationSetList is a list of ApplicationSets.
type ApplicationSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []ApplicationSet `json:"items"`
}

// ApplicationSetSpec says which Applications to make.
type ApplicationSetSpec struct {
	Generators []ApplicationSetGenerator `json:"generators"`
	// Template is an Application's metadata and spec. Any string, boolean or number in it may be a template.
	// The controller checks its fields, and reports an unknown one in status.conditions.
	// +kubebuilder:pruning:PreserveUnknownFields
	Template runtime.RawExtension `json:"template"`
	// TemplatePatch is rendered as text, and then merged onto each Application.
	TemplatePatch *string `json:"templatePatch,omitempty"`
	// GoTemplate selects Go templates in place of plain {{key}} substitution.
	GoTemplate bool `json:"goTemplate,omitempty"`
	// GoTemplateOptions are text/template's options, such as missingkey=error.
	GoTemplateOptions []string `json:"goTemplateOptions,omitempty"`

	SyncPolicy *ApplicationSetSyncPolicy `json:"syncPolicy,omitempty"`
	Strategy   *ApplicationSetStrategy   `json:"strategy,omitempty"`
	// PreservedFields are labels and annotations that others may set on the Applications.
	PreservedFields *ApplicationPreservedFields `json:"preservedFields,omitempty"`
	// IgnoreApplicationDifferences are fields that are set when an Application is created, and then left alone.
	IgnoreApplicationDifferences []ApplicationSetResourceIgnoreDifferences `json:"ignoreApplicationDifferences,omitempty"`
	// ApplyNestedSelectors is obsolete: nested selectors always apply.
	ApplyNestedSelectors bool `json:"applyNestedSelectors,omitempty"`
}

// ApplicationsSyncPolicy says what may be done to Applications once they are created.
// +kubebuilder:validation:Enum=create-only;create-update;create-delete;sync
type ApplicationsSyncPolicy string

// The values of applicationsSync.
const (
	ApplicationsSyncPolicyCreateOnly   ApplicationsSyncPolicy = "create-only"
	ApplicationsSyncPolicyCreateUpdate ApplicationsSyncPolicy = "create-update"
	ApplicationsSyncPolicyCreateDelete ApplicationsSyncPolicy = "create-delete"
	ApplicationsSyncPolicySync         ApplicationsSyncPolicy = "sync"
)

// ApplicationSetSyncPolicy limits what a set does to its Applications.
type ApplicationSetSyncPolicy struct {
	// ApplicationsSync defaults to sync: create, update and delete.
	ApplicationsSync ApplicationsSyncPolicy `json:"applicationsSync,omitempty"`
	// PreserveResourcesOnDeletion leaves the resources finalizer off the Applications, so their objects outlive them.
	PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion,omitempty"`
	// SkipPrune keeps Applications that are no longer generated.
	SkipPrune bool `json:"skipPrune,omitempty"`
}

// ApplicationPreservedFields names labels and annotations.
type ApplicationPreservedFields struct {
	Annotations []string `json:"annotations,omitempty"`
	Labels      []string `json:"labels,omitempty"`
}

// ApplicationSetResourceIgnoreDifferences selects fields of Applications.
type ApplicationSetResourceIgnoreDifferences struct {
	// Name limits the entry to one Application.
	Name              string   `json:"name,omitempty"`
	JSONPointers      []string `json:"jsonPointers,omitempty"`
	JQPathExpressions []string `json:"jqPathExpressions,omitempty"`
}

// ApplicationSetStrategy orders the syncs and deletions of a set's Applications.
type ApplicationSetStrategy struct {
	// Type is AllAtOnce, the default, or RollingSync.
	Type        string                         `json:"type,omitempty"`
	RollingSync *ApplicationSetRolloutStrategy `json:"rollingSync,omitempty"`
	// DeletionOrder is AllAtOnce, the default, or Reverse.
	DeletionOrder string `json:"deletionOrder,omitempty"`
}

// ApplicationSetRolloutStrategy lists the steps of a RollingSync.
type ApplicationSetRolloutStrategy struct {
	Steps []ApplicationSetRolloutStep `json:"steps,omitempty"`
}

// ApplicationSetRolloutStep is a group of Applications that must be healthy before the next one syncs.
type ApplicationSetRolloutStep struct {
	MatchExpressions []ApplicationMatchExpression `json:"matchExpressions,omitempty"`
	// MaxUpdate is how many, or what percentage, sync at once. The default is all; 0 leaves syncing to people.
	MaxUpdate *intstr.IntOrString `json:"maxUpdate,omitempty"`
}

// ApplicationMatchExpression tests a label of an Application.
type ApplicationMatchExpression struct {
	Key string `json:"key,omitempty"`
	// Operator is In or NotIn.
	Operator string   `json:"operator,omitempty"`
	Values   []string `json:"values,omitempty"`
}

// ApplicationSetStatus is the outcome of the latest pass.
type ApplicationSetStatus struct {
	Conditions []ApplicationSetCondition `json:"conditions,omitempty"`
	// ApplicationStatus is the progress of a RollingSync.
	ApplicationStatus []ApplicationSetApplicationStatus `json:"applicationStatus,omitempty"`
	// Resources is Argo CD's copy of every Application's status. hookd leaves it empty.
	Resources []ResourceStatus `json:"resources,omitempty"`
	// ResourcesCount is how many Applications the set owns.
	ResourcesCount int64        `json:"resourcesCount,omitempty"`
	Health         HealthStatus `json:"health,omitempty,omitzero"`
}

// ApplicationSetConditionType is what a condition is about.
type ApplicationSetConditionType string

// The conditions of an ApplicationSet.
const (
	ApplicationSetConditionErrorOccurred       ApplicationSetConditionType = "ErrorOccurred"
	ApplicationSetConditionParametersGenerated ApplicationSetConditionType = "ParametersGenerated"
	ApplicationSetConditionResourcesUpToDate   ApplicationSetConditionType = "ResourcesUpToDate"
	ApplicationSetConditionRolloutProgressing  ApplicationSetConditionType = "RolloutProgressing"
)

// ApplicationSetCondition is one fact about a set.
type ApplicationSetCondition struct {
	Type               ApplicationSetConditionType `json:"type"`
	Status             metav1.ConditionStatus      `json:"status"`
	Reason             string                      `json:"reason"`
	Message            string                      `json:"message"`
	LastTransitionTime *metav1.Time                `json:"lastTransitionTime,omitempty"`
}

// ProgressiveSyncStatusCode is how far a RollingSync has brought one Application.
type ProgressiveSyncStatusCode string

// The stages of an Application in a RollingSync.
const (
	ProgressiveSyncWaiting     ProgressiveSyncStatusCode = "Waiting"
	ProgressiveSyncPending     ProgressiveSyncStatusCode = "Pending"
	ProgressiveSyncProgressing ProgressiveSyncStatusCode = "Progressing"
	ProgressiveSyncHealthy     ProgressiveSyncStatusCode = "Healthy"
)

// ApplicationSetApplicationStatus is one Application's place in a RollingSync.
type ApplicationSetApplicationStatus struct {
	Application string                    `json:"application"`
	Status      ProgressiveSyncStatusCode `json:"status"`
	Message     string                    `json:"message"`
	// Step counts from 1. It is -1 for an Application that no step selects.
	Step               string       `json:"step"`
	TargetRevisions    []string     `json:"targetRevisions"`
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
}
