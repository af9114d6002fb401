package compare

import (
	"context"
	"fmt"

	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/syncopt"
)

// These stand in for a path when the server would not apply the manifest at all: to anyone, or now and to this user.
const (
	malformed = "the manifest"
	refused   = "the object"
)

// audit asks the server what an apply would change.
func audit(ctx context.Context, in Input, r *Resource, includeMutations bool) (path string, err error) {
	write := r.Write(syncopt.Options{SkipValidation: in.Options.With(r.Desired.Directives.Options).SkipValidation})
	write.Rules.RespectIgnored = true
	// The live object must be in the manifest's version to be compared by value.
	if r.Live.Type.GroupVersionKind != r.Type.GroupVersionKind {
		if write.Live, err = in.Writer.Cluster.Get(ctx, r.Type, r.Key); write.Live == nil {
			return refused, err
		}
	}
	predicted, err := in.Writer.Predict(ctx, write)
	switch {
	case outage.Is(err) || kube.IsStale(err):
		return "", outage.Mark(err)
	case kube.IsMalformed(err):
		return malformed, nil
	case err != nil:
		return refused, nil //nolint:nilerr // a refusal is the answer
	}
	live := write.Live.Object().Object
	diff.DropShadowedVariables(live)
	return diff.Audit(predicted.Object().Object, live, includeMutations), nil
}

// Audit dry-runs every object that looks in sync, to find drift that no watch can show.
// What it finds counts in later comparisons, until the object or its manifest changes.
func (m *Memory) Audit(ctx context.Context, in Input, result *Result, includeMutations bool) error {
	for _, r := range result.Resources {
		if r.Extraneous() || r.Owner != "" || !r.UpToDate() && !r.AwaitsMarks() {
			continue
		}
		path, err := audit(ctx, in, r, includeMutations)
		if err != nil {
			return fmt.Errorf("auditing %s: %w", r.Key, err)
		}
		// An object that was applied and is unchanged is not drift because a policy would now refuse it.
		// One that only another tool could apply, such as with a repeated list item, will fail hookd's first sync.
		if path == refused || path == malformed && !r.AwaitsMarks() {
			continue
		}
		r.Difference = describe(path)
		if v := m.verdicts.of(r.Key); v != nil {
			v.difference = r.Difference
		}
	}
	return nil
}
