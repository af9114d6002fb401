package store

import (
	"fmt"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

func decode[T any](object *unstructured.Unstructured) (*T, error) {
	object.SetManagedFields(nil)
	shareStrings(object.Object)
	value := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, value); err != nil {
		return nil, fmt.Errorf("decoding %s %s: %w", object.GetKind(), NameOf(object), err)
	}
	return value, nil
}

// shareStrings makes equal strings use the same memory. An Application repeats its source, with any inline
// Helm values, in its status and in each entry of its history, and most of its other strings are in every app.
func shareStrings(value any) any {
	switch value := value.(type) {
	case string:
		return unique.Make(value).Value()
	case map[string]any:
		for name, field := range value {
			value[name] = shareStrings(field)
		}
	case []any:
		for i, item := range value {
			value[i] = shareStrings(item)
		}
	}
	return value
}
