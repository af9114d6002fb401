package review

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/forge"
)

// set is an ApplicationSet on one side.
type set struct {
	v1alpha1.ApplicationSet
	manifest map[string]any
	// partial means that some generator could not run here; empty that one found nothing.
	partial, empty bool
}

func (s *set) updates() bool {
	updates, _ := appset.Permissions(&s.ApplicationSet)
	return updates
}

func (s *set) deletes() bool {
	_, deletes := appset.Permissions(&s.ApplicationSet)
	return deletes
}

// absent stands in for the clusters and the git hosts, and tells which of them a generator asked for.
type absent struct{ needed string }

func (a *absent) List() []clusters.Info {
	a.needed = "the list of clusters"
	return nil
}

func (a *absent) Connect(context.Context, generate.Host) (forge.Client, error) {
	a.needed = "a git host's API"
	return nil, errors.New("no git host is asked")
}

// generate adds a set's apps to those pending. Each generator runs alone, so that one that cannot run here hides no other.
func (r *reviewer) generate(ctx context.Context, s *side, id string, object *unstructured.Unstructured) {
	self, whole := origin{set: id}, &set{manifest: object.Object}
	s.sets[id] = whole
	err := decode(object.Object, &whole.ApplicationSet)
	if err == nil {
		_, err = appset.Parse(&whole.ApplicationSet)
	}
	if err != nil {
		s.fail(self, err)
		return
	}
	for i := range whole.Spec.Generators {
		one, missing, in := whole.ApplicationSet, &absent{}, r.begin(self.String(), s.commit)
		one.Spec.Generators = one.Spec.Generators[i : i+1]
		result, err := runGenerators(ctx, &one, generate.Sources{Git: in, Clusters: missing, Forges: missing})
		in.session.Close()
		switch {
		case missing.needed != "":
			whole.partial, s.unknown[self] = true, true
			s.note(self.String(), fmt.Sprintf("spec.generators[%d] was not expanded, as it needs %s", i, missing.needed))
		case err != nil && in.beyondReach():
			whole.partial, s.unknown[self] = true, true
			s.note(self.String(), fmt.Sprintf("spec.generators[%d] was not expanded: %v", i, err))
		case err != nil:
			s.fail(self, fmt.Errorf("with only generator %d: %w", i, err))
		default:
			whole.empty = whole.empty || len(result.Empty) > 0
			s.adoptGenerated(self, result)
		}
	}
}

func runGenerators(ctx context.Context, set *v1alpha1.ApplicationSet, sources generate.Sources) (generate.Result, error) {
	generator, err := generate.New(set)
	if err != nil {
		return generate.Result{}, err
	}
	return generator.Run(ctx, sources)
}

func (s *side) adoptGenerated(from origin, result generate.Result) {
	for _, warning := range result.Warnings {
		s.note(from.String(), warning)
	}
	for _, generated := range result.Apps {
		var manifest map[string]any
		err := generated.Problem
		if err == nil {
			manifest, err = runtime.DefaultUnstructuredConverter.ToUnstructured(generated.Application)
		}
		if err != nil {
			s.fail(from, fmt.Errorf("application %s: %w", generated.Name, err))
			continue
		}
		s.pending = append(s.pending, declaration{&unstructured.Unstructured{Object: manifest}, from})
	}
}
