package apply

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
)

// prepare returns the object to send: the manifest, with the live values of ignored fields and with hookd's marks.
func (w Writer) prepare(ctx context.Context, write Write) (*unstructured.Unstructured, error) {
	object := write.Object.Unstructured()
	annotations := map[string]string{kube.DigestAnnotation: write.Object.Digest}
	// A set that lost skipPrune, which Argo CD's CRD lacks, would delete its apps.
	if write.Options.SkipValidation && !write.Object.Is(kube.ApplicationSet) {
		dropped, err := w.dropUnknownFields(ctx, write.Type, object)
		if err != nil {
			return nil, err
		}
		if len(dropped) > 0 {
			annotations[kube.DroppedAnnotation] = strings.Join(dropped, "\n")
		}
	}
	if write.Live != nil && write.Rules.IgnoresAnything() {
		pair := write.Pair()
		pair.Want = object.Object
		var err error
		if object.Object, err = pair.ToWrite(); err != nil {
			return nil, err
		}
	}
	if write.Options.Replace && write.Live != nil && write.Object.Is(kube.Application, kube.ApplicationSet) {
		keepAdoption(object, write.Live.Object())
	}
	if !write.Object.Untracked {
		annotations[kube.TrackingAnnotation] = kube.TrackingID(w.App, write.Object.Key, w.Namespace)
	}
	if write.Run != "" {
		annotations[kube.RunAnnotation] = write.Run
	}
	// What must run only once must not vanish before it is on record.
	if write.Object.Directives.Hook.Is || write.Run != "" && write.Object.Expires {
		object.SetFinalizers(append(object.GetFinalizers(), kube.HookFinalizer))
	}
	kube.AddMetadata(object, w.labels(), annotations)
	return object, nil
}

func (w Writer) labels() map[string]string {
	return map[string]string{kube.InstallationLabel: w.Cluster.Installation(), kube.PartitionLabel: w.Partition}
}

// keepAdoption keeps a parent that replaces its children from handing them back to Argo CD.
func keepAdoption(object, live *unstructured.Unstructured) {
	if appspec.Adopted(live) {
		kube.AddMetadata(object, nil, map[string]string{appspec.AdoptedAnnotation: "true", appspec.SkipReconcileAnnotation: "true"})
	}
	path := []string{"spec", "preservedFields", "annotations"}
	preserved, _, _ := unstructured.NestedStringSlice(live.Object, path...)
	if _, declared, _ := unstructured.NestedFieldNoCopy(object.Object, path...); !declared && slices.Contains(preserved, appspec.AdoptedAnnotation) {
		// This fails only for a malformed spec, which the server refuses.
		_ = unstructured.SetNestedStringSlice(object.Object, []string{appspec.SkipReconcileAnnotation, appspec.AdoptedAnnotation}, path...)
	}
}
