// Package apply writes one object so that it ends up as git declares it.
//
// The usual write is a single server-side apply. No error that it returns holds a Secret's values,
// and no object is deleted before the server has accepted its replacement in a dry run.
package apply

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncopt"
)

// ErrTerminating means that an object cannot be created until the one before it has gone.
var ErrTerminating = errors.New("waiting for the old object to be deleted")

// Writer writes the objects of one app.
type Writer struct {
	Cluster *kube.Cluster
	// App, its destination Namespace and its Partition go into the marks on each object.
	App, Namespace, Partition string
}

// Write is one object to write.
type Write struct {
	Object *desired.Object
	Type   *kube.Type
	// Live is the object as last seen, or nil if there was none.
	Live    *kube.Live
	Rules   diff.Rules
	Options syncopt.Options
	// Run, if set, is stamped on the object, which then shows that this try has made it.
	Run string
}

var dryRun = kube.WriteOptions{DryRun: true}

// Apply creates or updates the object.
func (w Writer) Apply(ctx context.Context, write Write) (*kube.Live, error) {
	return w.persist(ctx, write, w.apply)
}

// Predict returns what Apply would leave, without storing anything.
func (w Writer) Predict(ctx context.Context, write Write) (*kube.Live, error) {
	return w.persist(ctx, write, func(ctx context.Context, write Write) (*kube.Live, error) {
		object, err := w.prepare(ctx, write)
		switch {
		case err != nil:
			return nil, err
		case write.Options.Replace && write.Live != nil:
			return w.Cluster.Update(ctx, write.Type, object, write.Live, dryRun)
		}
		return w.Cluster.Apply(ctx, write.Type, object, write.Live, dryRun)
	})
}

// Check asks the server whether Apply would be accepted.
func (w Writer) Check(ctx context.Context, write Write) error {
	_, err := w.Predict(ctx, write)
	if write.Live == nil || !kube.IsMalformed(err) {
		return err
	}
	// A dry run sees the fields that the real write clears away first.
	if pair := write.Pair(); len(pair.Repairs(true)) > 0 || diff.NeedsAbsorbing(pair.Live, write.Rules.Predecessors) {
		return w.CheckCreate(ctx, write)
	}
	return err
}

// persist repeats a write while the object changes only in ways that leave the decision to write it standing.
func (w Writer) persist(ctx context.Context, write Write, send func(context.Context, Write) (*kube.Live, error)) (*kube.Live, error) {
	reread := write.Live != nil && write.Live.Type.GroupVersionKind != write.Type.GroupVersionKind
	for tries := 1; ; tries++ {
		if reread {
			current, err := w.Cluster.Get(ctx, write.Type, write.Object.Key)
			if err != nil {
				return nil, err
			}
			if current == nil || !kube.SameTerms(write.Live, current) {
				return nil, kube.Changed(write.Object.Key)
			}
			write.Live = current
		}
		live, err := send(ctx, write)
		if reread = kube.IsStale(err) && write.Live != nil && tries < kube.MaxConflicts; !reread {
			return live, conceal(err, write)
		}
	}
}

func (w Writer) apply(ctx context.Context, write Write) (*kube.Live, error) {
	object, err := w.prepare(ctx, write)
	if err != nil {
		return nil, err
	}
	if write.Live == nil {
		return w.Cluster.Apply(ctx, write.Type, object, nil, kube.WriteOptions{})
	}
	if write.Options.Replace {
		if write.Live, err = w.Cluster.Update(ctx, write.Type, object.DeepCopy(), write.Live, kube.WriteOptions{}); err != nil {
			return nil, err
		}
	}
	written, err := w.applyAfter(ctx, &write, object, false)
	if kube.IsMalformed(err) && len(write.Pair().Repairs(true)) > 0 && w.CheckCreate(ctx, write) == nil {
		return w.applyAfter(ctx, &write, object, true)
	}
	return written, err
}

// applyAfter first clears away what an apply cannot: edited list items and the claims of earlier managers.
func (w Writer) applyAfter(ctx context.Context, write *Write, object *unstructured.Unstructured, refused bool) (*kube.Live, error) {
	pair := write.Pair()
	pair.Want = object.Object
	repairs := pair.Repairs(refused)
	if len(repairs) > 0 {
		repaired, err := w.Cluster.Patch(ctx, write.Live, repairs)
		if err != nil {
			return nil, err
		}
		write.Live = repaired
	}
	if len(repairs) > 0 || diff.NeedsAbsorbing(pair.Live, write.Rules.Predecessors) {
		absorbed, err := w.Cluster.Edit(ctx, write.Live, func(whole map[string]any) []kube.PatchOp {
			return diff.Absorb(whole, write.Rules.Predecessors)
		})
		if err != nil {
			return nil, err
		}
		write.Live = absorbed
	}
	return w.Cluster.Apply(ctx, write.Type, object, write.Live, kube.WriteOptions{})
}

// Recreate deletes the live object and creates it anew. It calls deleted if it got as far as the deletion.
// The caller has had CheckCreate pass.
func (w Writer) Recreate(ctx context.Context, write Write, deleted func()) (*kube.Live, error) {
	if err := w.Cluster.Delete(ctx, write.Live, metav1.DeletePropagationBackground); err != nil {
		return nil, conceal(err, write)
	}
	defer deleted()
	write.Live = nil
	created, err := w.Apply(ctx, write)
	if kube.IsStale(err) {
		return nil, ErrTerminating
	}
	return created, err
}

// RefusesChange reports whether an update failed in the way that a change to an immutable field does.
// The wording varies by kind, so this only rules out other faults; that the same object is valid when created proves it.
func RefusesChange(err error) bool {
	causes := kube.Causes(err)
	for _, cause := range causes {
		if cause.Type != metav1.CauseTypeFieldValueInvalid && cause.Type != metav1.CauseTypeForbidden {
			return false
		}
	}
	return len(causes) > 0 && kube.IsMalformed(err)
}

// Pair sets what is to be written beside the live object, which must exist.
func (write Write) Pair() diff.Pair {
	return diff.Pair{
		Want: write.Object.Unstructured().Object, Live: write.Live.Object().Object,
		Rules: write.Rules, Applied: write.Live.Digest == write.Object.Digest,
	}
}
