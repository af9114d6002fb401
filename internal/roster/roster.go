// Package roster decides which replica looks after which apps, through Kubernetes Leases, which outlive NATS.
//
// Each replica renews a Lease of its own, and one more Lease lists each partition's holder. A partition changes
// hands only when its holder has given it up with no job running, or when the holder's Lease has been deleted.
// That happens only after the Lease has stood still for longer than its holder would go on writing.
// No clock is compared with another machine's.
package roster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
)

const (
	// busyInterval is the pace while partitions are on the move.
	busyInterval = 200 * time.Millisecond
	// soleReadInterval is how often a replica that shares with nobody checks that the table is still there.
	soleReadInterval = 10 * time.Second
	afterFailure     = 500 * time.Millisecond
)

// Config describes one replica.
type Config struct {
	Client    dynamic.Interface
	Namespace string
	// Name identifies the replica. Whoever starts under the name of a process that has died takes over from it at once.
	Name string
	// Shared means that the replica uses an external queue. One with an embedded queue works alone or not at all.
	Shared bool
	// Works is false for a replica that only receives pushes.
	Works bool
	// Prepare is called when the replica's partitions have changed. No job of a gained partition runs until it has returned.
	Prepare func(owned, gained Set)
	// Begin is called next, when jobs may run.
	Begin func(gained, lost Set)
	Log   *zap.Logger
}

// Roster is one replica's membership.
type Roster struct {
	config Config
	leases leases
	joined atomic.Bool

	mu         sync.Mutex
	validUntil time.Time
	// owned partitions get this replica's events; ready ones, its jobs and answers too.
	owned, ready Set
	members      []member
	standby      bool
	jobs         map[*job]struct{}
	drainingFrom time.Time
}

// New returns a roster that owns nothing until Join.
func New(config Config) *Roster {
	return &Roster{config: config, leases: newLeases(config), jobs: map[*job]struct{}{}}
}

// Self is this replica's name.
func (r *Roster) Self() string { return r.config.Name }

// Owns reports whether this replica looks after an app, or after anything else with that name.
func (r *Roster) Owns(name string) bool { return r.Owned().Has(name) }

// Owned returns this replica's partitions.
func (r *Roster) Owned() Set {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.owned
}

// Answering returns the partitions for whose apps this replica can speak now.
func (r *Roster) Answering() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.checkLease() != nil {
		return 0
	}
	return uint64(r.ready)
}

// Replicas returns the replicas that share this one's queue.
func (r *Roster) Replicas() (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		if m.group == r.leases.group {
			names = append(names, m.name)
		}
	}
	return names
}

// Ready says why this replica should get no pushes: they would go to a queue that nobody works on.
func (r *Roster) Ready() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.standby {
		return errors.New("another hookd with a queue of its own is at work in this namespace; this one stands by")
	}
	return nil
}

// Join takes a lease and whatever partitions are free. It waits out an outage.
func (r *Roster) Join(ctx context.Context) error {
	for {
		wait, err := r.round(ctx)
		if err == nil || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) {
			r.joined.Store(err == nil)
			return err
		}
		r.config.Log.Warn("taking a lease failed", zap.Error(err))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// Joined reports whether Join has succeeded.
func (r *Roster) Joined() bool { return r.joined.Load() }

// Run keeps the lease and balances the partitions until ctx ends, and then hands them all on. No job may run by then.
func (r *Roster) Run(ctx context.Context) {
	for wait := busyInterval; ; {
		select {
		case <-ctx.Done():
			if err := r.leases.resign(); err != nil {
				r.config.Log.Warn("giving up the lease failed; it will expire", zap.Error(err))
			}
			return
		case <-time.After(wait):
		}
		var err error
		if wait, err = r.round(ctx); err != nil && ctx.Err() == nil {
			r.config.Log.Warn("keeping the lease failed", zap.Error(err))
		}
	}
}

// round renews the lease, takes one step towards the replica's share, and says when the next is due.
func (r *Roster) round(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, writeFor)
	defer cancel()
	if err := r.renew(ctx); err != nil {
		return afterFailure, err
	}
	if !r.config.Shared && r.Owned() == All && time.Since(r.leases.readAt) < soleReadInterval {
		return renewInterval, nil // nobody may take anything from it
	}
	self := r.leases.self()
	defer r.keepRenewing()()
	members, holders, err := r.leases.read(ctx, self)
	if err != nil {
		return afterFailure, err
	}
	held, wanted := holders.heldBy(self.token), share(self, members, holders)
	if taken := r.Owned() &^ held; taken != 0 {
		r.abort(taken) // someone has deleted or edited the table
	}
	r.own(r.Owned() & held & wanted)
	if next := wanted | r.stillBusy(held&^wanted); next != held {
		if err := r.leases.write(ctx, holders.with(self.token, next)); err != nil {
			return busyInterval, ignoreRace(err)
		}
		holders = holders.with(self.token, next)
	}
	r.own(wanted)
	return r.note(members, holders, held != wanted), nil
}

// note records who else is there, and says when to look again.
func (r *Roster) note(members []member, holders table, moving bool) time.Duration {
	var covered Set
	for _, m := range members {
		covered |= holders.heldBy(m.token)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members = members
	r.standby = slices.ContainsFunc(members, func(m member) bool { return m.group != r.leases.group && holders.heldBy(m.token) != 0 })
	switch {
	case r.config.Works && (covered != All || moving || r.owned == 0 && !r.standby):
		return busyInterval
	case len(members) > 1:
		return min(renewInterval/2, max(r.leases.untilExpiry(), busyInterval))
	}
	return renewInterval
}

// own makes a set of partitions the replica's.
func (r *Roster) own(owned Set) {
	r.mu.Lock()
	before := r.owned
	r.owned, r.ready = owned, r.ready&owned
	r.mu.Unlock()
	if owned == before {
		return
	}
	r.config.Log.Info("partitions have changed", zap.Int("owned", owned.Len()))
	r.config.Prepare(owned, owned&^before)
	r.mu.Lock()
	r.ready = owned
	r.mu.Unlock()
	r.config.Begin(owned&^before, before&^owned)
}
