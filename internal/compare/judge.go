package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
)

// verdict is the outcome of comparing one manifest with one state of its object.
type verdict struct {
	manifest *desired.Object
	sum      uint64

	difference string
	// exempt are the fields that the live object shows to be someone else's.
	exempt []string
	// labelled means that the object has the app's name in the instance label.
	labelled bool
	// instance is another name in that label, on an object that hookd has yet to write.
	instance string
}

// verdicts are in key order. Most apps have few objects, for which a map would take four times the memory.
type verdicts []verdict

// of returns the verdict on an object, or nil.
func (all verdicts) of(key kube.Key) *verdict {
	if i, ok := slices.BinarySearchFunc(all, key, func(v verdict, key kube.Key) int { return v.manifest.Compare(key) }); ok {
		return &all[i]
	}
	return nil
}

// judge says how a declared object differs, and adds its verdict to those so far.
func (m *Memory) judge(ctx context.Context, in Input, r *Resource, soFar *verdicts) error {
	r.Rules = diff.Rules{
		Predecessors: in.Predecessors, Pinned: r.Desired.Directives.IgnoredFields, Absent: r.Desired.Absent,
		Ignored: diff.Matching(in.Ignore, r.Key), RespectIgnored: in.Options.RespectIgnoredDifferences,
	}
	if r.Desired.Implied {
		r.Rules.Predecessors.None = true
	}
	switch {
	case r.Forbidden != nil:
		r.Difference = "it is not permitted"
		return nil //nolint:nilerr // it is a finding about one object
	case r.Live == nil:
		r.Difference = "it is missing"
		return nil
	case r.Live.Terminating:
		r.Difference = "it is being deleted"
		return nil
	}

	v, err := m.recallOrDecide(ctx, in, r)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Key, err)
	}
	v.manifest = r.Desired
	*soFar = append(*soFar, v)
	r.Difference, r.Rules.Pinned = v.difference, slices.Concat(r.Rules.Pinned, v.exempt)

	switch owner := r.Live.App; {
	case owner == in.Writer.App:
	case owner != "" && in.Keeps(owner, r.Key):
		r.Owner = owner
	case owner != "":
		r.Released, r.Difference = true, "it is tracked by application "+owner
	case v.instance != "" && !r.Desired.Untracked && in.Keeps(v.instance, r.Key):
		r.Owner = v.instance
	case !r.Desired.Untracked && !v.labelled && r.Difference == "":
		r.Difference = "it is not tracked by any application"
	}
	return nil
}

func (m *Memory) recallOrDecide(ctx context.Context, in Input, r *Resource) (verdict, error) {
	if v := m.verdicts.of(r.Key); v != nil && v.manifest.Digest == r.Desired.Digest && v.sum == r.Live.Sum {
		return *v, nil
	}
	return decide(ctx, in, *r)
}

func decide(ctx context.Context, in Input, r Resource) (v verdict, err error) {
	if r.Type == nil {
		return verdict{difference: "its API version is not served"}, nil
	}
	live := r.Live.Object()
	instance := live.GetLabels()[in.InstanceLabel]
	v = verdict{sum: r.Live.Sum, labelled: instance == labelValue(in.Writer.App)}
	pair := diff.Pair{Want: r.Desired.Unstructured().Object, Live: live.Object, Applied: r.Live.Digest == r.Desired.Digest}
	// A digest from before a spell with Argo CD says as little as none.
	unknown := !in.Key.Made(r.Live.Digest) || !pair.Applied && diff.WrittenByArgoCD(live.Object)
	if unknown {
		// This mark comes with the others, and is no reason to sync.
		unstructured.RemoveNestedField(pair.Want, "metadata", "annotations", kube.DeclaredOffAnnotation)
		diff.DropShadowedVariables(pair.Live)
	}
	if r.Live.Digest == "" && !v.labelled {
		v.instance = instance
	}

	if autoscaled, err := isAutoscaled(ctx, in, r.Key, live); err != nil {
		return v, err
	} else if autoscaled {
		v.exempt = append(v.exempt, replicasPointer)
	}
	if unknown && v.labelled {
		v.exempt = append(v.exempt, diff.Pointer("metadata", "labels", in.InstanceLabel))
	}
	r.Rules.Pinned = slices.Concat(r.Rules.Pinned, v.exempt)
	pair.Rules = r.Rules
	if dropped := live.GetAnnotations()[kube.DroppedAnnotation]; dropped != "" && pair.Applied {
		pair.Rules.Pinned = slices.Concat(r.Rules.Pinned, strings.Split(dropped, "\n"))
	}

	path, err := pair.Difference()
	// Values alone cannot tell drift from what the server made of another tool's apply. The server can.
	if ours := r.Live.App == in.Writer.App || v.labelled || r.Desired.Untracked; err == nil && path != "" && unknown && ours {
		if path, err = audit(ctx, in, &r, false); err == nil && path == "" {
			path, err = pair.Leftover()
		}
	}
	v.difference = describe(path)
	return v, err
}

// labelValue shortens an app's name as Argo CD does for its label.
func labelValue(app string) string {
	return strings.TrimRight(app[:min(len(app), validation.LabelValueMaxLength)], "-_.")
}

func describe(path string) string {
	if path == "" {
		return ""
	}
	return strings.TrimPrefix(path, ".") + " differs"
}
