package roster

import (
	"context"
	"errors"
	"time"

	"github.com/hookd/hookd/internal/fence"
)

// drainFor is how long a job may keep a partition from being handed on.
const drainFor = 3 * time.Second

var errMoved = errors.New("the application has moved to another replica")

type job struct {
	name   string
	cancel context.CancelCauseFunc
}

// Enter begins a job for an app, if the app is this replica's. The job must use the returned context and call leave.
func (r *Roster) Enter(ctx context.Context, name string) (_ context.Context, leave func(), ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ready.Has(name) {
		return nil, nil, false
	}
	ctx, cancel := context.WithCancelCause(ctx)
	j := &job{name, cancel}
	r.jobs[j] = struct{}{}
	fenced := fence.NewContext(ctx, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		return errors.Join(r.checkLease(), context.Cause(ctx))
	})
	return fenced, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.jobs, j)
		cancel(nil)
	}, true
}

// stillBusy returns those of the leaving partitions in which a job still runs, and hurries such jobs up after a while.
func (r *Roster) stillBusy(leaving Set) (busy Set) {
	r.mu.Lock()
	for j := range r.jobs {
		if leaving.Has(j.name) {
			busy |= partitionOf(j.name)
		}
	}
	if busy == 0 {
		r.drainingFrom = time.Time{}
	} else if r.drainingFrom.IsZero() {
		r.drainingFrom = time.Now()
	}
	overdue := busy != 0 && time.Since(r.drainingFrom) > drainFor
	r.mu.Unlock()
	if overdue {
		r.abort(busy)
	}
	return busy
}

func (r *Roster) abort(partitions Set) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ready &^= partitions
	for j := range r.jobs {
		if partitions.Has(j.name) {
			j.cancel(errMoved)
		}
	}
}
