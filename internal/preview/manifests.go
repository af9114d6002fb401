package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/target"
)

// Objects are an app's objects, with the values of Secrets masked.
type Objects struct {
	Items    []map[string]any
	Warnings []string
}

// Manifests returns what an app renders, hooks last.
func Manifests(ctx context.Context, resolver *target.Resolver, app *v1alpha1.Application, options Options) (Objects, error) {
	s, err := load(ctx, resolver, app, options)
	if err != nil {
		return Objects{}, err
	}
	objects := Objects{Items: []map[string]any{}, Warnings: s.warnings}
	for _, object := range slices.Concat(s.target.Set.Resources, s.target.Set.Hooks) {
		if !object.Implied {
			objects.Items = append(objects.Items, Mask(object.Unstructured().Object))
		}
	}
	return objects, nil
}

// Live returns the objects that an app's status lists, as the cluster has them. It needs no repository.
func Live(ctx context.Context, resolver *target.Resolver, app *v1alpha1.Application) (Objects, error) {
	s, err := bind(resolver, app)
	if err != nil {
		return Objects{}, err
	}
	listed := app.Status.Resources
	items, places := make([]map[string]any, len(listed)), make([]int, len(listed))
	for i := range places {
		places[i] = i
	}
	warnings := make([]string, len(listed))
	err = compare.Each(ctx, places, func(ctx context.Context, i int) (err error) {
		if items[i], err = s.readLive(ctx, listed[i]); apierrors.IsForbidden(err) {
			warnings[i], err = fmt.Sprintf("you may not read %s %s, so it is left out", listed[i].Kind, listed[i].Name), nil
		}
		return err
	})
	return Objects{
		Items:    slices.DeleteFunc(items, func(item map[string]any) bool { return item == nil }),
		Warnings: slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" }),
	}, err
}

// readLive returns nil for an object that is absent, or that the app has no right to: whoever edits an app can edit its status.
func (s *subject) readLive(ctx context.Context, r v1alpha1.ResourceStatus) (map[string]any, error) {
	if s.binding.Permits(appspec.ResourceKey(r)) != nil {
		return nil, nil //nolint:nilerr // see above
	}
	t, err := s.binding.Cluster.Type(ctx, schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}, s.began)
	if errors.Is(err, kube.ErrUnknownKind) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	object, err := s.binding.Cluster.Read(ctx, t.GroupVersion().WithResource(t.Resource), r.Namespace, r.Name)
	if object == nil {
		return nil, err
	}
	object.SetManagedFields(nil)
	return Mask(object.Object), nil
}
