package compare

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
)

const replicasPointer = "/spec/replicas"

var autoscalers = schema.GroupVersionResource{Group: "autoscaling", Version: "v1", Resource: "horizontalpodautoscalers"}

// isAutoscaled reports whether an autoscaler has taken over the replica count and still exists.
func isAutoscaled(ctx context.Context, in Input, key kube.Key, live *unstructured.Unstructured) (bool, error) {
	if !diff.ScaledByAutoscaler(live.Object) {
		return false, nil
	}
	target := desired.ScaleTarget{Kind: key.Kind, Name: key.Name}
	if slices.ContainsFunc(in.Set.Resources, func(o *desired.Object) bool {
		return o.Scales != nil && *o.Scales == target && o.Namespace == key.Namespace
	}) {
		return true, nil
	}
	found, err := in.Writer.Cluster.Find(ctx, autoscalers, key.Namespace, "", func(autoscaler *unstructured.Unstructured) bool {
		return desired.ScaleTargetOf(autoscaler) == target && autoscaler.GetDeletionTimestamp() == nil
	})
	return found != nil, err
}

// noteAutoscalers forgets the verdicts that may rest on an autoscaler which has gone, as that changes nothing in its target.
func (m *Memory) noteAutoscalers(candidates []candidate) {
	before := m.autoscalers
	m.autoscalers = 0
	for _, c := range candidates {
		if c.Is(kube.Autoscaler) && (!c.Extraneous() || c.Live != nil && !c.Live.Terminating) {
			m.autoscalers++
		}
	}
	if m.autoscalers < before {
		m.verdicts = slices.DeleteFunc(m.verdicts, func(v verdict) bool { return slices.Contains(v.exempt, replicasPointer) })
	}
}
