package actions

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
)

// patchBetween returns the JSON patch that makes an edit to the stored version and to no other.
// A merge patch would not do: it drops the nulls that Helm values use to unset a default.
func patchBetween(stored *unstructured.Unstructured, before, after *v1alpha1.Application) ([]byte, error) {
	from, err := runtime.DefaultUnstructuredConverter.ToUnstructured(before)
	if err != nil {
		return nil, err
	}
	to, err := runtime.DefaultUnstructuredConverter.ToUnstructured(after)
	if err != nil {
		return nil, err
	}
	return kube.GuardedPatch(stored.GetResourceVersion(), fieldChanges("", stored.Object, from, to))
}

// fieldChanges touches only what differs, so the fields that the Go types omit or lack stay as they are stored.
func fieldChanges(path string, stored, from, to map[string]any) (ops []kube.PatchOp) {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		_, isStored := stored[name]
		if _, stays := to[name]; isStored && !stays {
			ops = append(ops, kube.PatchOp{Op: "remove", Path: path + diff.Pointer(name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(to)) {
		innerStored, storedIsMap := stored[name].(map[string]any)
		innerFrom, _ := from[name].(map[string]any)
		switch innerTo, isMap := to[name].(map[string]any); {
		case reflect.DeepEqual(from[name], to[name]):
		case isMap && storedIsMap && !slices.Contains(slices.Collect(maps.Values(innerTo)), nil):
			ops = append(ops, fieldChanges(path+diff.Pointer(name), innerStored, innerFrom, innerTo)...)
		default:
			ops = append(ops, kube.PatchOp{Op: "add", Path: path + diff.Pointer(name), Value: to[name]})
		}
	}
	return ops
}
