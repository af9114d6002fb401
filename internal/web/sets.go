package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
)

// setView is an ApplicationSet, less its generators' parameters and its template, which may be secret.
type setView struct {
	Namespace  string   `json:"namespace"`
	Name       string   `json:"name"`
	Generators []string `json:"generators"`
	Strategy   string   `json:"strategy,omitempty"`
	Problem    string   `json:"problem,omitempty"`
	// Applications, States and Rollout cover only the apps that the user may see.
	Applications int                                        `json:"applications"`
	States       map[string]int                             `json:"states"`
	Rollout      []v1alpha1.ApplicationSetApplicationStatus `json:"rollout,omitempty"`
}

func (s *server) listSets(r request) (any, error) {
	all, err := s.sets.Get(r.Context(), "", s.readSets)
	if err != nil {
		return nil, err
	}
	namespaces := map[string]bool{}
	for _, set := range all {
		namespaces[set.Namespace] = true
	}
	scope, err := s.Reviews.Scope(r.Context(), r.user, seeSets, sortedKeys(namespaces))
	if err != nil {
		return nil, err
	}
	seen, err := s.sightOf(r)
	made := map[[2]string][]*v1alpha1.Application{}
	for _, app := range seen.apps {
		key := [2]string{app.Namespace, setOf(app)}
		made[key] = append(made[key], app)
	}
	items := []setView{}
	for _, set := range all {
		if scope.Has(set.Namespace, set.Name) {
			counted := listQuery{limit: 1}.list(made[[2]string{set.Namespace, set.Name}], time.Now())
			set.Applications, set.States = counted.Total, counted.States
			set.Rollout = slices.DeleteFunc(slices.Clone(set.Rollout), func(step v1alpha1.ApplicationSetApplicationStatus) bool {
				return !seen.Has(set.Namespace, step.Application)
			})
			items = append(items, set)
		}
	}
	return map[string][]setView{"items": items}, err
}

// readSets lists on demand from the API server's cache, so that sets cost nothing while nobody looks.
func (s *server) readSets(ctx context.Context) (sets []setView, err error) {
	client, options := s.Client.Resource(v1alpha1.ApplicationSetResource), metav1.ListOptions{ResourceVersion: "0"}
	list, err := client.List(ctx, options)
	if apierrors.IsForbidden(err) {
		list, err = client.Namespace(s.Resolver.Names.ControlNamespace).List(ctx, options)
	}
	if apierrors.IsNotFound(err) {
		return nil, nil // the CRD is optional
	} else if err != nil {
		return nil, fmt.Errorf("listing ApplicationSets: %w", err)
	}
	for i := range list.Items {
		if s.Serves(list.Items[i].GetNamespace()) {
			sets = append(sets, viewSet(&list.Items[i]))
		}
	}
	slices.SortFunc(sets, func(a, b setView) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
	})
	return sets, nil
}

func viewSet(object *unstructured.Unstructured) setView {
	view := setView{Namespace: object.GetNamespace(), Name: object.GetName(), Generators: []string{}}
	var set v1alpha1.ApplicationSet
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &set); err != nil {
		view.Problem = err.Error()
		return view
	}
	generators, _, _ := unstructured.NestedSlice(object.Object, "spec", "generators") // it has just been decoded
	for _, generator := range generators {
		kinds, _ := generator.(map[string]any)
		delete(kinds, "selector")
		view.Generators = append(view.Generators, slices.Sorted(maps.Keys(kinds))...)
	}
	if set.Spec.Strategy != nil {
		view.Strategy = set.Spec.Strategy.Type
	}
	view.Problem, view.Rollout = appset.ProblemOf(&set), set.Status.ApplicationStatus
	return view
}
